#include "collector/level_zero/metrics/code.h"

#include "collector/core/intern.h"
#include "collector/core/settings.h"
#include "collector/level_zero/metrics/machine.h"
#include "collector/level_zero/metrics/metrics.h"
#include "collector/level_zero/metrics/sorted.h"
#include "collector/level_zero/objects/modules.h"
#include "common/grow.h"
#include "common/message.h"
#include "common/metrics/binary.h"
#include "common/process_state.h"

/* What a module's native binary says. */
struct contents {
	struct xt_binary binary;
	xt_ref *files; /* those of the binary; NULL without memory */
	uint32_t size;
};

struct sampled_module {
	struct xt_handle handle;
	struct xt_plan *plan;
	_Atomic(struct contents *) contents; /* read for its first kernel */
};

struct code_range {
	uint64_t start;
	uint32_t size, section;
	xt_ref name;
	const struct sampled_module *module;
};

static struct xt_handle_map modules XT_PROCESS_STATE;

static struct {
	pthread_mutex_t lock;     /* a leaf */
	struct code_range *items; /* of all devices, sorted by start */
	size_t count, capacity;
} ranges XT_PROCESS_STATE;

static size_t first_after(uint32_t address)
{
	return xt_first_above(ranges.items, ranges.count, sizeof *ranges.items, address);
}

void xt_code_locate(const struct xt_device_info *device, uint32_t address, struct xt_stall_record *record)
{
	pthread_mutex_lock(&ranges.lock);

	size_t after = first_after(address);

	while (after && !xt_devices_overlap(ranges.items[after - 1].module->plan->device, device))
		after--;

	const struct code_range *range = after ? &ranges.items[after - 1] : NULL;

	record->offset = address;
	if (range && address - range->start < range->size) {
		const struct contents *contents = range->module->contents;
		const struct xt_binary_line *line = xt_binary_find_line(&contents->binary, range->section,
									(uint32_t)(address - range->start));

		record->kernel = range->name;
		record->offset -= (uint32_t)range->start;
		record->file = line && contents->files ? contents->files[line->file] : 0;
		record->line = line ? line->line : 0;
	}
	pthread_mutex_unlock(&ranges.lock);
}

static void add_range(const struct code_range *range)
{
	pthread_mutex_lock(&ranges.lock);

	size_t place = first_after(range->start);
	bool is_known = false;

	for (size_t i = place; i && ranges.items[i - 1].start == range->start; i--)
		is_known |= ranges.items[i - 1].module == range->module;
	if (!is_known && XT_GROW(ranges.items, ranges.capacity, ranges.count + 1)) {
		memmove(&ranges.items[place + 1], &ranges.items[place],
			(ranges.count++ - place) * sizeof *range);
		ranges.items[place] = *range;
	}
	pthread_mutex_unlock(&ranges.lock);
}

static void free_contents(struct contents *contents)
{
	if (!contents)
		return;
	xt_binary_free(&contents->binary);
	free(contents->files);
	free(contents);
}

static struct contents *read_contents(ze_module_handle_t module)
{
	struct contents *contents = calloc(1, sizeof *contents);
	size_t size;
	char *bytes = contents ? xt_module_read_binary(module, &size) : NULL;

	if (!bytes)
		return contents;
	contents->size = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
	if (!xt_binary_read(&contents->binary, bytes, size))
		xt_warn("stall samples get no source lines, since libelf.so.1 is not installed");
	if (contents->binary.has_unreadable_lines)
		xt_warn("some stall samples get no source lines: libdw.so.1 is not installed, or a module's "
			"line table is damaged or does not name its kernels");
	free(bytes);
	contents->files = calloc(contents->binary.file_count + 1, sizeof *contents->files);
	for (size_t i = 0; contents->files && i < contents->binary.file_count; i++)
		contents->files[i] = xt_name_intern(contents->binary.files[i]);
	return contents;
}

/* Reads under no lock, since that loads libelf. */
static const struct contents *contents_of(struct sampled_module *module, ze_module_handle_t handle)
{
	struct contents *fresh = module->contents ? NULL : read_contents(handle);

	if (fresh && !atomic_compare_exchange_strong(&module->contents, &(struct contents *){NULL}, fresh))
		free_contents(fresh);
	return module->contents;
}

static bool samples_stalls(struct xt_plan *plan)
{
	xt_plan_prepare(plan);
	pthread_mutex_lock(&xt_machine.lock);
	xt_plan_make(plan);
	pthread_mutex_unlock(&xt_machine.lock);
	return plan->count && plan->layouts[0]->samples_stalls;
}

void xt_metrics_add_module(ze_module_handle_t handle, ze_device_handle_t device)
{
	struct xt_plan *plan = xt_metrics_are_on && xt_settings.sample.count ? xt_plan_find(device) : NULL;

	if (!plan || !plan->device->selected || plan->is_handed_over || !samples_stalls(plan))
		return;

	struct sampled_module *module = xt_handle_map_claim(&modules, sizeof *module);

	if (!module)
		return;
	module->plan = plan;
	module->contents = NULL;
	xt_handle_map_publish(&modules, module, handle);
}

/* Without a section to go by, a kernel is taken to reach the next one, within the size of its module. */
void xt_metrics_add_kernel(ze_kernel_handle_t kernel, ze_module_handle_t handle, const char *name)
{
	struct sampled_module *module = xt_handle_map_find(&modules, handle);
	const struct contents *contents = module ? contents_of(module, handle) : NULL;
	uint64_t address;

	if (!contents)
		return;

	const struct xt_binary_kernel *known = xt_binary_find_kernel(&contents->binary, name);
	ze_result_t result = xt_zet_kernel_address(module->plan->device, kernel, &address);

	if (result != ZE_RESULT_SUCCESS)
		xt_warn("stall samples get no kernel names, since the driver does not say where kernels lie "
			"(%s)",
			xt_result_name(result));
	else
		add_range(&(struct code_range){(uint32_t)address, known ? known->size : contents->size,
					       known ? known->section : 0, xt_name_intern(name), module});
}

void xt_metrics_remove_module(ze_module_handle_t handle)
{
	struct sampled_module *module = xt_handle_map_find(&modules, handle);
	size_t kept = 0;

	if (!module)
		return;
	if (module->contents)
		xt_metrics_flush();
	pthread_mutex_lock(&ranges.lock);
	for (size_t i = 0; i < ranges.count; i++)
		if (ranges.items[i].module != module)
			ranges.items[kept++] = ranges.items[i];
	ranges.count = kept;
	pthread_mutex_unlock(&ranges.lock);
	free_contents(module->contents);
	xt_handle_map_remove(&modules, handle);
}
