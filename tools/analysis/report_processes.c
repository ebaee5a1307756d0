/* The report's tables that have rows for each process. */
#include <inttypes.h>
#include <math.h>

#include "tools/analysis/report.h"

int64_t xt_process_busy(const struct xt_process *process)
{
	int64_t busy = 0;

	for (size_t i = 0; i < process->devices.count; i++)
		busy = xt_max(
			busy,
			((struct xt_device_use *)process->devices.records[i])->levels[XT_BUSY].covered_ns);
	return busy;
}

char *xt_device_label(const struct xt_process *process, const struct xt_device_use *device)
{
	const char *host = process->origin.host, *pci = xt_get_text(device->description, "pci");
	const char *space = *host ? " " : "";
	const json_t *tile = json_object_get(device->description, "tile");

	if (!*pci)
		return xt_sprintf("%s%sGPU %" PRId64, host, space, device->index);
	if (json_is_number(tile))
		return xt_sprintf("%s%s%s tile %g", host, space, pci, json_number_value(tile));
	return xt_sprintf("%s%s%s", host, space, pci);
}

static json_t *add_process_row(json_t *report, const char *table, const struct xt_process *process)
{
	char *label = xt_origin_label(&process->origin);
	json_t *row = xt_add_row(json_object_get(report, table), "process", label);

	xt_set(row, "rank", process->origin.rank < 0 ? json_null() : json_integer(process->origin.rank));
	free(label);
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
	xt_set(row, "pci", xt_json_string(xt_get_text(device->description, "pci")));
	xt_set(row, "tile", json_incref(json_object_get(device->description, "tile")) ?: json_null());
	xt_set(row, "model", xt_json_string(xt_get_text(device->description, "model")));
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
	for (int kind = XT_ALLOCATION_DEVICE; kind < XT_ALLOCATION_KINDS; kind++) {
		const struct xt_memory_use *use = &process->allocations.kinds[kind];
		bool saw_every_free = xt_process_saw_every_free(process);

		if (!use->allocation_count)
			continue;

		json_t *row = add_process_row(report, "memory", process);

		xt_set(row, "kind", json_string(xt_allocation_kind_name(kind)));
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
		xt_set(row, "name", xt_json_string(xt_table_key(thread->last_call)));
		xt_set_integer(row, "at_ns", thread->last_call_start - process->first);
		xt_set(row, "returned", json_boolean(!thread->is_in_call));
	}
}

/* A count from the summary, which another program may have saved as a real. */
static int64_t count_of(const json_t *number)
{
	return (int64_t)fmax(fmin(json_number_value(number), (double)XT_VALUE_LIMIT / 2), 0);
}

static void set_completeness(json_t *row, const struct xt_process *process)
{
	json_t *reasons = xt_set(row, "lost_by_reason", json_object()), *count;
	const json_t *summary = process->summary;
	int64_t lost = 0, dropped = count_of(json_object_get(summary, "dropped_calls"));
	const char *reason;

	for (XT_EACH_MEMBER(reason, count, json_object_get(summary, "lost"))) {
		xt_set_integer(reasons, reason, count_of(count));
		lost = xt_sum(lost, count_of(count));
	}
	xt_set(row, "launched",
	       summary ? json_integer(count_of(json_object_get(summary, "launched"))) : json_null());
	xt_set_integer(row, "timed", process->command_count);
	xt_set(row, "lost", summary ? json_integer(lost) : json_null());
	xt_set(row, "dropped_calls", summary ? json_integer(dropped) : json_null());
	xt_set(row, "ending",
	       xt_json_string(xt_process_ended_normally(process) ? "normal"
			      : summary                          ? xt_get_text(summary, "ending")
			      : process->has_header              ? "cut off"
								 : "unknown"));
	xt_set(row, "complete", json_boolean(xt_process_ended_normally(process) && !lost && !dropped));
}

static void add_process(json_t *report, const struct xt_process *process)
{
	json_t *row = add_process_row(report, "processes", process);

	xt_set(row, "host", xt_json_string(process->origin.host));
	xt_set(row, "program", xt_json_string(process->origin.program));
	xt_set_integer(row, "pid", process->origin.pid);
	xt_set(row, "file", xt_json_string(process->path));
	xt_set_integer(row, "span_ns", xt_process_span(process));
	xt_set_integer(row, "busy_ns", xt_process_busy(process));
	xt_set_integer(row, "overhead_ns", process->overhead_ns);
	set_completeness(row, process);
}

void xt_report_add_processes(json_t *report, const struct xt_profile *profile)
{
	xt_set(report, "processes", json_array());
	xt_set(report, "devices", json_array());
	xt_set(report, "memory", json_array());
	xt_set(report, "last_calls", json_array());
	for (size_t i = 0; i < profile->process_count; i++) {
		const struct xt_process *process = profile->processes[i];

		add_process(report, process);
		for (size_t k = 0; k < process->devices.count; k++)
			add_device(report, process, process->devices.records[k]);
		add_memory(report, process);
		if (!xt_process_ended_normally(process))
			add_last_calls(report, process);
	}
}
