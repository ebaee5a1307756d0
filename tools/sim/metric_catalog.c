/* The metrics and their groups. docs/simulator.md lists these formulas; keep the two in step. */
#include "metric.h"

static uint64_t gpu_time(const struct sim_report *report)
{
	return report->is_streamed ? report->elapsed_ns : report->counted.busy_ns;
}

static uint64_t frequency_mhz(const struct sim_report *report)
{
	return 1000 + 10 * (uint64_t)report->tile_number;
}

static uint64_t core_clocks(const struct sim_report *report)
{
	return gpu_time(report) * frequency_mhz(report) / 1000;
}

static float busy_share(const struct sim_report *report)
{
	if (report->counted.busy_ns >= report->elapsed_ns)
		return 100;
	return 100 * (float)report->counted.busy_ns / (float)report->elapsed_ns;
}

static uint64_t kernels(const struct sim_report *report)
{
	return report->counted.kernels;
}

static uint64_t groups(const struct sim_report *report)
{
	return report->counted.groups;
}

static uint64_t threads(const struct sim_report *report)
{
	return report->counted.threads;
}

static float active_share(const struct sim_report *report)
{
	float work = (float)report->counted.threads;

	return 100 * work / (work + 1024);
}

static float stall_share(const struct sim_report *report)
{
	return report->counted.threads ? (100 - active_share(report)) / 2 : 0;
}

static uint64_t bytes_read(const struct sim_report *report)
{
	return report->counted.bytes_read;
}

static uint64_t bytes_written(const struct sim_report *report)
{
	return report->counted.bytes_written;
}

static uint64_t cache_hits(const struct sim_report *report)
{
	return 3 * report->counted.work_items;
}

static uint64_t cache_misses(const struct sim_report *report)
{
	return (bytes_read(report) + bytes_written(report)) / 64;
}

static uint64_t begin_time(const struct sim_report *report)
{
	return report->begin_ns;
}

static uint64_t instructions(const struct sim_report *report)
{
	return 20 * report->counted.threads;
}

static uint64_t instruction_pointer(const struct sim_report *report)
{
	return report->ip;
}

static uint64_t is_lost(const struct sim_report *report)
{
	return report->is_lost;
}

static uint64_t nothing(const struct sim_report *report)
{
	return 0;
}

/* clang-format off */
#define IN_QUARTER(n) \
	static uint64_t in_quarter_##n(const struct sim_report *report) { return report->quarter == (n); }

IN_QUARTER(0) IN_QUARTER(1) IN_QUARTER(2) IN_QUARTER(3)

#define METRIC(name, description, units, type, formula) \
	static const struct sim_metric_type name = {#name, description, units, ZET_METRIC_TYPE_##type, formula}

METRIC(GpuTime, "Time that the measurement took", "ns", EVENT, .count = gpu_time);
METRIC(GpuCoreClocks, "Core clocks during that time", "cycles", EVENT, .count = core_clocks);
METRIC(AvgGpuCoreFrequencyMHz, "Average core frequency", "MHz", EVENT, .count = frequency_mhz);
METRIC(GPU_BUSY, "Share of the interval with work running", "percent", RATIO, .ratio = busy_share);
METRIC(GPGPU_DISPATCH, "Kernels run", "events", EVENT, .count = kernels);
METRIC(GPGPU_THREADGROUP_COUNT, "Work groups run", "events", EVENT, .count = groups);
METRIC(XVE_THREADS_LAUNCHED, "Hardware threads run", "events", EVENT, .count = threads);
METRIC(XVE_ACTIVE, "Share of time that vector engines executed", "percent", RATIO, .ratio = active_share);
METRIC(XVE_STALL, "Share of time that vector engines stalled", "percent", RATIO, .ratio = stall_share);
METRIC(GPU_MEMORY_BYTE_READ, "Bytes read from device memory", "bytes", EVENT, .count = bytes_read);
METRIC(GPU_MEMORY_BYTE_WRITE, "Bytes written to device memory", "bytes", EVENT, .count = bytes_written);
METRIC(L3_HIT, "Accesses that hit the L3 cache", "events", EVENT, .count = cache_hits);
METRIC(L3_MISS, "Accesses that missed the L3 cache", "events", EVENT, .count = cache_misses);
METRIC(XVE_INST_EXECUTED, "Instructions that vector engines executed", "events", EVENT, .count = instructions);
METRIC(ReportReason, "Why the report was written", "", RAW, .count = nothing);
METRIC(ReportError, "The report is to be ignored", "", FLAG, .count = is_lost);
METRIC(ReportLost, "The hardware did not write the report", "", FLAG, .count = is_lost);
METRIC(IP, "Instruction pointer, in units of 8 bytes", "Address", IP, .count = instruction_pointer);
METRIC(Active, "Samples with an instruction issued", "Events", EVENT, .count = in_quarter_0);
METRIC(PSDepStall, "Samples waiting on a pixel shader", "Events", EVENT, .count = nothing);
METRIC(ControlStall, "Samples waiting on a branch", "Events", EVENT, .count = nothing);
METRIC(PipeStall, "Samples waiting on a pipe", "Events", EVENT, .count = in_quarter_1);
METRIC(SendStall, "Samples waiting to send", "Events", EVENT, .count = in_quarter_2);
METRIC(DistStall, "Samples waiting on a register", "Events", EVENT, .count = nothing);
METRIC(SbidStall, "Samples waiting on a token", "Events", EVENT, .count = in_quarter_3);
METRIC(SyncStall, "Samples waiting at a barrier", "Events", EVENT, .count = nothing);
METRIC(InstrFetchStall, "Samples waiting for instructions", "Events", EVENT, .count = nothing);
METRIC(OtherStall, "Samples waiting for anything else", "Events", EVENT, .count = nothing);
METRIC(QueryBeginTime, "When the interval began, on the metric clock", "ns", TIMESTAMP, .count = begin_time);

/* Only queries have status flags. */
#define COUNTERS(name, ...) \
	static const struct sim_metric_type *const name[] = {__VA_ARGS__, NULL}, \
		*const name##_of_query[] = {__VA_ARGS__, &ReportError, &ReportLost, NULL}

COUNTERS(compute_basic,
	&GpuTime, &GpuCoreClocks, &AvgGpuCoreFrequencyMHz, &GPU_BUSY, &GPGPU_DISPATCH, &GPGPU_THREADGROUP_COUNT,
	&XVE_THREADS_LAUNCHED, &XVE_ACTIVE, &XVE_STALL, &GPU_MEMORY_BYTE_READ, &GPU_MEMORY_BYTE_WRITE,
	&QueryBeginTime);

COUNTERS(memory_profile,
	&GpuTime, &GpuCoreClocks, &AvgGpuCoreFrequencyMHz, &GPU_MEMORY_BYTE_READ, &GPU_MEMORY_BYTE_WRITE, &L3_HIT,
	&L3_MISS, &QueryBeginTime);

COUNTERS(vector_profile,
	&GpuTime, &XVE_ACTIVE, &XVE_INST_EXECUTED, &QueryBeginTime);

#define STALLS &ControlStall, &PipeStall, &SendStall, &DistStall, &SbidStall, &SyncStall, &InstrFetchStall, &OtherStall
static const struct sim_metric_type *const pvc_stalls[] = {&IP, &Active, STALLS, NULL};
static const struct sim_metric_type *const bmg_stalls[] = {&IP, &Active, &PSDepStall, STALLS, NULL};

/* As on the real driver, a name is listed once for each sampling type. */
#define BOTH_WAYS(name, description, models, metrics) \
	{name, description, SIM_TIME_BASED, SIM_COUNTERS, models, metrics}, \
	{name, description, SIM_EVENT_BASED, SIM_COUNTERS, models, metrics##_of_query}

const struct sim_group_type sim_group_types[] = {
	BOTH_WAYS("ComputeBasic", "Compute activity", SIM_ANY_MODEL, compute_basic),
	BOTH_WAYS("MemProfile", "Memory traffic", SIM_ANY_MODEL, memory_profile),
	BOTH_WAYS("VectorEngineProfile", "Vector engine instructions", SIM_ONLY_BMG, vector_profile),
	{"EuStallSampling", "Where threads stall", SIM_TIME_BASED, SIM_STALLS, SIM_ONLY_PVC, pvc_stalls},
	{"EuStallSampling", "Where threads stall", SIM_TIME_BASED, SIM_STALLS, SIM_ONLY_BMG, bmg_stalls},
	{0},
};

const struct sim_programmable_type sim_programmable_types[] = {
	{"L3_HIT_EVENTS", &L3_HIT, SIM_EVENT_BASED | SIM_TIME_BASED, SIM_ANY_MODEL, 2},
	{"L3_MISS_EVENTS", &L3_MISS, SIM_EVENT_BASED | SIM_TIME_BASED, SIM_ONLY_PVC, 2},
	{"THREAD_EVENTS", &XVE_THREADS_LAUNCHED, SIM_EVENT_BASED | SIM_TIME_BASED, SIM_ANY_MODEL, 0},
	{"DISPATCH_EVENTS", &GPGPU_DISPATCH, SIM_EVENT_BASED, SIM_ANY_MODEL, 0},
	{0},
};

const struct sim_metric_type *const sim_leading_metrics[] = {&GpuTime, &GpuCoreClocks, &AvgGpuCoreFrequencyMHz, NULL};
const struct sim_metric_type *const sim_trailing_metrics[] = {&QueryBeginTime, &ReportReason, NULL};
/* clang-format on */

bool sim_model_is_among(const struct sim_model *model, enum sim_models models)
{
	return models == SIM_ANY_MODEL || (models == SIM_ONLY_PVC) == (model->tiles > 1);
}
