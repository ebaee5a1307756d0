#include "tools/analysis/tally/elapsed.h"

#include <stdlib.h>

const char *const xt_part_names[XT_PART_COUNT] = {
	[XT_PART_STARTUP] = "startup",
	[XT_PART_COMPILING] = "compiling",
	[XT_PART_DEVICE] = "device",
	[XT_PART_COPIES] = "copies",
	[XT_PART_COMMUNICATION] = "communication",
	[XT_PART_WAITING] = "waiting",
	[XT_PART_HOST] = "host",
	[XT_PART_TRACER] = "tracer",
	[XT_PART_SHUTDOWN] = "shutdown",
	[XT_PART_UNRECORDED] = "unrecorded",
};

/* No time or count is negative, and no cost is more than the parts together. */
static bool is_possible(void *record)
{
	const struct xt_elapsed *elapsed = record;
	const struct xt_steps *steps = &elapsed->steps;
	int64_t total = 0;

	for (int part = 0; part < XT_PART_COUNT; part++)
		if (elapsed->parts[part] < 0 || (total += elapsed->parts[part]) >= XT_VALUE_LIMIT)
			return false;
	for (const struct xt_cost_total *cost = elapsed->costs; cost < elapsed->costs + XT_COSTS; cost++)
		if (cost->count < 0 || cost->critical_ns < 0 || cost->critical_ns > cost->ns ||
		    cost->ns > total)
			return false;
	return elapsed->hidden_communication_ns >= 0 &&
	       elapsed->communication_ns >= elapsed->hidden_communication_ns && steps->warm_up.count >= 0 &&
	       steps->steady.count >= 0 && elapsed->work_start >= 0 &&
	       elapsed->work_end >= elapsed->work_start;
}

/* One member to a line. */
// clang-format off
#define XT_RECORD struct xt_cost_total
static const struct xt_fields cost_fields = XT_FIELDS(
	XT_FIELD(ns, XT_SUM),
	XT_FIELD(critical_ns, XT_SUM),
	XT_FIELD(count, XT_SUM),
	XT_ARRAY(places, XT_KEEP),
);
#undef XT_RECORD

#define XT_RECORD struct xt_gap
static const struct xt_fields gap_fields = XT_FIELDS(
	XT_FIELD(ns, XT_KEEP),
	XT_FIELD(start, XT_KEEP),
	XT_CHOICE(part, xt_part_names),
	XT_FIELD(call, XT_KEEP),
	XT_FIELD(range, XT_KEEP),
	XT_FIELD(site, XT_KEEP),
	XT_FIELD(after, XT_KEEP),
	XT_FIELD(before, XT_KEEP),
	XT_FIELD(from_site, XT_KEEP),
	XT_FIELD(to_site, XT_KEEP),
);
#undef XT_RECORD

#define XT_RECORD struct xt_step_phase
static const struct xt_fields phase_fields = XT_FIELDS(
	XT_FIELD(ns, XT_SUM),
	XT_FIELD(count, XT_SUM),
	XT_FIELD(busy_ns, XT_SUM),
);
#undef XT_RECORD

#define XT_RECORD struct xt_steps
static const struct xt_fields steps_fields = XT_FIELDS(
	XT_FIELD(name, XT_KEEP),
	XT_FIELD(is_range, XT_KEEP),
	XT_PART(warm_up, phase_fields),
	XT_PART(steady, phase_fields),
	XT_ARRAY(first_ns, XT_KEEP),
);
#undef XT_RECORD

#define XT_RECORD struct xt_elapsed
const struct xt_fields xt_elapsed_fields = {XT_FIELD_LIST(
	XT_ARRAY(parts, XT_SUM),
	XT_PARTS(costs, cost_fields),
	XT_FIELD(lone_kernel_ns, XT_SUM),
	XT_FIELD(communication_ns, XT_SUM),
	XT_FIELD(hidden_communication_ns, XT_SUM),
	XT_FIELD(small_copy_bytes, XT_SUM),
	XT_FIELD(selected_device_count, XT_MOST),
	XT_FIELD(work_start, XT_LEAST),
	XT_FIELD(work_end, XT_MOST),
	XT_PARTS(gaps, gap_fields),
	XT_PART(longest_host_work, gap_fields),
	XT_FIELD(host_work_around_builds_ns, XT_SUM),
	XT_FIELD(unflushed_ns, XT_SUM),
	XT_FIELD(host_function_ns, XT_SUM),
	XT_PART(steps, steps_fields),
	XT_FIELD(is_approximate, XT_MOST),
), .restore = is_possible};
#undef XT_RECORD
// clang-format on

static bool own(char **text)
{
	if (!*text)
		return true;

	size_t size = strlen(*text) + 1;
	char *copy = malloc(size);

	*text = copy ? memcpy(copy, *text, size) : NULL;
	return copy;
}

static bool own_gap_texts(struct xt_gap *gap)
{
	char **texts[] = {&gap->call,   &gap->range,     &gap->site,   &gap->after,
			  &gap->before, &gap->from_site, &gap->to_site};
	bool is_done = true;

	for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
		is_done &= own(texts[i]);
	return is_done;
}

bool xt_elapsed_own_texts(struct xt_elapsed *elapsed)
{
	bool is_done = own(&elapsed->steps.name);

	for (int cost = 0; cost < XT_COSTS; cost++)
		for (int kind = 0; kind < XT_PLACE_KINDS; kind++)
			is_done &= own(&elapsed->costs[cost].places[kind]);
	for (int i = 0; i < XT_LONGEST_GAPS; i++)
		is_done &= own_gap_texts(&elapsed->gaps[i]);
	return own_gap_texts(&elapsed->longest_host_work) && is_done;
}
