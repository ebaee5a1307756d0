#include "tools/analysis/read/excerpt.h"

int xt_excerpt_init(struct xt_excerpt *excerpt, const struct xt_inputs *inputs,
		    const struct xt_selection *selection)
{
	struct xt_plan plan = {0};
	int error = selection->has_window || selection->ranges ? xt_plan_make(&plan, inputs, selection) : 0;

	*excerpt = (struct xt_excerpt){0};
	xt_cut_init(&excerpt->cut, selection, plan.start_ns - plan.base_ns);
	for (const struct xt_source *source = plan.sources; plan.count && source < plan.sources + plan.count;
	     source++)
		*(int64_t *)xt_must(xt_table_get(&excerpt->clock_leads, source->path, strlen(source->path),
						 sizeof(int64_t))) =
			xt_plan_offset(&plan, source, &source->origin);
	xt_plan_free(&plan);
	return error;
}

static void begin_process(struct xt_excerpt *excerpt)
{
	static const struct xt_range_runs none;

	excerpt->runs =
		xt_table_find(&excerpt->processes, &excerpt->header_count, sizeof excerpt->header_count)
			?: &none;
	xt_table_free(&excerpt->excluded_pids, NULL);
	excerpt->first = XT_VALUE_LIMIT;
	excerpt->last = 0;
}

int xt_excerpt_begin_file(struct xt_excerpt *excerpt, const struct xt_input *input)
{
	struct xt_cut *cut = &excerpt->cut;
	const int64_t *lead = xt_table_find(&excerpt->clock_leads, input->path, strlen(input->path));

	excerpt->from = lead && cut->selection->from ? xt_max(xt_sum(cut->from, -*lead), 0) : 0;
	excerpt->to = lead && cut->to < XT_VALUE_LIMIT - 1 ? xt_sum(cut->to, -*lead) : XT_VALUE_LIMIT;
	excerpt->header_count = 0;
	xt_table_free(&excerpt->processes, xt_range_runs_free);

	int error = cut->selection->ranges ? xt_range_runs_read(&excerpt->processes, input->path, cut) : 0;

	begin_process(excerpt);
	return error;
}

int64_t xt_excerpt_time(const struct xt_excerpt *excerpt, int64_t time)
{
	time = xt_max(xt_min(time, excerpt->to), excerpt->from);
	return excerpt->cut.selection->ranges ? xt_stretches_join(&excerpt->runs->lasting, time) : time;
}

static bool keeps_metadata(struct xt_excerpt *excerpt, const struct xt_trace_event *event)
{
	if (xt_event_is_header(event)) {
		excerpt->header_count++;
		begin_process(excerpt);
	} else if (XT_IS(event->name, "xputrace_device") && xt_cut_excludes_device(&excerpt->cut, event)) {
		xt_must(xt_table_get(&excerpt->excluded_pids, &event->pid, sizeof event->pid, 0));
		return false;
	}
	return true;
}

/* `share` is how much of the slice is left. Its metrics cannot be divided. */
static void adjust_arguments(const struct xt_excerpt *excerpt, struct xt_read_event *read, double share)
{
	const struct xt_trace_event *event = &read->event;
	int64_t start = xt_excerpt_time(excerpt, event->start);

	for (XT_EACH_VALUE(arg, event->values, event->values_end)) {
		struct xt_value *value = (struct xt_value *)arg;
		struct xt_text key = xt_value_key(arg);

		if (XT_IS(key, "since_submit") || XT_IS(key, "since_append"))
			xt_put(value, key, XT_VALUE_DURATION,
			       (uint64_t)(start - xt_excerpt_time(excerpt, event->start - xt_as_ns(arg, 0))));
		else if (share < 1 &&
			 (XT_IS(key, "bytes") || XT_IS(key, "in_calls_ns") || XT_IS(key, "away_ns")))
			xt_put(value, key, XT_VALUE_UNSIGNED,
			       (uint64_t)((double)xt_as_count(arg, 0) * share));
		else if (share < 1 && XT_IS(key, "count") && XT_ARG(event, "in_calls_ns"))
			xt_put(value, key, XT_VALUE_UNSIGNED,
			       (uint64_t)xt_max((int64_t)((double)xt_as_count(arg, 0) * share + 0.5), 1));
		else if (share < 1 && XT_IS(key, "metrics"))
			value->key_length = 0;
	}
}

static bool is_selected(const struct xt_excerpt *excerpt, const struct xt_trace_event *event)
{
	return event->start <= excerpt->to && event->end >= excerpt->from &&
	       !xt_table_find(&excerpt->excluded_pids, &event->pid, sizeof event->pid) &&
	       !xt_cut_excludes_device(&excerpt->cut, event) &&
	       (!excerpt->cut.selection->ranges || xt_range_runs_hold(excerpt->runs, event));
}

bool xt_excerpt_keeps(struct xt_excerpt *excerpt, struct xt_read_event *read)
{
	struct xt_trace_event *event = &read->event;

	if (event->phase == XT_PHASE_METADATA)
		return keeps_metadata(excerpt, event);
	excerpt->first = xt_min(excerpt->first, event->start);
	excerpt->last = xt_max(excerpt->last, event->end);

	int64_t start = xt_excerpt_time(excerpt, event->start), end = xt_excerpt_time(excerpt, event->end);
	int64_t whole_ns = event->end - event->start;

	/* The tracer's warnings hold for the whole run. */
	if (!XT_IS(event->name, "xputrace_note")) {
		if (!is_selected(excerpt, event) || (whole_ns && start == end))
			return false;
		adjust_arguments(excerpt, read, whole_ns ? (double)(end - start) / (double)whole_ns : 1);
		excerpt->has_match |= !excerpt->cut.selection->devices || xt_event_is_work(event);
	}
	event->start = start;
	event->end = end;
	return true;
}

void xt_excerpt_free(struct xt_excerpt *excerpt)
{
	xt_cut_free(&excerpt->cut);
	xt_table_free(&excerpt->clock_leads, NULL);
	xt_table_free(&excerpt->processes, xt_range_runs_free);
	xt_table_free(&excerpt->excluded_pids, NULL);
}
