#include "tools/analysis/ranks/occupation.h"

#include <stdlib.h>

#include "common/api.h"
#include "tools/analysis/base/communication.h"
#include "tools/analysis/support/alloc.h"

enum { SHORT_CALL_NS = 10000, NAME_LIMIT = 100000, DEPTH_LIMIT = 64 };

/* Beside the occupations. */
enum { IN_RANGE = XT_OCCUPATION_KINDS, IN_SET_UP, IN_MPI, IN_TASK };

struct xt_stretch_of_thread {
	int64_t start, end;
	const char *name;
	uint32_t tid;
	int kind;
};

struct name {
	enum xt_call_kind call_kind;
	bool is_collective_kernel, is_collective_range;
};

static const struct name *name_of(struct xt_observer *observer, struct xt_text text)
{
	size_t known = observer->names.count;

	if (!text.length ||
	    (known >= NAME_LIMIT && !xt_table_find(&observer->names, text.bytes, text.length)))
		text = XT_PLAIN("(other)");

	struct name *name = xt_must(xt_table_get(&observer->names, text.bytes, text.length, sizeof *name));

	if (observer->names.count > known)
		*name = (struct name){xt_call_kind_of(xt_table_key(name)), xt_kernel_is_collective(text),
				      xt_range_is_collective(text)};
	return name;
}

static void add_collective(struct xt_occupations *found, int64_t start, int64_t end, const char *name)
{
	XT_RESERVE(found->collectives, found->collective_capacity, found->collective_count + 1);
	found->collectives[found->collective_count++] = (struct xt_library_collective){start, end, name};
}

static void add_stretch(struct xt_observer *observer, const struct xt_trace_event *event, int64_t ns,
			int kind, const char *name)
{
	XT_RESERVE(observer->stretches, observer->capacity, observer->count + 1);
	observer->stretches[observer->count++] =
		(struct xt_stretch_of_thread){event->start, event->start + ns, name, event->tid, kind};
}

static int kind_of_call(enum xt_call_kind kind)
{
	if (kind == XT_CALL_WAIT || kind == XT_CALL_POLL)
		return XT_IN_DEVICE_WAIT;
	return kind == XT_CALL_BUILD ? XT_IN_COMPILING : XT_IN_DRIVER;
}

static int kind_of_mpi_call(const struct xt_trace_event *event)
{
	struct xt_text operation = xt_as_text(XT_ARG(event, "operation"));

	if (XT_IS(operation, "read") || XT_IS(operation, "write"))
		return XT_IN_FILE_ACCESS;
	return xt_mpi_is_init(event->name) ? IN_SET_UP : IN_MPI;
}

void xt_observer_add(struct xt_observer *observer, const struct xt_trace_event *event)
{
	int64_t ns = event->end - event->start;
	const struct name *name;

	if (event->phase != XT_PHASE_SLICE)
		return;
	if (XT_IS(event->category, "xpu_driver")) {
		if (ns >= SHORT_CALL_NS)
			add_stretch(observer, event, ns,
				    kind_of_call(name_of(observer, event->name)->call_kind), NULL);
	} else if (XT_IS(event->category, "kernel")) {
		name = name_of(observer, event->name);
		if (name->is_collective_kernel || xt_range_is_collective(xt_as_text(XT_ARG(event, "range"))))
			add_collective(&observer->found, event->start, event->end, xt_table_key(name));
		else
			observer->kernel_ns = xt_sum(observer->kernel_ns, ns);
	} else if (XT_IS(event->category, "mpi")) {
		add_stretch(observer, event, xt_call_held_ns(event), kind_of_mpi_call(event), NULL);
	} else if (XT_IS(event->category, "user_annotation")) {
		name = name_of(observer, event->name);
		add_stretch(observer, event, ns, name->is_collective_range ? IN_TASK : IN_RANGE,
			    xt_table_key(name));
	} else if (XT_IS(event->category, "overhead")) {
		add_stretch(observer, event, ns, XT_IN_TRACER, NULL);
	}
}

static int outer_first(const void *a, const void *b)
{
	const struct xt_stretch_of_thread *x = a, *y = b;

	return XT_ORDER(x->tid, y->tid) ?: XT_ORDER(x->start, y->start) ?: XT_ORDER(y->end, x->end) ?: !x->name - !y->name;
}

static void spend(struct xt_occupations *found, struct xt_occupation occupation, int64_t ns)
{
	if (ns <= 0 || occupation.kind >= XT_OCCUPATION_KINDS)
		return;

	int64_t *total = xt_must(xt_table_get(&found->times, &occupation, sizeof occupation, sizeof *total));

	*total = xt_sum(*total, ns);
}

/* Gives each moment of one thread, from the end of MPI_Init to its last communication, to what it was in. */
static void follow_thread(struct xt_occupations *found, const struct xt_stretch_of_thread *first,
			  const struct xt_stretch_of_thread *end)
{
	struct {
		struct xt_occupation occupation;
		int64_t end;
	} open[DEPTH_LIMIT] = {{{NULL, XT_IN_HOST_CODE}, INT64_MAX}}, *top = open;
	int64_t now = first->start, last = 0;

	for (const struct xt_stretch_of_thread *stretch = first; stretch < end; stretch++) {
		now = stretch->kind == IN_SET_UP ? stretch->end : now;
		last = stretch->kind >= IN_MPI || found->collective_count ? stretch->start : last;
	}
	for (const struct xt_stretch_of_thread *stretch = first; stretch < end && stretch->start <= last;
	     stretch++) {
		for (;; top--) {
			int64_t until = xt_min(top->end, stretch->start);

			spend(found, top->occupation, until - now);
			now = xt_max(now, until);
			if (top->end > stretch->start)
				break;
		}
		if (top == &open[DEPTH_LIMIT - 1])
			continue;
		top[1] = top[0];
		top++;
		top->end = xt_min(top->end, stretch->end);
		if (stretch->kind == IN_RANGE)
			top->occupation.range = stretch->name;
		else if (top->occupation.kind < XT_OCCUPATION_KINDS)
			top->occupation.kind = stretch->kind;
	}
}

/* The outermost tasks are collectives, unless the MPI calls in them already stand for that. */
static void take_tasks(struct xt_occupations *found, const struct xt_stretch_of_thread *first,
		       const struct xt_stretch_of_thread *end)
{
	for (const struct xt_stretch_of_thread *task = first, *next; task < end; task = next) {
		bool has_mpi = false;

		for (next = task + 1; task->kind == IN_TASK && next < end && next->start < task->end; next++)
			has_mpi |= next->kind == IN_MPI;
		if (task->kind == IN_TASK && !has_mpi)
			add_collective(found, task->start, task->end, task->name);
	}
}

static int by_start(const void *a, const void *b)
{
	return XT_ORDER(((const struct xt_library_collective *)a)->start,
			((const struct xt_library_collective *)b)->start);
}

/* The thread that counts is the one that communicates most often, or else the one that does most. */
static void follow_main_thread(struct xt_observer *observer)
{
	const struct xt_stretch_of_thread *end = observer->stretches + observer->count, *best = NULL,
					  *best_end = NULL;
	size_t most = 0;

	qsort(observer->stretches, observer->count, sizeof *end, outer_first);
	for (const struct xt_stretch_of_thread *first = observer->stretches, *next = first; first < end;
	     first = next) {
		size_t count = 0;

		for (; next < end && next->tid == first->tid; next++)
			count += next->kind >= IN_MPI;
		if (!best || count > most || (!most && next - first > best_end - best)) {
			best = first;
			best_end = next;
			most = count;
		}
	}
	if (!best || (!most && !observer->found.collective_count))
		return;
	follow_thread(&observer->found, best, best_end);
	if (!observer->found.collective_count)
		take_tasks(&observer->found, best, best_end);
}

struct xt_occupations xt_observer_end_process(struct xt_observer *observer)
{
	struct xt_occupations *found = &observer->found;

	if (found->collective_count) {
		qsort(found->collectives, found->collective_count, sizeof *found->collectives, by_start);
		spend(found, (struct xt_occupation){NULL, XT_IN_DEVICE_WORK}, observer->kernel_ns);
	}
	if (observer->count)
		follow_main_thread(observer);

	struct xt_occupations result = *found;

	*found = (struct xt_occupations){0};
	observer->count = 0;
	observer->kernel_ns = 0;
	return result;
}

void xt_occupations_free(struct xt_occupations *occupations)
{
	xt_table_free(&occupations->times, NULL);
	free(occupations->collectives);
}

void xt_observer_free(struct xt_observer *observer)
{
	xt_occupations_free(&observer->found);
	xt_table_free(&observer->names, NULL);
	free(observer->stretches);
}
