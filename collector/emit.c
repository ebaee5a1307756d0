#include "collector/emit.h"

#include "collector/metrics.h"

/* The driver's own span is wrong when one tile starts before its counter wraps and another after. */
static enum xt_loss place(const struct xt_command *command, const struct xt_clock_now *now,
			  struct xt_span *tiles, struct xt_span *whole)
{
	struct xt_stream *stream = command->stream;
	int64_t submitted = command->pending.work.submitted;
	int64_t earliest = stream->last_start > submitted ? stream->last_start : submitted;

	*whole = (struct xt_span){INT64_MAX, INT64_MIN};
	for (size_t i = 0; i < command->tick_count; i++) {
		enum xt_loss loss = xt_device_clock_place(&stream->pool->device->clock, now,
							  command->ticks[i], submitted, earliest, &tiles[i]);

		if (loss)
			return loss;
		if (tiles[i].start < whole->start)
			whole->start = tiles[i].start;
		if (tiles[i].end > whole->end)
			whole->end = tiles[i].end;
	}
	stream->last_start = whole->start;
	return XT_NOT_LOST;
}

static enum xt_loss write_record(struct xt_buffer *buffer, const struct xt_command *command,
				 const struct xt_clock_now *now)
{
	static struct xt_metric_value metrics[XT_MAX_METRIC_VALUES];
	struct xt_span tiles[XT_MAX_TILES], whole;
	enum xt_loss loss = place(command, now, tiles, &whole);

	if (loss)
		return loss;

	size_t tile_count = command->tick_count > 1 ? command->tick_count : 0;
	size_t metric_count = command->sample ? xt_sample_evaluate(command->sample, metrics) : 0;
	struct xt_work_record *record = xt_buffer_reserve(
		buffer, sizeof *record + tile_count * sizeof *tiles +
				command->waits.count * sizeof(uint64_t) + metric_count * sizeof *metrics);

	if (!record)
		return XT_LOST_OUTPUT_FAILED;
	*record = (struct xt_work_record){
		.header = {.type = XT_RECORD_WORK, .start = whole.start},
		.end = whole.end,
		.work = command->pending.work,
		.tile_count = (uint16_t)tile_count,
		.metric_count = (uint16_t)metric_count,
	};

	uint64_t *waits = mempcpy(record + 1, tiles, tile_count * sizeof *tiles);

	for (size_t i = 0; i < command->waits.count; i++) {
		uint64_t id = xt_wait_resolve(&command->waits.items[i]);

		if (id && id != record->work.id)
			waits[record->wait_count++] = id;
	}

	char *end = mempcpy(waits + record->wait_count, metrics, metric_count * sizeof *metrics);

	xt_buffer_commit(buffer, (size_t)(end - (char *)record));
	return XT_NOT_LOST;
}

void xt_emit(struct xt_buffer *buffer, struct xt_command *command, const struct xt_clock_now *now)
{
	enum xt_loss loss = XT_NOT_LOST;

	if (command->outcome == XT_TIMED)
		loss = write_record(buffer, command, now);
	else if (command->outcome == XT_LOST)
		loss = command->loss;
	if (loss)
		xt_count_lost(loss, 1);
	xt_sample_free(command->sample);
}

void xt_emit_stream_end(struct xt_buffer *buffer, const struct xt_stream *stream)
{
	struct xt_record *record = xt_buffer_reserve(buffer, sizeof *record);

	if (!record)
		return;
	*record = (struct xt_record){.type = XT_RECORD_STREAM_END, .small = stream->number};
	xt_buffer_commit(buffer, sizeof *record);
}
