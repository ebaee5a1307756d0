#include "tools/analysis/tally/submissions.h"

#include <stdlib.h>

#include "common/inlining.h"

enum { FIRST_SIZE = 64, GROWTH = 16, LAST_SIZE = 1 << 18 };

static struct xt_recent *slot_of(const struct xt_submissions *submissions, int64_t id)
{
	return &submissions->recent[id & (submissions->size - 1)];
}

const struct xt_recent *xt_submissions_find(const struct xt_submissions *submissions, int64_t id)
{
	const struct xt_recent *recent =
		id >= submissions->lowest && id < submissions->end ? slot_of(submissions, id) : NULL;

	return recent && recent->is_used && recent->id == id ? recent : NULL;
}

/* Work whose call is not in the trace counts for the ranges of every thread. */
static void place_work(struct xt_submissions *submissions, struct xt_recent *recent)
{
	if (!recent->unplaced_count)
		return;
	xt_place_add_device_time(recent->call_site, recent->unplaced_ns, recent->unplaced_count);
	xt_place_add_device_time(recent->stack, recent->unplaced_ns, recent->unplaced_count);
	xt_place_add_device_time(recent->operator_totals, recent->unplaced_ns, recent->unplaced_count);
	xt_inclusive_add_work(&submissions->inclusive,
			      recent->is_in_range && recent->has_call ? (int64_t)recent->tid : XT_ANY_THREAD,
			      recent->submitted, recent->unplaced_ns);
	recent->unplaced_ns = recent->unplaced_count = 0;
}

static XT_APART bool grow(struct xt_submissions *submissions)
{
	int64_t size = submissions->size ? GROWTH * submissions->size : FIRST_SIZE;
	struct xt_recent *recent = calloc((size_t)size, sizeof *recent);

	submissions->lacks_memory |= !recent;
	if (!recent)
		return false;
	for (int64_t id = submissions->lowest; id < submissions->end; id++)
		recent[id & (size - 1)] = *slot_of(submissions, id);
	free(submissions->recent);
	submissions->recent = recent;
	submissions->size = size;
	return true;
}

/* NULL without memory. A slot that cannot be in use is not read, since new memory that is first read and then
 * written costs two page faults. */
static struct xt_recent *claim(struct xt_submissions *submissions, int64_t id)
{
	if (xt_submissions_find(submissions, id))
		return slot_of(submissions, id);

	int64_t lowest = submissions->end ? xt_min(submissions->lowest, id) : id;
	int64_t end = xt_max(submissions->end, id + 1);

	while (submissions->size < xt_min(end - lowest, LAST_SIZE))
		if (!grow(submissions))
			return NULL;
	submissions->lowest = lowest;
	submissions->end = end;

	struct xt_recent *recent = slot_of(submissions, id);

	if (end - lowest > LAST_SIZE)
		place_work(submissions, recent);
	*recent = (struct xt_recent){.id = id, .is_used = true};
	return recent;
}

void xt_submissions_add_call(struct xt_submissions *submissions, int64_t correlation,
			     const struct xt_trace_event *call, struct xt_place_totals *call_site,
			     struct xt_place_totals *stack, struct xt_place_totals *operator_totals)
{
	struct xt_recent *recent = claim(submissions, correlation);

	if (!recent)
		return;
	recent->has_call = true;
	recent->call_has_waits =
		xt_as_count(XT_ARG(call, "numWaitEvents") ?: XT_ARG(call, "num_events_in_wait_list"), 0);
	recent->call_site = call_site;
	recent->stack = stack;
	recent->operator_totals = operator_totals;
	recent->submitted = call->start;
	recent->tid = call->tid;
	place_work(submissions, recent);
}

bool xt_submissions_add_work(struct xt_submissions *submissions, int64_t correlation, int64_t submitted,
			     int64_t ns, bool is_in_range)
{
	struct xt_recent alone = {0},
			 *recent = (correlation < 0 ? NULL : claim(submissions, correlation)) ?: &alone;

	recent->unplaced_ns = xt_sum(recent->unplaced_ns, ns);
	recent->unplaced_count += recent->unplaced_count < INT32_MAX;
	recent->is_in_range = is_in_range;
	if (!recent->has_call)
		recent->submitted = submitted;
	if (recent->has_call || recent == &alone)
		place_work(submissions, recent);
	return recent->call_has_waits;
}

void xt_submissions_add_end(struct xt_submissions *submissions, int64_t command_id, int64_t end,
			    int32_t stream)
{
	struct xt_recent *recent = claim(submissions, command_id);

	if (recent) {
		recent->command_end = end;
		recent->chain_stream = stream;
	}
}

void xt_submissions_finish(struct xt_submissions *submissions)
{
	for (int64_t id = xt_max(submissions->lowest, submissions->end - submissions->size);
	     id < submissions->end; id++) {
		struct xt_recent copy = *slot_of(submissions, id);

		place_work(submissions, &copy);
	}
	free(submissions->recent);
	xt_inclusive_finish(&submissions->inclusive);
	submissions->lacks_memory |= submissions->inclusive.lacks_memory;
}
