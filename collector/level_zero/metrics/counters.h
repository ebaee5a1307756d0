/* The records of counter tracks. */
#pragma once

#include "writer/buffer.h"

/* The tracks that a record goes to. */
struct xt_place {
	xt_ref device;
	int tile; /* -1 unless the device's tracks are shared with other tiles */
};

/* Adds a value to each of several counter tracks. Returns false if the writer takes no more. Safe on any
 * thread, with its own buffer. */
bool xt_record_counters(struct xt_buffer *buffer, struct xt_place place, xt_ref name, int64_t stamp,
			const struct xt_metric_value *values, size_t count);
