#include <inttypes.h>

#include "tools/analysis/judge/rules.h"
#include "tools/analysis/support/units.h"

enum { MANY_COPIES = 50, ALTERNATIONS = 4 };

#define COST(name) (&process->elapsed.costs[XT_COST_##name])

static int64_t small_copies(const struct xt_process *process)
{
	return COST(SMALL_COPIES)->count >= MANY_COPIES ? COST(SMALL_COPIES)->critical_ns : 0;
}

static char *tell_small_copies(const json_t *report, const struct xt_process *process)
{
	int64_t count = COST(SMALL_COPIES)->count;

	(void)report;
	return xt_sprintf("%" PRId64
			  " copies move %s each on average. With the gaps around them, each keeps kernels "
			  "from running for %s.",
			  count, xt_show_bytes(process->elapsed.small_copy_bytes / count).text,
			  xt_show_ns(COST(SMALL_COPIES)->ns / count).text);
}

static int64_t pageable_copies(const struct xt_process *process)
{
	return COST(PAGEABLE_COPIES)->critical_ns;
}

static char *tell_pageable_copies(const json_t *report, const struct xt_process *process)
{
	int64_t count = COST(PAGEABLE_COPIES)->count, bytes = 0, ns = 0;
	const json_t *copy;

	for (XT_EACH_ROW(copy, json_object_get(report, "copies"))) {
		if (strstr(xt_get_text(copy, "name"), "Pageable") &&
		    !strstr(xt_get_text(copy, "name"), "HtoH")) {
			bytes = xt_sum(bytes, xt_get_integer(copy, "bytes"));
			ns = xt_sum(ns, xt_get_integer(copy, "bytes") ? xt_get_integer(copy, "total_ns") : 0);
		}
	}

	char *rate = bytes ? xt_sprintf(" With the small ones, such copies move %s at %.3g GB/s.",
					xt_show_bytes(bytes).text, (double)bytes / (double)xt_max(ns, 1))
			   : NULL;
	char *evidence = xt_sprintf(
		"No kernel runs for %s, during and around %" PRId64 " cop%s to or from pageable memory.%s",
		xt_show_ns(COST(PAGEABLE_COPIES)->ns).text, count, count == 1 ? "y" : "ies", rate ?: "");

	free(rate);
	return evidence;
}

static int64_t migration(const struct xt_process *process)
{
	return COST(MIGRATION)->ns;
}

static char *tell_migration(const json_t *report, const struct xt_process *process)
{
	int64_t count = COST(MIGRATION)->count;

	(void)report;
	return xt_sprintf(
		"The device is idle for %s in %" PRId64 " slow launch%s. The program has shared memory, "
		"which the driver moves to the device there. When the host next touches it, it moves "
		"back, and that counts as the host's own code. A trace has no copy for either.",
		xt_show_ns(migration(process)).text, count, count == 1 ? "" : "es");
}

/* Copies can hide only behind kernels that hide none yet. */
static int64_t serial_copies(const struct xt_process *process)
{
	return COST(TRANSFERS)->count >= ALTERNATIONS
		       ? xt_min(COST(TRANSFERS)->critical_ns, process->elapsed.lone_kernel_ns)
		       : 0;
}

static char *tell_serial_copies(const json_t *report, const struct xt_process *process)
{
	(void)report;
	return xt_sprintf("Kernels and copies between host and device take turns %" PRId64
			  " times. The copies run alone for %s, and the kernels for %s.",
			  COST(TRANSFERS)->count, xt_show_ns(COST(TRANSFERS)->ns).text,
			  xt_show_ns(process->elapsed.lone_kernel_ns).text);
}

static int64_t spills(const struct xt_process *process)
{
	return COST(SPILLS)->critical_ns;
}

static char *tell_spills(const json_t *report, const struct xt_process *process)
{
	const json_t *kernel;

	for (XT_EACH_ROW(kernel, json_object_get(report, "kernels")))
		if (xt_get_integer(kernel, "spill_bytes"))
			break;
	return xt_sprintf(
		"%s spills %s per thread. Kernels that spill run for %s with no other beside them; a fix "
		"saves a part of that.",
		xt_sentence_name(report, xt_get_text(kernel, "name")).text,
		xt_show_bytes(xt_get_integer(kernel, "spill_bytes")).text, xt_show_ns(COST(SPILLS)->ns).text);
}

static const struct xt_rule rules[] = {
	{"small_copies", "Many small copies",
	 "Gather the data in one buffer and copy it once, or keep it on the device. Pass single values as "
	 "kernel "
	 "arguments, and read results back less often (in PyTorch: .item(), .cpu() and printing a tensor).",
	 XT_COST_SMALL_COPIES, "in", small_copies, tell_small_copies, NULL},
	{"unpinned_copies", "Copies use unpinned host memory",
	 "Allocate those buffers with zeMemAllocHost, CL_MEM_ALLOC_HOST_PTR, clHostMemAllocINTEL, "
	 "sycl::malloc_host or "
	 "pin_memory=True.",
	 XT_COST_PAGEABLE_COPIES, "in", pageable_copies, tell_pageable_copies, NULL},
	{"shared_memory", "Shared memory seems to move between host and device",
	 "Keep that data in device memory, and copy only what the host needs. Or leave it alone on the host "
	 "between kernels.",
	 XT_COST_MIGRATION, "before", migration, tell_migration, NULL},
	{"serial_copies", "Copies could overlap with kernels",
	 "Copy the next piece of data on a second queue while kernels work on the present one, with two "
	 "buffers "
	 "and an event between them (in PyTorch: another stream, and non_blocking=True). Or keep the data on "
	 "the "
	 "device.",
	 XT_COST_TRANSFERS, "in", serial_copies, tell_serial_copies, NULL},
	{"register_spills", "Kernels spill registers",
	 "Try the large register file (-ze-opt-large-register-file), a narrower sub-group, or fewer live "
	 "values.",
	 XT_COST_SPILLS, "in", spills, tell_spills, NULL},
};

void xt_find_device_costs(json_t *report, struct xt_pace *pace)
{
	for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
		xt_apply_rule(report, pace, &rules[i]);
}
