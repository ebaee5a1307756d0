/* Tracing in this process, from its first traced call to its end. */
#pragma once

#include "collector/core/settings.h"
#include "collector/core/thread.h"
#include "common/api.h"

/* Reads the settings and starts the clock, once. Makes no thread and no file. Preserves errno. */
void xt_session_prepare(void);

/* The same, but next to nothing for a thread that is being traced. Ranges need this first. */
static inline void xt_session_prepare_thread(void)
{
	if (!xt_self)
		xt_session_prepare();
}

bool xt_session_is_running(void);

/* Whether a traced call has come by, here or in a process that this one was forked from. */
bool xt_session_has_begun(void);

/* Sets xt_self, starting the session if need be. Returns NULL if this call is not to be traced. Preserves
 * errno. */
struct xt_thread *xt_session_attach(enum xt_function_id function);

/* The program has initialised the driver, whose exit handlers must run after ours. */
void xt_session_on_driver_init(enum xt_api_id api);

/* Reads what has finished and closes the trace, for a process that is about to end or exec without running
 * its exit handlers. Does nothing in the child of a vfork. Returns whether it closed a trace. Safe in a
 * signal handler. */
bool xt_session_close(void);

/* For a thread that is about to run the exit handlers while it holds a lock of ours. Closes the trace, and
 * lets the thread's further calls go by, since they might wait for that lock. */
void xt_session_abandon(void);

/* Goes on after xt_session_close. */
void xt_session_reopen(void);
