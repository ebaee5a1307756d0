#include "tools/analysis/tally/operators.h"

#include "common/grow.h"
#include "tools/analysis/base/sort.h"
#include "tools/analysis/tally/submissions.h"

struct span {
	int64_t start, end;
	struct xt_place_totals *totals;
	const struct span *outer;
};

struct thread {
	struct span *spans;
	size_t count, capacity;
	bool is_indexed;
};

static void add_span(struct xt_operators *operators, struct thread *thread, struct span span)
{
	if (thread && XT_GROW(thread->spans, thread->capacity, thread->count + 1)) {
		thread->spans[thread->count++] = span;
		thread->is_indexed = false;
	} else {
		operators->totals.lacks_memory = true;
	}
}

void xt_operators_add(struct xt_operators *operators, const struct xt_trace_event *event)
{
	if (event->phase != XT_PHASE_SLICE || !XT_IS(event->category, "cpu_op"))
		return;

	struct xt_place_totals *totals =
		xt_profile_row(&operators->totals, &operators->totals.operators, event->name, sizeof *totals);

	xt_place_add_host_time(totals, event->end - event->start, 1);
	add_span(operators,
		 xt_table_get(&operators->arriving, &event->tid, sizeof event->tid, sizeof(struct thread)),
		 (struct span){event->start, event->end, totals, NULL});
}

static void free_thread(void *thread)
{
	free(((struct thread *)thread)->spans);
}

void xt_operators_end_process(struct xt_operators *operators, const struct xt_origin *origin)
{
	for (size_t i = 0; i < operators->arriving.count; i++) {
		const struct thread *arrived = operators->arriving.records[i];
		int64_t key[] = {origin->rank, *(const uint32_t *)xt_table_key(arrived)};
		size_t known = operators->owners.count;
		struct thread *thread = xt_table_get(&operators->threads, key, sizeof key, sizeof *thread);
		struct thread **owner =
			xt_table_get(&operators->owners, &key[1], sizeof key[1], sizeof *owner);

		if (owner && (operators->owners.count > known || *owner != thread))
			*owner = operators->owners.count > known ? thread : NULL;
		for (const struct span *span = arrived->spans; span < arrived->spans + arrived->count; span++)
			add_span(operators, thread,
				 (struct span){xt_sum(origin->base_ns, span->start),
					       xt_sum(origin->base_ns, span->end), span->totals, NULL});
	}
	xt_table_free(&operators->arriving, free_thread);
}

static int outer_first(const void *a, const void *b)
{
	const struct span *x = a, *y = b;

	return XT_ORDER(x->start, y->start) ?: XT_ORDER(y->end, x->end);
}

static const struct span *innermost_lasting(const struct span *span, int64_t until)
{
	while (span && span->end < until)
		span = span->outer;
	return span;
}

static void index_thread(struct thread *thread)
{
	xt_sort(thread->spans, thread->count, sizeof *thread->spans, outer_first);
	for (size_t i = 0; i < thread->count; i++)
		thread->spans[i].outer =
			i ? innermost_lasting(&thread->spans[i - 1], thread->spans[i].end) : NULL;
	thread->is_indexed = true;
}

static struct thread *find_thread(const struct xt_operators *operators, int64_t rank, int64_t tid)
{
	int64_t key[] = {rank, tid};

	return xt_table_find(&operators->threads, key, sizeof key);
}

/* Thread ids repeat between hosts, but either trace may lack the rank: PyTorch's if it has joined no process
 * group, and ours if no launcher started the process. */
static struct thread *match_thread(const struct xt_operators *operators, int64_t rank, int64_t tid)
{
	struct thread **owner = rank < 0 ? xt_table_find(&operators->owners, &tid, sizeof tid) : NULL;

	if (owner && *owner)
		return *owner;
	return find_thread(operators, rank, tid) ?: find_thread(operators, -1, tid);
}

struct xt_place_totals *xt_operators_find(struct xt_operators *operators, const struct xt_origin *origin,
					  const struct xt_trace_event *call)
{
	struct thread *thread =
		operators->threads.count ? match_thread(operators, origin->rank, call->tid) : NULL;
	int64_t time = xt_sum(origin->base_ns, call->start);
	size_t begun = 0;

	if (!thread || !thread->count)
		return NULL;
	if (!thread->is_indexed)
		index_thread(thread);
	for (size_t limit = thread->count; begun < limit;) {
		size_t middle = (begun + limit) / 2;

		if (thread->spans[middle].start <= time)
			begun = middle + 1;
		else
			limit = middle;
	}

	const struct span *span = begun ? innermost_lasting(&thread->spans[begun - 1], time) : NULL;

	return span ? span->totals : NULL;
}

void xt_operators_free(struct xt_operators *operators)
{
	xt_profile_free(&operators->totals);
	xt_table_free(&operators->arriving, free_thread);
	xt_table_free(&operators->threads, free_thread);
	xt_table_free(&operators->owners, NULL);
}
