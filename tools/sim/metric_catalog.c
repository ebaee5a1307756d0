/* The metrics and their groups, with the names, types and units of Intel's. docs/simulator.md lists these
 * formulas; keep the two in step. */
#include "metric.h"

#define LINE 64 /* bytes */

static uint64_t gpu_time(const struct sim_report *report)
{
	return report->is_streamed ? report->elapsed_ns : report->counted.busy_ns;
}

static uint64_t core_clocks(const struct sim_report *report)
{
	return gpu_time(report) * sim_frequency_mhz(report->tile_number) / 1000;
}

static uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static float quotient(uint64_t part, uint64_t whole)
{
	return whole ? (float)((double)part / (double)whole) : 0;
}

/* Kernels that run side by side each count in full. */
static float percent(uint64_t part, uint64_t whole)
{
	return 100 * quotient(least(part, whole), whole);
}

/* clang-format off */
#define METRIC(name, description, units, type, result, member, formula) \
	static result name##_in(const struct sim_report *report) { return formula; } \
	static const struct sim_metric_type name = {#name, description, units, ZET_METRIC_TYPE_##type, .member = name##_in}
#define WHOLE(name, description, units, type, formula) METRIC(name, description, units, type, uint64_t, count, formula)
#define C(counter) (report->counted.counter)
#define EVENTS(name, description, formula) WHOLE(name, description, "events", EVENT, formula)
#define BYTES(name, description, formula) WHOLE(name, description, "bytes", EVENT, formula)
#define RATE(name, description, bytes) \
	METRIC(name, description, "GBpS", THROUGHPUT, float, ratio, quotient(bytes, gpu_time(report)))
#define SHARE(name, description, clocks) METRIC(name, description, "percent", DURATION, float, ratio, \
	percent(clocks, report->vector_engines * core_clocks(report)))
#define SLOTS(kind, description, formula) \
	EVENTS(XVE_INST_EXECUTED_##kind, "Execution slots of " description, formula)
#define PIPE(kind, description, formula) SLOTS(kind, description, formula); \
	SHARE(XVE_INST_EXECUTED_##kind##_UTILIZATION, "Share of time taken by " description, formula)
#define SAMPLES(name, description, formula) WHOLE(name, "Samples " description, "Events", EVENT, formula)

WHOLE(GpuTime, "Time that the measurement took", "ns", EVENT, gpu_time(report));
WHOLE(GpuCoreClocks, "Core clocks during that time", "cycles", EVENT, core_clocks(report));
WHOLE(AvgGpuCoreFrequencyMHz, "Average core frequency", "MHz", EVENT, sim_frequency_mhz(report->tile_number));
WHOLE(GpuSliceClocksCount, "Slice clocks during that time", "cycles", EVENT, core_clocks(report));
WHOLE(AvgGpuSliceFrequencyMHz, "Average slice frequency", "MHz", EVENT, sim_frequency_mhz(report->tile_number));
METRIC(GPU_BUSY, "Share of the interval with work running", "percent", DURATION, float, ratio, percent(C(busy_ns), report->elapsed_ns));
EVENTS(COMMAND_PARSER_COMPUTE_ENGINE_DISPATCH_KERNEL_COUNT, "Kernels run", C(kernels));
EVENTS(GPGPU_THREADGROUP_COUNT, "Work groups run", C(groups));
EVENTS(XVE_COMPUTE_THREAD_COUNT, "Hardware threads run", C(threads));
SHARE(XVE_ACTIVE, "Share of time that vector engines executed", C(active));
SHARE(XVE_STALL, "Share of time that vector engines stalled", C(stalled));
SHARE(XVE_THREADS_OCCUPANCY_ALL, "Share of thread slots occupied", C(occupied));
PIPE(ALU0_ALL, "the floating-point pipe", C(fp32));
PIPE(ALU1_ALL, "the integer and math pipe", C(int32));
SLOTS(ALU2_ALL, "the matrix pipe", C(xmx));
SHARE(XVE_INST_EXECUTED_ALU2_ALL_UTILIZATION, "Share of time that the matrix pipe was busy", 2 * C(xmx));
SHARE(L3_OUTPUT_READY, "Share of time that the L3 cache delivered", C(l3_bytes_read) / SIM_L3_BYTES_PER_ENGINE_CLOCK);
PIPE(XMX_ALL, "the matrix pipe", C(xmx));
SLOTS(SEND_ALL, "messages", C(sends));
SLOTS(FP16, "FP16 instructions", 0);
SLOTS(FP32, "FP32 instructions", C(fp32));
SLOTS(FP64, "FP64 instructions", 0);
SLOTS(INT32, "INT32 instructions", C(int32));
SLOTS(MATH, "extended math instructions", C(threads));
SLOTS(XMX_INT8, "INT8 matrix instructions", 0);
SLOTS(XMX_FP16, "FP16 matrix instructions", C(xmx));
SLOTS(XMX_BF16, "BF16 matrix instructions", 0);
EVENTS(XVE_INST_ISSUED_ALL, "Instructions issued to any pipe", C(fp32) + C(int32) + C(xmx) + C(sends));
BYTES(GPU_MEMORY_BYTE_READ, "Bytes read from device memory", C(bytes_read));
BYTES(GPU_MEMORY_BYTE_WRITE, "Bytes written to device memory", C(bytes_written));
RATE(GPU_MEMORY_BYTE_READ_RATE, "Rate of reading from device memory", C(bytes_read));
RATE(GPU_MEMORY_BYTE_WRITE_RATE, "Rate of writing to device memory", C(bytes_written));
BYTES(L3_BYTE_READ, "Bytes read from the L3 cache", C(l3_bytes_read));
BYTES(L3_BYTE_WRITE, "Bytes written to the L3 cache", C(bytes_written));
EVENTS(L3_READ, "Reads of 64 bytes from the L3 cache", C(l3_bytes_read) / LINE);
EVENTS(L3_WRITE, "Writes of 64 bytes to the L3 cache", C(bytes_written) / LINE);
EVENTS(L3_HIT, "Accesses that hit the L3 cache", (C(l3_bytes_read) - least(C(l3_bytes_read), C(bytes_read))) / LINE);
EVENTS(L3_MISS, "Accesses that missed the L3 cache", (C(bytes_read) + C(bytes_written)) / LINE);
BYTES(LOAD_STORE_CACHE_BYTE_READ, "Bytes read from the L1 cache", C(l3_bytes_read) * 5 / 4);
BYTES(LOAD_STORE_CACHE_BYTE_WRITE, "Bytes written to the L1 cache", C(bytes_written));
EVENTS(LOAD_STORE_CACHE_ACCESS, "Accesses to the L1 cache", (C(l3_bytes_read) * 5 / 4 + C(bytes_written)) / LINE);
EVENTS(LOAD_STORE_CACHE_HIT, "Accesses that hit the L1 cache", C(l3_bytes_read) / 4 / LINE);
BYTES(SLM_BYTE_READ, "Bytes read from local memory", C(slm_bytes) / 2);
BYTES(SLM_BYTE_WRITE, "Bytes written to local memory", C(slm_bytes) / 2);
EVENTS(SLM_ACCESS_COUNT, "Accesses to local memory", C(slm_bytes) / LINE);
EVENTS(SLM_BANK_CONFLICT_COUNT, "Accesses to local memory with a bank conflict", C(slm_conflicts));
BYTES(HOST_TO_GPUMEM_BYTE_READ, "Bytes that the host read from device memory", 0);
BYTES(HOST_TO_GPUMEM_BYTE_WRITE, "Bytes that the host wrote to device memory", 0);
EVENTS(bank_hits, "Accesses that hit the L3 cache", 3 * C(work_items));
EVENTS(bank_misses, "Accesses that missed the L3 cache", C(work_items));
WHOLE(QueryBeginTime, "When the interval began, on the metric clock", "ns", TIMESTAMP, report->begin_ns);
WHOLE(ReportReason, "Why the report was written", "", RAW, 0);
WHOLE(ReportError, "The report is to be ignored", "", FLAG, report->is_lost);
WHOLE(ReportLost, "The hardware did not write the report", "", FLAG, report->is_lost);
WHOLE(IP, "Instruction pointer, in units of 8 bytes", "Address", IP, report->ip);
SAMPLES(Active, "with an instruction issued", report->quarter == 0);
SAMPLES(PSDepStall, "waiting on a pixel shader", 0);
SAMPLES(ControlStall, "waiting on a branch", 0);
SAMPLES(PipeStall, "waiting on a pipe", report->quarter == 1);
SAMPLES(SendStall, "waiting to send", report->quarter == 2);
SAMPLES(DistStall, "waiting on a register", 0);
SAMPLES(SbidStall, "waiting on a token", report->quarter == 3);
SAMPLES(SyncStall, "waiting at a barrier", 0);
SAMPLES(InstrFetchStall, "waiting for instructions", 0);
SAMPLES(OtherStall, "waiting for anything else", 0);

/* Only queries have status flags. */
#define CLOCKS &GpuTime, &GpuCoreClocks, &AvgGpuCoreFrequencyMHz
#define COUNTERS(name, ...) \
	static const struct sim_metric_type *const name[] = {CLOCKS, __VA_ARGS__, &QueryBeginTime, NULL}, \
		*const name##_of_query[] = {CLOCKS, __VA_ARGS__, &QueryBeginTime, &ReportError, &ReportLost, NULL}
#define I(kind) &XVE_INST_EXECUTED_##kind
#define MEMORY &GPU_MEMORY_BYTE_READ, &GPU_MEMORY_BYTE_WRITE
#define ENGINES &XVE_ACTIVE, &XVE_STALL, &XVE_THREADS_OCCUPANCY_ALL
#define PRECISIONS I(ALU0_ALL), I(ALU1_ALL), I(ALU2_ALL), I(FP16), I(FP32), I(FP64), I(INT32), I(MATH), \
	I(XMX_INT8), I(XMX_FP16), I(XMX_BF16)
#define PIPE_SHARES(third) I(ALU0_ALL_UTILIZATION), I(ALU1_ALL_UTILIZATION), I(third##_UTILIZATION)

#define PVC &GpuSliceClocksCount, &AvgGpuSliceFrequencyMHz
#define PVC_OVERVIEW MEMORY, ENGINES, &XVE_COMPUTE_THREAD_COUNT
COUNTERS(pvc_basic, PVC, &GPGPU_THREADGROUP_COUNT, &L3_BYTE_READ, &L3_BYTE_WRITE, PVC_OVERVIEW, I(ALU0_ALL), I(ALU1_ALL),
	I(XMX_ALL), I(SEND_ALL), PIPE_SHARES(XMX_ALL));
COUNTERS(pvc_memory, PVC, &HOST_TO_GPUMEM_BYTE_READ, &HOST_TO_GPUMEM_BYTE_WRITE, PVC_OVERVIEW);
COUNTERS(pvc_conflicts, PVC, &SLM_BANK_CONFLICT_COUNT, PVC_OVERVIEW);
COUNTERS(pvc_precisions, PVC, PRECISIONS, PIPE_SHARES(ALU2_ALL));

#define BMG &GPU_BUSY, &GPGPU_THREADGROUP_COUNT, &L3_HIT, &L3_MISS, &L3_READ, &L3_WRITE, MEMORY, \
	&GPU_MEMORY_BYTE_READ_RATE, &GPU_MEMORY_BYTE_WRITE_RATE
#define BMG_L1 &SLM_BANK_CONFLICT_COUNT, &SLM_BYTE_READ, &SLM_BYTE_WRITE, &LOAD_STORE_CACHE_BYTE_READ, \
	&LOAD_STORE_CACHE_BYTE_WRITE, &LOAD_STORE_CACHE_ACCESS, &LOAD_STORE_CACHE_HIT
COUNTERS(bmg_basic, BMG, BMG_L1, ENGINES, I(ALU0_ALL), I(ALU1_ALL), I(ALU2_ALL), I(SEND_ALL), &XVE_INST_ISSUED_ALL,
	PIPE_SHARES(ALU2_ALL), &COMMAND_PARSER_COMPUTE_ENGINE_DISPATCH_KERNEL_COUNT);
COUNTERS(bmg_memory, BMG, BMG_L1, &SLM_ACCESS_COUNT);
COUNTERS(bmg_precisions, BMG, &L3_OUTPUT_READY, &XVE_ACTIVE, &XVE_THREADS_OCCUPANCY_ALL, PRECISIONS, I(SEND_ALL), &XVE_INST_ISSUED_ALL);

#define STALLS &ControlStall, &PipeStall, &SendStall, &DistStall, &SbidStall, &SyncStall, &InstrFetchStall, &OtherStall
static const struct sim_metric_type *const pvc_stalls[] = {&IP, &Active, STALLS, NULL};
static const struct sim_metric_type *const bmg_stalls[] = {&IP, &Active, &PSDepStall, STALLS, NULL};

/* As on the real driver, a name is listed once for each sampling type. */
#define BOTH_WAYS(name, description, models, metrics) \
	{name, description, SIM_TIME_BASED, SIM_COUNTERS, models, metrics}, \
	{name, description, SIM_EVENT_BASED, SIM_COUNTERS, models, metrics##_of_query}

const struct sim_group_type sim_group_types[] = {
	BOTH_WAYS("ComputeBasic", "Compute activity", SIM_ONLY_PVC, pvc_basic),
	BOTH_WAYS("MemProfile", "Memory traffic", SIM_ONLY_PVC, pvc_memory),
	BOTH_WAYS("L1ProfileSlmBankConflicts", "Local memory's banks", SIM_ONLY_PVC, pvc_conflicts),
	BOTH_WAYS("VectorEngine138", "Vector engine instructions", SIM_ONLY_PVC, pvc_precisions),
	BOTH_WAYS("ComputeBasic", "Compute activity", SIM_ONLY_BMG, bmg_basic),
	BOTH_WAYS("MemoryProfile", "Memory traffic", SIM_ONLY_BMG, bmg_memory),
	BOTH_WAYS("VectorEngineProfile", "Vector engine instructions", SIM_ONLY_BMG, bmg_precisions),
	{"EuStallSampling", "Where threads stall", SIM_TIME_BASED, SIM_STALLS, SIM_ONLY_PVC, pvc_stalls},
	{"EuStallSampling", "Where threads stall", SIM_TIME_BASED, SIM_STALLS, SIM_ONLY_BMG, bmg_stalls},
	{0},
};

const struct sim_programmable_type sim_programmable_types[] = {
	{"L3_HIT_EVENTS", &bank_hits, SIM_EVENT_BASED | SIM_TIME_BASED, SIM_ANY_MODEL, 2},
	{"L3_MISS_EVENTS", &bank_misses, SIM_EVENT_BASED | SIM_TIME_BASED, SIM_ONLY_PVC, 2},
	{"THREAD_EVENTS", &XVE_COMPUTE_THREAD_COUNT, SIM_EVENT_BASED | SIM_TIME_BASED, SIM_ANY_MODEL, 0},
	{"DISPATCH_EVENTS", &COMMAND_PARSER_COMPUTE_ENGINE_DISPATCH_KERNEL_COUNT, SIM_EVENT_BASED, SIM_ANY_MODEL, 0},
	{0},
};

const struct sim_metric_type *const sim_leading_metrics[] = {&GpuTime, &GpuCoreClocks, &AvgGpuCoreFrequencyMHz, NULL};
const struct sim_metric_type *const sim_trailing_metrics[] = {&QueryBeginTime, &ReportReason, NULL};
/* clang-format on */

bool sim_model_is_among(const struct sim_model *model, enum sim_models models)
{
	return models == SIM_ANY_MODEL || (models == SIM_ONLY_PVC) == (model->tiles > 1);
}
