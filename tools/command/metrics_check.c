#include "tools/command/metrics_check.h"

#include <stdlib.h>

#include "common/message.h"
#include "common/metrics/choice.h"
#include "common/metrics/request.h"
#include "tools/command/inspect.h"
#include "tools/command/loader.h"

bool xt_settings_need_machine(const struct xt_settings *settings)
{
	return settings->devices.count || xt_counting_of(settings) != XT_COUNT_NOTHING;
}

static bool file_is_valid(const char *path)
{
	char fault[XT_MESSAGE_SIZE / 2] = "";
	struct xt_recipe recipe;
	bool is_valid = xt_recipe_read(&recipe, path, fault, sizeof fault);

	if (!is_valid)
		xt_say("%s: %s", path, fault);
	free(recipe.metrics);
	return is_valid;
}

/* Devices that are named must all take the group. Otherwise the program may use just one model. */
static bool add_custom_group(struct xt_catalog *catalog, const struct xt_settings *settings,
			     const struct xt_devices *devices, const struct xt_device_info *model)
{
	struct xt_recipe recipe;
	struct xt_custom_group *groups =
		xt_custom_groups_from_file(devices, settings->devices.count ? NULL : model,
					   settings->metrics_file, xt_sampling_of(settings), &recipe);
	bool is_added = groups && xt_custom_group_enter(groups, catalog, recipe.name);

	xt_custom_groups_free(groups);
	return is_added;
}

/* A name that only some models have is left to the tracer, which says where it is lacking. */
static bool names_are_known(const struct xt_settings *settings, const struct xt_catalog *catalogs,
			    size_t count)
{
	bool is_per_kernel = xt_counting_of(settings) == XT_COUNT_PER_KERNEL;
	const struct xt_words *names = is_per_kernel ? &settings->metrics : &settings->sample;
	char unknown[XT_MESSAGE_SIZE / 2] = "";

	for (size_t i = 0; i < names->count; i++) {
		size_t model = 0;

		while (model < count && !xt_catalog_has(&catalogs[model], names->items[i]) &&
		       !xt_catalog_why_not(&catalogs[model], names->items[i]))
			model++;
		if (model == count)
			xt_catalogs_describe_unknown(catalogs, count, names->items[i], unknown,
						     sizeof unknown);
	}
	if (*unknown)
		xt_say("%s: no device can count %s %s; `xputrace metrics` lists what there is",
		       is_per_kernel ? "XPUTRACE_METRICS (--metrics)" : "XPUTRACE_SAMPLE (--sample)", unknown,
		       is_per_kernel ? "per kernel" : "over time");
	return !*unknown;
}

static bool metrics_fit(const struct xt_settings *settings, const struct xt_devices *devices)
{
	struct xt_catalog catalogs[devices->count];
	size_t count = 0, refusals = 0;

	for (const struct xt_device_info *device = devices->items; device < devices->items + devices->count;
	     device++) {
		if (!xt_leads_model(devices, device) || (refusals && settings->devices.count))
			continue;
		xt_zet_enable(device);
		if (xt_catalog_read(&catalogs[count], device->handle, xt_sampling_of(settings))) {
			xt_catalog_free(&catalogs[count]);
			continue;
		}
		refusals += settings->metrics_file &&
			    !add_custom_group(&catalogs[count], settings, devices, device);
		count++;
	}

	bool fit = !count || ((!refusals || (refusals < count && !settings->devices.count)) &&
			      names_are_known(settings, catalogs, count));

	while (count)
		xt_catalog_free(&catalogs[--count]);
	return fit;
}

static bool level_zero_starts(void)
{
	__typeof__(zeInit) *init = xt_loader_open() ? xt_loader_look_up("zeInit") : NULL;

	return init && init(ZE_INIT_FLAG_GPU_ONLY) == ZE_RESULT_SUCCESS;
}

bool xt_settings_fit_machine(const struct xt_settings *settings)
{
	struct xt_inspection inspection = {.chosen = settings->devices};
	bool counts = xt_counting_of(settings) != XT_COUNT_NOTHING;

	if (settings->metrics_file && !file_is_valid(settings->metrics_file))
		return false;
	if (counts)
		xt_inspection_ask_for_metrics();

	/* The program may bring a Level Zero of its own, so only named devices need this one. */
	if (!settings->devices.count && !level_zero_starts())
		return true;

	bool fits = xt_inspection_open(&inspection) == XT_PROCEED
			    ? !counts || metrics_fit(settings, &inspection.devices)
			    : !settings->devices.count;

	free(inspection.devices.items);
	return fits;
}
