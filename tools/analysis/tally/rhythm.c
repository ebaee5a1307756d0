#include "tools/analysis/tally/rhythm.h"

#include <stdlib.h>

enum { SERIES_LIMIT = 2048, LEAST_RANGES = 3, LEAST_KERNELS = 5 };

struct series {
	struct xt_durations periods; /* from each start to the next */
	int64_t first_start, last_start, last_end;
	int64_t first_ns[XT_LISTED_STEPS];
	const char *name;
};

struct range_key {
	uint32_t tid;
	char name[124];
};

static void add_start(struct xt_rhythm *rhythm, struct xt_table *table, const void *key, size_t length,
		      const struct xt_span *span)
{
	struct series *series = xt_table_find(table, key, length);

	if (series) {
		int64_t ns = span->start - series->last_start;

		if (ns <= 0)
			return;
		if (series->periods.count < XT_LISTED_STEPS)
			series->first_ns[series->periods.count] = ns;
		rhythm->lacks_memory |= !xt_durations_add(&series->periods, ns, 1);
	} else if (table->count < SERIES_LIMIT &&
		   (series = xt_table_get(table, key, length, sizeof *series))) {
		series->first_start = span->start;
		series->name = span->places[XT_PLACE_NAME]
				       ?: xt_table_key(series) + offsetof(struct range_key, name);
	} else {
		return;
	}
	series->last_start = span->start;
	series->last_end = span->end;
}

/* "step 1" and "step 2" are one series, as are PyTorch's "ProfilerStep#1" and "ProfilerStep#2". */
void xt_rhythm_add_range(struct xt_rhythm *rhythm, const struct xt_trace_event *range)
{
	struct range_key key;
	size_t length = (size_t)xt_min(range->name.length, sizeof key.name);

	while (length > 1 && strchr("0123456789 #_-:=", range->name.bytes[length - 1]))
		length--;
	key.tid = range->tid;
	if (length)
		memcpy(key.name, range->name.bytes, length);
	add_start(rhythm, &rhythm->ranges, &key, offsetof(struct range_key, name) + length,
		  &(struct xt_span){.start = range->start, .end = range->end});
}

void xt_rhythm_add_kernel(struct xt_rhythm *rhythm, const struct xt_span *kernel)
{
	uintptr_t key[] = {(uintptr_t)kernel->places[XT_PLACE_NAME], (uintptr_t)kernel->device};

	add_start(rhythm, &rhythm->kernels, key, sizeof key, kernel);
}

/* Leading steps are warm-up for as long as each takes half as long again as the median. */
static struct xt_step_phase warm_up_of(const struct series *series)
{
	int64_t median = xt_durations_percentile(&series->periods, 0.5);
	struct xt_step_phase phase = {0};

	while (phase.count < xt_min(series->periods.count - 1, XT_LISTED_STEPS) &&
	       series->first_ns[phase.count] > median + median / 2)
		phase.ns += series->first_ns[phase.count++];
	return phase;
}

/* A kernel that runs several times a step has short periods and long ones. */
static bool is_regular(const struct series *series)
{
	struct xt_step_phase warm_up = warm_up_of(series);
	int64_t mean = (series->periods.total - warm_up.ns) / (series->periods.count - warm_up.count);

	return mean <= 2 * xt_durations_percentile(&series->periods, 0.25);
}

static bool is_called_step(const struct series *series)
{
	return strcasestr(series->name, "step") || strcasestr(series->name, "iter");
}

/* Of the series that last for half of the device work, the one that repeats least often holds the others. */
static struct series *choose(const struct xt_table *table, bool is_range, const struct xt_elapsed *elapsed)
{
	struct series *best = NULL;

	for (size_t i = 0; i < table->count; i++) {
		struct series *series = table->records[i];

		if (series->periods.count + 1 < (is_range ? LEAST_RANGES : LEAST_KERNELS) ||
		    series->last_end - series->first_start < (elapsed->work_end - elapsed->work_start) / 2 ||
		    (!is_range && !is_regular(series)))
			continue;
		if (!best || ((is_range ? XT_ORDER(is_called_step(best), is_called_step(series)) : 0)
				      ?: XT_ORDER(series->periods.count, best->periods.count)
					 ?: XT_ORDER(series->first_start, best->first_start)) < 0)
			best = series;
	}
	return best;
}

static int64_t busiest_ns(const struct xt_process *process, int64_t start, int64_t ns)
{
	int64_t most = 0;

	for (size_t i = 0; i < process->devices.count; i++) {
		const struct xt_device_use *device = process->devices.records[i];

		most = xt_max(most, (int64_t)xt_activity_between(&device->activity, (double)start,
								 (double)(start + ns)));
	}
	return xt_min(most, ns);
}

/* No start ends the last step. It ends with its range, or else with the device work, if that is no later than
 * usual.
 */
static void describe(struct xt_process *process, const struct series *series)
{
	struct xt_steps *steps = &process->elapsed.steps;
	int64_t last_ns = steps->is_range ? series->last_end - series->last_start
					  : xt_min(process->elapsed.work_end - series->last_start,
						   xt_durations_percentile(&series->periods, 0.5));

	memcpy(steps->first_ns, series->first_ns, sizeof steps->first_ns);
	if (series->periods.count < XT_LISTED_STEPS)
		steps->first_ns[series->periods.count] = last_ns;
	steps->warm_up = warm_up_of(series);
	steps->warm_up.busy_ns = busiest_ns(process, series->first_start, steps->warm_up.ns);
	steps->steady.count = series->periods.count + 1 - steps->warm_up.count;
	steps->steady.ns = series->periods.total + last_ns - steps->warm_up.ns;
	steps->steady.busy_ns =
		busiest_ns(process, series->first_start + steps->warm_up.ns, steps->steady.ns);
}

void xt_rhythm_find_steps(const struct xt_rhythm *rhythm, struct xt_process *process)
{
	struct xt_steps *steps = &process->elapsed.steps;
	const struct series *series = choose(&rhythm->ranges, true, &process->elapsed);

	steps->is_range = series;
	series = series ?: choose(&rhythm->kernels, false, &process->elapsed);
	if (series) {
		describe(process, series);
		steps->name = (char *)series->name;
	}
}

void xt_rhythm_free(struct xt_rhythm *rhythm)
{
	xt_table_free(&rhythm->ranges, xt_durations_free);
	xt_table_free(&rhythm->kernels, xt_durations_free);
}
