/* `xputrace devices` */
#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/simulated.h"
#include "common/text.h"
#include "tools/command/commands.h"
#include "tools/command/environment.h"
#include "tools/command/inspect.h"
#include "tools/command/loader.h"

#define UUID_TEXT_SIZE 37

enum { OPTION_JSON = XT_OPTION_FIRST, OPTION_SIMULATE };

static void print_help(void)
{
	puts("Usage: xputrace devices [OPTION...]\n\n"
	     "Lists the GPUs under the indices that --devices and XPUTRACE_DEVICES take.\n"
	     "ZE_AFFINITY_MASK and ZE_FLAT_DEVICE_HIERARCHY apply as they do to a program.\n\n"
	     "Options:");
	xt_print_help_entry("--json", "Print an array with an object for each device.");
	xt_print_simulate_help();
}

static void format_uuid(const ze_device_uuid_t *uuid, char text[UUID_TEXT_SIZE])
{
	text[0] = '\0';
	for (size_t i = 0; i < sizeof(uuid->id); i++) {
		bool starts_group = i == 4 || i == 6 || i == 8 || i == 10;

		xt_append(text, UUID_TEXT_SIZE, "%s%02x", starts_group ? "-" : "", uuid->id[i]);
	}
}

/* JSON takes only valid UTF-8, and nothing makes a driver keep to that. */
static void make_names_printable(struct xt_devices *devices)
{
	for (size_t i = 0; i < devices->count; i++)
		for (char *at = devices->items[i].properties.name; *at; at++)
			if (*at < ' ' || *at > '~')
				*at = '?';
}

static int print_table(const struct xt_devices *devices, bool simulated)
{
	static const char row[] = "%-5s  %-*s  %-12s  %-7s  %s\n";
	int model_width = (int)strlen("MODEL");

	for (size_t i = 0; i < devices->count; i++)
		if ((int)strlen(devices->items[i].properties.name) > model_width)
			model_width = (int)strlen(devices->items[i].properties.name);
	printf(row, "INDEX", model_width, "MODEL", "PCI ADDRESS", "TILE", "UUID");
	for (size_t i = 0; i < devices->count; i++) {
		const struct xt_device_info *device = &devices->items[i];
		char index[16], tiles[64], uuid[UUID_TEXT_SIZE];

		if (device->is_sub_device)
			continue;
		snprintf(index, sizeof(index), "%d", device->index);
		xt_device_format_tiles(devices, device, tiles, sizeof(tiles));
		format_uuid(&device->properties.uuid, uuid);
		printf(row, index, model_width, device->properties.name, device->pci[0] ? device->pci : "-",
		       *tiles ? tiles : "-", uuid);
	}
	if (simulated)
		puts("These devices are simulated.");
	return EXIT_SUCCESS;
}

static json_t *describe(const struct xt_device_info *device, bool simulated)
{
	char uuid[UUID_TEXT_SIZE];

	format_uuid(&device->properties.uuid, uuid);
	return json_pack("{s:i, s:s, s:s?, s:i, s:o, s:i, s:s, s:b}", "index", device->index, "model",
			 device->properties.name, "pci", device->pci[0] ? device->pci : NULL, "card",
			 device->card, "tile", device->tile < 0 ? json_null() : json_integer(device->tile),
			 "tiles", (int)device->tiles, "uuid", uuid, "simulated", simulated);
}

static int print_json(const struct xt_devices *devices, bool simulated)
{
	json_t *array = json_array();
	bool complete = true;

	for (size_t i = 0; complete && i < devices->count; i++)
		if (!devices->items[i].is_sub_device)
			complete = json_array_append_new(array, describe(&devices->items[i], simulated)) == 0;
	if (!complete)
		json_decref(array);
	return xt_json_print(complete ? array : NULL, JSON_INDENT(2));
}

int xt_command_devices(int argc, char **argv)
{
	static const struct option options[] = {
		{"help", no_argument, NULL, XT_OPTION_HELP},
		{"json", no_argument, NULL, OPTION_JSON},
		{"simulate", optional_argument, NULL, OPTION_SIMULATE},
		{0},
	};
	struct xt_devices devices;
	bool as_json = false;
	int status;

	for (int option; (option = xt_next_option(argc, argv, options)) != XT_OPTIONS_END;) {
		switch (option) {
		case XT_OPTION_HELP:
			print_help();
			return EXIT_SUCCESS;
		case OPTION_JSON:
			as_json = true;
			break;
		case OPTION_SIMULATE:
			status = xt_environment_simulate(optarg);
			if (status)
				return status == -EINVAL ? XT_EXIT_USAGE : EXIT_FAILURE;
			break;
		default:
			return XT_EXIT_USAGE;
		}
	}
	if (optind < argc)
		return xt_usage_error(argv[0], "unexpected argument \"%s\"", argv[optind]);
	if (xt_loader_list_devices(&devices) != 0)
		return EXIT_FAILURE;
	make_names_printable(&devices);
	status = (as_json ? print_json : print_table)(&devices, xt_driver_is_simulated());
	free(devices.items);
	return status;
}
