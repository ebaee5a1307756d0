#include "collector/core/emit.h"

#include "collector/core/subscribers.h"
#include "common/grow.h"
#include "common/process_state.h"

/* Copies of the records that the subscribers have yet to get. */
static struct {
	char *bytes;
	size_t size, capacity;
} undelivered XT_PROCESS_STATE;

/* The driver's own span is wrong when one tile starts before its counter wraps and another after. */
static enum xt_loss place(const struct xt_command *command, const struct xt_clock_now *now,
			  struct xt_placing *placing)
{
	struct xt_stream *stream = command->stream;
	struct xt_span *whole = &placing->whole, *tiles = placing->tiles;
	int64_t submitted = command->pending.work.submitted;
	int64_t earliest = stream->last_start > submitted ? stream->last_start : submitted;

	*whole = (struct xt_span){INT64_MAX, INT64_MIN};
	for (size_t i = 0; i < command->tick_count; i++) {
		enum xt_loss loss = xt_device_clock_place(&stream->device->clock, now, command->ticks[i],
							  submitted, earliest, &tiles[i]);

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

static enum xt_loss write_record(struct xt_buffer *buffer, struct xt_command *command,
				 const struct xt_placing *placing, const struct xt_metric_value *metrics,
				 size_t metric_count)
{
	const struct xt_span *tiles = placing->tiles;
	size_t tile_count = command->tick_count > 1 ? command->tick_count : 0;
	struct xt_work_record *record =
		xt_buffer_reserve(buffer, sizeof *record + tile_count * sizeof *tiles +
						  command->pending.wait_count * sizeof(uint64_t) +
						  metric_count * sizeof *metrics);

	if (!record) {
		xt_gap_extend(placing->whole.start);
		return XT_LOST_OUTPUT_FAILED;
	}
	*record = (struct xt_work_record){
		.header = {.type = XT_RECORD_WORK, .start = placing->whole.start},
		.end = placing->whole.end,
		.work = command->pending.work,
		.tile_count = (uint16_t)tile_count,
		.metric_count = (uint16_t)metric_count,
	};

	uint64_t *waits = mempcpy(record + 1, tiles, tile_count * sizeof *tiles);

	for (size_t i = 0; i < command->pending.wait_count; i++) {
		uint64_t id = xt_wait_resolve(&command->waits.items[i]);

		if (id && id != record->work.id)
			waits[record->wait_count++] = id;
	}

	char *end = (char *)(waits + record->wait_count);

	if (metric_count)
		end = mempcpy(end, metrics, metric_count * sizeof *metrics);

	size_t size = (size_t)(end - (char *)record);

	record->header.words = (uint16_t)(size / 8);
	if (xt_records_are_wanted &&
	    XT_GROW(undelivered.bytes, undelivered.capacity, undelivered.size + size))
		undelivered.size =
			(size_t)((char *)mempcpy(undelivered.bytes + undelivered.size, record, size) -
				 undelivered.bytes);
	xt_buffer_commit(buffer, size);
	return XT_NOT_LOST;
}

static void emit(struct xt_buffer *buffer, struct xt_command *command, const struct xt_placing *placing,
		 const struct xt_metric_value *metrics, size_t metric_count)
{
	enum xt_loss loss = XT_NOT_LOST;

	if (command->is_hidden)
		return;
	if (command->outcome == XT_TIMED)
		loss = placing->loss ?: write_record(buffer, command, placing, metrics, metric_count);
	else if (command->outcome == XT_LOST)
		loss = command->loss;
	if (loss)
		xt_count_lost(loss, 1);
	if (loss && command->pending.work.range)
		xt_buffer_add_header(buffer,
				     (struct xt_record){.type = XT_RECORD_RANGE_LOSS,
							.start = (int64_t)command->pending.work.range});
}

static void deliver(void)
{
	const struct xt_work_record *records[XT_EMIT_BATCH];
	size_t count = 0;

	for (size_t at = 0; at < undelivered.size; at += (size_t)8 * records[count++]->header.words)
		records[count] = (const struct xt_work_record *)(undelivered.bytes + at);
	if (count)
		xt_subscribers_deliver(records, count);
	undelivered.size = 0;
}

void xt_emit(struct xt_buffer *buffer, struct xt_device *device, struct xt_command **commands, size_t count)
{
	struct xt_clock_now now = xt_device_clock_update(&device->clock);
	struct xt_placing placings[XT_EMIT_BATCH];

	pthread_mutex_lock(&device->clock.lock);
	for (size_t i = 0; i < count; i++)
		placings[i].loss = commands[i]->outcome == XT_TIMED ? place(commands[i], &now, &placings[i])
								    : XT_NOT_LOST;
	pthread_mutex_unlock(&device->clock.lock);

	bool holds = count && xt_stream_may_be_counted(commands[0]->stream);

	if (holds && device->ops->prepare)
		device->ops->prepare(commands, count);
	for (size_t i = 0; i < count; i++) {
		if (holds && xt_overlaps_hold(commands[i], &placings[i]))
			commands[i] = NULL;
		else
			emit(buffer, commands[i], &placings[i], NULL, 0);
	}
	deliver();
}

void xt_emit_held(struct xt_buffer *buffer, const struct xt_held *held)
{
	emit(buffer, held->command, &held->placing, held->metrics, held->metric_count);
	deliver();
}
