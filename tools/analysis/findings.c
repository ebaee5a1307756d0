/* What a reader of the report should look at first. docs/analysis.md states each rule. */
#include <inttypes.h>

#include "tools/analysis/report.h"
#include "tools/analysis/shorten.h"
#include "tools/analysis/units.h"

enum {
	MANY_LAUNCHES = 50,
	WAITED_PERCENT = 80,
	WAIT_GAP_PERCENT = 5,
	LAUNCH_GAP_PERCENT = 33,
	NOTABLE_PERCENT = 1,
	NOTABLE_COPY_BYTES = 1 << 20,
	REPEATED_COMPILATIONS = 3,
	STRAGGLER_PERCENT = 20,
	STRAGGLER_NS = 1000000,
	NAME_WIDTH = 60,
};

/* Takes over `evidence`. */
static void add_finding(json_t *report, const char *id, const char *title, int64_t at_stake_ns,
			char *evidence, const char *next_step)
{
	json_t *row = xt_add_row(json_object_get(report, "findings"), "id", id);

	xt_set(row, "title", json_string(title));
	xt_set_integer(row, "at_stake_ns", at_stake_ns);
	xt_set(row, "evidence", xt_json_string(evidence));
	xt_set(row, "next_step", json_string(next_step));
	free(evidence);
}

static double percent(int64_t part, int64_t whole)
{
	return whole ? 100 * (double)part / (double)whole : 0;
}

struct launch_pattern {
	int64_t kernel_count, kernel_ns, busy_ns, gap_count, gap_ns, wait_count;
	bool launches_singly;
};

static void add_pattern(struct launch_pattern *sum, struct launch_pattern part)
{
	sum->kernel_count += part.kernel_count;
	sum->kernel_ns = xt_sum(sum->kernel_ns, part.kernel_ns);
	sum->busy_ns = xt_sum(sum->busy_ns, part.busy_ns);
	sum->gap_count += part.gap_count;
	sum->gap_ns = xt_sum(sum->gap_ns, part.gap_ns);
	sum->wait_count += part.wait_count;
	sum->launches_singly |= part.launches_singly;
}

static struct launch_pattern pattern_of(const struct xt_device_use *device)
{
	const struct xt_coverage *busy = &device->levels[XT_BUSY];

	return (struct launch_pattern){
		.kernel_count = device->kernel_count,
		.kernel_ns = device->kernel_ns,
		.busy_ns = busy->covered_ns,
		.gap_count = busy->short_gap_count,
		.gap_ns = busy->short_gap_ns,
	};
}

static double gap_percent(const struct launch_pattern *pattern)
{
	return percent(pattern->gap_ns, pattern->gap_ns + pattern->busy_ns);
}

/* A process that waits after each launch is launch-bound too, and is told only of the cause. */
static void classify(const struct xt_process *process, struct launch_pattern *waiting,
		     struct launch_pattern *bound)
{
	struct launch_pattern all = {.wait_count = process->waits_after_launch};

	for (size_t i = 0; i < process->devices.count; i++)
		add_pattern(&all, pattern_of(process->devices.records[i]));
	if (all.kernel_count >= MANY_LAUNCHES &&
	    percent(all.wait_count, all.kernel_count) >= WAITED_PERCENT &&
	    gap_percent(&all) >= WAIT_GAP_PERCENT) {
		add_pattern(waiting, all);
		return;
	}
	for (size_t i = 0; i < process->devices.count; i++) {
		struct launch_pattern device = pattern_of(process->devices.records[i]);

		device.launches_singly = 2 * process->launch_count > all.kernel_count;
		if (device.kernel_count >= MANY_LAUNCHES && device.gap_count >= MANY_LAUNCHES &&
		    gap_percent(&device) >= LAUNCH_GAP_PERCENT)
			add_pattern(bound, device);
	}
}

static void find_launch_patterns(json_t *report, const struct xt_profile *profile)
{
	struct launch_pattern waiting = {0}, bound = {0};

	for (size_t i = 0; i < profile->process_count; i++)
		classify(profile->processes[i], &waiting, &bound);
	if (waiting.kernel_count)
		add_finding(
			report, "wait_after_launch", "The host waits after every launch", waiting.gap_ns,
			xt_sprintf("%" PRId64 " waits directly follow a launch, for %" PRId64
				   " kernels. The gaps "
				   "between them are %.0f%% of the time in which the device is being fed.",
				   waiting.wait_count, waiting.kernel_count, gap_percent(&waiting)),
			"Order the work with an in-order list or events, and wait once, where the host needs "
			"a result.");
	if (bound.kernel_count)
		add_finding(
			report, "launch_bound", "Launch-bound", bound.gap_ns,
			xt_sprintf("%" PRId64
				   " kernels run for %s on average, with gaps of %s between them. The gaps "
				   "are %.0f%% of the time in which the device is being fed.",
				   bound.kernel_count, xt_show_ns(bound.kernel_ns / bound.kernel_count).text,
				   xt_show_ns(bound.gap_ns / bound.gap_count).text, gap_percent(&bound)),
			bound.launches_singly ? "Fuse kernels or give each more work, or record them once in "
						"a command list or graph and replay that."
					      : "They are already submitted in batches, so fuse kernels or "
						"give each more work.");
}

static int64_t device_time(const json_t *report)
{
	return xt_sum(xt_sum_rows(json_object_get(report, "kernels"), "total_ns"),
		      xt_sum_rows(json_object_get(report, "copies"), "total_ns"));
}

static void find_unpinned_copies(json_t *report)
{
	int64_t count = 0, bytes = 0, ns = 0;
	const json_t *copy;

	for (XT_EACH_ROW(copy, json_object_get(report, "copies"))) {
		const char *name = xt_get_text(copy, "name");

		if (strstr(name, "Pageable") && strstr(name, "Memcpy") && !strstr(name, "HtoH")) {
			count += xt_get_integer(copy, "count");
			bytes = xt_sum(bytes, xt_get_integer(copy, "bytes"));
			ns = xt_sum(ns, xt_get_integer(copy, "total_ns"));
		}
	}
	if (bytes >= NOTABLE_COPY_BYTES && percent(ns, device_time(report)) >= NOTABLE_PERCENT)
		add_finding(
			report, "unpinned_copies", "Copies use unpinned host memory", ns,
			xt_sprintf("%" PRId64
				   " copies move %s to or from pageable memory at %.3g GB/s, in %.0f%% of "
				   "all device time.",
				   count, xt_show_bytes(bytes).text, (double)bytes / (double)ns,
				   percent(ns, device_time(report))),
			"Allocate those buffers with zeMemAllocHost, sycl::malloc_host or pin_memory=True.");
}

static void find_spills(json_t *report)
{
	const json_t *kernel, *longest = NULL;
	int64_t count = 0, ns = 0;

	for (XT_EACH_ROW(kernel, json_object_get(report, "kernels"))) {
		if (xt_get_integer(kernel, "spill_bytes")) {
			longest = longest ?: kernel;
			count++;
			ns = xt_sum(ns, xt_get_integer(kernel, "total_ns"));
		}
	}
	if (percent(ns, device_time(report)) < NOTABLE_PERCENT)
		return;

	char *name = xt_shorten(xt_get_text(longest, "name"), NAME_WIDTH);

	add_finding(report, "register_spills", "Kernels spill registers", ns,
		    xt_sprintf("%s spills %s per thread. Kernels that spill, %" PRId64
			       " in all, take %.0f%% of all "
			       "device time.",
			       name, xt_show_bytes(xt_get_integer(longest, "spill_bytes")).text, count,
			       percent(ns, device_time(report))),
		    "Try the large register file (-ze-opt-large-register-file), a narrower sub-group, or "
		    "fewer live values.");
	free(name);
}

static void find_recompilation(json_t *report, const struct xt_profile *profile)
{
	int64_t count = 0, ns = 0, most = 0;

	for (size_t i = 0; i < profile->process_count; i++) {
		const struct xt_process *process = profile->processes[i];

		if (process->most_compilations >= REPEATED_COMPILATIONS) {
			count += process->recompilation_count;
			ns = xt_sum(ns, process->recompilation_ns);
			most = xt_max(most, process->most_compilations);
		}
	}
	if (count)
		add_finding(
			report, "repeated_compilation", "Modules are compiled repeatedly", ns,
			xt_sprintf("%" PRId64
				   " calls of zeModuleCreate repeat the SPIR-V size, flags and device of an "
				   "earlier one. One module is built %" PRId64 " times.",
				   count, most),
			"Keep the module or kernel bundle between uses, or compile ahead of time.");
}

struct rank_load {
	int rank;
	int64_t busy_ns;
	const char *host;
};

static int by_load(const void *a, const void *b)
{
	return XT_ORDER(((const struct rank_load *)a)->busy_ns, ((const struct rank_load *)b)->busy_ns);
}

/* Ranks whose trace is cut short, or that use no device, would make the rest look slow. */
static void find_straggler(json_t *report, const struct xt_profile *profile)
{
	struct rank_load *loads = xt_must(calloc(profile->process_count + 1, sizeof *loads));
	size_t count = 0;

	for (size_t i = 0; i < profile->process_count; i++) {
		const struct xt_process *process = profile->processes[i];
		struct rank_load load = {process->origin.rank, xt_process_busy(process),
					 process->origin.host};

		if (load.rank < 0 || !load.busy_ns || !xt_process_ended_normally(process))
			continue;
		if (!count || loads[count - 1].rank != load.rank)
			loads[count++] = load;
		else if (load.busy_ns > loads[count - 1].busy_ns)
			loads[count - 1] = load;
	}
	qsort(loads, count, sizeof *loads, by_load);
	if (count > 1) {
		const struct rank_load *slowest = &loads[count - 1];
		int64_t median = loads[(count - 1) / 2].busy_ns, excess = slowest->busy_ns - median;

		if (excess >= STRAGGLER_NS && percent(excess, median) >= STRAGGLER_PERCENT)
			add_finding(report, "straggler", "A rank straggles", excess,
				    xt_sprintf("Rank %d on %s keeps its device busy for %s, %.0f%% above the "
					       "median of %zu ranks (%s).",
					       slowest->rank, slowest->host,
					       xt_show_ns(slowest->busy_ns).text, percent(excess, median),
					       count, xt_show_ns(median).text),
				    "Run `xputrace diff` on its trace and another rank's, to see whether it "
				    "has more work or slower kernels.");
	}
	free(loads);
}

void xt_report_add_findings(json_t *report, const struct xt_profile *profile)
{
	json_t *findings = xt_set(report, "findings", json_array());

	find_launch_patterns(report, profile);
	find_unpinned_copies(report);
	find_spills(report);
	find_recompilation(report, profile);
	find_straggler(report, profile);
	xt_sort_rows(findings, "at_stake_ns");
}
