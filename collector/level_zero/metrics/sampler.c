#include "collector/level_zero/metrics/sampler.h"

#include "collector/core/harvest.h"
#include "collector/core/modes.h"
#include "collector/core/settings.h"
#include "collector/level_zero/metrics/metrics.h"
#include "collector/level_zero/metrics/tally.h"
#include "common/libc.h"
#include "common/message.h"
#include "common/metrics/sensors.h"
#include "common/process_state.h"

enum { LONGEST_SETTLING = 20 * XT_MILLISECOND };

static struct {
	pthread_mutex_t lock; /* held to read or close a tap, and to add one */
	struct xt_worker thread;
	struct xt_buffer buffer;
	struct xt_tap *taps;
	int64_t last_active;
	atomic_uint flushing; /* threads that wait for a pass that reads everything */
	atomic_bool should_close;
} sampler XT_PROCESS_STATE;

static void close_tap(struct xt_tap *tap)
{
	if (!tap->is_closed && tap->close)
		tap->close(tap);
	tap->is_closed = true;
}

/* Always asks to be called again soon, since the worker's dozes are longer than the taps' periods. */
static bool sample_pass(void)
{
	bool flush = sampler.flushing, closes = sampler.should_close;
	int64_t now = xt_clock_read(CLOCK_MONOTONIC);

	if (!sampler.buffer.slot)
		xt_buffer_open(&sampler.buffer, false);
	if (!xt_is_idle)
		sampler.last_active = now;
	pthread_mutex_lock(&sampler.lock);
	for (struct xt_tap *tap = sampler.taps; tap; tap = tap->next) {
		if (tap->is_closed || (now < tap->due && !flush && !closes))
			continue;
		tap->is_muted = !sampler.last_active || sampler.last_active < tap->due - 2 * tap->period;
		tap->due = now + tap->period;
		if (!tap->read(tap, &sampler.buffer, flush || closes) || closes)
			close_tap(tap);
		xt_worker_advance(&sampler.thread);
	}
	pthread_mutex_unlock(&sampler.lock);
	return !closes;
}

static bool start_thread(void)
{
	int error =
		sampler.thread.running ? 0 : xt_worker_start(&sampler.thread, "xputrace-sample", sample_pass);

	if (error)
		xt_warn("cannot start a thread (%s), so nothing is sampled", xt_error_text(-error));
	return !error;
}

static void add_tap(struct xt_tap *tap, const struct xt_ze_device *device, const struct xt_plan *plan,
		    int tile)
{
	if (!tap)
		return;
	pthread_mutex_lock(&sampler.lock);
	tap->next = sampler.taps;
	tap->plan = plan;
	tap->place = (struct xt_place){device->base.label_ref, tile};
	sampler.taps = tap;
	pthread_mutex_unlock(&sampler.lock);
}

static bool is_first_of_card(const struct xt_plan *plan)
{
	for (const struct xt_plan *other = xt_machine.plans;
	     other < xt_machine.plans + xt_machine.devices.count; other++)
		if (other != plan && other->is_sampled && other->device->card == plan->device->card)
			return false;
	return true;
}

static void add_tile(const struct xt_ze_device *device, struct xt_plan *plan)
{
	int tile = plan->device->is_sub_device ? plan->device->tile : -1;

	if (plan->is_sampled || !plan->device->selected)
		return;
	plan->is_sampled = true;
	if (xt_settings.sample.count && !plan->is_handed_over)
		add_tap(xt_streamer_open(plan), device, plan, tile);
	if (xt_settings.sensors)
		add_tap(xt_sensor_tap_open(plan, false), device, plan, tile);
	if (xt_settings.sensors >> XT_POWER & 1 && plan->device->tile >= 0 && is_first_of_card(plan))
		add_tap(xt_sensor_tap_open(plan, true), device, plan, -1);
}

/* A card is streamed tile by tile: on a whole one, dropped data would spoil the rest of a read. */
void xt_sampler_add_device(const struct xt_ze_device *device, struct xt_plan *plan)
{
	if ((!xt_settings.sample.count && !xt_settings.sensors) || xt_harvest_is_parked() || !start_thread())
		return;
	if (plan->device->tiles == 1) {
		add_tile(device, plan);
		return;
	}
	for (unsigned tile = 1; tile <= plan->device->tiles; tile++)
		add_tile(device, plan + tile);
}

void xt_sampler_hand_over(void)
{
	pthread_mutex_lock(&sampler.lock);
	for (struct xt_tap *tap = sampler.taps; tap; tap = tap->next)
		if (tap->close && tap->plan->is_handed_over)
			close_tap(tap);
	pthread_mutex_unlock(&sampler.lock);
}

/* The period that is under way has no report yet. */
static void let_streams_settle(void)
{
	int64_t period = xt_settings.sample_interval_ns;

	if (xt_settings.sample.count)
		xt_nap(period < LONGEST_SETTLING ? period : LONGEST_SETTLING);
}

void xt_metrics_flush(void)
{
	if (!sampler.thread.running || sampler.thread.parked)
		return;
	let_streams_settle();
	sampler.flushing++;
	xt_worker_await(&sampler.thread, XT_FEEDER_PATIENCE);
	sampler.flushing--;
}

void xt_metrics_park(void)
{
	xt_say_missing_groups();
	if (!sampler.thread.running || sampler.thread.parked)
		return;
	let_streams_settle();
	sampler.should_close = true;
	sampler.thread.parked = true;
	xt_worker_await(&sampler.thread, XT_FEEDER_PATIENCE);
}
