#include "tools/analysis/operators.h"

struct span {
	int64_t start, end;
	void *totals;
	const struct span *outer;
};

struct thread {
	struct span *spans;
	size_t count, capacity;
};

void xt_operators_add(struct xt_operators *operators, const struct xt_origin *origin,
		      const struct xt_read_event *slice, void *totals)
{
	int64_t key[] = {origin->rank, xt_token_count(slice->tid, 0)},
		start = xt_sum(origin->base_ns, slice->start);
	struct thread *thread = xt_table_get(&operators->threads, key, sizeof key, sizeof *thread);

	if (!thread->count) {
		size_t known = operators->owners.count;
		struct thread **owner =
			xt_table_get(&operators->owners, &key[1], sizeof key[1], sizeof *owner);

		*owner = operators->owners.count > known ? thread : NULL;
	}
	XT_RESERVE(thread->spans, thread->capacity, thread->count + 1);
	thread->spans[thread->count++] = (struct span){start, start + slice->duration, totals, NULL};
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

void xt_operators_index(struct xt_operators *operators)
{
	for (size_t i = 0; i < operators->threads.count; i++) {
		struct thread *thread = operators->threads.records[i];

		qsort(thread->spans, thread->count, sizeof *thread->spans, outer_first);
		for (struct span *span = thread->spans + 1; span < thread->spans + thread->count; span++)
			span->outer = innermost_lasting(span - 1, span->end);
	}
}

static const struct thread *find_thread(const struct xt_operators *operators, int64_t rank, int64_t tid)
{
	int64_t key[] = {rank, tid};

	return xt_table_find(&operators->threads, key, sizeof key);
}

/* Thread ids repeat between hosts, but either trace may lack the rank: PyTorch's if it has joined no process
 * group, and ours if no launcher started the process. */
static const struct thread *match_thread(const struct xt_operators *operators, int64_t rank, int64_t tid)
{
	struct thread **owner = rank < 0 ? xt_table_find(&operators->owners, &tid, sizeof tid) : NULL;

	if (owner && *owner)
		return *owner;
	return find_thread(operators, rank, tid) ?: find_thread(operators, -1, tid);
}

void *xt_operators_find(const struct xt_operators *operators, const struct xt_origin *origin,
			const struct xt_read_event *call)
{
	if (!operators->threads.count)
		return NULL;

	const struct thread *thread = match_thread(operators, origin->rank, xt_token_count(call->tid, 0));
	int64_t time = xt_sum(origin->base_ns, call->start);
	size_t begun = 0;

	for (size_t limit = thread ? thread->count : 0; begun < limit;) {
		size_t middle = (begun + limit) / 2;

		if (thread->spans[middle].start <= time)
			begun = middle + 1;
		else
			limit = middle;
	}

	const struct span *span = begun ? innermost_lasting(&thread->spans[begun - 1], time) : NULL;

	return span ? span->totals : NULL;
}

static void free_thread(void *thread)
{
	free(((struct thread *)thread)->spans);
}

void xt_operators_free(struct xt_operators *operators)
{
	xt_table_free(&operators->threads, free_thread);
	xt_table_free(&operators->owners, NULL);
}
