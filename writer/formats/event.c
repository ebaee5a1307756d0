#include "writer/formats/event.h"

#include <string.h>

struct xt_text xt_text_of(const char *bytes, size_t length)
{
	bool is_plain = true;

	for (size_t i = 0; i < length; i++)
		is_plain &= bytes[i] >= ' ' && bytes[i] <= '~' && bytes[i] != '"' && bytes[i] != '\\';
	return (struct xt_text){bytes, (uint32_t)length, is_plain};
}

struct xt_text xt_text_of_string(const char *string)
{
	return xt_text_of(string, strlen(string));
}

size_t xt_utf8_length(const char *bytes, size_t available)
{
	static const uint32_t lowest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
	const uint8_t *at = (const uint8_t *)bytes;
	size_t length = at[0] >= 0xf8 ? 0 : at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : at[0] >= 0xc0 ? 2 : 0;
	uint32_t code = at[0] & (0x7fu >> length);

	if (at[0] < 0x80)
		return 1;
	if (!length || length > available)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (at[i] & 0x3f);
	}
	return code >= lowest[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

char *xt_write_utf8(char *out, struct xt_text text)
{
	if (text.is_plain)
		return mempcpy(out, text.bytes, text.length);
	for (size_t at = 0, step; at < text.length; at += step ? step : 1) {
		step = xt_utf8_length(text.bytes + at, text.length - at);
		out = step ? mempcpy(out, text.bytes + at, step) : mempcpy(out, XT_REPLACEMENT_CHARACTER, 3);
	}
	return out;
}
