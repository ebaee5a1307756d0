/* What has been appended to a regular list or captured into a graph. */
#pragma once

#include "collector/level_zero/objects/lists.h"
#include "collector/level_zero/timing/step.h"

/* The step that a mutable command's id stands for. */
struct xt_mutable {
	uint64_t id;
	size_t step;
};

struct xt_recording {
	struct xt_pool *pool; /* NULL on a device that is not traced */
	uint32_t ordinal;
	uint64_t serial; /* grows from one recording to the next */
	atomic_uint holders;

	pthread_mutex_t append_lock; /* for the steps: several threads may capture into one graph */
	struct xt_step *steps;
	size_t count, capacity;
	size_t late_count; /* steps appended since the close, which the driver takes but does not run */
	struct xt_mutable *mutables; /* sorted by id */
	size_t mutable_count, mutable_capacity;
	bool has_commands;
	atomic_uint revision;  /* a readback fits only the revision that it was made for */
	atomic_uint instances; /* of a graph */
	struct xt_timer *end;  /* signalled behind everything else; NULL until the recording is closed */

	/* Under the device's lock; see runs.h. */
	enum xt_loss untimed; /* why a run could not be told from the next; from then on none is timed */
	struct xt_run *oldest, *latest, *spare_run;
	struct xt_readback *spare_readbacks;
	uint32_t readback_count;
	struct xt_recording *next_retired;
	uint32_t passes_waited;
};

/* With one holder. NULL without memory. */
struct xt_recording *xt_recording_create(struct xt_pool *pool, uint32_t ordinal);

/* Takes over the step's probe, and copies its waits. Returns false without memory. */
bool xt_recording_add(struct xt_recording *recording, const struct xt_step *step);

/* Before `step`, which signals or resets `event`, is recorded from this list: has the timestamps copied aside
 * if an earlier step borrows the event. */
void xt_recording_protect_timestamps(struct xt_recording *recording, struct xt_list *list,
				     const struct xt_step *step, struct xt_event *event);

/* Before the program closes a list, or ends the capture of a graph on it. */
void xt_recording_end(struct xt_recording *recording, struct xt_list *list);
