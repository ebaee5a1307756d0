#include "tools/analysis/read/plan.h"

#include <errno.h>

#include "common/message.h"
#include "common/trace_clock.h"
#include "common/trace_format.h"
#include "tools/analysis/read/reader.h"
#include "tools/analysis/support/progress.h"

/* Some versions of PyTorch write the base after the events, and old ones not at all. Its device work has the
 * device's index for a pid. */
static int read_beginning(struct xt_source *source, struct xt_reader *reader)
{
	const struct xt_trace_event *event = &reader->current.event;
	int64_t first = -1;
	uint32_t first_pid = 0;
	int status;

	while ((status = xt_reader_next(reader)) > 0) {
		if (xt_event_is_header(event) && !source->origin.header) {
			if (xt_origin_set(&source->origin, event))
				xt_out_of_memory();
		} else if (event->phase != XT_PHASE_METADATA) {
			first = first < 0 ? event->start : xt_min(first, event->start);
			if (!first_pid && event->pid < XT_FIRST_SYNTHETIC_ID && !XT_ARG(event, "device"))
				first_pid = event->pid;
		}
		if (source->origin.header ? first >= 0 : first_pid && reader->file.said.base_ns >= 0)
			break;
	}
	if (status < 0 || !reader->file.event_count)
		return status;
	if (!source->origin.header)
		xt_reader_import(reader, first_pid, &source->origin);
	if (!xt_as_exact(XT_ARG(source->origin.header, "start_ns"), &source->start_ns))
		source->start_ns = first < 0 ? -1 : xt_sum(source->origin.base_ns, first);
	return 0;
}

/* Reads a trace as far as its header and its first timed event. One without events gets no header. */
static int probe(struct xt_source *source, const struct xt_input *input, bool is_alone)
{
	struct xt_reader reader;

	*source = (struct xt_source){.path = input->path, .size = input->size};
	if (!input->is_regular) {
		xt_say("%s is not a regular file, and this command reads each trace more than once; save it "
		       "first",
		       input->path);
		return -ESPIPE;
	}

	int error = xt_reader_open(&reader, input->path);

	if (error)
		return error;
	error = read_beginning(source, &reader);
	if (!error && !reader.file.event_count)
		error = xt_reader_conclude(&reader, is_alone);
	xt_reader_close(&reader);
	return error;
}

/* Our trace of the process that another tool's trace is of. NULL if there is none, or several might be. */
static struct xt_source *find_partner(const struct xt_plan *plan, const struct xt_origin *import)
{
	struct xt_source *partner = NULL;

	for (struct xt_source *source = plan->sources; source < plan->sources + plan->count; source++) {
		const struct xt_origin *origin = &source->origin;

		if (origin->is_imported || origin->pid != import->pid ||
		    (*import->host && strcmp(origin->host, import->host) != 0))
			continue;
		if (partner &&
		    (partner->origin.rank != origin->rank || strcmp(partner->origin.host, origin->host) != 0))
			return NULL;
		partner = source;
	}
	return partner;
}

static void lend_rank(struct xt_origin *to, const struct xt_origin *from)
{
	if (to->rank < 0 && from->rank >= 0 && !to->is_merged)
		to->rank = from->rank;
}

/* Another tool's trace follows ours of the same process, or else all of ours that have its rank. */
static void place_imports(struct xt_plan *plan, size_t input_count)
{
	for (struct xt_source *source = plan->sources; source < plan->sources + plan->count; source++) {
		if (!source->origin.is_imported)
			continue;

		struct xt_source *partner = find_partner(plan, &source->origin);

		source->position = partner ? partner->position : source->position + input_count;
		if (partner) {
			lend_rank(&source->origin, &partner->origin);
			lend_rank(&partner->origin, &source->origin);
		}
	}
}

static int by_rank(const void *a, const void *b)
{
	const struct xt_source *x = a, *y = b;
	/* Unsigned, so that traces without a rank come last. */
	int order = XT_ORDER((unsigned)x->origin.rank, (unsigned)y->origin.rank)
			    ?: XT_ORDER(x->position, y->position);

	return order ?: XT_ORDER(x->origin.is_imported, y->origin.is_imported) ?: strcmp(x->path, y->path);
}

/* Traces on different clocks, or on clocks that each host counts for itself, all move to the realtime clock.
 */
static int unify_clocks(struct xt_plan *plan)
{
	struct xt_source *end = plan->sources + plan->count;

	for (const struct xt_source *source = plan->sources; source < end; source++)
		plan->moves_to_realtime |= !xt_origins_share_clock(&plan->sources->origin, &source->origin);
	for (struct xt_source *source = plan->sources; source < end && plan->moves_to_realtime; source++) {
		if (!xt_origin_realtime_lead(&source->origin, &source->shift_ns) &&
		    !plan->selection.aligns_starts) {
			xt_say("%s does not say how its clock (%s) relates to the other traces'; add "
			       "--align-starts",
			       source->path, source->origin.clock);
			return -EINVAL;
		}
	}
	return 0;
}

static void choose_times(struct xt_plan *plan)
{
	struct xt_source *end = plan->sources + plan->count;

	plan->start_ns = XT_VALUE_LIMIT - 1;
	for (const struct xt_source *source = plan->sources; source < end; source++)
		if (source->start_ns >= 0)
			plan->start_ns =
				xt_min(plan->start_ns, xt_max(source->start_ns + source->shift_ns, 0));
	plan->base_ns = plan->start_ns - plan->start_ns % XT_BASE_PERIOD;
	for (struct xt_source *source = plan->sources; source < end; source++) {
		if (plan->selection.aligns_starts && source->start_ns >= 0)
			source->shift_ns = plan->start_ns - source->start_ns;
		plan->may_have_imports |= source->origin.is_imported || source->origin.is_merged;
	}
}

int xt_plan_make(struct xt_plan *plan, const struct xt_inputs *inputs, const struct xt_selection *selection)
{
	int error = 0;

	*plan = (struct xt_plan){.selection = *selection,
				 .sources = xt_must(calloc(inputs->files.count, sizeof *plan->sources))};
	xt_progress_begin("Looking at the traces", 0);
	for (size_t i = 0; i < inputs->files.count && !error; i++) {
		struct xt_source *source = &plan->sources[plan->count];

		error = probe(source, inputs->files.records[i], inputs->files.count == 1);
		source->position = i;
		plan->count += source->origin.header != NULL;
	}
	xt_progress_clear();
	if (error || !plan->count)
		return error ?: xt_say_no_events();
	place_imports(plan, inputs->files.count);
	qsort(plan->sources, plan->count, sizeof *plan->sources, by_rank);
	plan->is_one_named_trace = xt_inputs_is_one_named(inputs);
	error = unify_clocks(plan);
	choose_times(plan);
	return error;
}

void xt_plan_free(struct xt_plan *plan)
{
	for (size_t i = 0; i < plan->count; i++)
		xt_origin_free(&plan->sources[i].origin);
	free(plan->sources);
}
