/* The calls of the runtime under SYCL, as slices around the Level Zero calls that they make. */
#pragma once

#include "writer/trace.h"

struct xt_runtime_call_record {
	struct xt_record header;
	int64_t end;
	char texts[]; /* the name, and then the arguments as ".a = 1, .b = {.c = 2}", each terminated */
};

void xt_add_runtime_call(struct xt_trace *trace, struct xt_thread_slot *thread,
			 const struct xt_record *record);
