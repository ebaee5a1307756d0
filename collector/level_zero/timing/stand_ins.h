/* A stand-in is a timer that a kernel signals in place of the program's event, with no command behind it. The
 * event's own signal is deferred: the host delivers it later. Until then, waits for the event go to the
 * timer.
 *
 * The program cannot tell the difference as long as all that it has submitted would finish without it: its
 * events are on immediate lists, are waited for only after their signal was appended, and are reset only by
 * the host. The first time that it does anything else, stand-ins end for good, and each signal is delivered
 * as its kernel finishes. It is also delivered some 50 ms after its kernel, for whoever uses an event unseen.
 */
#pragma once

#include "collector/level_zero/objects/lists.h"
#include "collector/level_zero/timing/step.h"

/* Before a step runs at once on this list. Returns the events that the driver is to wait for; the list then
 * holds the stand-ins among them. */
ze_event_handle_t *xt_stand_ins_admit(struct xt_list *list, const struct xt_step *step);

/* Before the event is appended for a reset, which must not overtake the deferred signal. `list` may be NULL.
 */
void xt_stand_ins_hold_back(ze_command_list_handle_t handle, struct xt_list *list, struct xt_event *event);

/* Before a use of this event, which may be NULL, that needs its own state. */
void xt_stand_ins_end(ze_event_handle_t event);

/* The same for all of a step's events, if it has any. */
void xt_stand_ins_end_for(const struct xt_step *step);

/* Whether the next kernel may have a stand-in for this event. If so, xt_stand_in_launched must follow. */
bool xt_stand_in_begin(struct xt_event *event, struct xt_pool *pool);

/* `command` is NULL if the kernel does not signal its timer after all. */
void xt_stand_in_launched(struct xt_event *event, struct xt_ze_command *command);

/* Makes the program's wait or query on the stand-in, if that is where the answer lies, and says whether it
 * did. Else the call is still to be made. `handle` and `timeout` are its arguments; a query has no timeout.
 */
bool xt_stand_in_wait(struct xt_call *call, struct xt_event *event, ze_event_handle_t *handle,
		      uint64_t *timeout, ze_result_t *result);

/* Before the host resets the event. Returns true if that was all there is to reset, since the event itself
 * was never signalled. A kernel that still runs will signal it all the same. */
bool xt_stand_in_reset(struct xt_event *event, bool *will_be_signalled);

/* Before the event is destroyed. */
void xt_stand_in_cancel(struct xt_event *event);

/* For the harvester: delivers the signals of the kernels that have been found finished. */
void xt_stand_ins_deliver(void);
