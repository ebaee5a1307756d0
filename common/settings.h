/* The settings: one table gives each its variable, its flag, its default, its parser and its help. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/words.h"

#define XT_LOCKS_VARIABLE "XPUTRACE_METRICS_LOCKS"

enum xt_clock_kind {
	XT_CLOCK_REALTIME,
	XT_CLOCK_MONOTONIC,
	XT_CLOCK_MONOTONIC_RAW,
	XT_CLOCK_BOOTTIME,
	XT_CLOCK_TAI
};

enum xt_format_kind { XT_FORMAT_BY_SUFFIX, XT_FORMAT_JSON, XT_FORMAT_PERFETTO, XT_FORMAT_SUMMARY };

/* By suffix, that is a path that ends in .summary or .summary.gz, in any letter case. It may be NULL. */
bool xt_is_summary_output(enum xt_format_kind format, const char *path);

struct xt_settings {
	enum xt_format_kind format;
	char *output;            /* a path template; NULL for the default */
	struct xt_words devices; /* none for auto; xt_devices_select checks them against the machine */
	struct xt_words metrics, metrics_kernels, sample;
	char *metrics_file, *metrics_locks; /* may be NULL */
	unsigned metrics_every;
	unsigned metrics_pass; /* from 1; 0 for all groups in turn */
	unsigned sensors;      /* a bit for each enum xt_sensor */
	int64_t sample_interval_ns, sensor_interval_ns;
	enum xt_clock_kind clock;
	int64_t keep_ns, keep_bytes;    /* at most one is not 0 */
	struct xt_words calls, kernels; /* see common/patterns.h */
	bool starts_paused;
	int64_t delay_ns, duration_ns; /* 0 for none */
	char *capture_range;
	char *log; /* a path template, or "-" for stderr */
	bool log_has_failures_only, log_is_unbuffered;
	struct xt_words subscribers;
	bool records_stacks, records_mpi;
	bool uses_idle_cores;
	char *ranks; /* a list for common/number_list.h; NULL for all */
};

struct xt_setting {
	const char *variable;
	const char *flag;     /* of `xputrace run`, without the dashes */
	const char *argument; /* what the help calls the value; NULL for a switch, whose flag alone is on */
	const char *default_value; /* parsed when the variable is unset, blank or bad; NULL leaves the field
				      zero */
	/* Stores a trimmed value that is not empty. Returns 0, -ENOMEM, or -EINVAL after saying in `fault`
	 * what is wrong and what would be right. A failure leaves the settings as they were. */
	int (*parse)(struct xt_settings *settings, const char *value, char *fault, size_t fault_size);
	const char *help;
};

/* A new setting is a field of struct xt_settings, a parser and a row of this table. */
extern const struct xt_setting xt_setting_table[];
extern const size_t xt_setting_count;

/* The name that XPUTRACE_CLOCK and the trace give this clock. */
const char *xt_clock_name(enum xt_clock_kind clock);

/* Reads the environment. A bad value or an unknown XPUTRACE_ name gets an xt_warn, and the default applies.
 * Returns the number of such faults. */
int xt_settings_read(struct xt_settings *settings);

/* The same for one variable, leaving the other fields zero. */
void xt_settings_read_one(struct xt_settings *settings, const char *variable);

/* Frees what either allocated. */
void xt_settings_free(struct xt_settings *settings);
