#include "tools/analysis/present/sections.h"

#include <inttypes.h>
#include <math.h>

#include "common/text.h"

// clang-format off
#define NAME(heading) {"name", heading, XT_COLUMN_NAME, 0}
#define PROCESS {"process", "Process", XT_COLUMN_NAME, 0}
#define TIME(key, heading, dispensability) {key, heading, XT_COLUMN_TIME, dispensability}
#define COUNT(key, heading, dispensability) {key, heading, XT_COLUMN_COUNT, dispensability}
#define BYTES(key, heading, dispensability) {key, heading, XT_COLUMN_BYTES, dispensability}
#define TOTALS TIME("total_ns", "Total", 0), {"percent", "Share", XT_COLUMN_PERCENT, 1}, \
	COUNT("count", "Count", 0), TIME("mean_ns", "Mean", 0)
#define PERCENTILES TIME("p50_ns", "Median", 4), TIME("p90_ns", "p90", 6), TIME("p99_ns", "p99", 3), \
	TIME("max_ns", "Max", 5)
#define PLACE COUNT("count", "Count", 0), TIME("host_ns", "Host time", 0), COUNT("commands", "Commands", 2), \
	TIME("device_ns", "Device time", 0)
#define CHANGE {"verdict", "Verdict", XT_COLUMN_TEXT, 0}, {"change_percent", "Change", XT_COLUMN_CHANGE, 0}, \
	TIME("before_ns", "Before", 0), TIME("after_ns", "After", 0), TIME("noise_ns", "Noise", 2), \
	COUNT("before_count", "Count before", 1), COUNT("after_count", "Count after", 1)
#define TIMED_MEMBERS "name,count,total_ns,mean_ns,min_ns,p50_ns,p90_ns,p99_ns,max_ns,"
#define PLACE_MEMBERS "name,count,host_ns,commands,device_ns"

const struct xt_section xt_report_sections[] = {
	{"breakdown", "Elapsed time", NULL, {
		{"title", "Part", XT_COLUMN_NAME, 0}, TIME("total_ns", "Time", 0), {"percent", "Share", XT_COLUMN_PERCENT, 0},
		TIME("mean_ns", "Mean", 1), TIME("min_ns", "Least", 2), TIME("max_ns", "Most", 2)},
		"name,title,total_ns,percent,mean_ns,min_ns,max_ns"},
	{"steps", "Steps", NULL, {
		NAME("Each begins with"), {"source", "Kind", XT_COLUMN_TEXT, 2}, {"phase", "Phase", XT_COLUMN_TEXT, 0},
		COUNT("count", "Count", 0), TIME("mean_ns", "Mean", 0), TIME("total_ns", "Total", 3),
		{"busy_percent", "Device busy", XT_COLUMN_PERCENT, 1}},
		"phase,name,source,count,total_ns,mean_ns,busy_percent"},
	{"gaps", "Longest gaps in device work", NULL, {
		TIME("duration_ns", "Length", 0), TIME("at_ns", "At", 0), {"process", "Process", XT_COLUMN_NAME, 1},
		{"host_in", "Host in", XT_COLUMN_NAME, 0}, {"range", "Range", XT_COLUMN_NAME, 2},
		{"before", "Before", XT_COLUMN_NAME, 3}, {"site", "Site", XT_COLUMN_NAME, 4}},
		"process,rank,at_ns,duration_ns,host_in,range,site,after,before"},
	{"kernels", "Kernels", NULL, {
		NAME("Kernel"), TOTALS, PERCENTILES, {"grid", "Grid", XT_COLUMN_SHAPE, 2},
		{"block", "Block", XT_COLUMN_SHAPE, 2}, COUNT("shapes", "Shapes", 7), COUNT("simd", "SIMD", 9),
		BYTES("spill_bytes", "Spill", 8)},
		TIMED_MEMBERS "total_error_ns,grid,block,shapes,simd,slm_bytes,private_bytes,spill_bytes,"
		"registers,compiled,percent"},
	{"shapes", "Kernels by shape", NULL, {
		NAME("Kernel"), {"grid", "Grid", XT_COLUMN_SHAPE, 0}, {"block", "Block", XT_COLUMN_SHAPE, 0}, TOTALS,
		PERCENTILES, COUNT("registers", "Registers", 1), {"compiled", "Compiled", XT_COLUMN_TEXT, 1}},
		TIMED_MEMBERS "grid,block,registers,compiled,percent"},
	{"copies", "Copies and fills", NULL, {
		NAME("Kind"), TOTALS, BYTES("bytes", "Size", 0), {"gb_per_s", "GB/s", XT_COLUMN_REAL, 0}},
		TIMED_MEMBERS "total_error_ns,bytes,gb_per_s,percent"},
	{"groups", "Processes that behave alike, with the mean of each group", NULL, {
		{"ranks", "Ranks", XT_COLUMN_NAME, 0}, COUNT("count", "Count", 0), TIME("span_ns", "Traced for", 0),
		TIME("working_ns", "Working", 0), TIME("least_working_ns", "Least", 3), TIME("most_working_ns", "Most", 3),
		TIME("collective_ns", "Collectives", 1), COUNT("commands", "Commands", 2),
		{"complete", "Complete", XT_COLUMN_TEXT, 0}},
		"longest,ranks,count,devices,span_ns,working_ns,collective_ns,commands,least_working_ns,most_working_ns,"
		"complete"},
	{"devices", "Devices, with idle time by cause", "busy_ns", {
		NAME("Device"), {"process", "Process", XT_COLUMN_NAME, 2}, COUNT("index", "Index", 4),
		TIME("busy_ns", "Busy", 0), {"busy_percent", "Share", XT_COLUMN_PERCENT, 1}, TIME("idle_ns", "Idle", 3),
		TIME("idle_nothing_submitted_ns", "No work", 0), TIME("idle_dependency_ns", "Dependency", 0),
		TIME("idle_queued_ns", "Queued", 0), TIME("idle_compiling_ns", "Compiling", 0)},
		"process,rank,name,index,host,pci,tile,model,kernels,busy_percent,idle_ns,busy_ns,"
		"idle_dependency_ns,idle_queued_ns,idle_compiling_ns,idle_nothing_submitted_ns,approximate"},
	{"calls", "API calls", NULL, {NAME("Function"), TOTALS, PERCENTILES, COUNT("failures", "Failed", 0)},
		TIMED_MEMBERS "total_error_ns,failures,percent"},
	{"mpi", "MPI calls", NULL, {
		NAME("Function"), TOTALS, TIME("waiting_ns", "Waiting", 0), TIME("transfer_ns", "Transfer", 2),
		TIME("unknown_ns", "Unknown", 3), BYTES("bytes", "Size", 0), TIME("max_ns", "Max", 4)},
		TIMED_MEMBERS "total_error_ns,failures,bytes,percent,waiting_ns,transfer_ns,unknown_ns"},
	{"communication", "Communication of each rank", "caused_ns", {
		PROCESS, TIME("total_ns", "Total", 0), TIME("hidden_ns", "Hidden", 2), TIME("waiting_ns", "Waiting", 0),
		TIME("transfer_ns", "Transfer", 1), TIME("unknown_ns", "Unknown", 3), TIME("caused_ns", "Waited for", 0),
		{"late_in", "Late in", XT_COLUMN_NAME, 4}, {"range", "Range", XT_COLUMN_NAME, 5}, TIME("excess_ns", "By", 6)},
		"process,rank,host,total_ns,hidden_ns,waiting_ns,transfer_ns,unknown_ns,caused_ns,late_in,range,excess_ns"},
	{"failures", "Failed calls", NULL, {
		NAME("Function"), {"result", "Result", XT_COLUMN_NAME, 0}, COUNT("count", "Count", 0)},
		"name,result,count"},
	{"operators", "PyTorch operators, with the work that each launched itself", NULL, {NAME("Operator"), PLACE},
		PLACE_MEMBERS},
	{"ranges", "Ranges", NULL, {NAME("Range"), PLACE, TIME("inclusive_device_ns", "Inclusive", 0)},
		PLACE_MEMBERS ",inclusive_device_ns"},
	{"sources", "Source lines, with the work that each submitted", NULL, {
		NAME("Source line"), TIME("device_ns", "Device time", 0), COUNT("commands", "Commands", 0),
		TIME("mean_ns", "Mean", 1)},
		"name,commands,device_ns,mean_ns"},
	{"call_sites", "Call sites", NULL, {NAME("Call site"), PLACE, BYTES("leaked_bytes", "Not freed", 1)},
		PLACE_MEMBERS ",leaked_bytes"},
	{"waits", "Call sites that wait for the device", NULL, {
		NAME("Call site"), TOTALS, COUNT("after_launch", "After a launch", 2)},
		"name,count,total_ns,mean_ns,after_launch,percent"},
	{"peak_memory", "Call sites that held memory at its peak", NULL, {
		NAME("Call site"), {"kind", "Kind", XT_COLUMN_TEXT, 0}, BYTES("bytes", "Held", 0),
		{"percent", "Share", XT_COLUMN_PERCENT, 1}},
		"name,kind,bytes,percent"},
	{"bottlenecks", "What bounds each kernel", NULL, {
		NAME("Kernel"), {"grid", "Grid", XT_COLUMN_SHAPE, 5}, {"bound", "Bound", XT_COLUMN_TEXT, 0},
		TIME("total_ns", "Total", 0), {"at_stake_percent", "Could save", XT_COLUMN_PERCENT, 0},
		{"flop_per_s", "Operations", XT_COLUMN_OPERATION_RATE, 2}, {"flop_percent", "Of peak", XT_COLUMN_PERCENT, 4},
		{"bytes_per_s", "Memory", XT_COLUMN_BYTE_RATE, 2}, {"bytes_percent", "Of peak", XT_COLUMN_PERCENT, 4},
		{"occupancy_percent", "Occupancy", XT_COLUMN_PERCENT, 1},
		{"possible_occupancy_percent", "Possible", XT_COLUMN_PERCENT, 1}},
		"name,grid,block,model,count,measured,total_ns,percent,bound,evidence,next_step,figures,at_stake_ns,"
		"at_stake_percent,flop_per_s,flop_percent,precision,peak_flop_per_s,fp16_per_s,fp16_percent,fp32_per_s,"
		"fp32_percent,fp64_per_s,fp64_percent,matrix_fp16_per_s,matrix_fp16_percent,matrix_bf16_per_s,"
		"matrix_bf16_percent,matrix_int8_per_s,matrix_int8_percent,bytes_per_s,bytes_percent,peak_bytes_per_s,"
		"read_bytes_per_s,write_bytes_per_s,l3_bytes_per_s,l3_percent,peak_l3_bytes_per_s,l1_bytes_per_s,"
		"slm_bytes_per_s,flop_per_byte,flop_per_l3_byte,l1_hit_percent,l3_hit_percent,bank_conflicts,"
		"float_busy_percent,integer_busy_percent,matrix_busy_percent,stall_percent,clock_mhz,occupancy_percent,"
		"possible_occupancy_percent,occupancy_limit,spill_bytes"},
	{"stalls", "Where kernels stall", NULL, {
		NAME("Kernel"), {"file", "File", XT_COLUMN_NAME, 0}, COUNT("line", "Line", 0),
		{"offset", "Offset", XT_COLUMN_OFFSET, 2}, COUNT("samples", "Samples", 3),
		{"percent", "Share", XT_COLUMN_PERCENT, 0}, {"reason", "Reason", XT_COLUMN_TEXT, 4},
		{"meaning", "The thread", XT_COLUMN_TEXT, 0}},
		"name,reason,meaning,offset,address,file,line,samples,percent"},
	{"metrics", "Metrics", NULL, {
		NAME("Kernel"), {"metric", "Metric", XT_COLUMN_NAME, 0}, {"mean", "Mean", XT_COLUMN_REAL, 0},
		{"units", "Units", XT_COLUMN_NAME, 1}, {"min", "Min", XT_COLUMN_REAL, 2}, {"max", "Max", XT_COLUMN_REAL, 2},
		{"total", "Total", XT_COLUMN_REAL, 4}, COUNT("count", "Runs", 3)},
		"name,metric,count,mean,min,max,total,units"},
	{"samples", "Sampled counters, in the intervals that a kernel or range had to itself", NULL, {
		NAME("Kernel or range"), {"kind", "Kind", XT_COLUMN_TEXT, 3}, {"metric", "Metric", XT_COLUMN_NAME, 0},
		{"value", "Value", XT_COLUMN_REAL, 0}, {"units", "Units", XT_COLUMN_NAME, 1},
		{"rule", "Rule", XT_COLUMN_TEXT, 2}, {"per_s", "A second", XT_COLUMN_REAL, 4},
		{"sampled_percent", "Sampled", XT_COLUMN_PERCENT, 0}},
		"name,kind,metric,rule,value,units,per_s,intervals,sampled_percent"},
	{"energy", "Energy", "joules", {
		NAME("Device"), {"kind", "Kind", XT_COLUMN_TEXT, 2}, {"joules", "Joules", XT_COLUMN_REAL, 0},
		{"mean_watts", "Mean W", XT_COLUMN_REAL, 0}, {"peak_watts", "Peak W", XT_COLUMN_REAL, 1},
		{"measured_percent", "Measured", XT_COLUMN_PERCENT, 0}},
		"name,kind,joules,mean_watts,peak_watts,measured_percent"},
	{"range_energy", "Energy while each range was open", NULL, {
		NAME("Range"), {"joules", "Joules", XT_COLUMN_REAL, 0}, {"percent", "Share", XT_COLUMN_PERCENT, 1},
		COUNT("count", "Count", 2), TIME("host_ns", "Host time", 2),
		{"measured_percent", "Measured", XT_COLUMN_PERCENT, 0}},
		"name,joules,percent,count,host_ns,measured_percent"},
	{"memory", "Memory", "peak_bytes", {
		PROCESS, {"kind", "Kind", XT_COLUMN_TEXT, 0}, COUNT("allocations", "Allocations", 2),
		BYTES("peak_bytes", "Peak", 0), BYTES("device_peak_bytes", "Peak on a device", 1),
		BYTES("leaked_bytes", "Leaked", 0), COUNT("leaked_allocations", "Leaks", 3)},
		"process,rank,kind,allocations,allocated_bytes,peak_bytes,device_peak_bytes,"
		"leaked_allocations,leaked_bytes"},
	{"processes", "Completeness and the tracer's cost", "busy_ns", {
		PROCESS, {"host", "Host", XT_COLUMN_NAME, 3}, TIME("span_ns", "Traced for", 1),
		COUNT("launched", "Launched", 0), COUNT("timed", "Timed", 0), COUNT("lost", "Lost", 0),
		COUNT("dropped_calls", "Calls dropped", 2), TIME("overhead_ns", "Held by tracer", 0),
		{"ending", "Ending", XT_COLUMN_NAME, 0}},
		"process,rank,host,program,pid,file,span_ns,busy_ns,working_ns,collective_ns,overhead_ns,"
		"lost_by_reason,launched,timed,lost,dropped_calls,ending,complete"},
	{"last_calls", "Each thread's last call, where a process did not end normally", NULL, {
		PROCESS, COUNT("thread", "Thread", 0), NAME("Function"), TIME("at_ns", "At", 0),
		{"returned", "Returned", XT_COLUMN_TEXT, 1}},
		"process,rank,thread,name,at_ns,returned"},
	{0},
};

const struct xt_section xt_diff_sections[] = {
	{"totals", "Totals", NULL, {NAME("Time"), CHANGE}, NULL},
	{"kernels", "Kernels", NULL, {NAME("Kernel"), CHANGE}, NULL},
	{"metrics", "Metrics whose mean changed", NULL, {
		NAME("Kernel"), {"metric", "Metric", XT_COLUMN_NAME, 0}, {"change_percent", "Change", XT_COLUMN_CHANGE, 0},
		{"before", "Before", XT_COLUMN_REAL, 0}, {"after", "After", XT_COLUMN_REAL, 0},
		{"units", "Units", XT_COLUMN_NAME, 1}}, NULL},
	{"copies", "Copies and fills", NULL, {NAME("Kind"), CHANGE}, NULL},
	{"calls", "API calls", NULL, {NAME("Function"), CHANGE}, NULL},
	{"mpi", "MPI calls", NULL, {NAME("Function"), CHANGE}, NULL},
	{0},
};
// clang-format on

const struct xt_section *xt_section_find(const struct xt_section *sections, const char *key)
{
	for (; sections->key; sections++)
		if (xt_equal_ignoring_case(sections->key, key))
			return sections;
	return NULL;
}

json_t *xt_section_rows(const struct xt_section *section, const json_t *document, size_t limit)
{
	json_t *rows = xt_must(json_copy(json_object_get(document, section->key)));

	if (section->ranked_by && json_array_size(rows) > limit)
		xt_sort_rows(rows, section->ranked_by);
	while (json_array_size(rows) > limit)
		json_array_remove(rows, json_array_size(rows) - 1);
	return rows;
}

static struct xt_shown show_shape(const json_t *sizes)
{
	struct xt_shown shown = {""};
	size_t count = json_array_size(sizes);

	while (count > 1 && json_integer_value(json_array_get(sizes, count - 1)) == 1)
		count--;
	for (size_t i = 0; i < count; i++)
		xt_append(shown.text, sizeof shown.text, "%s%lld", i ? "x" : "",
			  json_integer_value(json_array_get(sizes, i)));
	return shown;
}

const char *xt_cell_text(const struct xt_column *column, const json_t *row, struct xt_shown *shown)
{
	const json_t *value = json_object_get(row, column->key);
	double number = json_number_value(value);

	if (!value || json_is_null(value))
		return "-";
	switch (column->kind) {
	case XT_COLUMN_NAME:
	case XT_COLUMN_TEXT:
		return json_string_value(value) ?: json_is_true(value) ? "yes" : "no";
	case XT_COLUMN_SHAPE:
		*shown = show_shape(value);
		break;
	case XT_COLUMN_COUNT:
		snprintf(shown->text, sizeof shown->text, "%lld", json_integer_value(value));
		break;
	case XT_COLUMN_TIME:
		*shown = xt_show_ns(json_integer_value(value));
		break;
	case XT_COLUMN_BYTES:
		*shown = xt_show_bytes(json_integer_value(value));
		break;
	case XT_COLUMN_PERCENT:
		snprintf(shown->text, sizeof shown->text, "%.1f%%", number);
		break;
	case XT_COLUMN_CHANGE:
		snprintf(shown->text, sizeof shown->text, "%+.1f%%", number);
		break;
	case XT_COLUMN_OFFSET:
		snprintf(shown->text, sizeof shown->text, "0x%llx", json_integer_value(value));
		break;
	case XT_COLUMN_BYTE_RATE:
	case XT_COLUMN_OPERATION_RATE:
		*shown = xt_show_rate(number, column->kind == XT_COLUMN_BYTE_RATE ? "B/s" : "FLOP/s");
		break;
	case XT_COLUMN_REAL:
		snprintf(shown->text, sizeof shown->text,
			 fabs(number) >= 1e3 && fabs(number) < 1e12 ? "%.0f" : "%.4g", number);
		break;
	}
	return shown->text;
}

static const char *plural(int64_t count, const char *ending)
{
	return count == 1 ? "" : ending;
}

/* A launcher may be traced too, but is no rank. */
static const char *program_of(const json_t *report)
{
	const json_t *processes = json_object_get(report, "processes"), *process;

	for (XT_EACH_ROW(process, processes))
		if (json_is_integer(json_object_get(process, "rank")))
			return xt_get_text(process, "program");
	return xt_get_text(json_array_get(processes, 0), "program");
}

char *xt_report_headline(const json_t *report)
{
	const json_t *kernels = json_object_get(report, "kernels");
	int64_t process_count = xt_sum_rows(json_object_get(report, "groups"), "count"),
		runs = xt_sum_rows(kernels, "count");
	int64_t device_count = xt_get_integer(report, "working_devices");
	const json_t *mpi = json_object_get(report, "mpi");

	if (!device_count && !runs && json_array_size(mpi))
		return xt_sprintf("%s: %" PRId64 " process%s over %s; %" PRId64 " MPI call%s in %s",
				  program_of(report), process_count, plural(process_count, "es"),
				  xt_show_ns(xt_get_integer(report, "elapsed_ns")).text,
				  xt_sum_rows(mpi, "count"), plural(xt_sum_rows(mpi, "count"), "s"),
				  xt_show_ns(xt_sum_rows(mpi, "total_ns")).text);
	return xt_sprintf("%s: %" PRId64 " process%s and %" PRId64 " device%s over %s; %" PRId64
			  " kernel run%s in %s",
			  program_of(report), process_count, plural(process_count, "es"), device_count,
			  plural(device_count, "s"), xt_show_ns(xt_get_integer(report, "elapsed_ns")).text,
			  runs, plural(runs, "s"), xt_show_ns(xt_sum_rows(kernels, "total_ns")).text);
}
