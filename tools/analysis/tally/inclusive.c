#include "tools/analysis/tally/inclusive.h"

#include "common/grow.h"
#include "common/inlining.h"
#include "tools/analysis/base/sort.h"

/* Of a thread's submissions the latest EXACT stay as they are, and older ones are joined into at most twice
 * OLD_GROUPS. That rounds the start of a range that spans more than the exact ones. */
enum { EXACT = 1 << 17, OLD_GROUPS = 1 << 14, HELD_RANGES = 1 << 17 };

struct xt_held_range {
	int64_t start, end, thread;
	struct xt_place_totals *totals;
};

struct submission {
	int64_t time, ns;
	int64_t ns_so_far; /* with those before it; valid if the thread is indexed */
};

struct thread {
	struct submission *items;
	size_t count, capacity;
	bool is_unordered, is_indexed;
};

static int by_time(const void *a, const void *b)
{
	return XT_ORDER(((const struct submission *)a)->time, ((const struct submission *)b)->time);
}

static void index_thread(struct thread *thread)
{
	int64_t sum = 0;

	if (thread->is_unordered)
		xt_sort(thread->items, thread->count, sizeof *thread->items, by_time);
	for (size_t i = 0; i < thread->count; i++)
		thread->items[i].ns_so_far = sum = xt_sum(sum, thread->items[i].ns);
	thread->is_unordered = false;
	thread->is_indexed = true;
}

static int64_t ns_before(const struct thread *thread, int64_t time)
{
	size_t earlier = 0;

	for (size_t limit = thread->count; earlier < limit;) {
		size_t middle = (earlier + limit) / 2;

		if (thread->items[middle].time < time)
			earlier = middle + 1;
		else
			limit = middle;
	}
	return earlier ? thread->items[earlier - 1].ns_so_far : 0;
}

static int64_t ns_during(struct xt_inclusive *inclusive, int64_t id, const struct xt_held_range *range)
{
	struct thread *thread = xt_table_find(&inclusive->threads, &id, sizeof id);

	if (thread && !thread->is_indexed)
		index_thread(thread);
	return thread ? ns_before(thread, range->end) - ns_before(thread, range->start) : 0;
}

/* Settles the `oldest` ranges, and all that ended before `time`. */
static void settle(struct xt_inclusive *inclusive, size_t oldest, int64_t time)
{
	size_t kept = 0;

	for (size_t i = 0; i < inclusive->count; i++) {
		const struct xt_held_range *range = &inclusive->ranges[i];

		if (i >= oldest && range->end >= time)
			inclusive->ranges[kept++] = *range;
		else
			range->totals->inclusive_device_ns =
				xt_sum(range->totals->inclusive_device_ns,
				       xt_sum(ns_during(inclusive, range->thread, range),
					      ns_during(inclusive, XT_ANY_THREAD, range)));
	}
	inclusive->count = kept;
}

static XT_APART void join_old_submissions(struct xt_inclusive *inclusive, struct thread *thread)
{
	struct submission *items = thread->items;
	size_t old = thread->count - EXACT, last = 0;

	index_thread(thread);
	settle(inclusive, 0, items[old + EXACT / 2].time);

	int64_t group_ns = items[old - 1].ns_so_far / OLD_GROUPS + 1;

	for (size_t i = 1; i < old; i++) {
		if (items[last].ns + items[i].ns <= group_ns)
			items[last].ns += items[i].ns;
		else
			items[++last] = items[i];
	}
	/* Only sums that stopped at their limit can leave more groups. */
	last = (size_t)xt_min((int64_t)last, 2 * OLD_GROUPS);
	memmove(items + last + 1, items + old, EXACT * sizeof *items);
	thread->count = last + 1 + EXACT;
}

void xt_inclusive_add_range(struct xt_inclusive *inclusive, const struct xt_trace_event *range,
			    struct xt_place_totals *totals)
{
	if (inclusive->count == 2 * HELD_RANGES)
		settle(inclusive, HELD_RANGES, 0);
	if (XT_GROW(inclusive->ranges, inclusive->capacity, inclusive->count + 1))
		inclusive->ranges[inclusive->count++] =
			(struct xt_held_range){range->start, range->end, range->tid, totals};
	else
		inclusive->lacks_memory = true;
}

void xt_inclusive_add_work(struct xt_inclusive *inclusive, int64_t id, int64_t submitted, int64_t ns)
{
	struct thread *thread = xt_table_get(&inclusive->threads, &id, sizeof id, sizeof *thread);

	if (thread && thread->count == 2 * EXACT)
		join_old_submissions(inclusive, thread);
	if (!thread || !XT_GROW(thread->items, thread->capacity, thread->count + 1)) {
		inclusive->lacks_memory = true;
		return;
	}

	int64_t latest = thread->count ? thread->items[thread->count - 1].time : -1;

	thread->is_indexed = false;
	thread->is_unordered |= submitted < latest;
	if (submitted == latest)
		thread->items[thread->count - 1].ns = xt_sum(thread->items[thread->count - 1].ns, ns);
	else
		thread->items[thread->count++] = (struct submission){submitted, ns, 0};
}

static void free_thread(void *thread)
{
	free(((struct thread *)thread)->items);
}

void xt_inclusive_finish(struct xt_inclusive *inclusive)
{
	settle(inclusive, inclusive->count, 0);
	free(inclusive->ranges);
	xt_table_free(&inclusive->threads, free_thread);
}
