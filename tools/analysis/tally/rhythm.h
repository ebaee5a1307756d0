/* Finds the steps that a process repeats, from when its ranges and kernels start. */
#pragma once

#include "tools/analysis/tally/profile.h"
#include "tools/analysis/tally/sweep.h"

/* All zero is empty. */
struct xt_rhythm {
	struct xt_table ranges, kernels;
	bool lacks_memory;
};

/* Those of one name come in order on each thread, and on each device. */
void xt_rhythm_add_range(struct xt_rhythm *rhythm, const struct xt_trace_event *range);
void xt_rhythm_add_kernel(struct xt_rhythm *rhythm, const struct xt_span *kernel);

/* For a process whose devices and elapsed time are otherwise final. The steps' name is borrowed. */
void xt_rhythm_find_steps(const struct xt_rhythm *rhythm, struct xt_process *process);

void xt_rhythm_free(struct xt_rhythm *rhythm);
