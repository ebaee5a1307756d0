/* Protobuf's wire format. Each function returns the end of what it wrote. */
#pragma once

#include <stdint.h>
#include <string.h>

enum xt_wire_type { XT_WIRE_VARINT, XT_WIRE_FIXED64, XT_WIRE_BYTES };

static inline char *xt_wire_varint(char *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*out++ = (char)(number | 0x80);
	*out++ = (char)number;
	return out;
}

static inline char *xt_wire_tag(char *out, unsigned field, enum xt_wire_type type)
{
	return xt_wire_varint(out, field << 3 | type);
}

static inline char *xt_wire_number(char *out, unsigned field, uint64_t number)
{
	return xt_wire_varint(xt_wire_tag(out, field, XT_WIRE_VARINT), number);
}

static inline char *xt_wire_fixed(char *out, unsigned field, const void *eight_bytes)
{
	return (char *)memcpy(xt_wire_tag(out, field, XT_WIRE_FIXED64), eight_bytes, 8) + 8;
}

/* Starts a message or a string, and returns where its content goes. */
static inline char *xt_wire_begin(char *out, unsigned field)
{
	return xt_wire_tag(out, field, XT_WIRE_BYTES) + 1;
}

/* Fills in the length, moving the content up if that takes more than the one byte left for it. */
static inline char *xt_wire_end(char *content, char *end)
{
	size_t length = (size_t)(end - content),
	       extra = length < 0x80 ? 0 : (size_t)(63 - __builtin_clzll(length)) / 7;

	if (extra)
		memmove(content + extra, content, length);
	xt_wire_varint(content - 1, length);
	return end + extra;
}
