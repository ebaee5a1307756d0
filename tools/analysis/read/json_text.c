#include "tools/analysis/read/json_text.h"

#include <ctype.h>
#include <stdlib.h>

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

bool xt_parse_microseconds(const char *at, const char *end, int64_t *ns)
{
	const uint64_t full = 1000000000000000000;
	bool is_negative = *at == '-', is_fraction = false;
	uint64_t digits = 0;
	long exponent = 3;

	at += is_negative;
	if (!isdigit((unsigned char)*at))
		return false;
	for (; isdigit((unsigned char)*at) || (*at == '.' && !is_fraction); at++) {
		if (*at == '.') {
			is_fraction = true;
			continue;
		}
		exponent += (digits >= full) - is_fraction;
		digits = digits < full ? digits * 10 + (uint64_t)(*at - '0') : digits;
	}
	if ((*at | 0x20) == 'e')
		exponent += xt_max(INT32_MIN, xt_min(INT32_MAX, strtol(at + 1, (char **)&at, 10)));
	if (at != end || !shift_decimal(digits, exponent, &digits))
		return false;
	*ns = is_negative ? -(int64_t)digits : (int64_t)digits;
	return true;
}

static unsigned hex_unit(const char *at)
{
	char digits[5] = "";

	return (unsigned)strtoul(memcpy(digits, at, 4), NULL, 16);
}

/* Takes \uXXXX, and with it the second half of a pair. A zero or half a pair becomes U+FFFD. */
static char *unescape_character(char *out, const char **at, const char *end)
{
	static const unsigned leads[] = {0, 0xc0, 0xe0, 0xf0};
	unsigned code = hex_unit(*at + 2);

	*at += 6;

	unsigned next = end - *at >= 6 && strncmp(*at, "\\u", 2) == 0 ? hex_unit(*at + 2) : 0;

	if (code >> 10 == 0x36 && next >> 10 == 0x37) {
		code = 0x10000 + ((code & 0x3ff) << 10) + (next & 0x3ff);
		*at += 6;
	} else if (!code || code >> 11 == 0x1b) {
		code = 0xfffd;
	}

	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*out++ = (char)(leads[more] | code >> 6 * more);
	while (more--)
		*out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
	return out;
}

/* A key that was cut may end inside an escape. */
uint32_t xt_unescape_text(struct xt_text text)
{
	static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
	char *out = (char *)text.bytes;

	if (text.is_plain)
		return text.length;
	for (const char *at = text.bytes, *end = at + text.length; at < end;) {
		if (*at != '\\' || end - at < (at[1] == 'u' ? 6 : 2)) {
			*out++ = *at++;
		} else if (at[1] == 'u') {
			out = unescape_character(out, &at, end);
		} else {
			const char *letter = strchr(letters, at[1]);

			*out++ = *(letter ? &meanings[letter - letters] : &at[1]);
			at += 2;
		}
	}
	return (uint32_t)(out - text.bytes);
}
