#include "tools/analysis/tally/calls.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/hash.h"
#include "common/inlining.h"
#include "tools/analysis/base/communication.h"
#include "tools/analysis/tally/spans.h"
#include "tools/analysis/tally/stacks.h"

enum { THREAD_LIMIT = 1 << 16, MODULE_LIMIT = 1 << 16 };

struct call_rows {
	struct xt_call_totals *call;
	struct xt_thread_calls *thread;
};

static void keep_if_last(struct xt_thread_calls *thread, const struct xt_trace_event *event)
{
	if (event->start < thread->last_call_start)
		return;

	size_t length = (size_t)xt_min(event->name.length, sizeof thread->last_call - 1);

	*(char *)mempcpy(thread->last_call, event->name.bytes, length) = '\0';
	thread->last_call_start = event->start;
	thread->is_in_call = XT_ARG(event, "never_returned");
}

struct xt_thread_calls *xt_tally_last_call(struct xt_profile *profile, struct xt_process *process,
					   const struct xt_trace_event *event)
{
	struct xt_table *threads = &process->threads;
	int64_t tid = event->tid;

	if (threads->count >= THREAD_LIMIT && !xt_table_find(threads, &tid, sizeof tid))
		tid = 0;

	struct xt_thread_calls *thread =
		xt_profile_record(profile, threads, &tid, sizeof tid, sizeof *thread);

	if (thread)
		keep_if_last(thread, event);
	return thread;
}

/* A build repeats another if it has the same SPIR-V, flags and device. The trace holds neither the values of
 * specialisation constants nor the code in a pNext chain, so a build with those repeats none. */
static XT_APART bool repeats_build(struct xt_tally *tally, const struct xt_trace_event *event)
{
	const struct xt_value *module = XT_ARG(event, "desc");
	struct xt_text flags = xt_as_text(XT_MEMBER(module, "pBuildFlags"));
	uint64_t key[] = {xt_as_address(XT_MEMBER(module, "input_hash")),
			  xt_hash(flags.bytes, flags.length, 0), xt_as_address(XT_ARG(event, "hDevice"))};
	struct xt_process *process = &tally->process;

	if (!key[0] || !XT_IS(xt_as_text(XT_MEMBER(module, "format")), "ZE_MODULE_FORMAT_IL_SPIRV") ||
	    xt_as_count(XT_MEMBER(XT_MEMBER(module, "pConstants"), "numConstants"), 0) ||
	    xt_is_container(XT_MEMBER(module, "pNext")))
		return false;

	int64_t *count =
		tally->modules.count < MODULE_LIMIT
			? xt_profile_record(&tally->profile, &tally->modules, key, sizeof key, sizeof *count)
			: xt_table_find(&tally->modules, key, sizeof key);

	if (!count)
		return false;
	process->most_compilations = xt_max(process->most_compilations, ++*count);
	return *count > 1;
}

static XT_APART void note_compiling(struct xt_tally *tally, const struct xt_trace_event *event)
{
	const struct xt_table *devices = &tally->process.devices;

	xt_tally_cover(tally, &tally->compiling, event->start, event->end);
	for (size_t i = 0; i < devices->count; i++)
		xt_tally_cover(tally, &((struct xt_device_use *)devices->records[i])->levels[XT_COMPILING],
			       event->start, event->end);
}

bool xt_tally_submission(struct xt_tally *tally, const struct xt_trace_event *event,
			 struct xt_place_totals *call_site)
{
	int64_t correlation = xt_as_count(XT_ARG(event, "correlation"), -1);

	if (correlation >= 0)
		xt_submissions_add_call(
			&tally->submissions, correlation, event, call_site,
			call_site ? xt_stack_of_call(&tally->profile, event) : NULL,
			tally->operators ? xt_operators_find(tally->operators, &tally->process.origin, event)
					 : NULL);
	return correlation >= 0;
}

static void note_success(struct xt_tally *tally, const struct xt_trace_event *event, enum xt_call_kind kind,
			 struct xt_thread_calls *thread, struct xt_place_totals *call_site)
{
	bool has_submitted = xt_tally_submission(tally, event, call_site);

	if (xt_call_waits(event, kind)) {
		tally->process.waits_after_launch += thread->has_just_launched;
		if (call_site)
			call_site->waits_after_launch += thread->has_just_launched;
		thread->has_just_launched = false;
	} else if (has_submitted) {
		thread->has_just_launched = kind == XT_CALL_LAUNCH || kind == XT_CALL_REPLAY;
		tally->process.launch_count += thread->has_just_launched;
	} else if (kind == XT_CALL_ALLOCATE || kind == XT_CALL_FREE) {
		xt_allocations_add(&tally->allocations, kind, event, call_site ? &call_site->memory : NULL);
	}
}

static XT_APART void note_failure(struct xt_profile *profile, struct xt_call_totals *call,
				  const struct xt_value *result)
{
	char code[sizeof "0xffffffffffffffff"];
	struct xt_text name = xt_as_text(result);

	/* A result that the headers do not name. */
	if (result->kind == XT_VALUE_ADDRESS)
		name = (struct xt_text){
			code, (uint32_t)snprintf(code, sizeof code, "0x%" PRIx64, result->number), true};

	int64_t *count = xt_profile_row(profile, &call->failures, name, sizeof *count);

	call->failure_count++;
	if (count)
		++*count;
}

static bool says_not_ready(struct xt_text result)
{
	size_t length = strlen("_NOT_READY");

	return result.length > length && !memcmp(result.bytes + result.length - length, "_NOT_READY", length);
}

static void add_call(struct xt_tally *tally, const struct xt_trace_event *event, struct xt_call_totals *call,
		     struct xt_thread_calls *thread)
{
	struct xt_profile *profile = &tally->profile;
	struct xt_place_totals *call_site =
		xt_tally_place(tally, &profile->call_sites, XT_ARG(event, "call_site"));
	const struct xt_value *result = XT_ARG(event, "result");
	bool is_poll = says_not_ready(xt_as_text(result));
	int64_t ns = event->end - event->start, count = 1;

	/* A folded run of polls also spans the time between them. Another call may have a parameter named
	 * count. */
	if (is_poll) {
		ns = xt_as_count(XT_ARG(event, "in_calls_ns"), ns);
		count = xt_as_count(XT_ARG(event, "count"), 1) ?: 1;
	}
	profile->lacks_memory |= !xt_durations_add(&call->durations, ns, count);
	xt_place_add_host_time(call_site, ns, count);
	if (call_site && xt_call_waits(event, call->kind)) {
		call_site->wait_count = xt_sum(call_site->wait_count, count);
		call_site->wait_ns = xt_sum(call_site->wait_ns, ns);
	}
	if (call->kind == XT_CALL_BUILD)
		note_compiling(tally, event);
	xt_tally_call_span(tally, event, call, call_site,
			   call->kind == XT_CALL_BUILD && !result && repeats_build(tally, event));
	if (!result)
		note_success(tally, event, call->kind, thread, call_site);
	else if (!is_poll)
		note_failure(profile, call, result);
}

XT_ONE_PIECE void xt_tally_call(struct xt_tally *tally, const struct xt_trace_event *event)
{
	struct xt_profile *profile = &tally->profile;
	struct call_rows rows = {xt_profile_row(profile, &profile->calls, event->name, sizeof *rows.call),
				 xt_tally_last_call(profile, &tally->process, event)};

	if (!rows.call || !rows.thread)
		return;
	if (!rows.call->durations.count)
		rows.call->kind = xt_call_kind_of(xt_table_key(rows.call));
	xt_tally_note_rows(tally, event, &rows, sizeof rows);
	add_call(tally, event, rows.call, rows.thread);
}

/* Compiled in one piece, this loses every branch of add_call that needs a value. */
XT_ONE_PIECE void xt_tally_call_again(struct xt_tally *tally, const void *noted, int64_t start, int64_t end)
{
	static const struct xt_key_index no_keys;
	static const struct xt_value no_values[1];
	const struct call_rows *rows = noted;
	const struct xt_trace_event event = {.name = xt_table_key_text(rows->call),
					     .start = start,
					     .end = end,
					     .values = no_values,
					     .values_end = no_values,
					     .keys = &no_keys};

	xt_tally_note_time(tally, start, end);
	keep_if_last(rows->thread, &event);
	add_call(tally, &event, rows->call, rows->thread);
}

static int64_t bytes_of(const struct xt_value *requests)
{
	int64_t bytes = 0;

	for (XT_EACH_PART(request, requests))
		bytes = xt_sum(bytes, xt_as_count(XT_MEMBER(request, "bytes"), 0));
	return bytes;
}

void xt_tally_mpi_part(struct xt_tally *tally, const struct xt_trace_event *event)
{
	tally->early_bytes = xt_sum(tally->early_bytes, bytes_of(XT_ARG(event, "started")));
}

void xt_tally_mpi_call(struct xt_tally *tally, const struct xt_trace_event *event)
{
	struct xt_profile *profile = &tally->profile;
	struct xt_call_totals *call = xt_profile_row(profile, &profile->mpi, event->name, sizeof *call);
	struct xt_place_totals *call_site =
		xt_tally_place(tally, &profile->call_sites, XT_ARG(event, "call_site"));
	const struct xt_value *result = XT_ARG(event, "result"), *started = XT_ARG(event, "started");
	bool is_poll = xt_mpi_found_nothing(event);
	int64_t ns = xt_call_held_ns(event),
		count = is_poll ? xt_as_count(XT_ARG(event, "count"), 1) ?: 1 : 1;

	if (!call || !xt_tally_last_call(profile, &tally->process, event))
		return;
	profile->lacks_memory |= !xt_durations_add(&call->durations, ns, count);
	xt_place_add_host_time(call_site, ns, count);
	xt_timeline_add(&tally->timeline,
			&(struct xt_span){
				.start = event->start,
				.end = event->start + ns,
				.places = {[XT_PLACE_NAME] = xt_table_key(call),
					   [XT_PLACE_SITE] = call_site ? xt_table_key(call_site) : NULL},
				.doing = xt_mpi_is_init(event->name) ? XT_DOING_MPI_INIT : XT_DOING_MPI,
			});
	if (result && !is_poll)
		note_failure(profile, call, result);
	if (result)
		return;
	call->bytes = xt_sum(call->bytes, xt_sum(xt_as_count(XT_ARG(event, "bytes"), 0), bytes_of(started)));
	if (started && XT_ARG(event, "listed_before")) {
		call->bytes = xt_sum(call->bytes, tally->early_bytes);
		tally->early_bytes = 0;
	}
}
