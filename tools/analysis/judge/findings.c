#include "tools/analysis/judge/findings.h"

#include <inttypes.h>

#include "tools/analysis/judge/finding.h"
#include "tools/analysis/judge/straggler.h"
#include "tools/analysis/support/short_names.h"
#include "tools/analysis/support/units.h"

enum {
	MANY_LAUNCHES = 50,
	WAITED_PERCENT = 80,
	WAIT_GAP_PERCENT = 5,
	LAUNCH_GAP_PERCENT = 33,
	NOTABLE_PERCENT = 1,
	NOTABLE_COPY_BYTES = 1 << 20,
	REPEATED_COMPILATIONS = 3,
};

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
	return xt_percent(pattern->gap_ns, pattern->gap_ns + pattern->busy_ns);
}

/* A process that waits after each launch is launch-bound too, and is told only of the cause. */
static void classify(const struct xt_process *process, struct launch_pattern *waiting,
		     struct launch_pattern *bound)
{
	struct launch_pattern all = {.wait_count = process->waits_after_launch};

	for (size_t i = 0; i < process->devices.count; i++)
		add_pattern(&all, pattern_of(process->devices.records[i]));
	if (all.kernel_count >= MANY_LAUNCHES &&
	    xt_percent(all.wait_count, all.kernel_count) >= WAITED_PERCENT &&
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
		xt_add_finding(
			report, "wait_after_launch", "The host waits after every launch", waiting.gap_ns,
			xt_sprintf("%" PRId64 " waits directly follow a launch, for %" PRId64
				   " kernels. The gaps "
				   "between them are %.0f%% of the time in which the device is being fed.",
				   waiting.wait_count, waiting.kernel_count, gap_percent(&waiting)),
			"Order the work with an in-order list or events, and wait once, where the host needs "
			"a result.");
	if (bound.kernel_count)
		xt_add_finding(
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
	if (bytes >= NOTABLE_COPY_BYTES && xt_percent(ns, device_time(report)) >= NOTABLE_PERCENT)
		xt_add_finding(
			report, "unpinned_copies", "Copies use unpinned host memory", ns,
			xt_sprintf("%" PRId64
				   " copies move %s to or from pageable memory at %.3g GB/s, in %.0f%% of "
				   "all device time.",
				   count, xt_show_bytes(bytes).text, (double)bytes / (double)ns,
				   xt_percent(ns, device_time(report))),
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
	if (xt_percent(ns, device_time(report)) < NOTABLE_PERCENT)
		return;

	json_t *names = xt_short_names(json_object_get(report, "kernels"), "name", XT_SENTENCE_NAME_WIDTH);
	const char *name = xt_get_text(names, xt_get_text(longest, "name"));

	xt_add_finding(report, "register_spills", "Kernels spill registers", ns,
		       xt_sprintf("%s spills %s per thread. Kernels that spill, %" PRId64
				  " in all, take %.0f%% of all "
				  "device time.",
				  name, xt_show_bytes(xt_get_integer(longest, "spill_bytes")).text, count,
				  xt_percent(ns, device_time(report))),
		       "Try the large register file (-ze-opt-large-register-file), a narrower sub-group, or "
		       "fewer live values.");
	json_decref(names);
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
		xt_add_finding(
			report, "repeated_compilation", "Modules are compiled repeatedly", ns,
			xt_sprintf("%" PRId64
				   " calls of zeModuleCreate repeat the SPIR-V, flags and device of an "
				   "earlier one. One module is built %" PRId64 " times.",
				   count, most),
			"Keep the module or kernel bundle between uses, or compile ahead of time.");
}

void xt_report_add_findings(json_t *report, const struct xt_profile *profile)
{
	json_t *findings = xt_set(report, "findings", json_array());

	find_launch_patterns(report, profile);
	find_unpinned_copies(report);
	find_spills(report);
	find_recompilation(report, profile);
	xt_find_straggler(report, profile);
	xt_sort_rows(findings, "at_stake_ns");
}
