/* The metrics and their groups. docs/simulator.md lists these formulas; keep the two in step. */
#include "metric.h"

static uint64_t gpu_time(const struct sim_report *report)
{
	return report->counted.busy_ns;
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
	if (gpu_time(report) >= report->elapsed_ns)
		return 100;
	return 100 * (float)gpu_time(report) / (float)report->elapsed_ns;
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

/* clang-format off */
#define METRIC(name, description, units, type, formula) \
	static const struct sim_metric_type name = {#name, description, units, ZET_METRIC_TYPE_##type, formula}

METRIC(GpuTime, "Time that the measured work ran", "ns", DURATION, .count = gpu_time);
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
METRIC(QueryBeginTime, "When the interval began, on the metric clock", "ns", TIMESTAMP, .count = begin_time);

static const struct sim_metric_type *const compute_basic[] = {
	&GpuTime, &GpuCoreClocks, &AvgGpuCoreFrequencyMHz, &GPU_BUSY, &GPGPU_DISPATCH, &GPGPU_THREADGROUP_COUNT,
	&XVE_THREADS_LAUNCHED, &XVE_ACTIVE, &XVE_STALL, &GPU_MEMORY_BYTE_READ, &GPU_MEMORY_BYTE_WRITE,
	&QueryBeginTime, NULL,
};

static const struct sim_metric_type *const memory_profile[] = {
	&GpuTime, &GpuCoreClocks, &AvgGpuCoreFrequencyMHz, &GPU_MEMORY_BYTE_READ, &GPU_MEMORY_BYTE_WRITE, &L3_HIT,
	&L3_MISS, &QueryBeginTime, NULL,
};

/* As on the real driver, a name is listed once for each sampling type. */
const struct sim_group_type sim_group_types[] = {
	{"ComputeBasic", "Compute activity", ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_TIME_BASED, 1, compute_basic},
	{"ComputeBasic", "Compute activity", ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_EVENT_BASED, 1, compute_basic},
	{"MemProfile", "Memory traffic", ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_TIME_BASED, 1, memory_profile},
	{"MemProfile", "Memory traffic", ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_EVENT_BASED, 1, memory_profile},
};
/* clang-format on */

const uint32_t sim_group_type_count = SIM_COUNT(sim_group_types);
