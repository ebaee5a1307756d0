#include "common/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/launcher.h"
#include "common/message.h"
#include "common/output_path.h"
#include "common/text.h"

#define VARIABLE_PREFIX "XPUTRACE_"
/* Not settings, but ours: the simulated driver's variables. */
#define SIMULATOR_PREFIX "XPUTRACE_SIM"

#define FAULT_SIZE 512

static const char *const clock_names[] = {
	[XT_CLOCK_REALTIME] = "realtime",
	[XT_CLOCK_MONOTONIC] = "monotonic",
	[XT_CLOCK_MONOTONIC_RAW] = "monotonic_raw",
	[XT_CLOCK_BOOTTIME] = "boottime",
	[XT_CLOCK_TAI] = "tai",
};

const char *xt_clock_name(enum xt_clock_kind clock)
{
	return clock_names[clock];
}

static void free_words(struct xt_words *words)
{
	for (size_t i = 0; i < words->count; i++)
		free(words->items[i]);
	free(words->items);
	*words = (struct xt_words){0};
}

static bool has_word(const struct xt_words *words, const char *word)
{
	for (size_t i = 0; i < words->count; i++)
		if (xt_equal_ignoring_case(words->items[i], word))
			return true;
	return false;
}

static int split_words(struct xt_words *result, const char *list)
{
	size_t capacity = 1;

	for (const char *at = list; *at; at++)
		capacity += *at == ',';

	struct xt_words words = {.items = calloc(capacity, sizeof(char *))};

	if (!words.items)
		return -ENOMEM;
	while (*list) {
		size_t length = strcspn(list, ",");
		char *word = xt_trimmed_copy(list, length);

		if (!word) {
			free_words(&words);
			return -ENOMEM;
		}
		if (*word && !has_word(&words, word))
			words.items[words.count++] = word;
		else
			free(word);
		list += length + (list[length] == ',');
	}
	*result = words;
	return 0;
}

static int parse_output(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	const char *bad = xt_output_find_bad_placeholder(value);

	if (bad) {
		xt_append(fault, fault_size, "\"%.40s\" starts with no placeholder; choose from %s", bad,
			  XT_OUTPUT_PLACEHOLDERS);
		return -EINVAL;
	}
	settings->output = strdup(value);
	return settings->output ? 0 : -ENOMEM;
}

/* The items are judged by xt_devices_select, which can answer a bad one with the devices there are. */
static int parse_devices(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	int status = split_words(&settings->devices, value);

	(void)fault, (void)fault_size;
	if (settings->devices.count == 1 && has_word(&settings->devices, "auto"))
		free_words(&settings->devices);
	return status;
}

/* Only the driver knows which names there are. */
static int parse_metrics(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	(void)fault, (void)fault_size;
	return split_words(&settings->metrics, value);
}

static int parse_clock(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	for (size_t i = 0; i < XT_COUNT(clock_names); i++) {
		if (xt_equal_ignoring_case(value, clock_names[i])) {
			settings->clock = (enum xt_clock_kind)i;
			return 0;
		}
	}
	xt_append(fault, fault_size, "\"%.100s\" is not a clock; choose from", value);
	for (size_t i = 0; i < XT_COUNT(clock_names); i++)
		xt_append(fault, fault_size, "%s %s", i ? "," : "", clock_names[i]);
	return -EINVAL;
}

const struct xt_setting xt_setting_table[] = {
	{
		.variable = "XPUTRACE_OUTPUT",
		.flag = "output",
		.argument = "PATH",
		.parse = parse_output,
		.help = "Where the trace goes; a file is never overwritten. May hold %h (host), %p (process "
			"id), "
			"%r (rank), %j (job id), %n (next free number), %q{VAR} (a variable) and %%. "
			"Default: xputrace.%h.%p.json, with the rank under a launcher.",
	},
	{
		.variable = "XPUTRACE_DEVICES",
		.flag = "devices",
		.argument = "LIST",
		.default_value = "auto",
		.parse = parse_devices,
		.help = "The devices to time, as `xputrace devices` lists them: indices (0,2,3), ranges "
			"(0-3), "
			"tiles (1.0) or PCI addresses. With auto, those that the program uses.",
	},
	{
		.variable = "XPUTRACE_METRICS",
		.flag = "metrics",
		.argument = "LIST",
		.parse = parse_metrics,
		.help = "A metric group, such as ComputeBasic, or metric names, to collect for each kernel.",
	},
	{
		.variable = "XPUTRACE_CLOCK",
		.flag = "clock",
		.argument = "NAME",
		.default_value = "realtime",
		.parse = parse_clock,
		.help = "The trace's clock: realtime, monotonic, monotonic_raw, boottime or tai.",
	},
};
const size_t xt_setting_count = XT_COUNT(xt_setting_table);

/* Returns whether the variable was free of faults. */
static bool read_setting(struct xt_settings *settings, const struct xt_setting *setting)
{
	const char *given = getenv(setting->variable);
	char *value = given ? xt_trimmed_copy(given, strlen(given)) : strdup("");
	char fault[FAULT_SIZE] = "";
	bool blank = value && !*value;
	int status = 0;

	if (!blank)
		status = value ? setting->parse(settings, value, fault, sizeof(fault)) : -ENOMEM;
	free(value);
	if (status)
		xt_warn("%s (--%s): %s", setting->variable, setting->flag,
			status == -ENOMEM ? "out of memory" : fault);
	if ((blank || status) && setting->default_value)
		setting->parse(settings, setting->default_value, fault, sizeof(fault));
	return status == 0;
}

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool assigns(const char *entry, const char *variable)
{
	return starts_with(entry, variable) && entry[strlen(variable)] == '=';
}

static bool is_unknown(const char *entry)
{
	if (!starts_with(entry, VARIABLE_PREFIX) || starts_with(entry, SIMULATOR_PREFIX) ||
	    assigns(entry, XT_LAUNCHER_VARIABLE))
		return false;
	for (size_t i = 0; i < xt_setting_count; i++)
		if (assigns(entry, xt_setting_table[i].variable))
			return false;
	return true;
}

static void warn_unknown(const char *entry)
{
	char choices[FAULT_SIZE] = "";

	for (size_t i = 0; i < xt_setting_count; i++)
		xt_append(choices, sizeof(choices), "%s%s", i ? ", " : "", xt_setting_table[i].variable);
	xt_warn("%.*s is not a setting; choose from %s", (int)strcspn(entry, "="), entry, choices);
}

int xt_settings_read(struct xt_settings *settings)
{
	int faults = 0;

	*settings = (struct xt_settings){0};
	for (size_t i = 0; i < xt_setting_count; i++)
		faults += !read_setting(settings, &xt_setting_table[i]);
	for (char **entry = environ; entry && *entry; entry++) {
		if (is_unknown(*entry)) {
			warn_unknown(*entry);
			faults++;
		}
	}
	return faults;
}

void xt_settings_free(struct xt_settings *settings)
{
	free(settings->output);
	free_words(&settings->devices);
	free_words(&settings->metrics);
	*settings = (struct xt_settings){0};
}
