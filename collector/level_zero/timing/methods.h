/* The ways to time a command without the program noticing, and the choice among them. */
#pragma once

#include "collector/level_zero/objects/lists.h"
#include "collector/level_zero/timing/step.h"

/* One append of the program's, on its way to the driver. */
struct xt_append {
	struct xt_call *call;
	struct xt_step *step;
	struct xt_list *list;
	struct xt_recording *recording; /* NULL if the step runs at once */
	struct xt_event *event;         /* the record of the step's signal */
	ze_event_handle_t *waits;       /* as the driver is to get them */
	const struct xt_method *method; /* NULL if the step is not timed */
	struct xt_ze_command *command;  /* once it has been submitted, if it runs at once */
	bool needs_done;                /* the event that times it must not or cannot be polled */
};

struct xt_method {
	/* Puts the timer that the command is to signal, if any, into the step's probe. It may leave the
	 * append to another method. Returns why the command cannot be timed; `withdraw` then follows. */
	enum xt_loss (*prepare)(struct xt_append *append);

	/* The driver has taken the command: sees to it that the program's event is signalled. */
	ze_result_t (*complete)(const struct xt_append *append);

	/* The command will not signal its timer after all. */
	void (*withdraw)(const struct xt_append *append);
};

/* NULL for a command that is to be left as it is: the driver will refuse it, or its event is not known. */
const struct xt_method *xt_method_for(const struct xt_append *append);

/* Once the driver has taken the command: has this event signalled when the command is over. */
ze_result_t xt_append_signal_behind(const struct xt_append *append, ze_event_handle_t event);
