#include "tools/analysis/tally/launches.h"

#include <stdlib.h>

#include "common/hash.h"
#include "common/inlining.h"
#include "common/text.h"

/* Those that judge/rates.c reads, in the order of strcmp. */
static const char *const kept_names[] = {
	"EuActive",
	"EuStall",
	"EuThreadOccupancy",
	"GPU_MEMORY_BYTE_READ",
	"GPU_MEMORY_BYTE_WRITE",
	"GpuCoreClocks",
	"GpuSliceClocksCount",
	"GtiReadThroughput",
	"GtiWriteThroughput",
	"L3_BYTE_READ",
	"L3_BYTE_WRITE",
	"L3_HIT",
	"L3_MISS",
	"L3_OUTPUT_READY",
	"L3_READ",
	"L3_WRITE",
	"LOAD_STORE_CACHE_ACCESS",
	"LOAD_STORE_CACHE_BYTE_READ",
	"LOAD_STORE_CACHE_BYTE_WRITE",
	"LOAD_STORE_CACHE_HIT",
	"SLM_BANK_CONFLICT_COUNT",
	"SLM_BYTE_READ",
	"SLM_BYTE_WRITE",
	"SYSMEM_TRANSACTION_READ",
	"SYSMEM_TRANSACTION_WRITE",
	"XVE_ACTIVE",
	"XVE_INST_EXECUTED_ALU0_ALL_UTILIZATION",
	"XVE_INST_EXECUTED_ALU1_ALL",
	"XVE_INST_EXECUTED_ALU1_ALL_UTILIZATION",
	"XVE_INST_EXECUTED_ALU2_ALL_UTILIZATION",
	"XVE_INST_EXECUTED_FP16",
	"XVE_INST_EXECUTED_FP32",
	"XVE_INST_EXECUTED_FP64",
	"XVE_INST_EXECUTED_XMX_ALL_UTILIZATION",
	"XVE_INST_EXECUTED_XMX_BF16",
	"XVE_INST_EXECUTED_XMX_FP16",
	"XVE_INST_EXECUTED_XMX_INT8",
	"XVE_STALL",
	"XVE_THREADS_OCCUPANCY_ALL",
};

static int by_name(const void *key, const void *element)
{
	const struct xt_text *name = key;
	const char *kept = *(const char *const *)element;

	return strncmp(name->bytes, kept, name->length) ?: -(strlen(kept) > name->length);
}

static XT_APART int64_t gpu_key(struct xt_profile *profile, struct xt_device_use *device)
{
	const struct xt_trace_event *description = device->description;

	if (device->gpu || !description)
		return device->gpu;

	struct xt_text model = xt_as_text(XT_ARG(description, "model"));
	int64_t traits[] = {(int64_t)xt_hash(model.bytes, model.length, 0),
			    xt_as_count(XT_ARG(description, "engines"), 0),
			    xt_as_count(XT_ARG(description, "clock_mhz"), 0),
			    xt_as_count(XT_ARG(description, "tiles"), 0),
			    xt_as_count(XT_ARG(description, "tile"), -1) < 0};

	/* A double holds it, as in a summary that another program has rewritten. */
	device->gpu = (int64_t)(xt_hash(traits, sizeof traits, 0) >> 12) + 1;

	struct xt_gpu_kind *kind =
		xt_profile_record(profile, &profile->gpus, &device->gpu, sizeof device->gpu, sizeof *kind);

	if (kind && !kind->description && !(kind->description = xt_event_copy(description)))
		profile->lacks_memory = true;
	return device->gpu;
}

/* A query lasts some microseconds longer than its kernel, and counts the cache flushes at its ends. It can
 * also stand idle for milliseconds while the host is busy, which adds next to nothing to a long kernel's
 * counts. */
static bool is_too_short(int64_t ns, int64_t query_ns)
{
	enum { SHORTEST_NS = 10000, LONG_NS = 1000000, LEAST_PERCENT = 50, LEAST_PERCENT_IF_LONG = 5 };

	return ns < SHORTEST_NS ||
	       100 * (double)ns < (ns < LONG_NS ? LEAST_PERCENT : LEAST_PERCENT_IF_LONG) * (double)query_ns;
}

static XT_APART void add_counters(struct xt_profile *profile, struct xt_launch_totals *launches,
				  const struct xt_value *metrics, int64_t ns)
{
	int64_t query_ns = xt_as_count(XT_MEMBER(metrics, "GpuTime"), 0) ?: ns;
	double value;

	launches->measured++;
	if (is_too_short(ns, query_ns)) {
		launches->too_short++;
		return;
	}
	for (XT_EACH_PART(metric, metrics)) {
		struct xt_text name = xt_value_key(metric);

		if (!metric->key || !xt_as_real(metric, &value) || value < 0 || value >= 0x1p64 ||
		    !bsearch(&name, kept_names, XT_COUNT(kept_names), sizeof *kept_names, by_name))
			continue;

		struct xt_counted *counter = xt_profile_record(profile, &launches->counters, name.bytes,
							       name.length, sizeof *counter);

		if (!counter)
			return;
		counter->ns = xt_sum(counter->ns, ns);
		counter->count++;
		counter->query_ns = xt_sum(counter->query_ns, query_ns);
		counter->total += value;
		counter->weighted_total += value * (double)query_ns;
	}
}

void xt_tally_launch(struct xt_profile *profile, const struct xt_launch_rows *rows,
		     const struct xt_trace_event *event)
{
	struct xt_kernel_totals *kernel = rows->work.totals;
	const struct xt_value *metrics = XT_ARG(event, "metrics");

	if (!metrics && !kernel->launches.count && !XT_ARG(event, "metric_gap"))
		return;

	const struct xt_shape *shape = (const void *)xt_table_key(rows->runs);
	struct xt_launch_key key = {.gpu = gpu_key(profile, rows->work.device),
				    .is_sub_device = rows->work.tile != XT_ALL_TILES};

	memcpy(key.grid, shape->grid, sizeof key.grid);
	memcpy(key.block, shape->block, sizeof key.block);

	struct xt_launch_totals *launches =
		xt_profile_numbered_row(profile, &kernel->launches, &key, sizeof key, sizeof *launches);

	if (!launches)
		return;
	launches->total_ns = xt_sum(launches->total_ns, event->end - event->start);
	launches->count++;
	launches->simd = xt_max(launches->simd, rows->simd);
	launches->slm_bytes = xt_max(launches->slm_bytes, rows->slm_bytes);
	launches->spill_bytes = xt_max(launches->spill_bytes, rows->spill_bytes);
	launches->registers = xt_max(launches->registers, rows->registers);
	if (metrics)
		add_counters(profile, launches, metrics, event->end - event->start);
}
