/* `xputrace metrics`. The listing is put together as JSON, and the text is printed from that. */
#include <stdio.h>
#include <stdlib.h>

#include "common/message.h"
#include "common/metrics/programmable.h"
#include "common/metrics/total.h"
#include "common/simulated.h"
#include "common/text.h"
#include "tools/analysis/support/rows.h"
#include "tools/command/inspect.h"

enum { OPTION_PROGRAMMABLE = XT_OPTION_OWN, OPTION_FILE };

struct listing {
	struct xt_inspection inspection;
	bool programmable;
	const char *file;
	char **terms;
	size_t term_count;
	size_t found;
};

static void print_help(void)
{
	puts("Usage: xputrace metrics [OPTION...] [TEXT...]\n\n"
	     "Lists the metric groups of each GPU model, with their metrics. Given texts, only\n"
	     "the metrics that have each in their name, description, units or group's name.\n\n"
	     "Options:");
	xt_print_help_entry("--programmable", "List what custom groups are built from instead.");
	xt_print_help_entry("--metrics-file PATH",
			    "Build this custom group, and list it as the driver has closed it.");
	xt_print_help_entry("--json", "Print an array with an object for each model.");
}

/* `texts` ends with NULL. */
static bool matches(struct listing *listing, const char *const *texts)
{
	for (size_t i = 0; i < listing->term_count; i++) {
		const char *const *text = texts;

		while (*text && !strcasestr(*text, listing->terms[i]))
			text++;
		if (!*text)
			return false;
	}
	listing->found++;
	return true;
}

static json_t *describe_item(const char *name, const char *description,
			     zet_metric_group_sampling_type_flags_t sampling)
{
	return json_pack("{s:o, s:o, s:b, s:b}", "name", xt_json_string(name), "description",
			 xt_json_string(description), "per_kernel", !!(sampling & XT_EVENT_BASED),
			 "over_time", !!(sampling & XT_TIME_BASED));
}

static json_t *describe_metrics(struct listing *listing, const struct xt_metric_group *group)
{
	json_t *metrics = json_array();

	for (uint32_t i = 0; i < group->properties.metricCount; i++) {
		const zet_metric_properties_t *metric = &group->metrics[i].properties;

		if (matches(listing, (const char *[]){group->properties.name, metric->name,
						      metric->description, metric->resultUnits, NULL}))
			json_array_append_new(metrics, json_pack("{s:o, s:o, s:o, s:s?}", "name",
								 xt_json_string(metric->name), "description",
								 xt_json_string(metric->description), "units",
								 xt_json_string(metric->resultUnits), "total",
								 xt_total_name(xt_total_rule(metric))));
	}
	return metrics;
}

static json_t *find_named(const json_t *items, const json_t *like)
{
	size_t index;
	json_t *item;

	json_array_foreach(items, index, item) if (json_equal(json_object_get(item, "name"),
							      json_object_get(like, "name"))) return item;
	return NULL;
}

/* Notes the way of sampling in each metric that `others` lacks, and adds those to `merged` unless that is
 * NULL. */
static void mark_own(const json_t *metrics, const json_t *others, const char *way, json_t *merged)
{
	size_t index;
	json_t *metric;

	json_array_foreach(metrics, index, metric)
	{
		if (find_named(others, metric))
			continue;
		json_object_set_new(metric, "only", json_string(way));
		if (merged)
			json_array_append(merged, metric);
	}
}

/* The driver lists a group once for each way of sampling it, with a few metrics that only that way has. */
static void add_group(struct listing *listing, json_t *groups, const struct xt_metric_group *group)
{
	json_t *item = describe_item(group->properties.name, group->properties.description,
				     group->properties.samplingType);
	json_t *metrics = describe_metrics(listing, group), *earlier = find_named(groups, item);
	bool is_per_kernel = group->properties.samplingType & XT_EVENT_BASED;

	json_object_set_new(item, "metrics", metrics);
	if (earlier && json_array_size(metrics)) {
		json_t *merged = json_object_get(earlier, "metrics");
		const char *way = is_per_kernel ? "per_kernel" : "over_time";

		json_object_set_new(earlier, way, json_true());
		mark_own(merged, metrics, is_per_kernel ? "over_time" : "per_kernel", NULL);
		mark_own(metrics, merged, way, merged);
	} else if (json_array_size(metrics)) {
		json_array_append(groups, item);
	}
	json_decref(item);
}

static json_t *describe_parameters(const struct xt_programmable *programmable)
{
	struct xt_parameters parameters;
	json_t *list = json_array();

	xt_parameters_read(&parameters, programmable);
	for (uint32_t i = 0; i < parameters.count; i++) {
		char values[512] = "";

		xt_parameter_append_values(programmable, &parameters, i, values, sizeof values);
		json_array_append_new(list,
				      json_pack("{s:o, s:s}", "name",
						xt_json_string(parameters.items[i].name), "values", values));
	}
	return list;
}

static bool add_programmables(struct listing *listing, json_t *items, const struct xt_device_info *device)
{
	struct xt_programmables all;
	ze_result_t result = xt_programmables_read(&all, device->handle);

	if (result != ZE_RESULT_SUCCESS)
		xt_say("%s lists no programmable metrics (%s)", device->properties.name,
		       xt_result_name(result));
	for (size_t i = 0; !result && i < all.count; i++) {
		const zet_metric_programmable_exp_properties_t *properties = &all.items[i].properties;

		if (!matches(listing, (const char *[]){properties->name, properties->description, NULL}))
			continue;

		json_t *item =
			describe_item(properties->name, properties->description, properties->samplingType);

		json_object_set_new(item, "parameters", describe_parameters(&all.items[i]));
		json_array_append_new(items, item);
	}
	free(all.items);
	return result == ZE_RESULT_SUCCESS;
}

static bool add_custom_group(struct listing *listing, json_t *items, const struct xt_device_info *device,
			     struct xt_catalog *catalog)
{
	struct xt_recipe recipe;
	struct xt_custom_group *built = xt_custom_groups_from_file(&listing->inspection.devices, device,
								   listing->file, XT_EVENT_BASED, &recipe);
	bool is_listed = built && xt_custom_group_enter(built, catalog, recipe.name);

	if (is_listed)
		add_group(listing, items, catalog->groups);
	xt_custom_groups_free(built);
	return is_listed;
}

static bool add_items(struct listing *listing, json_t *items, const struct xt_device_info *device)
{
	struct xt_catalog catalog;

	xt_zet_enable(device);

	enum xt_trouble trouble = xt_catalog_read(&catalog, device->handle, XT_EVENT_BASED | XT_TIME_BASED);
	bool is_whole = !trouble;

	if (trouble)
		xt_say("no metrics on %s: %s; %s", device->properties.name, xt_trouble_cause(trouble),
		       xt_trouble_fix(trouble));
	else if (listing->programmable)
		is_whole = add_programmables(listing, items, device);
	else if (listing->file)
		is_whole = add_custom_group(listing, items, device, &catalog);
	else
		for (size_t i = 0; i < catalog.count; i++)
			add_group(listing, items, &catalog.groups[i]);
	if (xt_catalog_lacks_counters(&catalog))
		xt_say("%s lists only stall samples: %s; %s", device->properties.name,
		       xt_trouble_cause(XT_TROUBLE_LIBRARY), xt_trouble_fix(XT_TROUBLE_LIBRARY));
	if (!trouble && catalog.stalls_trouble && !listing->programmable && !listing->file)
		xt_say("%s does not list its stall samples now: %s; %s", xt_device_name(device).text,
		       xt_trouble_cause(catalog.stalls_trouble), xt_trouble_fix(catalog.stalls_trouble));
	xt_catalog_free(&catalog);
	return is_whole;
}

static json_t *indices_of_model(const struct xt_devices *devices, const struct xt_device_info *model)
{
	json_t *indices = json_array();
	int last = -1;

	for (const struct xt_device_info *device = model; device < devices->items + devices->count; device++)
		if (device->selected && xt_devices_are_one_model(device, model) && device->index != last)
			json_array_append_new(indices, json_integer(last = device->index));
	return indices;
}

static const char *text_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static const char *limit_of(const json_t *metric)
{
	const char *way = text_at(metric, "only");

	return !*way ? "" : strcmp(way, "per_kernel") ? " [only over time]" : " [only per kernel]";
}

static void print_item(const json_t *item)
{
	bool per_kernel = json_is_true(json_object_get(item, "per_kernel")),
	     over_time = json_is_true(json_object_get(item, "over_time"));
	const char *name = text_at(item, "name"), *description = text_at(item, "description");
	int width = 0;
	size_t index;
	json_t *part;

	if (!strcmp(description, name))
		description = "";
	printf("\n%s%s%s [%s%s%s]\n", name, *description ? ": " : "", description,
	       per_kernel ? "per kernel" : "", per_kernel && over_time ? ", " : "",
	       over_time ? "over time" : "");
	json_array_foreach(json_object_get(item, "parameters"), index, part)
		printf("  %s: %s\n", text_at(part, "name"), text_at(part, "values"));
	json_array_foreach(json_object_get(item, "metrics"), index,
			   part) if ((int)strlen(text_at(part, "name")) > width) width =
		(int)strlen(text_at(part, "name"));
	json_array_foreach(json_object_get(item, "metrics"), index, part)
		printf("  %-*s  %-8s  %s%s\n", width, text_at(part, "name"), text_at(part, "units"),
		       text_at(part, "description"), limit_of(part));
}

static void print_models(const json_t *models, const char *key)
{
	size_t position, index;
	json_t *model, *part;

	json_array_foreach(models, position, model)
	{
		json_array_foreach(json_object_get(model, "devices"), index, part)
			printf("%s%d",
			       index      ? ","
			       : position ? "\nGPU "
					  : "GPU ",
			       (int)json_integer_value(part));
		printf(": %s\n", text_at(model, "model"));
		json_array_foreach(json_object_get(model, key), index, part) print_item(part);
	}
}

static int list(struct listing *listing)
{
	const struct xt_devices *devices = &listing->inspection.devices;
	const char *key = listing->programmable ? "programmables" : "groups";
	json_t *models = json_array();
	int status = EXIT_SUCCESS;

	for (const struct xt_device_info *device = devices->items; device < devices->items + devices->count;
	     device++) {
		json_t *items = json_array();

		if (xt_leads_model(devices, device) && !add_items(listing, items, device))
			status = EXIT_FAILURE;
		if (json_array_size(items))
			json_array_append_new(models,
					      json_pack("{s:o, s:o, s:b, s:O}", "model",
							xt_json_string(device->properties.name), "devices",
							indices_of_model(devices, device), "simulated",
							xt_driver_is_simulated(), key, items));
		json_decref(items);
	}
	if (!listing->found && status == EXIT_SUCCESS) {
		xt_say("no metric matches; without a text, all are listed");
		status = EXIT_FAILURE;
	}
	if (listing->found && listing->inspection.as_json)
		return xt_json_print(models, JSON_INDENT(2)) ?: status;
	print_models(models, key);
	json_decref(models);
	return status;
}

static int read_arguments(struct listing *listing, int argc, char **argv)
{
	static const struct option options[] = {
		XT_INSPECT_OPTIONS,
		{"programmable", no_argument, NULL, OPTION_PROGRAMMABLE},
		{"metrics-file", required_argument, NULL, OPTION_FILE},
		{0},
	};
	int status = XT_PROCEED;

	while (status == XT_PROCEED && optind < argc) {
		int first = optind, option = xt_next_option(argc, argv, options);

		/* After a "--", all that is left is text. */
		for (int end = optind > first ? argc : first + 1; option == XT_OPTIONS_END && optind < end;)
			listing->terms[listing->term_count++] = argv[optind++];
		if (option == OPTION_PROGRAMMABLE)
			listing->programmable = true;
		else if (option == OPTION_FILE)
			listing->file = optarg;
		else if (option != XT_OPTIONS_END)
			status = xt_inspection_take_option(&listing->inspection, option, print_help);
	}
	if (status == XT_PROCEED && listing->programmable && listing->file)
		return xt_usage_error(argv[0], "give --programmable or --metrics-file, not both");
	return status;
}

int xt_command_metrics(int argc, char **argv)
{
	char *terms[argc];
	struct listing listing = {.terms = terms};
	int status = read_arguments(&listing, argc, argv);

	if (status == XT_PROCEED) {
		xt_inspection_ask_for_metrics();
		status = xt_inspection_open(&listing.inspection);
	}
	if (status == XT_PROCEED)
		status = list(&listing);
	xt_inspection_close(&listing.inspection);
	return status;
}
