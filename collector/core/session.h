/* Tracing in this process, from its first Level Zero call to its end. */
#pragma once

#include "common/api.h"
#include "common/trace_clock.h"

/* Valid once the session is prepared. */
extern struct xt_settings xt_settings;
extern struct xt_trace_clock xt_trace_clock;

/* Reads the settings and starts the clock, once. Makes no thread and no file. Preserves errno. */
void xt_session_prepare(void);

bool xt_session_is_running(void);

/* Whether a Level Zero call has come by, here or in a process that this one was forked from. */
bool xt_session_has_begun(void);

/* Starts tracing, unless it has started, has failed to, or should not for a call of this function. Returns
 * whether it is running. */
bool xt_session_join(enum xt_function_id function);

/* The program has initialised the driver, whose exit handlers must run after ours. */
void xt_session_on_driver_init(void);

/* Reads what has finished and closes the trace, for a process that is about to end or exec without running
 * its exit handlers. Does nothing in the child of a vfork. Returns whether it closed a trace. Safe in a
 * signal handler. */
bool xt_session_close(void);

/* For a thread that is about to run the exit handlers while it holds a lock of ours. Closes the trace, and
 * lets the thread's further calls go by, since they might wait for that lock. */
void xt_session_abandon(void);

/* Goes on after xt_session_close. */
void xt_session_reopen(void);
