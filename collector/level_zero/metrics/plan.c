/* Resolving the names that the settings give, device by device. */
#include "collector/level_zero/metrics/machine.h"

#include <stdlib.h>

#include "collector/core/settings.h"
#include "collector/level_zero/objects/driver.h"
#include "common/message.h"
#include "common/metrics/choice.h"
#include "common/metrics/claim.h"
#include "common/metrics/request.h"
#include "common/process_state.h"
#include "common/text.h"

enum { MAX_DRIVERS = 16, TEXT_SIZE = XT_MESSAGE_SIZE / 2 };

static struct {
	ze_driver_handle_t driver;
	ze_context_handle_t context;
} contexts[MAX_DRIVERS] XT_PROCESS_STATE;

struct xt_plan *xt_plan_find(ze_device_handle_t device)
{
	for (size_t i = 0; i < xt_machine.devices.count; i++)
		if (xt_machine.devices.items[i].handle == device)
			return &xt_machine.plans[i];
	return NULL;
}

/* What one device lacks, all of its model do, so they share a message: "GPU 0,1 (MODEL)". */
static void name_model(const struct xt_device_info *device, char *text, size_t size)
{
	const struct xt_devices *devices = &xt_machine.devices;
	int last = -1;

	for (const struct xt_device_info *other = devices->items; other < devices->items + devices->count;
	     other++) {
		if (!other->selected || !xt_devices_are_one_model(other, device) || other->index == last)
			continue;
		xt_append(text, size, "%s%d", last < 0 ? "GPU " : ",", other->index);
		last = other->index;
	}
	xt_append(text, size, " (%s)", device->properties.name);
}

/* Where the program's use chooses the devices, one that it never uses must not veto the group. */
static bool shares_custom_group(const struct xt_device_info *device, const struct xt_device_info *other)
{
	return other->selected && (xt_settings.devices.count || xt_devices_are_one_model(device, other));
}

void xt_plan_prepare(const struct xt_plan *plan)
{
	const struct xt_devices *devices = &xt_machine.devices;

	if (xt_counting_of(&xt_settings) == XT_COUNT_NOTHING || plan->is_handed_over)
		return;
	for (const struct xt_device_info *other = devices->items; other < devices->items + devices->count;
	     other++)
		if (other == plan->device ||
		    (xt_machine.recipe.count && shares_custom_group(plan->device, other)))
			xt_zet_enable(other);
}

static void build_custom_groups(const struct xt_plan *plan, zet_metric_group_sampling_type_flags_t sampling)
{
	struct xt_custom_group *groups = calloc(xt_machine.devices.count, sizeof *groups);
	char fault[TEXT_SIZE] = "";
	size_t count = 0;

	for (size_t i = 0; groups && i < xt_machine.devices.count; i++) {
		if (!shares_custom_group(plan->device, xt_machine.plans[i].device))
			continue;
		groups[count].device = xt_machine.plans[i].device;
		xt_machine.plans[i].custom = &groups[count++];
	}
	if (!count)
		free(groups);
	else if (!xt_custom_groups_build(groups, count, &xt_machine.recipe, sampling, fault, sizeof fault))
		xt_warn("no metrics: %s: %s; the group is built on no device", xt_settings.metrics_file,
			fault);
}

static bool read_catalog(struct xt_catalog *catalog, const struct xt_plan *plan,
			 zet_metric_group_sampling_type_flags_t sampling)
{
	enum xt_trouble trouble = xt_catalog_read(catalog, plan->device->handle, sampling);
	char devices[TEXT_SIZE] = "";

	if (trouble == XT_TROUBLE_LIBRARY) {
		xt_warn("no metrics: %s; %s", xt_trouble_cause(trouble), xt_trouble_fix(trouble));
	} else if (trouble) {
		name_model(plan->device, devices, sizeof devices);
		xt_warn("no metrics on %s: %s (%s); %s", devices, xt_trouble_cause(trouble),
			xt_result_name(catalog->result), xt_trouble_fix(trouble));
	}
	return !trouble;
}

static bool add_custom_group(struct xt_catalog *catalog, const struct xt_plan *plan,
			     zet_metric_group_sampling_type_flags_t sampling)
{
	if (!plan->custom)
		build_custom_groups(plan, sampling);
	return plan->custom && plan->custom->handle &&
	       xt_custom_group_enter(plan->custom, catalog, xt_machine.recipe.name);
}

static void report_unknown(const struct xt_plan *plan, const struct xt_catalog *catalog,
			   const struct xt_words *names)
{
	char unknown[TEXT_SIZE] = "", devices[TEXT_SIZE / 2] = "";

	for (size_t i = 0; i < names->count; i++) {
		if (xt_catalog_has(catalog, names->items[i]))
			continue;

		enum xt_trouble trouble = xt_catalog_why_not(catalog, names->items[i]);

		if (trouble)
			xt_warn("no \"%.100s\"%s%s: %s; %s", names->items[i],
				trouble == XT_TROUBLE_STALLS_BUSY ? " on " : "",
				trouble == XT_TROUBLE_STALLS_BUSY ? xt_device_name(plan->device).text : "",
				xt_trouble_cause(trouble), xt_trouble_fix(trouble));
		else
			xt_catalogs_describe_unknown(catalog, 1, names->items[i], unknown, sizeof unknown);
	}
	if (!*unknown)
		return;
	name_model(plan->device, devices, sizeof devices);
	xt_warn("%s lacks %s; `xputrace metrics` lists what there is", devices, unknown);
}

static const struct xt_metric_group *group_in_turn(const struct xt_catalog *catalog, size_t turn)
{
	const struct xt_metric_group *group = catalog->groups;

	while (group->turn != turn)
		group++;
	return group;
}

static void add_layouts(struct xt_plan *plan, const struct xt_catalog *catalog, bool takes_turns)
{
	size_t count = catalog->chosen_count, pass = takes_turns ? xt_settings.metrics_pass : 0;

	plan->layouts = calloc(catalog->count, sizeof(struct xt_layout *));
	for (size_t turn = 1; plan->layouts && turn <= count; turn++) {
		const struct xt_metric_group *group = group_in_turn(catalog, turn);

		/* Another model may need more passes than this one has groups. */
		if (pass && turn != (pass - 1) % count + 1)
			continue;
		if (plan->count && !takes_turns)
			xt_warn("only one group can be sampled at a time, so %s is left out",
				group->properties.name);
		else if ((plan->layouts[plan->count] = xt_layout_create(group, pass ? (uint32_t)count : 0)))
			plan->count++;
	}
}

void xt_plan_make(struct xt_plan *plan)
{
	bool is_per_kernel = xt_counting_of(&xt_settings) == XT_COUNT_PER_KERNEL;
	zet_metric_group_sampling_type_flags_t sampling = xt_sampling_of(&xt_settings);
	struct xt_words names = is_per_kernel ? xt_settings.metrics : xt_settings.sample;
	char *custom_name = xt_machine.recipe.name;
	struct xt_catalog catalog;

	if (plan->is_made || xt_machine.recipe_is_bad)
		return;
	plan->is_made = true;
	if (!names.count)
		names = (struct xt_words){.items = &custom_name, .count = 1};
	if (read_catalog(&catalog, plan, sampling) &&
	    (!xt_machine.recipe.count || add_custom_group(&catalog, plan, sampling))) {
		report_unknown(plan, &catalog, &names);
		xt_catalog_choose(&catalog, &names);
		add_layouts(plan, &catalog, is_per_kernel);
	}
	xt_catalog_free(&catalog);
}

bool xt_plan_claim(const struct xt_plan *plan)
{
	int owner = xt_tiles_claim(xt_settings.metrics_locks, plan->device);
	char number[16] = "";

	if (owner > 0)
		xt_append(number, sizeof number, " %d", owner);
	if (owner)
		xt_warn("no metrics on %s: %sprocess%s shares it, and measures it",
			xt_device_name(plan->device).text, owner > 0 ? "" : "another ", number);
	return !owner;
}

enum xt_trouble xt_plan_report_refusal(const struct xt_plan *plan, ze_result_t result)
{
	enum xt_trouble trouble = xt_trouble_in_opening(result, xt_counters_are_restricted());
	bool is_general = trouble == XT_TROUBLE_PERMISSION || trouble == XT_TROUBLE_LIBRARY;

	xt_warn("no metrics%s%s: %s (%s); %s", is_general ? "" : " on ",
		is_general ? "" : xt_device_name(plan->device).text, xt_trouble_cause(trouble),
		xt_result_name(result), xt_trouble_fix(trouble));
	return trouble;
}

ze_context_handle_t xt_plan_context(const struct xt_plan *plan)
{
	ze_context_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};

	for (size_t i = 0; i < MAX_DRIVERS; i++) {
		if (!contexts[i].driver &&
		    XT_TRY(zeContextCreate, plan->device->driver, &desc, &contexts[i].context))
			contexts[i].driver = plan->device->driver;
		if (!contexts[i].driver || contexts[i].driver == plan->device->driver)
			return contexts[i].driver ? contexts[i].context : NULL;
	}
	return NULL;
}
