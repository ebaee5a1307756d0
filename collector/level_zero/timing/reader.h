/* Reads a command's timestamps from the driver. Nothing here waits for the device. */
#pragma once

#include "collector/level_zero/timing/command.h"

enum xt_read_flag {
	XT_READ_INSIST =
		1, /* also a borrowed event that the program is using, which else counts as unfinished */
	XT_READ_IS_OVER = 2,     /* something behind the command has finished, which saves polling it */
	XT_READ_MAY_BE_LAST = 4, /* so a finished kernel is settled even if its query has not ended */
};

/* Under the device's lock: settles an unsettled command if it has finished or never can be read, and says
 * whether it did. */
bool xt_command_read(struct xt_command *command, unsigned flags);

/* The event's reader with its device's lock taken, or NULL and no lock. */
struct xt_command *xt_reader_lock(struct xt_event *event, struct xt_device **device);

/* Settles the event's reader if it has finished. */
void xt_reader_try(struct xt_event *event);

/* For an event that the program is destroying: leaves it to its unfinished reader, if it can, and says
 * whether it did. */
bool xt_reader_adopt(struct xt_event *event);

/* Before the event is reset, signalled anew or destroyed: its reader is read now, or else is lost if it has
 * no other copy of its timestamps. With `may_wait`, a `done` timer right behind a finished command is waited
 * for. */
void xt_reader_evict(struct xt_event *event, bool may_wait);

/* A timer on an in-order list that is not yet signalled shows that none behind it is. */
static inline bool xt_command_holds_up_stream(const struct xt_command *command)
{
	return command->stream->flags & XT_STREAM_IN_ORDER && command->probe.timer && !command->run;
}

/* Under the device's lock: whether one poll of this command shows that all such earlier ones are over. */
bool xt_command_ends_earlier(const struct xt_command *command);
