/* How a command is timed without the program noticing. */
#pragma once

#include "collector/level_zero/objects/lists.h"
#include "collector/level_zero/timing/step.h"

enum xt_treatment {
	XT_LEAVE,    /* as it is, and untimed: the driver will refuse it, or the event is not known */
	XT_INJECT,   /* it signals a timer */
	XT_SWAP,     /* it signals a timer, and a further command then signals the program's event */
	XT_STAND_IN, /* it signals a timer and nothing more, while stand-ins last; else as XT_SWAP */
	XT_TWIN,     /* as XT_SWAP, and the timer answers the program's queries for the event's timestamps */
	XT_BORROW,   /* the program's event has the timestamps, which are read before anything erases them */
};

/* `event` is the record of the step's signal. A graph is recorded, but from an immediate list. */
enum xt_treatment xt_treatment_of(const struct xt_step *step, const struct xt_event *event,
				  const struct xt_list *list, bool is_recorded);

/* The scope of the timer that the command signals: the host's only where the program relies on it. */
enum xt_scope xt_timer_scope_of(const struct xt_step *step, const struct xt_event *event,
				const struct xt_list *list, enum xt_treatment treatment);
