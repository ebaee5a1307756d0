/* Reads the traces of a job into one profile: the step from read/ to tally/. */
#pragma once

#include "common/metrics/gpu.h"
#include "tools/analysis/ranks/waits.h"
#include "tools/analysis/support/cut.h"
#include "tools/analysis/support/inputs.h"
#include "tools/analysis/tally/profile.h"

/* All zero to begin with, but for what the user has asked for and the profile's name_limit. */
struct xt_job {
	struct xt_selection selection;
	struct xt_profile profile; /* with its processes in the order of rank */
	struct xt_waits *waits;    /* if not NULL, this gets the communication between ranks */
	uint64_t event_count;
	size_t imported_count; /* other tools' processes beside ours, whose work is not counted again */
	size_t empty_count;    /* files without an event */
	bool is_one_named;     /* one trace was asked for, so other ranks' are not missed */
	bool wants_all_metrics;
	double given_peaks[XT_PEAKS]; /* of one tile; 0 for those that the user has not measured */
};

/* Returns 0, or a negative errno after saying why. Either way the caller frees the profile. */
int xt_job_read(struct xt_job *job, const struct xt_inputs *inputs);
