/* The steps of a random program's thread, and the model that keeps them legal and free of deadlock:
 *
 * - A command waits only for a signal that is already submitted, or for a gate. All gates are opened before
 * the thread blocks.
 * - An ordinary event is reset, reused or destroyed only when no unfinished command waits for it.
 * - A recording has events of its own, and always runs on the same queue or list. */
#pragma once

#include "event.h"
#include "route.h"

enum { LANES = 5, SLOTS = 8, RECORDED_EVENTS = 3, MAX_RECORDED = 5, UNKNOWN_COMMAND = -1 };

struct lane {
	struct route route; /* open if it has a list */
	bool is_busy;
	struct event events[RECORDED_EVENTS];
	unsigned event_count;
	unsigned recorded_commands;
	int recorded_sizes[MAX_RECORDED];
};

enum slot_state {
	SLOT_CLEAR,
	SLOT_GATE,      /* waited for, and nothing is yet submitted that signals it */
	SLOT_SIGNALLED, /* or will be */
	SLOT_STALE,     /* reused or reset on the device, so it says nothing until its lane is idle */
};

struct slot {
	struct event event; /* exists if it has a handle */
	enum slot_state state;
	struct lane *lane; /* that signals it, while that may be unfinished */
	int command;       /* the size of the one that signals it, 0 for the host, or UNKNOWN_COMMAND */
	bool is_kernel;
	bool was_converted; /* by an in-order immediate list, after which Intel's driver refuses it as a gate
			     */
	bool is_awaited;    /* by a command that may be unfinished */
};

struct walk {
	uint64_t state;
	uint32_t next_size, thread_count;
	bool is_tame; /* it keeps to immediate lists and plain events, each signalled once before it is waited
			 for */
	struct gpu gpu;
	struct lane lanes[LANES];
	struct slot slots[SLOTS];
};

/* A number below `limit`. */
uint32_t pick(struct walk *walk, uint32_t limit);

void walk_step(struct walk *walk);
/* Waits for all of the thread's work. */
void walk_drain(struct walk *walk);

/* These need the thread's work on them to be over, and do nothing the second time. */
void lane_close(struct walk *walk, struct lane *lane);
void slot_destroy(struct slot *slot);
