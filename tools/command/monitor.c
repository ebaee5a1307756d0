/* `xputrace monitor` */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/message.h"
#include "common/metrics/request.h"
#include "common/metrics/sensors.h"
#include "common/quantity.h"
#include "common/simulated.h"
#include "common/stamp.h"
#include "common/text.h"
#include "tools/command/inspect.h"

#define CLEAR_SCREEN "\033[H\033[J"

enum { OPTION_FIELDS = XT_OPTION_OWN, OPTION_PER, OPTION_INTERVAL, OPTION_COUNT, OPTION_CSV };

struct row {
	const struct xt_device_info *device; /* for a card, the first that it is listed as */
	int tile;                            /* -1 for a whole card */
	struct xt_sensors sensors;
	double values[XT_SENSOR_COUNT];
};

struct monitor {
	struct xt_inspection inspection;
	struct xt_sensor_list fields;
	bool per_card, as_csv;
	int64_t interval_ns;
	int count; /* 0 for no end */
	struct row *rows;
	size_t row_count;
	char time[32];
};

static void print_help(void)
{
	puts("Usage: xputrace monitor [OPTION...]\n\n"
	     "Shows the sensors of each tile, whatever runs on it, until it is interrupted.\n"
	     "Power and activity are means over the interval. Activity is that of the busiest\n"
	     "compute engine.\n\n"
	     "Options:");
	xt_print_help_entry("--fields LIST",
			    "Any of power, frequency, temperature, memory and activity. Default: all.");
	xt_print_help_entry("--per tile|card", "What a row stands for. Default: tile.");
	xt_print_help_entry("--interval TIME", "Such as 200ms or 5s. Default: 1s.");
	xt_print_help_entry("--count N", "Stop after this many readings.");
	xt_print_help_entry("--csv", "Print a header, and a line for each row of each reading.");
	xt_print_help_entry("--json", "Print an object on a line for each row of each reading.");
}

/* Returns false after saying in `fault` what is wrong. */
static bool take_value(struct monitor *monitor, int option, const char *value, char *fault, size_t size)
{
	if (option == OPTION_INTERVAL)
		return !xt_parse_interval(value, false, "10ms", "3600s", &monitor->interval_ns, fault, size);
	if (option == OPTION_FIELDS)
		return !xt_sensor_list_parse(&monitor->fields, value, fault, size);
	if (option == OPTION_COUNT) {
		xt_append(fault, size, "\"%.100s\" is not a whole number from 1 up", value);
		return xt_parse_number(value, &monitor->count) && monitor->count;
	}
	xt_append(fault, size, "\"%.100s\" is neither tile nor card", value);
	monitor->per_card = xt_equal_ignoring_case(value, "card");
	return monitor->per_card || xt_equal_ignoring_case(value, "tile");
}

static int read_arguments(struct monitor *monitor, int argc, char **argv)
{
	static const struct option options[] = {
		{"fields", required_argument, NULL, OPTION_FIELDS},
		{"per", required_argument, NULL, OPTION_PER},
		{"interval", required_argument, NULL, OPTION_INTERVAL},
		{"count", required_argument, NULL, OPTION_COUNT},
		{"csv", no_argument, NULL, OPTION_CSV},
		XT_INSPECT_OPTIONS,
		{0},
	};
	int status = XT_PROCEED;

	for (int option;
	     status == XT_PROCEED && (option = xt_next_option(argc, argv, options)) != XT_OPTIONS_END;) {
		char fault[256] = "";
		char *value = option >= OPTION_FIELDS && option != OPTION_CSV
				      ? xt_trimmed_copy(optarg, strlen(optarg))
				      : NULL;

		if (option == OPTION_CSV)
			monitor->as_csv = true;
		else if (option < OPTION_FIELDS)
			status = xt_inspection_take_option(&monitor->inspection, option, print_help);
		else if (!value || !take_value(monitor, option, value, fault, sizeof fault))
			status = xt_usage_error(argv[0], "--%s: %s", options[option - OPTION_FIELDS].name,
						fault);
		free(value);
	}
	if (status != XT_PROCEED)
		return status;
	if (optind < argc)
		return xt_usage_error(argv[0], "unexpected argument \"%s\"", argv[optind]);
	if (monitor->as_csv && monitor->inspection.as_json)
		return xt_usage_error(argv[0], "give --csv or --json, not both");
	if (!monitor->fields.count)
		xt_sensor_list_parse(&monitor->fields, "all", NULL, 0);
	return XT_PROCEED;
}

static void report_troubles(const struct row *row)
{
	for (int sensor = 0; sensor < XT_SENSOR_COUNT; sensor++)
		if (row->sensors.troubles[sensor] == xt_power_is_per_card)
			xt_warn("the tiles of %s have no power sensor of their own; see --per card",
				row->device->properties.name);
		else
			xt_sensors_report(&row->sensors, sensor, row->device);
}

static int open_rows(struct monitor *monitor)
{
	const struct xt_devices *devices = &monitor->inspection.devices;
	size_t probes = 0;
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) /* engines hold descriptors */
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
	monitor->rows = calloc(devices->count, sizeof *monitor->rows);
	for (const struct xt_device_info *device = devices->items;
	     monitor->rows && device < devices->items + devices->count; device++) {
		struct row *row = &monitor->rows[monitor->row_count];

		if (!device->selected ||
		    (monitor->per_card ? monitor->row_count && row[-1].device->card == device->card
				       : device->tiles > 1))
			continue;
		row->device = device;
		row->tile = monitor->per_card ? -1 : device->tile;

		ze_result_t result = xt_sensors_open(&row->sensors, device, row->tile,
						     xt_sensor_list_mask(&monitor->fields));

		if (result != ZE_RESULT_SUCCESS) {
			xt_say("no sensors on GPU %d: sysman is not available (%s); " XT_SYSMAN_FIX,
			       device->index, xt_result_name(result));
			return EXIT_FAILURE;
		}
		for (int sensor = 0; sensor < XT_SENSOR_COUNT; sensor++)
			probes += row->sensors.counts[sensor];
		report_troubles(row);
		monitor->row_count++;
	}
	return probes ? XT_PROCEED : EXIT_FAILURE;
}

static void read_rows(struct monitor *monitor)
{
	struct timespec now;
	struct tm parts;

	clock_gettime(CLOCK_REALTIME, &now);
	strftime(monitor->time, sizeof monitor->time, "%FT%T", gmtime_r(&now.tv_sec, &parts));
	xt_append(monitor->time, sizeof monitor->time, ".%03ldZ", now.tv_nsec / XT_MILLISECOND);
	for (struct row *row = monitor->rows; row < monitor->rows + monitor->row_count; row++) {
		xt_sensors_read(&row->sensors, row->values);
		report_troubles(row);
	}
}

/* Such as power_w. */
static const char *key_of(enum xt_sensor sensor)
{
	static const char *const keys[] = {[XT_POWER] = "power_w",
					   [XT_FREQUENCY] = "frequency_mhz",
					   [XT_TEMPERATURE] = "temperature_c",
					   [XT_MEMORY_USED] = "memory_mib",
					   [XT_ACTIVITY] = "activity_percent"};

	return keys[sensor];
}

static int print_heading(enum xt_sensor sensor, bool is_shown)
{
	char heading[32] = "";

	xt_append(heading, sizeof heading, "%s (%s)", xt_sensor_names[sensor].word,
		  xt_sensor_names[sensor].unit);
	if (is_shown)
		printf("  %s", heading);
	return (int)strlen(heading);
}

static void print_table(const struct monitor *monitor, bool is_first)
{
	printf("%s%s%s\n%-5s  %-12s",
	       isatty(STDOUT_FILENO) ? CLEAR_SCREEN
	       : is_first            ? ""
				     : "\n",
	       monitor->time, xt_driver_is_simulated() ? "  These devices are simulated." : "",
	       monitor->per_card ? "card" : "tile", "PCI address");
	for (size_t i = 0; i < monitor->fields.count; i++)
		print_heading(monitor->fields.items[i], true);
	for (const struct row *row = monitor->rows; row < monitor->rows + monitor->row_count; row++) {
		char place[32] = "";

		xt_append(place, sizeof place, row->tile < 0 ? "%d" : "%d.%d", row->device->card, row->tile);
		printf("\n%-5s  %-12s", place, row->device->pci);
		for (size_t i = 0; i < monitor->fields.count; i++) {
			enum xt_sensor sensor = monitor->fields.items[i];

			if (isnan(row->values[sensor]))
				printf("  %*s", print_heading(sensor, false), "-");
			else
				printf("  %*.1f", print_heading(sensor, false), row->values[sensor]);
		}
	}
	putchar('\n');
	for (size_t i = 0; isatty(STDOUT_FILENO) && xt_note(i); i++) /* they were cleared with the screen */
		printf("\n%s\n", xt_note(i));
}

/* Every field is a number or text of our own, so none needs quotes. */
static void print_csv(const struct monitor *monitor, bool is_first)
{
	if (is_first) {
		printf("time,card,tile,pci");
		for (size_t i = 0; i < monitor->fields.count; i++)
			printf(",%s", key_of(monitor->fields.items[i]));
		puts(",simulated");
	}
	for (const struct row *row = monitor->rows; row < monitor->rows + monitor->row_count; row++) {
		printf("%s,%d,", monitor->time, row->device->card);
		if (row->tile >= 0)
			printf("%d", row->tile);
		printf(",%s", row->device->pci);
		for (size_t i = 0; i < monitor->fields.count; i++) {
			double value = row->values[monitor->fields.items[i]];

			printf(isnan(value) ? "," : ",%.1f", value);
		}
		puts(xt_driver_is_simulated() ? ",true" : ",false");
	}
}

static int print_json(const struct monitor *monitor)
{
	int status = EXIT_SUCCESS;

	for (const struct row *row = monitor->rows; !status && row < monitor->rows + monitor->row_count;
	     row++) {
		json_t *object = json_pack(
			"{s:s, s:i, s:o, s:s}", "time", monitor->time, "card", row->device->card, "tile",
			row->tile < 0 ? json_null() : json_integer(row->tile), "pci", row->device->pci);

		for (size_t i = 0; i < monitor->fields.count; i++)
			json_object_set_new(object, key_of(monitor->fields.items[i]),
					    json_real(row->values[monitor->fields.items[i]]) ?: json_null());
		json_object_set_new(object, "simulated", json_boolean(xt_driver_is_simulated()));
		status = xt_json_print(object, JSON_REAL_PRECISION(7));
	}
	return status;
}

/* Keeps to the beat, but after a suspension does not hurry to make up for it. */
static void sleep_until_next(int64_t *due, int64_t interval_ns)
{
	int64_t now = xt_clock_read(CLOCK_MONOTONIC);

	*due = (now - *due > interval_ns / 2 ? now : *due) + interval_ns;

	struct timespec until = {*due / XT_SECOND, *due % XT_SECOND};

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
}

static int watch(struct monitor *monitor)
{
	int64_t due = 0;
	int status = EXIT_SUCCESS;

	read_rows(monitor);
	for (int64_t shown = 0; !status && (!monitor->count || shown < monitor->count) && !fflush(stdout);
	     shown++) {
		sleep_until_next(&due, monitor->interval_ns);
		read_rows(monitor);
		if (monitor->inspection.as_json)
			status = print_json(monitor);
		else
			(monitor->as_csv ? print_csv : print_table)(monitor, shown == 0);
	}
	return status;
}

int xt_command_monitor(int argc, char **argv)
{
	struct monitor monitor = {.interval_ns = XT_SECOND};
	int status = read_arguments(&monitor, argc, argv);

	if (status == XT_PROCEED) {
		xt_inspection_ask_for_sensors();
		status = xt_inspection_open(&monitor.inspection);
	}
	if (status == XT_PROCEED)
		status = open_rows(&monitor);
	if (status == XT_PROCEED)
		status = watch(&monitor);
	free(monitor.rows);
	xt_inspection_close(&monitor.inspection);
	return status;
}
