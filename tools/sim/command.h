/* A command as a list records it: what it does, how it is ordered and which events it names. */
#pragma once

#include "machine.h"

#define SIM_ALL_MUTATIONS (2 * ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION - 1)

enum sim_action {
	SIM_KERNEL,
	SIM_COPY,
	SIM_FILL,
	SIM_BARRIER, /* does nothing, and gives its event an interval */
	SIM_MARK,    /* does nothing, and gives its event no interval */
	SIM_RESET_EVENT,
	SIM_COPY_STAMPS,
	SIM_WRITE_CLOCK,
	SIM_QUERY_BEGIN,
	SIM_QUERY_END,
};

struct sim_event_ref {
	struct sim_ref event;
	bool counter_based; /* if so, the event may be destroyed while the command lives on */
};

struct sim_launch {
	uint32_t code; /* identifies the kernel in the truth log */
	uint32_t simd, argument_count;
	const struct sim_load *load;
	ze_group_size_t group_size;
	ze_group_count_t groups;
	const ze_group_count_t *indirect_groups; /* if present, replaces `groups` when the kernel starts */
	const uint32_t *indirect_count; /* if present, the kernel runs only if `position` is below it */
	uint32_t position;
	bool prints;
};

struct sim_copy {
	char *to;
	const char *from;
	size_t width, height, depth;
	size_t to_pitch, to_slice_pitch, from_pitch, from_slice_pitch;
};

struct sim_fill {
	char *to;
	size_t size, pattern_size;
	char pattern[SIM_MAX_PATTERN_SIZE];
};

struct sim_command {
	enum sim_action action;
	bool after_earlier; /* starts once all earlier commands have ended */
	bool before_later;  /* ends before any later command starts */
	bool on_copy_engine;
	bool from_in_order_immediate;
	bool opens_span, closes_span; /* the event of the closing command is timed from the opening one */
	ze_mutable_command_exp_flags_t mutations;
	struct sim_event_ref signal;
	struct sim_event_ref subject; /* the event to reset, or whose stamps to copy */
	struct sim_event_ref *waits;
	uint32_t wait_count;
	const size_t *
		offset; /* from `destination`; like Intel's driver, this one reads it when the command runs */
	union {
		struct sim_launch launch;
		struct sim_copy copy;
		struct sim_fill fill;
		void *destination; /* of stamps or a clock reading */
		struct sim_ref query;
	};
};

/* Recorded commands. Owns their wait lists. */
struct sim_commands {
	struct sim_command *items;
	size_t count, capacity;
};

void sim_commands_add(struct sim_commands *commands, const struct sim_command *command);
void sim_commands_add_all(struct sim_commands *commands, const struct sim_commands *more);
void sim_commands_clear(struct sim_commands *commands);
