#include "tools/command/inspect.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/message.h"
#include "tools/command/environment.h"
#include "tools/command/loader.h"

int xt_inspection_take_option(struct xt_inspection *inspection, int option, void (*print_help)(void))
{
	int status;

	switch (option) {
	case XT_OPTION_HELP:
		print_help();
		xt_print_help_entry("--devices LIST",
				    "Only these devices, as for `xputrace run`. Default: all.");
		xt_print_simulate_help();
		return EXIT_SUCCESS;
	case XT_OPTION_JSON:
		inspection->as_json = true;
		return XT_PROCEED;
	case XT_OPTION_SIMULATE:
		status = xt_environment_simulate(optarg);
		return !status ? XT_PROCEED : status == -EINVAL ? XT_EXIT_USAGE : EXIT_FAILURE;
	case XT_OPTION_DEVICES:
		xt_words_free(&inspection->chosen);
		return xt_words_split(&inspection->chosen, optarg) ? EXIT_FAILURE : XT_PROCEED;
	default:
		return XT_EXIT_USAGE;
	}
}

void xt_inspection_ask_for_metrics(void)
{
	if (xt_metrics_variable_is_wanted())
		xt_environment_set("ZET_ENABLE_METRICS", "1");
}

void xt_inspection_ask_for_sensors(void)
{
	if (xt_loader_open() && !xt_loader_look_up("zesInit") && !getenv("ZES_ENABLE_SYSMAN"))
		xt_environment_set("ZES_ENABLE_SYSMAN", "1");
}

int xt_inspection_adopt_devices(struct xt_inspection *inspection)
{
	if (!inspection->devices.count) {
		xt_say("the Level Zero driver lists no GPU");
		return EXIT_FAILURE;
	}
	xt_zet_bind(xt_loader_look_up);
	xt_zet_complete(inspection->devices.items->driver);
	return xt_devices_select(&inspection->devices, &inspection->chosen) ? XT_EXIT_USAGE : XT_PROCEED;
}

int xt_inspection_open(struct xt_inspection *inspection)
{
	return xt_loader_list_devices(&inspection->devices) ? EXIT_FAILURE
							    : xt_inspection_adopt_devices(inspection);
}

void xt_inspection_close(struct xt_inspection *inspection)
{
	xt_words_free(&inspection->chosen);
	free(inspection->devices.items);
}

bool xt_leads_model(const struct xt_devices *devices, const struct xt_device_info *device)
{
	for (const struct xt_device_info *earlier = devices->items; earlier < device; earlier++)
		if (earlier->selected && xt_devices_are_one_model(earlier, device))
			return false;
	return device->selected;
}

struct xt_custom_group *xt_custom_groups_from_file(const struct xt_devices *devices,
						   const struct xt_device_info *model, const char *path,
						   zet_metric_group_sampling_type_flags_t sampling,
						   struct xt_recipe *recipe)
{
	struct xt_custom_group *groups = calloc(devices->count + 1, sizeof *groups);
	char fault[XT_MESSAGE_SIZE / 2] = "";
	size_t count = 0;

	for (const struct xt_device_info *device = devices->items;
	     groups && device < devices->items + devices->count; device++) {
		if (!device->selected || (model && !xt_devices_are_one_model(model, device)))
			continue;
		xt_zet_enable(device);
		groups[count++].device = device;
	}
	if (!xt_recipe_read(recipe, path, fault, sizeof fault) || !groups ||
	    !xt_custom_groups_build(groups, count, recipe, sampling, fault, sizeof fault)) {
		xt_say("%s: %s", path, *fault ? fault : "out of memory");
		free(groups);
		groups = NULL;
	}
	free(recipe->metrics);
	recipe->metrics = NULL;
	return groups;
}

void xt_custom_groups_free(struct xt_custom_group *groups)
{
	for (struct xt_custom_group *group = groups; group && group->device; group++)
		xt_custom_groups_destroy(group, 1);
	free(groups);
}

int xt_json_print(json_t *json, size_t flags)
{
	char *text = json ? json_dumps(json, flags) : NULL;

	json_decref(json);
	if (!text) {
		xt_say("out of memory");
		return EXIT_FAILURE;
	}
	puts(text);
	free(text);
	return EXIT_SUCCESS;
}
