/* Reads a command's timestamps from the driver. Nothing here waits for the device. */
#pragma once

#include "collector/level_zero/timing/command.h"

/* For a command that is timed by its probe alone. Other ways of reading end in this. */
xt_read_fn xt_probe_read;

/* The event's command with its device's lock taken, or NULL and no lock. */
struct xt_ze_command *xt_event_lock_command(struct xt_event *event, struct xt_ze_device **device);

/* Settles the event's command if it has finished. */
void xt_event_read_command(struct xt_event *event);

/* For an event that the program is destroying: leaves it to its unfinished command, if it can, and says
 * whether it did. */
bool xt_event_leave_to_command(struct xt_event *event);

/* Before the event is reset, signalled anew or destroyed: its command is read now, or else is lost if it has
 * no other copy of its timestamps. With `may_wait`, a `done` timer right behind a finished command is waited
 * for. */
void xt_event_detach_command(struct xt_event *event, bool may_wait);

/* Under the device's lock: whether one poll of this command shows that all such earlier ones are over. */
bool xt_command_ends_earlier(const struct xt_ze_command *command);
