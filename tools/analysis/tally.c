#include "tools/analysis/tally.h"

enum { RECENT_IDS = 1 << 18, DEVICE_LIMIT = 256, NOTE_LIMIT = 64 };

/* What is known of a recent id, as a call's correlation and as a command's id. A call and its device work
 * reach the trace in either order, and a later id takes the place of the one RECENT_IDS before it. */
struct xt_recent {
	const struct xt_process *process;
	int64_t id;
	int64_t command_end;
	struct xt_place_totals *call_site, *operator_totals;
	int64_t unplaced_ns; /* device work that came before its call */
	int32_t unplaced_count;
	bool has_call, call_has_waits;
};

static struct xt_process *current(const struct xt_profile *profile)
{
	return profile->processes[profile->process_count - 1];
}

static const struct xt_recent *find_recent(const struct xt_profile *profile, int64_t id)
{
	const struct xt_recent *recent = profile->recent ? &profile->recent[id % RECENT_IDS] : NULL;

	return recent && recent->id == id && recent->process == current(profile) ? recent : NULL;
}

static struct xt_recent *claim_recent(struct xt_profile *profile, int64_t id)
{
	if (!profile->recent)
		profile->recent = xt_must(calloc(RECENT_IDS, sizeof *profile->recent));
	if (!find_recent(profile, id))
		profile->recent[id % RECENT_IDS] = (struct xt_recent){.process = current(profile), .id = id};
	return &profile->recent[id % RECENT_IDS];
}

/* NULL if there is no name. */
static struct xt_place_totals *place_of(struct xt_profile *profile, struct xt_table *table,
					struct xt_token name)
{
	return name.length ? xt_profile_row(profile, table, name, sizeof(struct xt_place_totals)) : NULL;
}

static void add_host_time(struct xt_place_totals *place, int64_t ns)
{
	if (place) {
		place->count++;
		place->host_ns = xt_sum(place->host_ns, ns);
	}
}

static void add_device_time(struct xt_place_totals *place, int64_t ns, int64_t count)
{
	if (place) {
		place->command_count += count;
		place->device_ns = xt_sum(place->device_ns, ns);
	}
}

static struct xt_call_totals *call_of(struct xt_profile *profile, struct xt_token name)
{
	size_t known = profile->calls.count;
	struct xt_call_totals *call = xt_profile_row(profile, &profile->calls, name, sizeof *call);

	if (profile->calls.count > known) {
		const char *function = xt_table_key(call);

		call->allocation = xt_allocation_kind_of(function);
		call->runs_kernels = strstr(function, "AppendLaunch") || strstr(function, "CommandLists");
		call->waits = strstr(function, "Synchronize");
		call->compiles =
			!strcmp(function, "zeModuleCreate") || !strcmp(function, "zeModuleDynamicLink");
	}
	return call;
}

static struct xt_thread_calls *note_last_call(struct xt_process *process, const struct xt_call_totals *call,
					      const struct xt_read_event *event)
{
	int64_t tid = xt_token_count(event->tid, 0);
	struct xt_thread_calls *thread = xt_table_get(&process->threads, &tid, sizeof tid, sizeof *thread);

	if (event->start >= thread->last_call_start) {
		thread->last_call = call;
		thread->last_call_start = event->start;
		thread->is_in_call = XT_ARG(event, "never_returned").length;
	}
	return thread;
}

/* The trace holds no module's code. One source is taken to be one size with one set of flags, on one device.
 */
static void note_module(struct xt_profile *profile, const struct xt_read_event *event)
{
	struct xt_process *process = current(profile);
	struct xt_members *descriptor = &profile->parts;
	struct xt_bytes *key = &profile->scratch;

	xt_split(XT_ARG(event, "desc"), descriptor);
	if (!XT_IS_STRING(XT_MEMBER(descriptor, "format"), "ZE_MODULE_FORMAT_IL_SPIRV"))
		return;
	key->length = 0;
	xt_token_normalize(XT_MEMBER(descriptor, "format"), key);
	xt_token_normalize(XT_MEMBER(descriptor, "inputSize"), key);
	xt_token_normalize(XT_MEMBER(descriptor, "pBuildFlags"), key);
	xt_token_normalize(XT_ARG(event, "hDevice"), key);

	int64_t *count = xt_table_get(&process->modules, key->data, key->length, sizeof *count);

	if (++*count > 1) {
		process->recompilation_count++;
		process->recompilation_ns = xt_sum(process->recompilation_ns, event->duration);
	}
	process->most_compilations = xt_max(process->most_compilations, *count);
}

static void note_compiling(struct xt_process *process, int64_t start, int64_t end)
{
	xt_coverage_add(&process->compiling, start, end);
	for (size_t i = 0; i < process->devices.count; i++)
		xt_coverage_add(&((struct xt_device_use *)process->devices.records[i])->levels[XT_COMPILING],
				start, end);
}

static void place_work(struct xt_recent *recent)
{
	add_device_time(recent->call_site, recent->unplaced_ns, recent->unplaced_count);
	add_device_time(recent->operator_totals, recent->unplaced_ns, recent->unplaced_count);
	recent->unplaced_ns = recent->unplaced_count = 0;
}

static void note_submission(struct xt_profile *profile, const struct xt_read_event *event,
			    int64_t correlation, struct xt_place_totals *call_site)
{
	struct xt_recent *recent = claim_recent(profile, correlation);

	recent->call_has_waits = xt_token_count(XT_ARG(event, "numWaitEvents"), 0);
	recent->has_call = true;
	recent->call_site = call_site;
	recent->operator_totals =
		xt_operators_find(&profile->operator_spans, &current(profile)->origin, event);
	place_work(recent);
}

static void tally_call(struct xt_profile *profile, const struct xt_read_event *event)
{
	struct xt_process *process = current(profile);
	struct xt_call_totals *call = call_of(profile, event->name);
	struct xt_thread_calls *thread = note_last_call(process, call, event);
	struct xt_place_totals *call_site =
		place_of(profile, &profile->call_sites, XT_ARG(event, "call_site"));
	struct xt_token result = XT_ARG(event, "result");
	int64_t correlation = xt_token_count(XT_ARG(event, "correlation"), -1);
	bool is_poll = XT_IS_STRING(result, "ZE_RESULT_NOT_READY");
	/* A folded run of polls also spans the time between them. */
	int64_t in_calls =
		is_poll ? xt_token_count(XT_ARG(event, "in_calls_ns"), event->duration) : event->duration;

	/* Another call may have a parameter named count. */
	xt_durations_add(&call->durations, in_calls,
			 is_poll ? xt_token_count(XT_ARG(event, "count"), 1) ?: 1 : 1);
	add_host_time(call_site, in_calls);
	if (call->compiles)
		note_compiling(process, event->start, event->start + event->duration);
	if (result.length && !is_poll) {
		call->failure_count++;
		++*(int64_t *)xt_profile_row(profile, &call->failures, result, sizeof(int64_t));
		return;
	}
	if (correlation >= 0) {
		note_submission(profile, event, correlation, call_site);
		thread->has_just_launched = call->runs_kernels;
		process->launch_count += call->runs_kernels;
	} else if (call->waits && !is_poll) {
		process->waits_after_launch += thread->has_just_launched;
		thread->has_just_launched = false;
	} else if (call->compiles) {
		note_module(profile, event);
	} else if (call->allocation) {
		xt_allocations_add(&process->allocations, call->allocation, event,
				   call_site ? &call_site->unfreed_bytes : NULL);
	}
}

static struct xt_device_use *device_of(struct xt_process *process, const struct xt_read_event *event)
{
	int64_t index = xt_min(xt_token_count(XT_ARG(event, "device"), 0), DEVICE_LIMIT);
	struct xt_device_use *device = xt_table_get(&process->devices, &index, sizeof index, sizeof *device);

	if (!device->levels[XT_BUSY].activity) {
		device->index = index;
		device->levels[XT_BUSY].activity = &device->activity;
		xt_coverage_copy(&device->levels[XT_COMPILING], &process->compiling);
	}
	return device;
}

/* When the last thing that the command waited for ended. If that is unknown, the wait lasted to its start. */
static int64_t dependency_end(struct xt_profile *profile, const struct xt_read_event *event,
			      bool call_has_waits)
{
	int64_t end = 0;

	xt_split(XT_ARG(event, "waited_for"), &profile->parts);
	if (!profile->parts.count)
		return call_has_waits ? event->start : 0;
	for (size_t i = 0; i < profile->parts.count; i++) {
		const struct xt_recent *awaited =
			find_recent(profile, xt_token_count(profile->parts.items[i].value, 0));

		end = xt_max(end, awaited && awaited->command_end ? awaited->command_end : event->start);
	}
	return xt_min(end, event->start);
}

static void note_command_end(struct xt_profile *profile, struct xt_token id, int64_t end)
{
	current(profile)->command_count++;
	if (id.length)
		claim_recent(profile, xt_token_count(id, 0))->command_end = end;
}

/* What kernels, copies and fills have in common. */
static struct xt_device_use *tally_work(struct xt_profile *profile, const struct xt_read_event *event,
					struct xt_token id)
{
	struct xt_device_use *device = device_of(current(profile), event);
	struct xt_recent *call = claim_recent(profile, xt_token_count(XT_ARG(event, "correlation"), 0));
	int64_t end = event->start + event->duration;
	int64_t submitted = xt_max(event->start - xt_token_ns(XT_ARG(event, "since_submit"), 0), 0);

	call->unplaced_ns = xt_sum(call->unplaced_ns, event->duration);
	call->unplaced_count += call->unplaced_count < INT32_MAX;
	if (call->has_call)
		place_work(call);
	add_device_time(place_of(profile, &profile->ranges, XT_ARG(event, "range")), event->duration, 1);
	xt_coverage_add(&device->levels[XT_BUSY], event->start, end);
	xt_coverage_add(&device->levels[XT_DEPENDENCY], submitted,
			dependency_end(profile, event, call->call_has_waits));
	xt_coverage_add(&device->levels[XT_DEPENDENCY], event->start, end);
	xt_coverage_add(&device->levels[XT_QUEUED], submitted, end);
	xt_coverage_add(&device->levels[XT_COMPILING], submitted, end);
	note_command_end(profile, id, end);
	return device;
}

static void tally_kernel(struct xt_profile *profile, const struct xt_read_event *event)
{
	struct xt_device_use *device = tally_work(profile, event, XT_ARG(event, "kernel_id"));

	device->kernel_count++;
	device->kernel_ns = xt_sum(device->kernel_ns, event->duration);
	xt_tally_kernel(profile, event);
}

static void tally_copy(struct xt_profile *profile, const struct xt_read_event *event)
{
	struct xt_copy_totals *copy = xt_profile_row(profile, &profile->copies, event->name, sizeof *copy);
	int64_t bytes = xt_token_count(XT_ARG(event, "bytes"), 0);

	tally_work(profile, event, XT_ARG(event, "command_id"));
	xt_durations_add(&copy->durations, event->duration, 1);
	copy->bytes = xt_sum(copy->bytes, bytes);
	copy->sized_ns = xt_sum(copy->sized_ns, bytes ? event->duration : 0);
}

static void tally_slice(struct xt_profile *profile, const struct xt_read_event *event)
{
	struct xt_token category = event->category;

	if (XT_IS_STRING(category, "xpu_driver"))
		tally_call(profile, event);
	else if (XT_IS_STRING(category, "kernel"))
		tally_kernel(profile, event);
	else if (XT_IS_STRING(category, "gpu_memcpy") || XT_IS_STRING(category, "gpu_memset"))
		tally_copy(profile, event);
	else if (XT_IS_STRING(category, "gpu_barrier"))
		note_command_end(profile, XT_ARG(event, "command_id"), event->start + event->duration);
	else if (XT_IS_STRING(category, "user_annotation"))
		add_host_time(place_of(profile, &profile->ranges, event->name), event->duration);
	else if (XT_IS_STRING(category, "overhead"))
		current(profile)->overhead_ns = xt_sum(current(profile)->overhead_ns, event->duration);
}

static void keep_args(json_t **kept, const struct xt_read_event *event)
{
	json_decref(*kept);
	*kept = xt_token_load(XT_MEMBER(&event->fields, "args"));
}

static void keep_summary(struct xt_process *process, const struct xt_read_event *event)
{
	keep_args(&process->summary, event);
	process->origin.is_excerpt |= json_is_true(json_object_get(process->summary, "paused"));
}

void xt_tally(struct xt_profile *profile, const struct xt_read_event *event)
{
	struct xt_process *process = current(profile);

	if (event->has_time) {
		process->first = xt_min(process->first, event->start);
		process->last = xt_max(process->last, event->start + event->duration);
	}
	if (event->phase == 'X')
		tally_slice(profile, event);
	else if (XT_IS_STRING(event->name, "xputrace_device"))
		keep_args(&device_of(process, event)->description, event);
	else if (XT_IS_STRING(event->name, "xputrace_summary"))
		keep_summary(process, event);
	else if (XT_IS_STRING(event->name, "xputrace_note"))
		++*(int64_t *)xt_profile_row_unless_full(profile, &profile->notes, XT_ARG(event, "text"),
							 sizeof(int64_t), profile->notes.count >= NOTE_LIMIT);
}

void xt_tally_operator(struct xt_profile *profile, const struct xt_origin *origin,
		       const struct xt_read_event *event)
{
	if (event->phase != 'X' || !XT_IS_STRING(event->category, "cpu_op"))
		return;

	struct xt_place_totals *totals = place_of(profile, &profile->operators, event->name);

	add_host_time(totals, event->duration);
	xt_operators_add(&profile->operator_spans, origin, event, totals);
}
