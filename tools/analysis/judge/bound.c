#include "tools/analysis/judge/bound.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "common/text.h"
#include "tools/analysis/support/units.h"

/* In percent. */
enum {
	NEAR_ROOF = 60,
	AT_ROOF = 80, /* no roof that went unmeasured could be much nearer */
	LOW_OCCUPANCY = 50,
	MUCH_STALLED = 40,
	IMPOSSIBLE = 110,
};

#define SAY(text, ...) xt_append(text, sizeof(text), __VA_ARGS__)
#define BYTES(rate) xt_show_rate(rate, "B/s").text
#define PERCENT(share) show_percent(share).text

static struct xt_shown show_percent(double share)
{
	struct xt_shown shown = {"<1%"};

	if (share <= 0 || share >= 1)
		snprintf(shown.text, sizeof shown.text, "%.0f%%", share);
	return shown;
}

struct kernel {
	const struct xt_rates *rates;
	const struct xt_launch_totals *launches;
	const struct xt_family *family;
	enum xt_pipe pipe;             /* the busiest */
	double compute, memory, cache; /* shares of each roof */
};

static struct xt_shown show_operations(const struct xt_rates *rates, int precision)
{
	return xt_show_rate(rates->rates[precision], precision == XT_PEAK_MATRIX_INT8 ? "OP/s" : "FLOP/s");
}

static void add_memory_use(struct xt_bound *bound, const struct kernel *kernel)
{
	double rate = kernel->rates->rates[XT_PEAK_MEMORY];

	if (!isnan(rate))
		SAY(bound->evidence, ", while memory moves %s", BYTES(rate));
	if (!isnan(kernel->memory))
		SAY(bound->evidence, " (%s of its peak)", PERCENT(kernel->memory));
}

static void add_engine_use(struct xt_bound *bound, const struct kernel *kernel)
{
	if (!isnan(kernel->compute))
		SAY(bound->evidence, ", while the busiest arithmetic units are %s busy",
		    PERCENT(kernel->compute));
}

static void judge_compute(struct xt_bound *bound, const struct kernel *kernel)
{
	static const char *const units[] = {"floating-point units", "integer units", "matrix engines"};
	static const char *const steps[] = {
		"Do fewer operations, or cheaper ones: a lower precision, or the matrix engines through "
		"oneMKL, "
		"oneDNN or joint_matrix.",
		"Cut the index arithmetic: use 32-bit indices, take divisions out of loops, and give each "
		"work-item more elements.",
		"Only less work helps much: a lower precision, or sizes that fill the kernel's tiles without "
		"padding."};
	const struct xt_rates *rates = kernel->rates;
	bool is_matrix = rates->precision >= XT_PEAK_MATRIX_FP16;

	bound->name = "compute";
	SAY(bound->evidence, "The %s are %s busy", units[kernel->pipe], PERCENT(kernel->compute));
	if (rates->precision >= 0 && kernel->pipe == (is_matrix ? XT_PIPE_MATRIX : XT_PIPE_FLOAT))
		SAY(bound->evidence, ", at %s", show_operations(rates, rates->precision).text);
	add_memory_use(bound, kernel);
	SAY(bound->next_step, "%s", steps[kernel->pipe]);
}

static void judge_mixed_compute(struct xt_bound *bound, const struct kernel *kernel)
{
	bound->name = "compute";
	bound->reached = kernel->rates->active;
	SAY(bound->evidence, "The vector engines execute instructions %s of the time",
	    PERCENT(bound->reached));
	add_memory_use(bound, kernel);
	SAY(bound->next_step, "Run fewer instructions: look for divisions, mathematical functions and double "
			      "precision, and for branches that split a sub-group.");
}

static void judge_bandwidth(struct xt_bound *bound, const struct kernel *kernel, enum xt_peak peak)
{
	const struct xt_rates *rates = kernel->rates;
	bool is_memory = peak == XT_PEAK_MEMORY;

	bound->name = is_memory ? "memory" : "cache";
	if (isnan(rates->peaks[peak]))
		SAY(bound->evidence, "The L3 cache delivers data %s of the time",
		    PERCENT(rates->shares[peak]));
	else
		SAY(bound->evidence, "%s moves %s, which is %s of its peak of %s",
		    is_memory ? "Memory" : "The L3 cache", BYTES(rates->rates[peak]),
		    PERCENT(rates->shares[peak]), BYTES(rates->peaks[peak]));
	if (is_memory)
		add_engine_use(bound, kernel);
	else
		add_memory_use(bound, kernel);
	SAY(bound->next_step, "%s",
	    is_memory ? "Move fewer bytes: fuse it with the kernels around it, use smaller types, and let "
			"neighbouring work-items read neighbouring addresses."
		      : "Keep data that is used again in registers or local memory, and let neighbouring "
			"work-items read neighbouring addresses.");
	if (rates->shares[peak] > IMPOSSIBLE)
		SAY(bound->next_step, " The peak is too low for this GPU: give a measured one with --peaks.");
}

static void judge_occupancy(struct xt_bound *bound, const struct kernel *kernel)
{
	const struct xt_rates *rates = kernel->rates;
	const struct xt_launch_totals *launches = kernel->launches;
	/* A limit is no cause if the kernel stays far below it. */
	bool is_at_limit = rates->possible_occupancy <= fmax(LOW_OCCUPANCY, 1.5 * rates->occupancy) &&
			   (rates->occupancy_limit == XT_LIMIT_GRID ||
			    2 * rates->occupancy >= rates->possible_occupancy);

	bound->name = "occupancy";
	SAY(bound->evidence, "No unit is above %s of its peak, and %s of the thread slots are in use",
	    PERCENT(ceil(bound->reached)), PERCENT(rates->occupancy));
	switch (is_at_limit ? rates->occupancy_limit : XT_NO_LIMIT) {
	case XT_LIMIT_GRID:
		SAY(bound->evidence, ": the grid has %.0f threads for %.0f slots", rates->threads,
		    rates->thread_slots);
		SAY(bound->next_step,
		    "Launch more work-groups: split the work finer, or do several problems in "
		    "one launch.");
		break;
	case XT_LIMIT_REGISTERS:
		SAY(bound->evidence, ": %" PRId64 " registers a thread allow %s", launches->registers,
		    PERCENT(rates->possible_occupancy));
		SAY(bound->next_step, "Build it with the small register file, if it does not spill then.");
		break;
	case XT_LIMIT_LOCAL_MEMORY:
		SAY(bound->evidence, ": %s of local memory a work-group allow %s",
		    xt_show_bytes(launches->slm_bytes).text, PERCENT(rates->possible_occupancy));
		SAY(bound->next_step, "Use less local memory, or share it among more work-items in each "
				      "work-group.");
		break;
	case XT_NO_LIMIT:
		if (!isnan(rates->possible_occupancy))
			SAY(bound->evidence, ", though %s could be", PERCENT(rates->possible_occupancy));
		SAY(bound->next_step,
		    "Threads end too soon or too unevenly: give each work-item more work, and "
		    "all work-groups the same amount.");
		break;
	}
}

static void judge_latency(struct xt_bound *bound, const struct kernel *kernel)
{
	const struct xt_rates *rates = kernel->rates;

	bound->name = "latency";
	SAY(bound->evidence,
	    "The engines wait %s of the time, though %s of the thread slots are in use and no unit is above "
	    "%s of its peak",
	    PERCENT(rates->stalled), PERCENT(rates->occupancy), PERCENT(ceil(bound->reached)));
	if (rates->host_bytes > rates->rates[XT_PEAK_MEMORY])
		SAY(bound->next_step,
		    "It moves %s to and from the host's memory: put that data in device memory. ",
		    BYTES(rates->host_bytes));
	if (kernel->launches->spill_bytes)
		SAY(bound->next_step, "It spills registers: try the large register file. ");
	SAY(bound->next_step, "Build with -g and run with --sample stalls to see which lines wait. Then load "
			      "earlier, and use fewer barriers, atomics and loads that depend on loads.");
}

static void ask_for_group(struct xt_bound *bound, const struct kernel *kernel, const char *group)
{
	SAY(bound->next_step, "Add the group %s, as `xputrace run --metrics bottlenecks` does.", group);
	if (kernel->launches->measured)
		SAY(bound->next_step, " A kernel that runs too seldom to get each group needs --passes.");
}

/* Says why no roof can be ruled out, if that is so. */
static bool lacks_something(struct xt_bound *bound, const struct kernel *kernel)
{
	const struct xt_rates *rates = kernel->rates;
	/* The L3 cache is no slower than the memory behind it, and a little more passes through it. */
	bool is_cache_in_doubt =
		isnan(kernel->cache) && 100 * rates->rates[XT_PEAK_L3] / rates->peaks[XT_PEAK_MEMORY] >=
						fmax(NEAR_ROOF, 1.25 * fmax(kernel->memory, kernel->compute));

	if (isnan(rates->rates[XT_PEAK_MEMORY] + rates->active + rates->stalled + rates->occupancy) ||
	    (kernel->family->precision_group && isnan(kernel->compute + rates->rates[XT_PEAK_L3]))) {
		SAY(bound->evidence, "%s",
		    kernel->launches->measured
			    ? "Its counters do not cover memory, the L3 cache and the engines"
			    : "None of its runs was measured");
		ask_for_group(bound, kernel, kernel->family->overview_group);
	} else if (isnan(kernel->memory)) {
		SAY(bound->evidence, "Memory moves %s, and its peak is not known",
		    BYTES(rates->rates[XT_PEAK_MEMORY]));
		SAY(bound->next_step,
		    "Measure the bandwidth, as clpeak does, and give it to `xputrace report` as in "
		    "--peaks memory=90GB/s.");
	} else if (is_cache_in_doubt && kernel->family == &xt_families[XT_FAMILY_BATTLEMAGE]) {
		SAY(bound->evidence, "The L3 cache moves %s, and how busy that keeps it was not counted",
		    BYTES(rates->rates[XT_PEAK_L3]));
		ask_for_group(bound, kernel, kernel->family->precision_group);
	} else if (is_cache_in_doubt) {
		SAY(bound->evidence, "The L3 cache moves %s, and its peak is not known",
		    BYTES(rates->rates[XT_PEAK_L3]));
		SAY(bound->next_step,
		    "Measure the cache's bandwidth, and give it to `xputrace report` as in --peaks "
		    "l3=2TB/s.");
	}
	return *bound->evidence;
}

static bool is_beyond_judging(struct xt_bound *bound, const struct kernel *kernel)
{
	const struct xt_launch_totals *launches = kernel->launches;
	const struct xt_rates *rates = kernel->rates;
	double most =
		fmax(fmax(rates->busy[kernel->pipe], rates->occupancy), fmax(rates->active, rates->stalled));

	if (launches->too_short && launches->too_short >= launches->measured) {
		SAY(bound->evidence,
		    "At %s a run it is too short to judge: the query's own time distorts its counters",
		    xt_show_ns(launches->total_ns / xt_max(launches->count, 1)).text);
		SAY(bound->next_step, "Give each launch more work, or fuse it with the kernels around it.");
	} else if (most > IMPOSSIBLE) {
		SAY(bound->evidence,
		    "The engines were in use for %s of its time, so its counters include other work",
		    PERCENT(most));
		SAY(bound->next_step, "Measure it while nothing else runs on the GPU.");
	}
	return *bound->evidence;
}

static void judge(struct xt_bound *bound, const struct kernel *kernel)
{
	const struct xt_rates *rates = kernel->rates;
	double nearest = fmax(kernel->compute, fmax(kernel->memory, kernel->cache));

	if (is_beyond_judging(bound, kernel))
		return;
	if (!(fmax(nearest, rates->active) >= AT_ROOF) && lacks_something(bound, kernel))
		return;
	bound->reached = nearest;
	if (nearest >= NEAR_ROOF && nearest == kernel->compute) {
		judge_compute(bound, kernel);
	} else if (nearest >= NEAR_ROOF) {
		judge_bandwidth(bound, kernel, nearest == kernel->memory ? XT_PEAK_MEMORY : XT_PEAK_L3);
	} else if (rates->active >= NEAR_ROOF) {
		judge_mixed_compute(bound, kernel);
	} else if (rates->occupancy < LOW_OCCUPANCY) {
		judge_occupancy(bound, kernel);
	} else if (rates->stalled >= MUCH_STALLED) {
		judge_latency(bound, kernel);
	} else {
		bound->reached = NAN;
		SAY(bound->evidence,
		    "No unit is above %s of its peak, yet the engines wait only %s of the time",
		    PERCENT(ceil(nearest)), PERCENT(rates->stalled));
		SAY(bound->next_step,
		    "It may have phases with different bounds: run with --sample %s to see them.",
		    kernel->family->overview_group);
	}
}

#define ADD_FIGURE(bound, value, format, ...)                                                                \
	(void)(isnan(value)                                                                                  \
		       ? 0                                                                                   \
		       : SAY((bound)->figures, "%s" format, *(bound)->figures ? "; " : "", __VA_ARGS__))

static void list_figures(struct xt_bound *bound, const struct kernel *kernel)
{
	const struct xt_rates *rates = kernel->rates;
	int64_t spill_bytes = kernel->launches->spill_bytes;

	for (int i = 0; i < XT_PEAKS; i++) {
		if (!(rates->rates[i] > 0))
			continue;
		ADD_FIGURE(bound, rates->rates[i], "%s %s", xt_peak_names[i],
			   i < XT_PRECISIONS ? show_operations(rates, i).text : BYTES(rates->rates[i]));
		if (!isnan(rates->shares[i]))
			SAY(bound->figures, " (%s)", PERCENT(rates->shares[i]));
	}
	ADD_FIGURE(bound, rates->operations_per_byte, "%.4g operations a byte", rates->operations_per_byte);
	ADD_FIGURE(bound, rates->l1_hits, "L1 hits %s", PERCENT(rates->l1_hits));
	ADD_FIGURE(bound, rates->l3_hits, "L3 hits %s", PERCENT(rates->l3_hits));
	ADD_FIGURE(bound, rates->bank_conflicts, "%.0f bank conflicts a run", rates->bank_conflicts);
	if (*bound->figures)
		SAY(bound->figures, "; %s spilled.",
		    spill_bytes ? xt_show_bytes(spill_bytes).text : "nothing");
}

void xt_bound_find(struct xt_bound *bound, const struct xt_rates *rates,
		   const struct xt_launch_totals *launches, const struct xt_family *family)
{
	struct kernel kernel = {rates,
				launches,
				family,
				.compute = NAN,
				.memory = rates->shares[XT_PEAK_MEMORY],
				.cache = rates->shares[XT_PEAK_L3]};

	/* Against a peak that the user has measured, the operations may come nearer than the pipe's time. */
	for (enum xt_pipe pipe = 0; pipe < XT_PIPES; pipe++) {
		double share = rates->busy[pipe];

		if (pipe == (rates->precision >= XT_PEAK_MATRIX_FP16 ? XT_PIPE_MATRIX : XT_PIPE_FLOAT))
			share = fmax(share, rates->operations_share > 100 ? 100 : rates->operations_share);
		if (share > kernel.compute || isnan(kernel.compute)) {
			kernel.compute = share;
			kernel.pipe = pipe;
		}
	}
	*bound = (struct xt_bound){.name = "unknown", .reached = NAN};
	judge(bound, &kernel);
	SAY(bound->evidence, ".");
	list_figures(bound, &kernel);
	if (!*bound->figures)
		return;
	if (isnan(rates->rates[XT_PEAK_FP32]) && family->precision_group)
		SAY(bound->figures,
		    " Its operations need the group %s, which --metrics bottlenecks --passes collects.",
		    family->precision_group);
	if (isnan(rates->bank_conflicts) && launches->slm_bytes && family->conflict_group)
		SAY(bound->figures, " Its bank conflicts need the group %s.", family->conflict_group);
}
