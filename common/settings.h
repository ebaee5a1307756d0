/* The settings: one table gives each its variable, its flag, its default, its parser and its help. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum xt_clock_kind { XT_CLOCK_REALTIME, XT_CLOCK_MONOTONIC, XT_CLOCK_MONOTONIC_RAW, XT_CLOCK_BOOTTIME, XT_CLOCK_TAI };

/* Trimmed items, without empty ones and repeats. */
struct xt_words {
	char **items;
	size_t count;
};

struct xt_settings {
	char *output;		 /* a path template; NULL for the default */
	struct xt_words devices; /* none for auto; xt_devices_select checks them against the machine */
	struct xt_words metrics;
	enum xt_clock_kind clock;
};

/* The name that XPUTRACE_CLOCK and the trace give this clock. */
const char *xt_clock_name(enum xt_clock_kind clock);

/* Reads the environment. A bad value or an unknown XPUTRACE_ name gets an xt_warn, and the default applies.
 * Returns the number of such faults. */
int xt_settings_read(struct xt_settings *settings);
