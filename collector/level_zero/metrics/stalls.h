/* One tile's stall samples, added up by instruction until they are reported. */
#pragma once

#include "collector/level_zero/metrics/sampler.h"

/* All zero but for `layout` to begin with. */
struct xt_stalls {
	const struct xt_layout *layout;
	uint64_t *rows; /* each as the layout has it, sorted by address */
	size_t count, capacity;
	int64_t due;
};

void xt_stalls_add(struct xt_stalls *stalls, const struct xt_tap *tap, struct xt_buffer *buffer,
		   const zet_typed_value_t *row);

/* Attributes the sums to the kernels that are loaded now, and records them: once a second, or with `flush` at
 * once. */
void xt_stalls_report(struct xt_stalls *stalls, const struct xt_tap *tap, struct xt_buffer *buffer,
		      bool flush);

void xt_stalls_free(struct xt_stalls *stalls);
