/* One host's clock, and the choice of its offset and rate. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct xt_clock_step {
	int64_t from, ns; /* `ns` includes the earlier steps */
};

/* All zero changes no time. */
struct xt_host_clock {
	int64_t pivot, offset_ns;
	double drift; /* of the offset, since the pivot */
	struct xt_clock_step *steps;
	size_t step_count, step_capacity;
};

/* Offsets at times of the host's clock. All zero is empty. */
struct xt_offsets {
	struct xt_offset {
		int64_t time, ns;
	} * items;
	size_t count, capacity;
};

/* What the offset was at least, at most and probably. Each is in the order of time. */
struct xt_clock_evidence {
	struct xt_offsets least, most, likely;
};

/* The line through the likely offsets, or else none, changed as little as the bounds need. Reorders the
 * likely ones. */
void xt_clock_fit_line(struct xt_host_clock *clock, struct xt_clock_evidence *evidence);
