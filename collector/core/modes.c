#include "collector/core/modes.h"

#include <pthread.h>

#include "collector/core/stacks.h"
#include "common/patterns.h"
#include "common/process_state.h"
#include "common/stamp.h"
#include "writer/buffer.h"

_Atomic uint8_t xt_modes[XT_FUNCTION_COUNT] XT_PROCESS_STATE;
atomic_bool xt_is_idle XT_PROCESS_STATE;
atomic_uint xt_resume_count XT_PROCESS_STATE;

static struct {
	pthread_mutex_t lock;
	bool is_enabled, has_begun, needs_capture;
	_Atomic int64_t first_active;
	struct xt_buffer pauses;
	int64_t paused_at;                 /* a stamp; 0 for the pause with which a trace begins */
	uint8_t active[XT_FUNCTION_COUNT]; /* the modes while recording */
} modes XT_PROCESS_STATE;

/* Under the same lock, but a forked child keeps these. */
static struct {
	bool is_known, is_paused;
	int captures;
} wishes;

static void publish(enum xt_function_id function)
{
	if (modes.is_enabled)
		atomic_store_explicit(&xt_modes[function],
				      xt_is_idle ? XT_MODE_UNRECORDED | XT_MODE_PAUSED
						 : modes.active[function],
				      memory_order_release);
}

/* A pause is marked as it begins, in case it never ends. One with which the trace begins is only marked as it
 * ends, so that it adds no length to the trace. */
static void record_change(void)
{
	int64_t now = xt_stamp();

	if (xt_is_idle)
		modes.paused_at = now;
	else
		xt_resume_count++;
	xt_buffer_add_pause(&modes.pauses,
			    xt_is_idle        ? XT_PAUSING
			    : modes.paused_at ? XT_PAUSED
					      : XT_BEGINNING,
			    (struct xt_span){modes.paused_at ?: now, now});
}

static void publish_all_and_unlock(void)
{
	xt_is_idle = wishes.is_paused || (modes.needs_capture && wishes.captures <= 0);
	if (modes.is_enabled && xt_region) {
		if (modes.has_begun && xt_region->is_paused != xt_is_idle)
			record_change();
		modes.has_begun = true;
		xt_region->is_paused = xt_is_idle;
		xt_region->was_paused |= xt_is_idle;
	}
	if (!xt_is_idle && !modes.first_active)
		modes.first_active = xt_clock_read(CLOCK_MONOTONIC);
	for (int function = 0; function < XT_FUNCTION_COUNT; function++)
		publish(function);
	pthread_mutex_unlock(&modes.lock);
}

void xt_modes_init(const struct xt_settings *settings)
{
	pthread_mutex_lock(&modes.lock);
	if (!wishes.is_known)
		wishes.is_paused = settings->starts_paused || settings->delay_ns;
	wishes.is_known = true;
	modes.needs_capture = settings->capture_range;
	for (int function = 0; function < XT_FUNCTION_COUNT; function++) {
		if (!xt_call_passes(&settings->calls, xt_function_name(function)))
			modes.active[function] = XT_MODE_UNRECORDED;
		else
			modes.active[function] =
				(settings->log && settings->log_is_unbuffered ? XT_MODE_ANNOUNCED : 0) |
				(settings->records_stacks && xt_stack_is_wanted(function) ? XT_MODE_STACKED
											  : 0);
	}
	publish_all_and_unlock();
}

void xt_modes_enable(void)
{
	pthread_mutex_lock(&modes.lock);
	modes.is_enabled = true;
	publish_all_and_unlock();
}

void xt_modes_set_paused(bool is_paused)
{
	pthread_mutex_lock(&modes.lock);
	wishes.is_paused = is_paused;
	publish_all_and_unlock();
}

void xt_modes_count_capture(int change)
{
	pthread_mutex_lock(&modes.lock);
	wishes.captures += change;
	publish_all_and_unlock();
}

void xt_modes_after_fork(int captures)
{
	wishes.captures = captures;
}

void xt_modes_set_observed(enum xt_function_id function, bool is_observed)
{
	pthread_mutex_lock(&modes.lock);
	modes.active[function] =
		(modes.active[function] & ~XT_MODE_OBSERVED) | (is_observed ? XT_MODE_OBSERVED : 0);
	publish(function);
	pthread_mutex_unlock(&modes.lock);
}

int64_t xt_modes_first_active(void)
{
	return modes.first_active;
}
