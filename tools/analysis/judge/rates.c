/* The counters' names and meanings are those of docs/metric_info_*.tsv in Intel's Metrics Discovery. A
 * counter that is read here must be among those that tally/launches.c keeps. */
#include "tools/analysis/judge/rates.h"

#include <math.h>

enum {
	REQUEST_BYTES = 64,          /* of the L3 cache, and of the host's memory */
	REGISTERS_PER_ENGINE = 1024, /* which gives the driver's calculateAvailableThreadCount */
	LOCAL_MEMORY_PER_CORE = 128 << 10,
	MOST_UNCOUNTED_PERCENT = 5, /* of all operations, where those of an FP64 slot are not known */
};

/* Launches of one shape whose mean times differ by more than this do different work. */
#define MOST_TIME_RATIO 1.5

/* The families have different names for the same thing. */
#define FIND(launches, ...) find(launches, (const char *const[]){__VA_ARGS__, NULL})

static const struct xt_counted *find(const struct xt_launch_totals *launches, const char *const *names)
{
	for (; *names; names++) {
		const struct xt_counted *counter = xt_table_find(&launches->counters, *names, strlen(*names));

		if (counter && counter->ns > 0 && counter->count > 0)
			return counter;
	}
	return NULL;
}

static double per_second(const struct xt_counted *counter)
{
	return counter ? 1e9 * counter->total / (double)counter->ns : NAN;
}

static double per_launch(const struct xt_counted *counter)
{
	return counter ? counter->total / (double)counter->count : NAN;
}

static double mean_ns(const struct xt_counted *counter)
{
	return counter ? (double)counter->ns / (double)counter->count : NAN;
}

/* The hardware gives a share of the query, in the rest of which the engines are idle. */
static double share_of_kernel(const struct xt_counted *counter)
{
	return counter ? counter->weighted_total / (double)counter->ns : NAN;
}

static double known(double value, double otherwise)
{
	return isnan(value) ? otherwise : value;
}

static double unless_zero(double value)
{
	return value ?: NAN;
}

static double ratio(double dividend, double divisor)
{
	return divisor > 0 ? dividend / divisor : NAN;
}

/* Returns the mean time of the launches that were counted. */
static double add_operations(struct xt_rates *rates, const struct xt_launch_totals *launches,
			     const struct xt_family *family)
{
	static const char *const names[XT_PRECISIONS] = {
		"XVE_INST_EXECUTED_FP16",     "XVE_INST_EXECUTED_FP32",     "XVE_INST_EXECUTED_FP64",
		"XVE_INST_EXECUTED_XMX_FP16", "XVE_INST_EXECUTED_XMX_BF16", "XVE_INST_EXECUTED_XMX_INT8"};
	double most_uncounted = 0;

	rates->precision = -1;
	for (int i = 0; i < XT_PRECISIONS; i++) {
		double slots = per_second(FIND(launches, names[i]));

		rates->rates[i] = slots == 0 ? 0 : slots * unless_zero(family->operations_per_slot[i]);
		if (i == XT_PEAK_FP64 && isnan(rates->rates[i]))
			most_uncounted = slots * unless_zero(family->operations_per_slot[XT_PEAK_FP32]);
		else
			rates->operations += rates->rates[i];
		if (rates->rates[i] > (rates->precision < 0 ? 0 : rates->rates[rates->precision]))
			rates->precision = i;
	}
	if (!(100 * most_uncounted <= MOST_UNCOUNTED_PERCENT * rates->operations) && most_uncounted) {
		rates->operations = NAN;
		rates->precision = -1;
	}
	return mean_ns(FIND(launches, names[XT_PEAK_FP32]));
}

/* The operations and the bytes may be those of different launches, so each is taken for one launch. */
static double intensity(double operations, double operations_ns, double bytes, double bytes_ns)
{
	double time_ratio = operations_ns / bytes_ns;

	return time_ratio <= MOST_TIME_RATIO && time_ratio >= 1 / MOST_TIME_RATIO
		       ? ratio(operations * operations_ns, bytes * bytes_ns)
		       : NAN;
}

static void add_traffic(struct xt_rates *rates, const struct xt_launch_totals *launches, double operations_ns)
{
	const struct xt_counted *reads = FIND(launches, "GPU_MEMORY_BYTE_READ", "GtiReadThroughput");
	const struct xt_counted *l3_reads = FIND(launches, "L3_BYTE_READ", "L3_READ");
	double l3_hits = per_second(FIND(launches, "L3_HIT"));

	rates->read_bytes = per_second(reads);
	rates->written_bytes = per_second(FIND(launches, "GPU_MEMORY_BYTE_WRITE", "GtiWriteThroughput"));
	rates->rates[XT_PEAK_MEMORY] = rates->read_bytes + rates->written_bytes;
	rates->rates[XT_PEAK_L3] =
		(per_second(l3_reads) + per_second(FIND(launches, "L3_BYTE_WRITE", "L3_WRITE"))) *
		(FIND(launches, "L3_BYTE_READ") ? 1 : REQUEST_BYTES);
	rates->l1_bytes = per_second(FIND(launches, "LOAD_STORE_CACHE_BYTE_READ")) +
			  per_second(FIND(launches, "LOAD_STORE_CACHE_BYTE_WRITE"));
	rates->slm_bytes =
		per_second(FIND(launches, "SLM_BYTE_READ")) + per_second(FIND(launches, "SLM_BYTE_WRITE"));
	rates->host_bytes = REQUEST_BYTES * (per_second(FIND(launches, "SYSMEM_TRANSACTION_READ")) +
					     per_second(FIND(launches, "SYSMEM_TRANSACTION_WRITE")));
	rates->l1_hits = 100 * ratio(per_second(FIND(launches, "LOAD_STORE_CACHE_HIT")),
				     per_second(FIND(launches, "LOAD_STORE_CACHE_ACCESS")));
	if (rates->l1_hits > 100)
		rates->l1_hits = NAN;
	rates->l3_hits = 100 * ratio(l3_hits, l3_hits + per_second(FIND(launches, "L3_MISS")));
	rates->bank_conflicts = per_launch(FIND(launches, "SLM_BANK_CONFLICT_COUNT"));
	rates->operations_per_byte =
		intensity(rates->operations, operations_ns, rates->rates[XT_PEAK_MEMORY], mean_ns(reads));
	rates->operations_per_l3_byte =
		intensity(rates->operations, operations_ns, rates->rates[XT_PEAK_L3], mean_ns(l3_reads));
}

static void add_engine_shares(struct xt_rates *rates, const struct xt_launch_totals *launches)
{
	const struct xt_counted *clocks = FIND(launches, "GpuSliceClocksCount", "GpuCoreClocks");

	rates->busy[XT_PIPE_FLOAT] =
		share_of_kernel(FIND(launches, "XVE_INST_EXECUTED_ALU0_ALL_UTILIZATION"));
	rates->busy[XT_PIPE_INTEGER] =
		share_of_kernel(FIND(launches, "XVE_INST_EXECUTED_ALU1_ALL_UTILIZATION"));
	rates->busy[XT_PIPE_MATRIX] = share_of_kernel(FIND(launches, "XVE_INST_EXECUTED_XMX_ALL_UTILIZATION",
							   "XVE_INST_EXECUTED_ALU2_ALL_UTILIZATION"));
	rates->active = share_of_kernel(FIND(launches, "XVE_ACTIVE", "EuActive"));
	rates->stalled = share_of_kernel(FIND(launches, "XVE_STALL", "EuStall"));
	rates->occupancy = share_of_kernel(FIND(launches, "XVE_THREADS_OCCUPANCY_ALL", "EuThreadOccupancy"));
	rates->clock_mhz = clocks ? 1e3 * ratio(clocks->total, (double)clocks->query_ns) : NAN;
}

/* For a trace that does not say: a pipe's share is its slots over the clocks of all engines. */
static double counted_engines(const struct xt_rates *rates, const struct xt_launch_totals *launches,
			      double engines_per_core)
{
	double engines = ratio(per_second(FIND(launches, "XVE_INST_EXECUTED_ALU1_ALL")),
			       rates->busy[XT_PIPE_INTEGER] / 100 * rates->clock_mhz * 1e6);

	return round(ratio(engines, engines_per_core)) * engines_per_core;
}

static double product(const int64_t sizes[3])
{
	return unless_zero((double)sizes[0] * (double)sizes[1] * (double)sizes[2]);
}

static void limit_occupancy(struct xt_rates *rates, double threads, enum xt_occupancy_limit limit)
{
	double possible = 100 * threads / rates->thread_slots;

	if (possible < rates->possible_occupancy) {
		rates->possible_occupancy = possible;
		rates->occupancy_limit = limit;
	}
}

/* A thread runs one sub-group, and all threads of a work-group that has local memory share a core. */
static void add_possible_occupancy(struct xt_rates *rates, const struct xt_launch_key *key,
				   const struct xt_launch_totals *launches, const struct xt_gpu *gpu,
				   double tiles)
{
	double engines =
		gpu->engines ? gpu->engines * tiles : counted_engines(rates, launches, gpu->engines_per_core);
	double group_threads = ceil(ratio(product(key->block), (double)launches->simd));
	double engine_threads = fmin(gpu->threads_per_engine,
				     floor(ratio(REGISTERS_PER_ENGINE, (double)launches->registers)));

	rates->threads = group_threads * product(key->grid);
	rates->thread_slots = unless_zero(engines * gpu->threads_per_engine);
	rates->possible_occupancy = isnan(rates->threads + rates->thread_slots) ? NAN : 100;
	limit_occupancy(rates, engines * engine_threads, XT_LIMIT_REGISTERS);
	limit_occupancy(rates,
			floor(ratio(LOCAL_MEMORY_PER_CORE, (double)launches->slm_bytes)) * group_threads *
				ratio(engines, gpu->engines_per_core),
			XT_LIMIT_LOCAL_MEMORY);
	limit_occupancy(rates, rates->threads, XT_LIMIT_GRID);
}

struct xt_rates xt_rates_of(const struct xt_launch_key *key, const struct xt_launch_totals *launches,
			    const struct xt_gpu *gpu)
{
	double tiles = key->is_sub_device ? 1 : gpu->tiles;
	struct xt_rates rates = {0};

	add_traffic(&rates, launches, add_operations(&rates, launches, &xt_families[gpu->family]));
	add_engine_shares(&rates, launches);
	add_possible_occupancy(&rates, key, launches, gpu, tiles);
	for (int i = 0; i < XT_PEAKS; i++) {
		rates.peaks[i] = unless_zero(gpu->peaks[i] * tiles);
		rates.shares[i] = 100 * rates.rates[i] / rates.peaks[i];
	}
	/* Intel gives no peak for Battlemage's L3 cache, but counts the time in which its banks deliver. */
	rates.shares[XT_PEAK_L3] =
		known(rates.shares[XT_PEAK_L3], share_of_kernel(FIND(launches, "L3_OUTPUT_READY")));
	rates.operations_share = rates.precision >= 0 ? rates.shares[rates.precision] : rates.operations;
	return rates;
}
