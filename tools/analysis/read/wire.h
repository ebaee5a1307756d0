/* Reads protobuf's wire format. Ten readable bytes must follow a message. */
#pragma once

#include <stdbool.h>

#include "common/inlining.h"
#include "writer/formats/wire.h"

enum { XT_WIRE_FIXED32 = 5 };

#define XT_TAG(field, type) ((field) << 3 | XT_WIRE_##type)

/* What is left of a message or a string. Once it is found damaged, `at` is past `end`. */
struct xt_message {
	const uint8_t *at, *end;
};

struct xt_field {
	uint64_t tag, number;
	struct xt_message content; /* if its type is XT_WIRE_BYTES */
};

static inline __attribute__((always_inline)) uint64_t xt_take_varint(const uint8_t **at)
{
	uint64_t number = *(*at)++;

	if (XT_USUALLY(number < 0x80))
		return number;
	number &= 0x7f;
#pragma GCC unroll 9
	for (int shift = 7; shift < 64; shift += 7) {
		uint64_t byte = *(*at)++;

		number |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			break;
	}
	return number;
}

/* False at the message's end, and if it is damaged. */
static inline __attribute__((always_inline)) bool xt_take_field(struct xt_message *message,
								struct xt_field *field)
{
	if (message->at >= message->end)
		return false;
	field->tag = xt_take_varint(&message->at);
	field->number = 0;
	field->content.at = message->at;

	unsigned type = field->tag & 7;

	if (message->at < message->end && (type == XT_WIRE_VARINT || type == XT_WIRE_BYTES)) {
		field->number = xt_take_varint(&message->at);
		field->content.at = message->at;
		if (type == XT_WIRE_BYTES)
			message->at = field->number <= UINT32_MAX &&
						      (int64_t)field->number <= message->end - message->at
					      ? message->at + field->number
					      : message->end + 1;
	} else if (message->at < message->end && (type == XT_WIRE_FIXED64 || type == XT_WIRE_FIXED32)) {
		memcpy(&field->number, message->at, sizeof field->number);
		message->at += type == XT_WIRE_FIXED64 ? 8 : 4;
	} else {
		message->at = message->end + 1;
	}
	field->content.end = message->at;
	return message->at <= message->end;
}

/* After xt_take_field has returned false. */
static inline bool xt_message_was_whole(const struct xt_message *message)
{
	return message->at == message->end;
}
