/* Copies what a call's arguments point to into its record, without ever faulting. */
#pragma once

#include "writer/record.h"

struct xt_capture {
	char *at, *end;
	uint64_t capacity;
	bool succeeded;
	bool ran_out; /* of room, so something was left out */
};

/* Before a call that has a capacity_field: how many elements the program has made room for. */
uint64_t xt_capture_capacity(enum xt_function_id function, const void *args);

/* After the call: appends the pointees of these packed arguments, as writer/record.h describes. */
void xt_capture_call(struct xt_capture *capture, enum xt_function_id function, const char *args);

/* The first structure of this type in a pNext chain, which may be wild; or NULL. */
const void *xt_chain_find(const void *chain, uint32_t stype);

/* For a handful of words, which the compiler must not turn into a call. */
static inline void xt_copy_words(void *to, const void *from, size_t count)
{
#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++) {
		uint64_t word;

		memcpy(&word, (const char *)from + 8 * i, 8);
		__asm__("" : "+r"(word));
		memcpy((char *)to + 8 * i, &word, 8);
	}
}
