#include "collector/level_zero/metrics/counters.h"

#include <string.h>

bool xt_record_counters(struct xt_buffer *buffer, struct xt_place place, xt_ref name, int64_t stamp,
			const struct xt_metric_value *values, size_t count)
{
	size_t size = sizeof(struct xt_counter_record) + count * sizeof *values;
	struct xt_counter_record *record = xt_buffer_reserve(buffer, size);

	if (!record)
		return false;
	*record = (struct xt_counter_record){
		.header = {.type = XT_RECORD_COUNTERS, .small = (uint32_t)count, .start = stamp},
		.device = place.device,
		.name = name,
		.tile = place.tile,
	};
	memcpy(record + 1, values, count * sizeof *values);
	xt_buffer_commit(buffer, size);
	return true;
}
