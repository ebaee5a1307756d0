#include "collector/level_zero/metrics/stalls.h"

#include "collector/level_zero/metrics/code.h"
#include "collector/level_zero/metrics/sorted.h"
#include "common/grow.h"
#include "common/stamp.h"

enum { MOST_ROWS = 8192, REPORT_PERIOD = XT_SECOND, BYTES_PER_IP_UNIT = 8 };

void xt_stalls_add(struct xt_stalls *stalls, const struct xt_tap *tap, struct xt_buffer *buffer,
		   const zet_typed_value_t *row)
{
	size_t width = stalls->layout->count;
	uint64_t ip = xt_number_of(row).whole;

	if (stalls->count == MOST_ROWS)
		xt_stalls_report(stalls, tap, buffer, true);
	if (!XT_GROW(stalls->rows, stalls->capacity, (stalls->count + 1) * width)) {
		xt_region->metrics.stream_gaps++;
		return;
	}

	size_t place = xt_first_above(stalls->rows, stalls->count, width * sizeof ip, ip);
	uint64_t *sums = &stalls->rows[place * width];

	if (place && *(sums - width) == ip) {
		sums -= width;
	} else {
		memmove(sums + width, sums, (stalls->count++ - place) * width * sizeof *sums);
		memset(sums, 0, width * sizeof *sums);
		*sums = ip;
	}
	for (size_t i = 1; i < width; i++)
		sums[i] += xt_number_of(&row[i]).whole;
}

static void record_row(const struct xt_layout *layout, const struct xt_tap *tap, struct xt_buffer *buffer,
		       const uint64_t *sums)
{
	struct xt_stall_record *record =
		xt_buffer_reserve(buffer, sizeof *record + XT_MAX_WANTED * sizeof(struct xt_metric_value));

	if (!record) {
		xt_region->metrics.stream_gaps++;
		return;
	}

	struct xt_metric_value *first = (struct xt_metric_value *)(record + 1), *at = first;

	for (uint32_t i = 1; i < layout->count; i++)
		if (layout->columns[i].name && sums[i])
			*at++ = (struct xt_metric_value){
				.name = layout->columns[i].name, .tile = -1, .whole = sums[i]};
	*record = (struct xt_stall_record){
		.header = {.type = XT_RECORD_STALLS, .small = (uint32_t)(at - first), .start = xt_stamp()},
		.device = tap->place.device,
		.tile = tap->place.tile,
	};
	xt_code_locate(tap->plan->device, (uint32_t)(*sums * BYTES_PER_IP_UNIT), record);
	if (at != first)
		xt_buffer_commit(buffer, (size_t)((char *)at - (char *)record));
}

void xt_stalls_report(struct xt_stalls *stalls, const struct xt_tap *tap, struct xt_buffer *buffer,
		      bool flush)
{
	int64_t now = xt_clock_read(CLOCK_MONOTONIC);

	if (!flush && now < stalls->due)
		return;
	for (size_t i = 0; i < stalls->count; i++)
		record_row(stalls->layout, tap, buffer, &stalls->rows[i * stalls->layout->count]);
	stalls->count = 0;
	stalls->due = now + REPORT_PERIOD;
}

void xt_stalls_free(struct xt_stalls *stalls)
{
	free(stalls->rows);
}
