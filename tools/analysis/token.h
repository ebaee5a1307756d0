/* What the scanner's tokens mean. */
#pragma once

#include <jansson.h>

#include "tools/analysis/alloc.h"
#include "tools/analysis/scan.h"

/* Times and counts stay below this, so that two of them can be added. As a time it is the year 2116. */
#define XT_VALUE_LIMIT (INT64_C(1) << 62)

/* A sum of times or counts, which stops at the limit. */
static inline int64_t xt_sum(int64_t a, int64_t b)
{
	return a + b < XT_VALUE_LIMIT ? a + b : XT_VALUE_LIMIT - 1;
}

static inline int64_t xt_min(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t xt_max(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

/* For qsort. */
#define XT_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* A number, quoted or not, times 10^decimals and rounded. Exact, since it never passes through a double.
 * False for anything else, or at XT_VALUE_LIMIT and beyond. */
bool xt_token_scaled(struct xt_token value, int decimals, int64_t *result);

/* A number that is not negative, else `otherwise`. */
int64_t xt_token_count(struct xt_token value, int64_t otherwise);

/* Microseconds that are not negative as nanoseconds, else `otherwise`. */
int64_t xt_token_ns(struct xt_token value, int64_t otherwise);

/* False unless the value is a finite number. */
bool xt_token_real(struct xt_token value, double *result);

/* A "0x..." string, else 0. */
uint64_t xt_token_address(struct xt_token value);

/* A string's text as valid UTF-8 without zero bytes, which lies in the token or replaces the contents of
 * `scratch`. A value of another type gives its JSON, and an absent one the empty text. */
struct xt_token xt_token_text(struct xt_token value, struct xt_bytes *scratch);

/* Adds the value without white space, and with strings in the form that Perfetto accepts. */
void xt_token_normalize(struct xt_token value, struct xt_bytes *out);

/* The value as Jansson's, or NULL if it is absent or beyond Jansson. */
json_t *xt_token_load(struct xt_token value);

/* A JSON string from any bytes, of which those that are not UTF-8 are replaced. */
json_t *xt_json_string(const char *bytes);

/* Members of an object, or "" and 0 if there is none of that type. */
const char *xt_get_text(const json_t *object, const char *key);
int64_t xt_get_integer(const json_t *object, const char *key);
double xt_get_number(const json_t *object, const char *key);
