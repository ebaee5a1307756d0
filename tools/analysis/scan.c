#include "tools/analysis/scan.h"

#include <ctype.h>
#include <emmintrin.h>

#include "tools/analysis/alloc.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

static __attribute__((cold)) const char *fail(struct xt_scanner *scanner, const char *at,
					      const char *expected)
{
	scanner->fault_at = at;
	scanner->expected = expected;
	return NULL;
}

const char *xt_scan_space(struct xt_scanner *scanner, const char *at)
{
	for (; *at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'; at++) {
		scanner->line_breaks += *at == '\n';
		scanner->is_irregular = true;
	}
	return at;
}

ALWAYS_INLINE const char *skip_space(struct xt_scanner *scanner, const char *at)
{
	return __builtin_expect(*at > ' ', 1) ? at : xt_scan_space(scanner, at);
}

/* Steps over an escape or a byte beyond ASCII. */
static const char *scan_unusual(struct xt_scanner *scanner, const char *at)
{
	scanner->is_irregular = true;
	if ((unsigned char)*at >= 0x80)
		return at + 1;
	if (*at != '\\')
		return fail(scanner, at, "the string's closing quote");
	if (at[1] != 'u')
		return at[1] && strchr("\"\\/bfnrt", at[1]) ? at + 2 : fail(scanner, at + 1, "an escape");
	for (int i = 2; i < 6; i++)
		if (!isxdigit((unsigned char)at[i]))
			return fail(scanner, at + i, "a hexadecimal digit");
	return at + 6;
}

ALWAYS_INLINE const char *scan_string(struct xt_scanner *scanner, const char *at)
{
	for (at++;;) {
		__m128i bytes = _mm_loadu_si128((const __m128i *)at);
		/* The comparison is signed, so bytes beyond ASCII are below a space too. */
		unsigned stops = (unsigned)_mm_movemask_epi8(
			_mm_or_si128(_mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
						  _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))),
				     _mm_cmplt_epi8(bytes, _mm_set1_epi8(' '))));

		if (!stops) {
			at += sizeof bytes;
			continue;
		}
		at += __builtin_ctz(stops);
		if (__builtin_expect(*at == '"', 1))
			return at + 1;
		at = scan_unusual(scanner, at);
		if (!at)
			return NULL;
	}
}

ALWAYS_INLINE bool is_digit(char c)
{
	return (unsigned char)(c - '0') < 10;
}

ALWAYS_INLINE const char *scan_digits(struct xt_scanner *scanner, const char *at)
{
	if (!is_digit(*at))
		return fail(scanner, at, "a digit");
	while (is_digit(*++at))
		;
	return at;
}

ALWAYS_INLINE const char *scan_number(struct xt_scanner *scanner, const char *at)
{
	at += *at == '-';
	at = *at == '0' ? at + 1 : scan_digits(scanner, at);
	if (at && *at == '.')
		at = scan_digits(scanner, at + 1);
	if (at && (*at | 0x20) == 'e')
		at = scan_digits(scanner, at + 1 + (at[1] == '+' || at[1] == '-'));
	return at;
}

static const char *scan_word(struct xt_scanner *scanner, const char *at)
{
	for (const char *word = *at == 't' ? "true" : *at == 'f' ? "false" : "null"; *word; word++, at++)
		if (*at != *word)
			return fail(scanner, at, "a JSON value");
	return at;
}

static const char *scan_container(struct xt_scanner *scanner, const char *at, struct xt_members *members,
				  struct xt_members *args, int depth);

ALWAYS_INLINE const char *scan_value(struct xt_scanner *scanner, const char *at, struct xt_members *members,
				     int depth)
{
	if (*at == '"')
		return scan_string(scanner, at);
	if (is_digit(*at) || *at == '-')
		return scan_number(scanner, at);
	if (*at == '{' || *at == '[')
		return scan_container(scanner, at, members, NULL, depth + 1);
	return scan_word(scanner, at);
}

/* Returns the start of the key's value. */
ALWAYS_INLINE const char *scan_key(struct xt_scanner *scanner, const char *at, struct xt_token *key)
{
	const char *end = *at == '"' ? scan_string(scanner, at) : fail(scanner, at, "a key in quotes");

	if (!end)
		return NULL;
	*key = (struct xt_token){at + 1, (size_t)(end - at) - 2};
	end = skip_space(scanner, end);
	return *end == ':' ? skip_space(scanner, end + 1) : fail(scanner, end, "a colon");
}

static const char *scan_container(struct xt_scanner *scanner, const char *at, struct xt_members *members,
				  struct xt_members *args, int depth)
{
	bool is_object = *at == '{';
	char closing = is_object ? '}' : ']';

	if (depth > XT_SCAN_DEPTH_LIMIT)
		return fail(scanner, at, "at most 64 levels of nesting");
	if (members)
		members->count = 0;
	at = skip_space(scanner, at + 1);
	if (*at == closing)
		return at + 1;
	for (;;) {
		struct xt_token key = {0};
		const char *value = is_object ? scan_key(scanner, at, &key) : at;

		if (!value)
			return NULL;
		at = scan_value(scanner, value, args && *value == '{' && XT_IS(key, "args") ? args : NULL,
				depth);
		if (!at)
			return NULL;
		if (members) {
			XT_RESERVE(members->items, members->capacity, members->count + 1);
			members->items[members->count++] =
				(struct xt_member){key, {value, (size_t)(at - value)}};
		}
		at = skip_space(scanner, at);
		if (*at == closing)
			return at + 1;
		if (*at != ',')
			return fail(scanner, at, is_object ? "a comma or }" : "a comma or ]");
		at = skip_space(scanner, at + 1);
	}
}

const char *xt_scan_value(struct xt_scanner *scanner, const char *at)
{
	return scan_value(scanner, at, NULL, 0);
}

const char *xt_scan_members(struct xt_scanner *scanner, const char *at, struct xt_members *members,
			    struct xt_members *args)
{
	if (args)
		args->count = 0;
	return scan_container(scanner, at, members, args, 1);
}

void xt_split(struct xt_token value, struct xt_members *members)
{
	members->count = 0;
	if (value.length && (*value.at == '{' || *value.at == '['))
		xt_scan_members(&(struct xt_scanner){0}, value.at, members, NULL);
}
