#include <inttypes.h>

#include "tools/analysis/judge/process_tables.h"
#include "tools/analysis/judge/rules.h"
#include "tools/analysis/support/units.h"

/* One process's use of one device. Its times are on its host's clock. */
struct use {
	struct xt_runner *runner;
	char *device;
	int64_t start, end, busy_ns;
	int64_t selected_count; /* by the user's settings, on its host */
};

struct uses {
	struct use *items;
	size_t count, capacity;
};

static int by_device_and_start(const void *a, const void *b)
{
	const struct use *x = a, *y = b;

	return strcmp(x->device, y->device) ?: XT_ORDER(x->start, y->start);
}

/* Only an address tells two processes' devices apart. */
static struct uses uses_of(const struct xt_pace *pace)
{
	struct uses uses = {0};

	for (struct xt_runner *runner = pace->runners; runner < pace->runners + pace->count; runner++) {
		const struct xt_process *process = runner->process;

		for (size_t i = 0; i < process->devices.count; i++) {
			const struct xt_device_use *device = process->devices.records[i];

			if (!*XT_COPIED_STRING(device->description, "pci"))
				continue;
			XT_RESERVE(uses.items, uses.capacity, uses.count + 1);
			uses.items[uses.count++] = (struct use){
				runner,
				xt_device_label(process, device),
				xt_sum(process->origin.base_ns, process->elapsed.work_start),
				xt_sum(process->origin.base_ns, process->elapsed.work_end),
				device->levels[XT_BUSY].covered_ns,
				xt_min(xt_as_count(XT_ARG(device->description, "selected_devices"), 0),
				       INT32_MAX)};
		}
	}
	if (uses.count)
		qsort(uses.items, uses.count, sizeof *uses.items, by_device_and_start);
	return uses;
}

/* The processes that work on one device in one stretch of time. */
struct crowd {
	const struct use *first, *end;
	int64_t count, ns, busy_ns;
};

static struct crowd crowd_from(const struct use *first, const struct use *limit)
{
	struct crowd crowd = {first, first, 0, 0, 0};

	for (; crowd.end < limit && strcmp(crowd.end->device, first->device) == 0 &&
	       crowd.end->start - first->start <= crowd.ns;
	     crowd.end++) {
		if (!crowd.end->busy_ns)
			continue;
		crowd.count++;
		crowd.ns = xt_max(crowd.ns, crowd.end->end - first->start);
		crowd.busy_ns = xt_sum(crowd.busy_ns, crowd.end->busy_ns);
	}
	return crowd;
}

/* A process loses the time in which its work is queued behind the others'. If their work runs side by side,
 * it seems to take longer than the device had, and each loses its share of that. */
static int64_t lost_to_others(const struct crowd *crowd, const struct use *use)
{
	double excess = (double)xt_max(crowd->busy_ns - crowd->ns, 0) / (double)xt_max(crowd->busy_ns, 1);

	return use->busy_ns ? xt_sum((int64_t)((double)use->busy_ns * excess),
				     xt_min(use->runner->process->elapsed.costs[XT_COST_QUEUEING].ns,
					    crowd->busy_ns - use->busy_ns))
			    : 0;
}

static void find_shared_device(json_t *report, struct xt_pace *pace, const struct uses *uses)
{
	struct crowd crowd, largest = {0};
	int64_t shared_count = 0;

	for (size_t i = 0; i < pace->count; i++)
		pace->runners[i].saving_ns = 0;
	for (size_t i = 0; i < uses->count; i = (size_t)(crowd.end - uses->items)) {
		crowd = crowd_from(&uses->items[i], uses->items + uses->count);
		if (crowd.count < 2)
			continue;
		shared_count++;
		if (crowd.count > largest.count)
			largest = crowd;
		for (const struct use *use = crowd.first; use < crowd.end; use++)
			use->runner->saving_ns = xt_max(use->runner->saving_ns, lost_to_others(&crowd, use));
	}
	if (!shared_count)
		return;

	char *evidence =
		xt_sprintf("%" PRId64 " processes work on %s at once, for %s together within %s. The job "
			   "has %" PRId64 " shared device%s.",
			   largest.count, largest.first->device, xt_show_ns(largest.busy_ns).text,
			   xt_show_ns(largest.ns).text, shared_count, xt_plural(shared_count));

	const struct xt_rule rule = {
		"shared_device", "Processes share a device",
		"Give each rank a device of its own: set ZE_AFFINITY_MASK to its local rank, or "
		"choose the device by local rank in the program.",
		XT_COSTS, .fixed_evidence = evidence};

	if (xt_apply_rule(report, pace, &rule))
		for (size_t i = 0; i < pace->count; i++)
			pace->runners[i].sharing_ns = pace->runners[i].saving_ns;
	else
		xt_add_sentence(report, "notes",
				xt_sprintf("%s That costs under %d%% of the elapsed time.", evidence,
					   XT_NOTABLE_PERCENT));
	free(evidence);
}

/* The program gave the device memory, so it was meant to be used. */
static bool is_set_up(const struct use *use)
{
	return use->runner->process->elapsed.selected_device_count >=
	       (int64_t)use->runner->process->devices.count;
}

struct device_counts {
	int64_t used, selected;
};

/* Adds those of the host that the first use is on, and returns the next host's first use. */
static const struct use *count_host(struct device_counts *sum, const struct use *use, const struct use *end)
{
	const char *host = use->runner->process->origin.host;
	int64_t meant = 0, chosen = 0;
	bool is_used = false, is_meant = false;

	for (; use < end && strcmp(use->runner->process->origin.host, host) == 0; use++) {
		is_used |= use->busy_ns > 0;
		is_meant |= use->busy_ns || is_set_up(use);
		chosen = xt_max(chosen, use->selected_count);
		if (use + 1 < end && strcmp(use[1].device, use->device) == 0)
			continue;
		sum->used += is_used;
		meant += is_meant;
		is_used = is_meant = false;
	}
	sum->selected += xt_max(meant, chosen);
	return use;
}

/* Work that is not in the traces may have used any device. */
static bool is_whole_job(const struct xt_pace *pace)
{
	for (size_t i = 0; i < pace->count; i++) {
		const struct xt_origin *origin = &pace->runners[i].process->origin;

		if (origin->is_excerpt || origin->world_size > (int64_t)pace->count ||
		    (origin->rank >= 0 && pace->count == 1 && origin->world_size != 1))
			return false;
	}
	return true;
}

static void find_unused_devices(json_t *report, struct xt_pace *pace, const struct uses *uses)
{
	struct device_counts counts = {0};

	for (size_t i = 0; i < uses->count;)
		i = (size_t)(count_host(&counts, &uses->items[i], uses->items + uses->count) - uses->items);
	if (counts.selected <= counts.used || !is_whole_job(pace))
		return;
	for (size_t i = 0; i < pace->count; i++) {
		const struct xt_cost_total *costs = pace->runners[i].process->elapsed.costs;

		pace->runners[i].saving_ns =
			xt_sum(costs[XT_COST_KERNELS].critical_ns, costs[XT_COST_SPILLS].critical_ns) /
			counts.selected * (counts.selected - counts.used);
	}

	char *evidence = xt_sprintf("Of %" PRId64
				    " devices that are selected, or that the program allocates memory on, "
				    "only %" PRId64 " get%s work.",
				    counts.selected, counts.used, counts.used == 1 ? "s" : "");

	xt_apply_rule(report, pace,
		      &(struct xt_rule){
			      "unused_devices", "Selected devices get no work",
			      "Make a queue for each device and divide the work among them, or run a rank on "
			      "each. If they are not needed, leave them out with ZE_AFFINITY_MASK.",
			      XT_COSTS, .fixed_evidence = evidence});
	free(evidence);
}

void xt_find_placement_costs(json_t *report, struct xt_pace *pace)
{
	struct uses uses = uses_of(pace);
	size_t known = json_array_size(json_object_get(report, "findings"));

	find_shared_device(report, pace, &uses);
	/* Ranks that crowd on one device leave the others unused, which is the same fault. */
	if (json_array_size(json_object_get(report, "findings")) == known)
		find_unused_devices(report, pace, &uses);
	for (size_t i = 0; i < uses.count; i++)
		free(uses.items[i].device);
	free(uses.items);
}
