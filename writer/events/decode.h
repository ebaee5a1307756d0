/* Turns the raw arguments in a call's record into named values. */
#pragma once

#include "writer/formats/event.h"
#include "writer/record.h"

enum { XT_MAX_VALUES = 32 << 10 };

/* A call's record, taken apart. */
struct xt_call_view {
	enum xt_function_id function;
	int64_t start;
	struct xt_call_detail detail;
	const char *args, *end;
};

/* The values of one event, and the room for texts that they are made of. */
struct xt_values {
	struct xt_value items[XT_MAX_VALUES];
	char scratch[256 << 10];
};

static inline struct xt_call_view xt_call_view(const struct xt_record *record)
{
	struct xt_call_view call = {
		.function = record->type & ~(XT_RECORD_DETAILED | XT_RECORD_ANNOUNCED),
		.start = record->start,
		.detail.end = record->start + record->small,
		.args = (const char *)(record + 1),
		.end = xt_record_after((const char *)record),
	};

	if (record->type & XT_RECORD_DETAILED) {
		call.detail = *(const struct xt_call_detail *)call.args;
		call.args += sizeof call.detail;
	}
	return call;
}

static inline struct xt_call_view xt_first_poll(const struct xt_polls_record *polls)
{
	return xt_call_view((const struct xt_record *)polls->first);
}

static inline struct xt_text xt_name_text(struct xt_name name)
{
	return (struct xt_text){xt_names + name.offset, name.length, true};
}

/* Returns the end of the values, past which there is room for many more. */
struct xt_value *xt_decode_arguments(struct xt_values *values, const struct xt_call_view *call);

struct xt_value *xt_decode_result(struct xt_value *at, enum xt_function_id function, uint64_t result);

/* Puts a call's first argument if it is a handle or a pointer. Of an MPI call, it puts the peer and the tag.
 */
struct xt_value *xt_decode_first_argument(struct xt_value *at, enum xt_function_id function, uint64_t word);
