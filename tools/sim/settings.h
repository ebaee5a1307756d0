/* The simulated driver's variables, read once at its first call. docs/simulator.md describes them. */
#pragma once

#include <stdbool.h>

#include "presets.h"

struct sim_settings {
	const struct xt_sim_preset *preset;
	long ns_per_group;
	long run_inline; /* work takes no time */
	long drift_ppm;
	long jitter_ns;
	long query_end_ns;
	long wrap_after_ms; /* 0 leaves the wrap to chance */
	long reuse_handles;
	long strict;         /* misuse aborts */
	long stream_reports; /* what a streamer's buffer holds; 0 leaves that to the program */
	long uneven_tiles;   /* tiles close created groups differently */
	long unprivileged;   /* sysman answers as to a user who is not root */
	long card_power;     /* a tile's power is its card's */
	long host_memory;    /* sysman's memory is the host's, as on an integrated GPU */
	int truth_fd;        /* -1 without a truth log */
};

extern struct sim_settings sim_settings;

/* Returns false, after saying what is wrong, if a variable has a bad value or an unknown name. */
bool sim_settings_read(void);

/* Whether `text` is a whole decimal number from `least` to `most`. If so it is stored. */
bool sim_parse_number(const char *text, long least, long most, long *number);
