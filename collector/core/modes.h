/* What is done for a call of each function, given the filters, the subscribers and whether tracing is paused.
 */
#pragma once

#include <stdatomic.h>

#include "common/api.h"
#include "common/settings.h"

/* With none of these, a call and its device work are recorded and that is all. */
enum xt_mode {
	XT_MODE_UNRECORDED = 1, /* the call gets no slice */
	XT_MODE_PAUSED = 2,     /* nor does its device work */
	XT_MODE_OBSERVED = 4,   /* subscribers are called */
	XT_MODE_ANNOUNCED = 8,  /* the log shows it before it is made */
	XT_MODE_STACKED = 16,   /* its stack is recorded */
};

#pragma GCC visibility push(hidden)
extern _Atomic uint8_t xt_modes[XT_FUNCTION_COUNT];
extern atomic_bool xt_is_idle; /* paused, or outside the range to capture */
extern atomic_uint xt_resume_count;
#pragma GCC visibility pop

/* Once the settings have been read. */
void xt_modes_init(const struct xt_settings *settings);

/* Once tracing has started. Until then every call must take the path that starts it. */
void xt_modes_enable(void);

void xt_modes_set_paused(bool is_paused);

/* A thread has entered or left the range to capture. */
void xt_modes_count_capture(int change);

/* The child of a fork stays paused if its parent was, and its one thread is inside that many such ranges. */
void xt_modes_after_fork(int captures);

void xt_modes_set_observed(enum xt_function_id function, bool is_observed);

/* On CLOCK_MONOTONIC, when recording first began; 0 if it has not. */
int64_t xt_modes_first_active(void);
