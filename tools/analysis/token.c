#include "tools/analysis/token.h"

#include <math.h>

#include "writer/digits.h"
#include "writer/json.h"

static bool is_string(struct xt_token value)
{
	return value.length && *value.at == '"';
}

static struct xt_token unquoted(struct xt_token value)
{
	return is_string(value) ? (struct xt_token){value.at + 1, value.length - 2} : value;
}

static bool is_digit(char c)
{
	return (unsigned char)(c - '0') < 10;
}

static bool shift_decimal(uint64_t digits, long exponent, uint64_t *result)
{
	for (; exponent > 0 && digits; exponent--) {
		if (digits > XT_VALUE_LIMIT / 10)
			return false;
		digits *= 10;
	}
	for (; exponent < 0 && digits; exponent++)
		digits = (digits + (exponent == -1 ? 5 : 0)) / 10;
	*result = digits;
	return digits < XT_VALUE_LIMIT;
}

bool xt_token_scaled(struct xt_token value, int decimals, int64_t *result)
{
	const uint64_t full = 1000000000000000000;

	value = unquoted(value);
	if (!value.length)
		return false;

	const char *at = value.at + (*value.at == '-');
	uint64_t digits = 0;
	long exponent = decimals;

	if (!is_digit(*at))
		return false;
	for (; is_digit(*at); at++) {
		if (digits < full)
			digits = digits * 10 + (uint64_t)(*at - '0');
		else
			exponent++;
	}
	if (*at == '.') {
		while (is_digit(*++at)) {
			if (digits < full) {
				digits = digits * 10 + (uint64_t)(*at - '0');
				exponent--;
			}
		}
	}
	if ((*at | 0x20) == 'e')
		exponent += xt_max(INT32_MIN, xt_min(INT32_MAX, strtol(at + 1, (char **)&at, 10)));
	if (at != value.at + value.length || !shift_decimal(digits, exponent, &digits))
		return false;
	*result = *value.at == '-' ? -(int64_t)digits : (int64_t)digits;
	return true;
}

int64_t xt_token_count(struct xt_token value, int64_t otherwise)
{
	int64_t count;

	return xt_token_scaled(value, 0, &count) && count >= 0 ? count : otherwise;
}

int64_t xt_token_ns(struct xt_token value, int64_t otherwise)
{
	int64_t ns;

	return xt_token_scaled(value, 3, &ns) && ns >= 0 ? ns : otherwise;
}

bool xt_token_real(struct xt_token value, double *result)
{
	if (!value.length || !(is_digit(*value.at) || *value.at == '-'))
		return false;
	*result = strtod(value.at, NULL);
	return isfinite(*result);
}

uint64_t xt_token_address(struct xt_token value)
{
	return is_string(value) ? strtoull(value.at + 1, NULL, 16) : 0;
}

static void add_quoted(struct xt_bytes *out, struct xt_token text)
{
	char *room = xt_bytes_room(out, 6 * text.length + XT_DIGITS_SLACK);

	out->length += (size_t)(xt_json_write_text(room, text.at, text.length) - room);
}

static json_t *valid_string(const char *bytes, size_t length)
{
	struct xt_bytes quoted = {0};
	json_t *text = json_stringn(bytes, length);

	if (text)
		return text;
	add_quoted(&quoted, (struct xt_token){bytes, length});
	text = json_loadb(quoted.data, quoted.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
	free(quoted.data);
	return xt_must(text);
}

json_t *xt_json_string(const char *bytes)
{
	return valid_string(bytes, strlen(bytes));
}

static bool is_literal(struct xt_token text)
{
	unsigned char unusual = 0;

	for (size_t i = 0; i < text.length; i++)
		unusual |= (unsigned char)text.at[i] | (text.at[i] == '\\') << 7;
	return unusual < 0x80;
}

struct xt_token xt_token_text(struct xt_token value, struct xt_bytes *scratch)
{
	struct xt_token text = unquoted(value);

	if (!value.length)
		return XT_TOKEN("");
	if (is_literal(text))
		return text;

	json_t *decoded = is_string(value) ? json_loadb(value.at, value.length, JSON_DECODE_ANY, NULL) : NULL;

	/* Bad UTF-8, half a surrogate pair or \u0000: the escapes are shown as they are. */
	if (!decoded)
		decoded = valid_string(text.at, text.length);
	scratch->length = 0;
	xt_bytes_add(scratch, json_string_value(decoded), json_string_length(decoded));
	json_decref(decoded);
	return (struct xt_token){scratch->data, scratch->length};
}

void xt_token_normalize(struct xt_token value, struct xt_bytes *out)
{
	struct xt_bytes scratch = {0};

	for (size_t done = 0; done < value.length;) {
		const char *at = value.at + done;
		struct xt_scanner scanner = {0};
		struct xt_token piece = {at, *at == '"' ? (size_t)(xt_scan_value(&scanner, at) - at) : 1};

		if (scanner.is_irregular)
			add_quoted(out, xt_token_text(piece, &scratch));
		else if (*at > ' ')
			xt_bytes_add(out, piece.at, piece.length);
		done += piece.length;
	}
	free(scratch.data);
}

json_t *xt_token_load(struct xt_token value)
{
	struct xt_bytes text = {0};

	if (!value.length)
		return NULL;
	xt_token_normalize(value, &text);

	json_t *loaded = json_loadb(text.data, text.length, JSON_DECODE_ANY, NULL);

	free(text.data);
	return loaded;
}

const char *xt_get_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

int64_t xt_get_integer(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

double xt_get_number(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}
