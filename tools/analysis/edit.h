/* Writing a JSON object again, member by member. Each member is followed by a comma, which the closing brace
 * takes back. */
#pragma once

#include "tools/analysis/token.h"
#include "writer/digits.h"

#define XT_ADD(out, literal) xt_bytes_add(out, literal, sizeof(literal) - 1)

enum { XT_NUMBER_ROOM = 32 + XT_DIGITS_SLACK };

/* The member must come from text without white space. */
static inline void xt_edit_keep(struct xt_bytes *out, const struct xt_member *member)
{
	size_t length = (size_t)(member->value.at + member->value.length - member->key.at) + 1;

	*xt_write_bytes(xt_bytes_room(out, length + 1), member->key.at - 1, length) = ',';
	out->length += length + 1;
}

/* Starts the member again, for another value. */
static inline void xt_edit_key(struct xt_bytes *out, const struct xt_member *member)
{
	xt_write_bytes(xt_bytes_room(out, member->key.length + 3), member->key.at - 1,
		       member->key.length + 3);
	out->length += member->key.length + 3;
}

/* Takes the end of a value that has been written into the buffer's room. */
static inline void xt_edit_end_value(struct xt_bytes *out, char *end)
{
	*end++ = ',';
	out->length = (size_t)(end - out->data);
}

static inline void xt_edit_integer(struct xt_bytes *out, int64_t number)
{
	xt_edit_end_value(out, xt_write_signed(xt_bytes_room(out, XT_NUMBER_ROOM), number));
}

static inline void xt_edit_close(struct xt_bytes *out, char bracket)
{
	out->length -= out->data[out->length - 1] == ',';
	xt_bytes_add(out, &bracket, 1);
}
