/* The call log: one readable line for each call, in the manner of strace. */
#pragma once

#include "common/settings.h"
#include "writer/formats/event.h"

struct xt_log;

/* NULL if the settings ask for none, or after a message. `directory` is where a relative path starts. */
struct xt_log *xt_log_open(const struct xt_settings *settings, const char *directory, int64_t start);

/* The event's values are the arguments alone. `result` is NULL for a call that is only about to be made. */
void xt_log_call(struct xt_log *log, const struct xt_trace_event *call, const struct xt_value *result,
		 uint64_t count);

/* These two accept NULL. */
void xt_log_flush(struct xt_log *log);
void xt_log_after_fork(struct xt_log *log);
