#include "tools/analysis/judge/process_tables.h"

#include <inttypes.h>

struct xt_process_load xt_process_load(const struct xt_process *process)
{
	struct xt_process_load load = {0};

	for (size_t i = 0; i < process->devices.count; i++) {
		const struct xt_device_use *device = process->devices.records[i];

		load.busy_ns = xt_max(load.busy_ns, device->levels[XT_BUSY].covered_ns);
		load.working_ns = xt_max(load.working_ns, device->working.covered_ns);
		load.collective_ns = xt_max(load.collective_ns, device->collective_ns);
		load.collective_count = xt_max(load.collective_count, device->collective_count);
	}
	return load;
}

char *xt_device_label(const struct xt_process *process, const struct xt_device_use *device)
{
	const char *host = process->origin.host, *pci = XT_COPIED_STRING(device->description, "pci");
	const char *space = *host ? " " : "";
	int64_t tile = xt_as_count(XT_ARG(device->description, "tile"), -1);

	if (!*pci)
		return xt_sprintf("%s%sGPU %" PRId64, host, space, device->index);
	if (tile >= 0)
		return xt_sprintf("%s%s%s tile %" PRId64, host, space, pci, tile);
	return xt_sprintf("%s%s%s", host, space, pci);
}

int64_t xt_count_working_devices(const struct xt_profile *profile)
{
	struct xt_table labels = {0};
	int64_t count = 0;

	for (size_t i = 0; i < profile->process_count; i++) {
		const struct xt_process *process = profile->processes[i];

		for (size_t k = 0; k < process->devices.count; k++) {
			const struct xt_device_use *device = process->devices.records[k];
			char *label = xt_device_label(process, device);

			if (device->levels[XT_BUSY].covered_ns &&
			    *XT_COPIED_STRING(device->description, "pci"))
				xt_must(xt_table_get(&labels, label, strlen(label), 0));
			else
				count += device->levels[XT_BUSY].covered_ns > 0;
			free(label);
		}
	}
	count += (int64_t)labels.count;
	xt_table_free(&labels, NULL);
	return count;
}

static json_t *integer_or_null(int64_t number)
{
	return number < 0 ? json_null() : json_integer(number);
}

static json_t *add_process_row(json_t *report, const char *table, const struct xt_process *process)
{
	json_t *row =
		xt_add_row(json_object_get(report, table), "process", xt_origin_label(&process->origin).text);

	xt_set(row, "rank", integer_or_null(process->origin.rank));
	return row;
}

static void add_device(json_t *report, const struct xt_process *process, const struct xt_device_use *device)
{
	static const char *const level_keys[] = {"busy_ns", "idle_dependency_ns", "idle_queued_ns",
						 "idle_compiling_ns"};
	json_t *row = add_process_row(report, "devices", process);
	char *label = xt_device_label(process, device);
	int64_t span = xt_process_span(process), busy = device->levels[XT_BUSY].covered_ns, explained = 0;
	bool is_approximate = false;

	xt_set(row, "name", xt_json_string(label));
	free(label);
	xt_set_integer(row, "index", device->index);
	xt_set(row, "host", xt_json_string(process->origin.host));
	xt_set(row, "pci", xt_json_string(XT_COPIED_STRING(device->description, "pci")));
	xt_set(row, "tile", integer_or_null(xt_as_count(XT_ARG(device->description, "tile"), -1)));
	xt_set(row, "model", xt_json_string(XT_COPIED_STRING(device->description, "model")));
	xt_set_integer(row, "kernels", device->kernel_count);
	xt_set_ratio(row, "busy_percent", 100 * (double)busy, (double)span);
	xt_set_integer(row, "idle_ns", span - busy);
	for (int level = 0; level < XT_DEVICE_LEVELS; level++) {
		/* An excerpt may begin after its work was submitted. */
		int64_t covered = xt_min(xt_max(device->levels[level].covered_ns, explained), span);

		xt_set_integer(row, level_keys[level], covered - explained);
		explained = covered;
		is_approximate |= device->levels[level].is_approximate;
	}
	xt_set_integer(row, "idle_nothing_submitted_ns", span - explained);
	xt_set(row, "approximate", json_boolean(is_approximate));
}

static void add_memory(json_t *report, const struct xt_process *process)
{
	for (int kind = 0; kind < XT_MEMORY_KINDS; kind++) {
		const struct xt_memory_use *use = &process->memory[kind];
		bool saw_every_free = xt_process_saw_every_free(process);

		if (!use->allocation_count)
			continue;

		json_t *row = add_process_row(report, "memory", process);

		xt_set(row, "kind", json_string(xt_memory_kind_names[kind]));
		xt_set_integer(row, "allocations", use->allocation_count);
		xt_set_integer(row, "allocated_bytes", use->allocated_bytes);
		xt_set_integer(row, "peak_bytes", use->peak_bytes);
		xt_set(row, "device_peak_bytes",
		       use->device_peak_bytes ? json_integer(use->device_peak_bytes) : json_null());
		xt_set(row, "leaked_allocations",
		       saw_every_free ? json_integer(use->live_count) : json_null());
		xt_set(row, "leaked_bytes", saw_every_free ? json_integer(use->live_bytes) : json_null());
	}
}

static void add_last_calls(json_t *report, const struct xt_process *process)
{
	for (size_t i = 0; i < process->threads.count; i++) {
		const struct xt_thread_calls *thread = process->threads.records[i];
		json_t *row = add_process_row(report, "last_calls", process);
		int64_t tid;

		memcpy(&tid, xt_table_key(thread), sizeof tid);
		xt_set_integer(row, "thread", tid);
		xt_set(row, "name", xt_json_string(thread->last_call));
		xt_set_integer(row, "at_ns", thread->last_call_start - process->first);
		xt_set(row, "returned", json_boolean(!thread->is_in_call));
	}
}

static const char *ending_of(const struct xt_process *process)
{
	if (process->summary)
		return xt_process_ended_normally(process) ? "normal"
							  : XT_COPIED_STRING(process->summary, "ending");
	return xt_process_ended_normally(process) ? "unknown" : "cut off";
}

int64_t xt_add_losses(json_t *counts, const struct xt_process *process)
{
	const struct xt_value *losses = XT_ARG(process->summary, "lost");
	int64_t lost = 0;

	for (XT_EACH_PART(count, losses)) {
		json_t *reason = xt_json_string(count->key ?: "");
		const char *key = json_string_value(reason);

		if (counts)
			xt_set_integer(counts, key,
				       xt_sum(xt_get_integer(counts, key), xt_as_count(count, 0)));
		lost = xt_sum(lost, xt_as_count(count, 0));
		json_decref(reason);
	}
	return lost;
}

bool xt_process_is_complete(const struct xt_process *process)
{
	return xt_process_ended_normally(process) && !xt_add_losses(NULL, process) &&
	       !xt_as_count(XT_ARG(process->summary, "dropped_calls"), 0);
}

static void set_completeness(json_t *row, const struct xt_process *process)
{
	const struct xt_trace_event *summary = process->summary;
	int64_t lost = xt_add_losses(xt_set(row, "lost_by_reason", json_object()), process);
	int64_t dropped = xt_as_count(XT_ARG(summary, "dropped_calls"), 0);

	xt_set(row, "launched", integer_or_null(xt_as_count(XT_ARG(summary, "launched"), -1)));
	xt_set_integer(row, "timed", process->command_count);
	xt_set(row, "lost", integer_or_null(summary ? lost : -1));
	xt_set(row, "dropped_calls", integer_or_null(summary ? dropped : -1));
	xt_set(row, "ending", xt_json_string(ending_of(process)));
	xt_set(row, "complete", json_boolean(xt_process_is_complete(process)));
}

static void add_process(json_t *report, const struct xt_process *process)
{
	json_t *row = add_process_row(report, "processes", process);
	struct xt_process_load load = xt_process_load(process);

	xt_set(row, "host", xt_json_string(process->origin.host));
	xt_set(row, "program", xt_json_string(process->origin.program));
	xt_set_integer(row, "pid", process->origin.pid);
	xt_set(row, "file", xt_json_string(process->path ?: ""));
	xt_set_integer(row, "span_ns", xt_process_span(process));
	xt_set_integer(row, "busy_ns", load.busy_ns);
	xt_set_integer(row, "working_ns", load.working_ns);
	xt_set_integer(row, "collective_ns", load.collective_ns);
	xt_set_integer(row, "overhead_ns", process->overhead_ns);
	set_completeness(row, process);
}

void xt_report_begin_processes(json_t *report)
{
	xt_set(report, "processes", json_array());
	xt_set(report, "devices", json_array());
	xt_set(report, "memory", json_array());
	xt_set(report, "last_calls", json_array());
}

void xt_report_add_process(json_t *report, const struct xt_process *process)
{
	add_process(report, process);
	for (size_t i = 0; i < process->devices.count; i++)
		add_device(report, process, process->devices.records[i]);
	add_memory(report, process);
	if (!xt_process_ended_normally(process))
		add_last_calls(report, process);
}
