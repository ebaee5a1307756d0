/* What the tracer keeps for each of the program's threads that calls Level Zero. */
#pragma once

#include "collector/core/dependencies.h"
#include "common/level_zero.h"
#include "common/stock.h"
#include "writer/buffer.h"

struct xt_thread {
	struct xt_buffer buffer;
	struct xt_open_call *call; /* in the region, or else `own_call` */
	int *errno_at;
	uint32_t tid;
	bool has_polled; /* without success, since the last range began */
	uint64_t next_id, end_of_ids;
	struct xt_event *last_signal;
	struct xt_shelf commands;
	struct xt_sequence queue_sequence;
	ze_command_list_handle_t *lists; /* room for a submission's lists, with the tracer's own among them */
	ze_event_handle_t *waits;        /* and for an append's waits, with stand-ins among them */
	size_t list_capacity, wait_capacity;
	struct xt_open_call own_call;
};

/* NULL until the thread's first traced call. */
extern _Thread_local struct xt_thread *xt_self
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

/* Sets xt_self, starting the session if need be. Returns NULL if this call is not to be traced. Preserves
 * errno. */
struct xt_thread *xt_thread_attach(enum xt_function_id function);

void xt_thread_after_fork(void);
