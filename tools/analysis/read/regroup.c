#include "tools/analysis/read/regroup.h"

/* A batch is 32 MiB of JSON, so it is over once more than this is held. */
enum { HELD_JSON_BYTES = 33 << 20, LEAST_JSON_FRAME = 48 };

struct xt_held_event {
	size_t process, place;
	struct xt_trace_event *copy;
};

static int by_process(const void *a, const void *b)
{
	const struct xt_held_event *x = a, *y = b;

	return XT_ORDER(x->process, y->process) ?: XT_ORDER(x->place, y->place);
}

bool xt_regroup_release(struct xt_regroup *regroup)
{
	if (regroup->count)
		qsort(regroup->held, regroup->count, sizeof *regroup->held, by_process);
	regroup->released_count = regroup->count;
	regroup->bytes = 0;
	regroup->holds_timed = false;
	return regroup->count;
}

static size_t process_of(struct xt_regroup *regroup, const struct xt_trace_event *event)
{
	size_t *owner;

	if (event->phase != XT_PHASE_METADATA) {
		owner = xt_table_find(&regroup->owners, &event->pid, sizeof event->pid);
		return owner ? *owner : regroup->process_count;
	}
	if (event->pid) {
		owner = xt_must(
			xt_table_get(&regroup->owners, &event->pid, sizeof event->pid, sizeof *owner));
		*owner = *owner ?: regroup->process_count;
	}
	return regroup->process_count;
}

/* The values of a counter were one event, so each has no frame of its own. */
static size_t least_json_size(const struct xt_trace_event *event)
{
	size_t size = event->phase == XT_PHASE_COUNTER
			      ? 0
			      : LEAST_JSON_FRAME + event->name.length + event->category.length;

	for (const struct xt_value *value = event->values; value < event->values_end; value++)
		size += (value->key ? value->key_length + strlen("\"\":") : 0) + xt_as_text(value).length + 1;
	return size;
}

bool xt_regroup_hold(struct xt_regroup *regroup, const struct xt_trace_event *event)
{
	bool is_header = xt_event_is_header(event);

	if (is_header && regroup->holds_timed)
		xt_regroup_release(regroup);
	regroup->process_count += is_header;

	size_t process = process_of(regroup, event);

	if (!is_header && !regroup->count)
		return false;
	if (!is_header && xt_event_is_header(regroup->held[regroup->count - 1].copy))
		regroup->held[regroup->count - 1].copy->pid = event->pid;
	XT_RESERVE(regroup->held, regroup->capacity, regroup->count + 1);
	regroup->held[regroup->count] =
		(struct xt_held_event){process, regroup->count, xt_must(xt_event_copy(event))};
	regroup->count++;

	bool is_timed = event->phase != XT_PHASE_METADATA;
	bool begins_batch = regroup->holds_timed && (!is_timed || event->start < regroup->latest_start);

	regroup->holds_timed |= is_timed;
	regroup->latest_start = event->start;
	regroup->bytes += least_json_size(event);
	if (!is_header && (begins_batch || regroup->bytes > HELD_JSON_BYTES || regroup->process_count == 1))
		xt_regroup_release(regroup);
	return true;
}

bool xt_regroup_give(struct xt_regroup *regroup, struct xt_read_event *read)
{
	if (regroup->given_count < regroup->released_count) {
		const struct xt_trace_event *copy = regroup->held[regroup->given_count++].copy;

		read->event = *copy;
		read->args.count = 0;
		for (const struct xt_value *value = copy->values; value < copy->values_end; value++)
			*xt_value_add(&read->args) = *value;
		xt_read_event_update(read);
		return true;
	}
	for (size_t i = 0; i < regroup->released_count; i++)
		free(regroup->held[i].copy);
	/* Only a header can follow them. */
	regroup->count -= regroup->released_count;
	if (regroup->released_count && regroup->count)
		regroup->held[0] = (struct xt_held_event){regroup->process_count, 0,
							  regroup->held[regroup->released_count].copy};
	regroup->released_count = regroup->given_count = 0;
	return false;
}

void xt_regroup_free(struct xt_regroup *regroup)
{
	for (size_t i = 0; i < regroup->count; i++)
		free(regroup->held[i].copy);
	free(regroup->held);
	xt_table_free(&regroup->owners, NULL);
}
