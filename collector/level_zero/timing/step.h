/* One append, as the collector sees it. An immediate list submits it at once; a recording does so on every
 * run. */
#pragma once

#include "collector/level_zero/timing/command.h"

struct xt_step {
	bool is_command;  /* it gets a slice; else it only waits for, signals or resets events */
	bool is_left_out; /* it is device work, but is paused or filtered out */
	bool is_hidden;   /* as for its command */
	bool resets;      /* it resets `signal` */
	bool prints;      /* the kernel calls printf */
	bool borrows, keeps_timer;
	bool may_overtake; /* it can finish before the device is past the list's earlier waits */
	uint8_t loss;      /* why the command cannot be timed, if that is known already */
	uint32_t wait_count;
	ze_event_handle_t signal, *waits;
	struct xt_probe probe;
	struct xt_work work;
};
