#include "collector/level_zero/start.h"
#include "collector/core/emit.h"

#include <stdlib.h>

#include "collector/core/control.h"
#include "collector/level_zero/metrics/metrics.h"
#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/replay/retirement.h"
#include "collector/level_zero/timing/reader.h"
#include "collector/level_zero/timing/stand_ins.h"

static bool ends_earlier(const struct xt_command *command)
{
	return xt_command_ends_earlier(xt_ze_command_of(command));
}

static void prefetch(const struct xt_command *base)
{
	const struct xt_ze_command *command = xt_ze_command_of(base), *next = xt_ze_command_of(base->next);

	if (!base->pending.is_unfinished)
		return;
	xt_timer_prefetch_event(command->probe.timer);
	xt_timer_prefetch_event(command->probe.done);
	if (command->stands_in_for)
		xt_prefetch(&command->stands_in_for->deferred, 1);
	if (command->probe.query)
		xt_query_prefetch(command->probe.query);
	if (base->waits.count)
		xt_prefetch(base->waits.items, 1);
	if (command->awaited.count)
		xt_prefetch(command->awaited.items, 1);
	if (!next || !next->base.pending.is_unfinished)
		return;
	if (next->probe.timer)
		xt_prefetch(next->probe.timer, 1);
	if (next->probe.query) {
		xt_prefetch(next->probe.done, 1);
		xt_prefetch(next->probe.query, 1);
	}
}

static bool is_waiting(const struct xt_command *command)
{
	const struct xt_query *query = xt_ze_command_of(command)->probe.query;

	return query && xt_query_is_waiting(query);
}

static void prepare(struct xt_command *const *commands, size_t count)
{
	struct xt_sample *samples[XT_EMIT_BATCH];
	size_t sample_count = 0;

	for (size_t i = 0; i < count; i++)
		if (xt_ze_command_of(commands[i])->sample)
			samples[sample_count++] = xt_ze_command_of(commands[i])->sample;
	xt_samples_calculate(samples, sample_count);
}

static size_t evaluate(struct xt_command *base, struct xt_metric_value *values, struct xt_query_times *times)
{
	struct xt_ze_command *command = xt_ze_command_of(base);
	size_t count =
		command->sample ? xt_sample_evaluate(command->sample, &base->pending.work, values, times) : 0;

	xt_sample_free(command->sample);
	command->sample = NULL;
	return count;
}

static void clear_command(struct xt_command *base)
{
	struct xt_ze_command *command = xt_ze_command_of(base);

	if (xt_metrics_are_on && command->sample) {
		xt_sample_free(command->sample);
		command->sample = NULL;
	}
}

static void clear_stream(struct xt_stream *stream)
{
	xt_pool_release(xt_stream_pool(stream));
}

static void after_pass(struct xt_device *device, bool is_thorough)
{
	xt_recordings_reap((struct xt_ze_device *)device);
	if (is_thorough)
		xt_stand_ins_deliver();
}

static void connect(void)
{
	static const struct xt_device_ops ops = {
		.api = XT_API_LEVEL_ZERO,
		.command_size = sizeof(struct xt_ze_command),
		.ends_earlier = ends_earlier,
		.prefetch = prefetch,
		.is_waiting = is_waiting,
		.prepare = prepare,
		.evaluate = evaluate,
		.clear_command = clear_command,
		.clear_stream = clear_stream,
		.after_pass = after_pass,
	};
	static struct xt_source sampler = {.flush = xt_metrics_flush, .park = xt_metrics_park};

	xt_ze_devices_set_ops(&ops);
	xt_source_add(&sampler);
}

/* The binding stays outside pthread_once: a thread that holds the dynamic linker's lock may come here too. */
void xt_level_zero_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	xt_driver_bind();
	pthread_once(&once, connect);
}
