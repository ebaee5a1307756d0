#include "common/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/metrics/sensor_names.h"
#include "common/number_list.h"
#include "common/output_path.h"
#include "common/patterns.h"
#include "common/quantity.h"
#include "common/text.h"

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

static int copy_text(char **field, const char *value)
{
	*field = strdup(value);
	return *field ? 0 : -ENOMEM;
}

static int parse_path(char **field, const char *value, char *fault, size_t fault_size)
{
	const char *bad = xt_output_find_bad_placeholder(value);

	if (!bad)
		return copy_text(field, value);
	xt_append(fault, fault_size, "\"%.40s\" starts with no placeholder; choose from %s", bad,
		  XT_OUTPUT_PLACEHOLDERS);
	return -EINVAL;
}

static int parse_time(int64_t *field, const char *value, char *fault, size_t fault_size)
{
	if (xt_parse_duration(value, false, field))
		return 0;
	xt_append(fault, fault_size,
		  "\"%.100s\" is not a duration; write a number such as 2.5, then " XT_DURATION_UNITS, value);
	return -EINVAL;
}

static int parse_on_off(bool *field, const char *value, char *fault, size_t fault_size)
{
	if (xt_parse_switch(value, field))
		return 0;
	xt_append(fault, fault_size, "\"%.100s\" is neither on nor off", value);
	return -EINVAL;
}

/* Returns the index of the choice, or -EINVAL. */
static int choose(const char *value, const char *what, const char *const *choices, size_t count, char *fault,
		  size_t fault_size)
{
	for (size_t i = 0; i < count; i++)
		if (xt_equal_ignoring_case(value, choices[i]))
			return (int)i;
	xt_append(fault, fault_size, "\"%.100s\" is not %s; choose from", value, what);
	for (size_t i = 0; i < count; i++)
		xt_append(fault, fault_size, "%s %s", i ? "," : "", choices[i]);
	return -EINVAL;
}

/* A parser that is one expression of its parameters. */
#define PARSER(name, expression)                                                                             \
	static int name(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)     \
	{                                                                                                    \
		(void)fault, (void)fault_size;                                                               \
		return (expression);                                                                         \
	}

PARSER(parse_output, parse_path(&settings->output, value, fault, fault_size))
PARSER(parse_metrics_kernels, xt_words_split(&settings->metrics_kernels, value))
PARSER(parse_metrics_file, copy_text(&settings->metrics_file, value))
PARSER(parse_metrics_locks, copy_text(&settings->metrics_locks, value))
PARSER(parse_sample_interval,
       xt_parse_interval(value, true, "10us", "1s", &settings->sample_interval_ns, fault, fault_size))
PARSER(parse_sensor_interval,
       xt_parse_interval(value, false, "10ms", "60s", &settings->sensor_interval_ns, fault, fault_size))
PARSER(parse_kernels, xt_words_split(&settings->kernels, value))
PARSER(parse_subscribers, xt_words_split_paths(&settings->subscribers, value))
PARSER(parse_delay, parse_time(&settings->delay_ns, value, fault, fault_size))
PARSER(parse_duration, parse_time(&settings->duration_ns, value, fault, fault_size))
PARSER(parse_capture_range, copy_text(&settings->capture_range, value))
PARSER(parse_stacks, parse_on_off(&settings->records_stacks, value, fault, fault_size))
PARSER(parse_mpi, parse_on_off(&settings->records_mpi, value, fault, fault_size))
PARSER(parse_idle_cores, parse_on_off(&settings->uses_idle_cores, value, fault, fault_size))
/* For those that interpose/environment.c reads itself. */
PARSER(check_on_off, ((void)settings, parse_on_off(&(bool){false}, value, fault, fault_size)))

static int parse_calls(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	int status = xt_words_split(&settings->calls, value);
	const char *unmatched = xt_calls_find_unmatched(&settings->calls);

	if (!unmatched)
		return status;
	xt_append(fault, fault_size,
		  "\"%.100s\" matches no traced function; write names, patterns such as zeMem*, or core, "
		  "tools, sysman or opencl",
		  unmatched);
	xt_words_free(&settings->calls);
	return -EINVAL;
}

bool xt_is_summary_output(enum xt_format_kind format, const char *path)
{
	return format == XT_FORMAT_BY_SUFFIX
		       ? path && (xt_has_suffix(path, ".summary") || xt_has_suffix(path, ".summary.gz"))
		       : format == XT_FORMAT_SUMMARY;
}

/* XPUTRACE_OUTPUT and XPUTRACE_FORMAT have been read by now. */
static int parse_keep(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	const int64_t least_bytes = 1000000, most_bytes = 512 << 20;
	int64_t amount;

	if (xt_equal_ignoring_case(value, "all"))
		return 0;
	if (xt_is_summary_output(settings->format, settings->output)) {
		xt_append(fault, fault_size,
			  "a summary adds up the whole run and stays small, so this cannot go with one");
		return -EINVAL;
	}
	if (xt_parse_duration(value, true, &amount) && amount) {
		settings->keep_ns = amount;
		return 0;
	}
	if (xt_parse_size(value, &amount) && amount >= least_bytes && amount <= most_bytes) {
		settings->keep_bytes = amount;
		return 0;
	}
	xt_append(fault, fault_size,
		  "\"%.100s\" is neither all, a time with its unit (" XT_DURATION_UNITS
		  "), nor a size from 1MB to 512MiB",
		  value);
	return -EINVAL;
}

static int parse_format(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	static const char *const formats[] = {"json", "perfetto", "summary"};
	int choice = choose(value, "a format", formats, XT_COUNT(formats), fault, fault_size);

	if (choice < 0)
		return choice;
	settings->format = (enum xt_format_kind)(XT_FORMAT_JSON + choice);
	return 0;
}

static int parse_start(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	static const char *const states[] = {"recording", "paused"};
	int choice = choose(value, "a way to start", states, XT_COUNT(states), fault, fault_size);

	settings->starts_paused = choice == 1;
	return choice < 0 ? choice : 0;
}

/* XPUTRACE_KEEP has been read by now. */
static int parse_log(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	if (!settings->keep_ns && !settings->keep_bytes)
		return parse_path(&settings->log, strcmp(value, "/dev/stderr") ? value : "-", fault,
				  fault_size);
	xt_append(fault, fault_size,
		  "calls that are only kept are not decoded as they happen, so this cannot go with "
		  "XPUTRACE_KEEP (--keep)");
	return -EINVAL;
}

static int parse_log_mode(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	static const char *const modes[] = {"all", "failed", "unbuffered"};
	struct xt_words words = {0};
	int status = xt_words_split(&words, value);

	for (size_t i = 0; i < words.count && status >= 0; i++)
		status = choose(words.items[i], "a mode of the log", modes, XT_COUNT(modes), fault,
				fault_size);
	settings->log_has_failures_only = status >= 0 && xt_words_have(&words, "failed");
	settings->log_is_unbuffered = status >= 0 && xt_words_have(&words, "unbuffered");
	xt_words_free(&words);
	return status < 0 ? status : 0;
}

/* The items are judged by xt_devices_select, which can answer a bad one with the devices there are. */
static int parse_devices(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	int status = xt_words_split(&settings->devices, value);

	(void)fault, (void)fault_size;
	if (settings->devices.count == 1 && xt_words_have(&settings->devices, "auto"))
		xt_words_free(&settings->devices);
	return status;
}

/* Only the driver knows which names there are. */
static int parse_metrics(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	(void)fault, (void)fault_size;
	return xt_words_split(&settings->metrics, value);
}

static int parse_from_one(unsigned *field, const char *value, char *fault, size_t fault_size)
{
	int number;

	if (!xt_parse_number(value, &number) || !number) {
		xt_append(fault, fault_size, "\"%.100s\" is not a whole number from 1 up", value);
		return -EINVAL;
	}
	*field = (unsigned)number;
	return 0;
}

PARSER(parse_metrics_every, parse_from_one(&settings->metrics_every, value, fault, fault_size))
PARSER(parse_metrics_pass, parse_from_one(&settings->metrics_pass, value, fault, fault_size))

/* XPUTRACE_METRICS has been read by now. */
static int parse_sample(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	if (!settings->metrics.count)
		return xt_words_split(&settings->sample, value);
	xt_append(fault, fault_size,
		  "a device counts either per kernel or over time, so this cannot go with XPUTRACE_METRICS "
		  "(--metrics); make two runs");
	return -EINVAL;
}

static int parse_sensors(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	struct xt_sensor_list list;
	int status = xt_sensor_list_parse(&list, value, fault, fault_size);

	if (!status)
		settings->sensors = xt_sensor_list_mask(&list);
	return status;
}

static int parse_clock(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	int choice = choose(value, "a clock", clock_names, XT_COUNT(clock_names), fault, fault_size);

	if (choice < 0)
		return choice;
	settings->clock = (enum xt_clock_kind)choice;
	return 0;
}

static int parse_ranks(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	if (xt_equal_ignoring_case(value, "all"))
		return 0;
	if (!xt_number_list_is_valid(value)) {
		xt_append(fault, fault_size, "\"%.100s\" is not a list of ranks; " XT_NUMBER_LIST_FORM,
			  value);
		return -EINVAL;
	}
	settings->ranks = strdup(value);
	return settings->ranks ? 0 : -ENOMEM;
}

const struct xt_setting xt_setting_table[] = {
	{
		.variable = "XPUTRACE_OUTPUT",
		.flag = "output",
		.argument = "PATH",
		.parse = parse_output,
		.help = "Where the trace goes; a file is never overwritten. May hold %h (host), %p (process "
			"id), %r (rank), %j (job id), %n (next free number), %q{VAR} (a variable) and %%. "
			"Default: xputrace.%h.%p.json, with the rank under a launcher.",
	},
	{
		.variable = "XPUTRACE_FORMAT",
		.flag = "format",
		.argument = "NAME",
		.parse = parse_format,
		.help = "The trace's format: json, perfetto, or summary, which keeps only the report's "
			"totals. Default: perfetto if the output's name ends in .pftrace, summary if in "
			".summary, and else json. A name that ends in .gz is compressed.",
	},
	{
		.variable = "XPUTRACE_DEVICES",
		.flag = "devices",
		.argument = "LIST",
		.default_value = "auto",
		.parse = parse_devices,
		.help = "The devices to time, as `xputrace devices` lists them: indices (0,2,3), ranges "
			"(0-3), tiles (1.0) or PCI addresses. With auto, those that the program uses.",
	},
	{
		.variable = "XPUTRACE_METRICS",
		.flag = "metrics",
		.argument = "LIST",
		.parse = parse_metrics,
		.help = "What to collect for each kernel: bottlenecks for all that a verdict needs, or "
			"metric groups such as ComputeBasic, or metric names.",
	},
	{
		.variable = "XPUTRACE_METRICS_KERNELS",
		.flag = "metrics-kernels",
		.argument = "LIST",
		.parse = parse_metrics_kernels,
		.help = "The kernels to measure, written as for --kernels. The others are only timed.",
	},
	{
		.variable = "XPUTRACE_METRICS_EVERY",
		.flag = "metrics-every",
		.argument = "N",
		.default_value = "1",
		.parse = parse_metrics_every,
		.help = "Measure every Nth launch of each kernel on each device.",
	},
	{
		.variable = "XPUTRACE_METRICS_PASS",
		.flag = "metrics-pass",
		.argument = "N",
		.parse = parse_metrics_pass,
		.help = "Collect only the Nth of the groups that --metrics needs. `xputrace run --passes` "
			"sets it for each run.",
	},
	{
		.variable = "XPUTRACE_METRICS_FILE",
		.flag = "metrics-file",
		.argument = "PATH",
		.parse = parse_metrics_file,
		.help = "A JSON file that describes a custom group, which is collected for each kernel "
			"unless --metrics or --sample says otherwise.",
	},
	{
		.variable = XT_LOCKS_VARIABLE,
		.flag = "metrics-locks",
		.argument = "FOLDER",
		.parse = parse_metrics_locks,
		.help = "Where processes that share a tile agree on which one measures it, in place of "
			"/dev/shm.",
	},
	{
		.variable = "XPUTRACE_SAMPLE",
		.flag = "sample",
		.argument = "LIST",
		.parse = parse_sample,
		.help = "A metric group or metric names to sample over time, or stalls to find where kernels "
			"stall. A group gives a handful of tracks, or every one with `all` after it. Not "
			"with --metrics.",
	},
	{
		.variable = "XPUTRACE_SAMPLE_INTERVAL",
		.flag = "sample-interval",
		.argument = "TIME",
		.default_value = "1ms",
		.parse = parse_sample_interval,
		.help = "The time between two samples.",
	},
	{
		.variable = "XPUTRACE_SENSORS",
		.flag = "sensors",
		.argument = "LIST",
		.parse = parse_sensors,
		.help = "Sensors to draw over time: all, or power, frequency, temperature, memory, activity.",
	},
	{
		.variable = "XPUTRACE_SENSOR_INTERVAL",
		.flag = "sensor-interval",
		.argument = "TIME",
		.default_value = "100ms",
		.parse = parse_sensor_interval,
		.help = "The time between two readings of the sensors.",
	},
	{
		.variable = "XPUTRACE_CLOCK",
		.flag = "clock",
		.argument = "NAME",
		.default_value = "realtime",
		.parse = parse_clock,
		.help = "The trace's clock: realtime, monotonic, monotonic_raw, boottime or tai.",
	},
	{
		.variable = "XPUTRACE_KEEP",
		.flag = "keep",
		.argument = "AMOUNT",
		.default_value = "all",
		.parse = parse_keep,
		.help = "Keep only the last stretch of the run, such as 30s or 100MB, in memory, and write "
			"it at the end or on `xputrace flush`.",
	},
	{
		.variable = "XPUTRACE_CALLS",
		.flag = "calls",
		.argument = "LIST",
		.parse = parse_calls,
		.help = "The calls to record: names, patterns such as zeMem*, or the families core, tools, "
			"sysman and opencl. An item that starts with - leaves calls out.",
	},
	{
		.variable = "XPUTRACE_KERNELS",
		.flag = "kernels",
		.argument = "LIST",
		.parse = parse_kernels,
		.help = "The kernels to time: parts of names, or patterns with *. An item that starts with - "
			"leaves kernels out.",
	},
	{
		.variable = "XPUTRACE_START",
		.flag = "start",
		.argument = "STATE",
		.default_value = "recording",
		.parse = parse_start,
		.help = "Whether to start recording or paused. See `xputrace resume`.",
	},
	{
		.variable = "XPUTRACE_DELAY",
		.flag = "delay",
		.argument = "TIME",
		.parse = parse_delay,
		.help = "Start paused, and resume this long after the process began, as in 30s or 1.5min.",
	},
	{
		.variable = "XPUTRACE_DURATION",
		.flag = "duration",
		.argument = "TIME",
		.parse = parse_duration,
		.help = "Pause this long after recording first began.",
	},
	{
		.variable = "XPUTRACE_CAPTURE_RANGE",
		.flag = "capture-range",
		.argument = "NAME",
		.parse = parse_capture_range,
		.help = "Record only while some thread is inside a range of this name.",
	},
	{
		.variable = "XPUTRACE_LOG",
		.flag = "log",
		.argument = "PATH",
		.parse = parse_log,
		.help = "Also write a readable log of the calls to this path, which may hold the same "
			"placeholders as the trace's; - is stderr.",
	},
	{
		.variable = "XPUTRACE_LOG_MODE",
		.flag = "log-mode",
		.argument = "LIST",
		.default_value = "all",
		.parse = parse_log_mode,
		.help = "With failed, the log has only the calls that failed. With unbuffered, each call is "
			"shown before it is made too, which is slow.",
	},
	{
		.variable = "XPUTRACE_SUBSCRIBERS",
		.flag = "subscribers",
		.argument = "LIST",
		.parse = parse_subscribers,
		.help = "Libraries to call back for each call and each finished command; see xputrace.h.",
	},
	{
		.variable = "XPUTRACE_STACKS",
		.flag = "stacks",
		.default_value = "off",
		.parse = parse_stacks,
		.help = "Record the call stack of each launch, copy, allocation and MPI call.",
	},
	{
		.variable = "XPUTRACE_SYCL",
		.flag = "sycl",
		.default_value = "off",
		.parse = check_on_off,
		.help = "Show the SYCL runtime's calls, and each kernel's place in the source.",
	},
	{
		.variable = "XPUTRACE_MPI",
		.flag = "mpi",
		.default_value = "on",
		.parse = parse_mpi,
		.help = "Record MPI calls.",
	},
	{
		.variable = "XPUTRACE_ITT",
		.flag = "itt",
		.default_value = "on",
		.parse = check_on_off,
		.help = "Show the ITT ranges of PyTorch, oneDNN and oneCCL, and obey ITT's pause and resume.",
	},
	{
		.variable = "XPUTRACE_RANKS",
		.flag = "ranks",
		.argument = "LIST",
		.default_value = "all",
		.parse = parse_ranks,
		.help = "The ranks of a cluster job to trace, as in 0-3,8. The others run untraced.",
	},
	{
		.variable = "XPUTRACE_IDLE_CORES",
		.flag = "idle-cores",
		.default_value = "on",
		.parse = parse_idle_cores,
		.help = "In a process that is bound to busy cores, let the tracer's own threads use cores "
			"that are idle.",
	},
};
const size_t xt_setting_count = XT_COUNT(xt_setting_table);

void xt_settings_free(struct xt_settings *settings)
{
	free(settings->output);
	free(settings->ranks);
	free(settings->log);
	free(settings->capture_range);
	xt_words_free(&settings->calls);
	xt_words_free(&settings->kernels);
	xt_words_free(&settings->subscribers);
	xt_words_free(&settings->devices);
	xt_words_free(&settings->metrics);
	xt_words_free(&settings->metrics_kernels);
	xt_words_free(&settings->sample);
	free(settings->metrics_file);
	free(settings->metrics_locks);
	*settings = (struct xt_settings){0};
}
