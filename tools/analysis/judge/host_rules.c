#include <inttypes.h>

#include "common/api.h"
#include "tools/analysis/judge/breakdown.h"
#include "tools/analysis/judge/rules.h"
#include "tools/analysis/support/units.h"

enum {
	MANY_LAUNCHES = 50,
	WAITED_PERCENT = 80,
	LAUNCH_GAP_PERCENT = 15,
	REPEATED_COMPILATIONS = 3,
	REPEATED_ALLOCATIONS = 5,
	LONG_SETUP_NS = 500000000,
	LONG_SETUP_PERCENT = 33,
};

#define COST(name) (&process->elapsed.costs[XT_COST_##name])

static int64_t recompilation(const struct xt_process *process)
{
	return process->most_compilations >= REPEATED_COMPILATIONS ? COST(RECOMPILATION)->ns : 0;
}

static char *tell_recompilation(const json_t *report, const struct xt_process *process)
{
	(void)report;
	return xt_sprintf("%" PRId64
			  " builds repeat the code, flags and device of an earlier one. One module is "
			  "built %" PRId64 " times.",
			  COST(RECOMPILATION)->count, process->most_compilations);
}

static int64_t compilation(const struct xt_process *process)
{
	return xt_sum(COST(COMPILATION)->ns, COST(RECOMPILATION)->ns - recompilation(process));
}

static char *tell_compilation(const json_t *report, const struct xt_process *process)
{
	int64_t count = COST(COMPILATION)->count + (recompilation(process) ? 0 : COST(RECOMPILATION)->count);

	(void)report;
	return xt_sprintf("No device works for %s while the driver does %" PRId64 " build%s.",
			  xt_show_ns(compilation(process)).text, count, xt_plural(count));
}

static int64_t host_work(const struct xt_process *process)
{
	return COST(HOST_WORK)->ns;
}

/* The host's own code makes no call, so the calls on either side tell where it is. The caller frees it. */
static char *tell_sites_around(const json_t *report, const struct xt_gap *gap)
{
	if (!gap->from_site || !gap->to_site)
		return xt_sprintf("%s", "");
	if (strcmp(gap->from_site, gap->to_site) == 0)
		return xt_sprintf(" That code runs between two calls from %s.",
				  xt_sentence_name(report, gap->to_site).text);
	return xt_sprintf(" That code runs after %s and before %s.",
			  xt_sentence_name(report, gap->from_site).text,
			  xt_sentence_name(report, gap->to_site).text);
}

static const char *explain_call(const char *name)
{
	return name && xt_call_submits_work(xt_call_kind_of(name))
		       ? " Such a call is slow when the driver first makes memory resident, or builds a "
			 "kernel of its own."
		       : "";
}

static const char *explain_most_host_work(const struct xt_process *process)
{
	int64_t half = host_work(process) / 2;

	if (process->elapsed.unflushed_ns > half)
		return " For most of this time work had been submitted, and it started only once the host "
		       "waited. Call clFlush after enqueuing it.";
	if (process->elapsed.host_function_ns > half)
		return " Most of this time is probably in the host functions that the program appends, which "
		       "hold up the work behind them.";
	if (process->elapsed.host_work_around_builds_ns > half)
		return " Most of this time comes just before or after a build. If it is a compiler's, as "
		       "with Triton or torch.compile, keep TRITON_CACHE_DIR and TORCHINDUCTOR_CACHE_DIR "
		       "between runs.";
	return "";
}

static char *tell_host_work(const json_t *report, const struct xt_process *process)
{
	const struct xt_gap *gap = &process->elapsed.longest_host_work;
	int64_t count = COST(HOST_WORK)->count;
	char *sites = tell_sites_around(report, gap);
	char *evidence = xt_sprintf(
		"The device has nothing to do for %s, in %" PRId64 " gap%s between launches. In the longest, "
		"%s into the run, the host spends %s in %s%s%s.%s%s%s%s",
		xt_show_ns(host_work(process)).text, count, xt_plural(count),
		xt_show_ns(gap->start - process->first).text, xt_show_ns(gap->ns).text,
		xt_gap_occupation(gap), gap->range ? ", in range " : "",
		xt_sentence_name(report, gap->range ?: "").text, sites, explain_call(gap->call),
		explain_most_host_work(process),
		process->origin.is_excerpt ? " Work that this excerpt leaves out may fill the gaps." : "");

	free(sites);
	return evidence;
}

/* Every program sets up, so only a long time counts. */
static int64_t setup(const struct xt_process *process)
{
	int64_t ns = COST(SETUP)->ns;

	return process->elapsed.work_end && !process->origin.is_excerpt && ns >= LONG_SETUP_NS &&
			       xt_percent(ns, xt_process_span(process)) >= LONG_SETUP_PERCENT
		       ? ns
		       : 0;
}

static char *tell_setup(const json_t *report, const struct xt_process *process)
{
	(void)report;
	return xt_sprintf(
		"The program spends %s in its own code before its first device work and after its last. "
		"Start-up takes %s in all, and shutdown %s.",
		xt_show_ns(setup(process)).text, xt_show_ns(process->elapsed.parts[XT_PART_STARTUP]).text,
		xt_show_ns(process->elapsed.parts[XT_PART_SHUTDOWN]).text);
}

static int64_t allocation(const struct xt_process *process)
{
	return COST(ALLOCATION)->count >= REPEATED_ALLOCATIONS ? COST(ALLOCATION)->ns : 0;
}

static char *tell_allocation(const json_t *report, const struct xt_process *process)
{
	(void)report;
	return xt_sprintf("Memory is freed and allocated again between launches %" PRId64
			  " times. The device is idle for %s in those calls.",
			  COST(ALLOCATION)->count, xt_show_ns(allocation(process)).text);
}

static int64_t kernel_count(const struct xt_process *process)
{
	return xt_sum(COST(KERNELS)->count, COST(SPILLS)->count);
}

static double launch_gap_percent(const struct xt_process *process)
{
	int64_t ns = COST(LAUNCH_GAPS)->ns;

	return xt_percent(ns, xt_sum(ns, process->elapsed.parts[XT_PART_DEVICE]));
}

static int64_t waits(const struct xt_process *process)
{
	return kernel_count(process) >= MANY_LAUNCHES && xt_percent(process->waits_after_launch,
								    kernel_count(process)) >= WAITED_PERCENT
		       ? COST(LAUNCH_GAPS)->ns
		       : 0;
}

static char *tell_waits(const json_t *report, const struct xt_process *process)
{
	(void)report;
	return xt_sprintf("%" PRId64 " waits directly follow a launch, for %" PRId64
			  " kernels. The device is idle for %s on average until the next one starts.",
			  process->waits_after_launch, kernel_count(process),
			  xt_show_ns(waits(process) / xt_max(COST(LAUNCH_GAPS)->count, 1)).text);
}

/* A process that waits after each launch is launch-bound too, and is told only of the cause. */
static int64_t launch_gaps(const struct xt_process *process)
{
	return !waits(process) && kernel_count(process) >= MANY_LAUNCHES &&
			       COST(LAUNCH_GAPS)->count >= MANY_LAUNCHES &&
			       launch_gap_percent(process) >= LAUNCH_GAP_PERCENT
		       ? COST(LAUNCH_GAPS)->ns
		       : 0;
}

static bool launches_singly(const struct xt_process *process)
{
	return process->launch_count > kernel_count(process) / 2;
}

static char *tell_launch_gaps(const json_t *report, const struct xt_process *process)
{
	(void)report;
	return xt_sprintf("%" PRId64 " kernels run for %s on average, with gaps of %s between them. The host "
			  "submits them in %" PRId64 " call%s, and waits after %" PRId64 ".",
			  kernel_count(process),
			  xt_show_ns(process->elapsed.parts[XT_PART_DEVICE] / kernel_count(process)).text,
			  xt_show_ns(launch_gaps(process) / COST(LAUNCH_GAPS)->count).text,
			  process->launch_count, xt_plural(process->launch_count),
			  process->waits_after_launch);
}

static const struct xt_rule rules[] = {
	{"compilation", "Kernels are compiled at run time",
	 "Keep the driver's cache between runs: set NEO_CACHE_PERSISTENT=1, and NEO_CACHE_DIR to a folder "
	 "that "
	 "outlasts the job. SYCL: set SYCL_CACHE_PERSISTENT=1, or compile ahead with "
	 "-fsycl-targets=intel_gpu_pvc "
	 "or your GPU's name. PyTorch and Triton: keep TORCHINDUCTOR_CACHE_DIR and TRITON_CACHE_DIR too. "
	 "Level "
	 "Zero: load the output of ocloc or zeModuleGetNativeBinary as ZE_MODULE_FORMAT_NATIVE. OpenCL: keep "
	 "the binary for clCreateProgramWithBinary.",
	 XT_COST_COMPILATION, "before", compilation, tell_compilation, NULL},
	{"repeated_compilation", "Modules are compiled repeatedly",
	 "Keep the module or kernel bundle between uses, or compile ahead of time.", XT_COST_RECOMPILATION,
	 "before", recompilation, tell_recompilation, NULL},
	{"host_bound", "The device waits for the host",
	 "Do that host work while the device runs: submit the next work first, or prepare it on another "
	 "thread. "
	 "Otherwise shorten it or move it to the device. Ranges, or `xputrace run --stacks`, narrow down "
	 "where it is.",
	 XT_COST_HOST_WORK, "before", host_work, tell_host_work, NULL},
	{"host_setup", "The host works alone before or after the device",
	 "Look at how the input is read or made and how results are checked or written, with a CPU profiler. "
	 "Faster "
	 "kernels will not shorten this part.",
	 XT_COST_SETUP, NULL, setup, tell_setup, NULL},
	{"repeated_allocation", "Memory is allocated inside a loop",
	 "Allocate once before the loop and reuse the memory, or take it from a pool. In SYCL, keep buffers "
	 "alive "
	 "between iterations; in PyTorch, do not call empty_cache() there.",
	 XT_COST_ALLOCATION, "in", allocation, tell_allocation, NULL},
	{"wait_after_launch", "The host waits after every launch",
	 "Order the work with an in-order queue or events, and wait once, where the host needs a result.",
	 XT_COST_LAUNCH_GAPS, "before", waits, tell_waits, NULL},
};

void xt_find_host_costs(json_t *report, struct xt_pace *pace)
{
	for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
		xt_apply_rule(report, pace, &rules[i]);
	xt_apply_rule(
		report, pace,
		&(struct xt_rule){"launch_bound", "Kernels are too short to keep the device busy",
				  launches_singly(pace->setter)
					  ? "Fuse kernels or give each more work, or record them once in a "
					    "command list or graph and replay that. Wait less often."
					  : "They are already submitted in batches, so fuse kernels or give "
					    "each more work.",
				  XT_COST_LAUNCH_GAPS, "before", launch_gaps, tell_launch_gaps, NULL});
}
