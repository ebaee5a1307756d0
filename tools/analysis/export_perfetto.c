/* In the protobuf, the source of arrows lists them all, so a first pass counts them. A slice is a begin and
 * an end, which at equal times apply in the file's order, so the second pass sorts events a batch at a time.
 */
#include <errno.h>
#include <inttypes.h>

#include "common/message.h"
#include "tools/analysis/convert.h"
#include "tools/analysis/export.h"
#include "tools/analysis/output.h"
#include "writer/format.h"

enum {
	ARROWS_PER_PAGE = 32,
	BATCH_BYTES = 32 << 20,
	PACKET_BYTES = 256 << 10,
	ROOM_PER_EVENT = 1024,
	ROOM_PER_VALUE = 128,
	ROOM_PER_BYTE = 6,
};

struct arrows {
	uint32_t target_count : 31, has_source : 1;
	uint32_t next_index;
};

struct held_event {
	int64_t start, duration;
	size_t offset;
};

struct writer {
	FILE *stream;
	struct xt_format format;
	struct xt_table arrow_pages;
	struct xt_read_event event;
	struct xt_converter converter;
	struct xt_bytes batch, packets;
	struct held_event *held;
	size_t held_count, held_capacity;
	uint64_t left_out_count;
};

static struct arrows *arrows_of(struct writer *writer, uint64_t id)
{
	uint64_t number = id / ARROWS_PER_PAGE;
	struct arrows *page =
		xt_table_get(&writer->arrow_pages, &number, sizeof number, ARROWS_PER_PAGE * sizeof *page);

	return &page[id % ARROWS_PER_PAGE];
}

static int count_arrows(void *context, struct xt_bytes *text)
{
	struct writer *writer = context;
	uint64_t id;

	xt_event_rescan(&writer->event, text);

	enum xt_flow flow = xt_arrow_of(&writer->event, &id);

	if (flow == XT_FLOW_OUT)
		arrows_of(writer, id)->has_source = true;
	else if (flow == XT_FLOW_IN)
		arrows_of(writer, id)->target_count++;
	return 0;
}

static int write_packets(struct writer *writer)
{
	const char *bytes = writer->packets.data;
	size_t size = writer->packets.length;

	writer->packets.length = 0;
	if (xt_format_pack(&writer->format, &bytes, &size))
		xt_out_of_memory();
	return !size || fwrite(bytes, size, 1, writer->stream) ? 0 : -EIO;
}

static int encode(struct writer *writer)
{
	struct xt_trace_event event;

	if (!xt_convert(&writer->converter, &writer->event, &event)) {
		writer->left_out_count++;
		return 0;
	}

	struct arrows *arrows = event.flow ? arrows_of(writer, event.flow_id) : &(struct arrows){0};
	size_t value_count = writer->converter.count;
	/* Each value of a counter repeats its name. */
	size_t text_size = writer->event.text.length +
			   (event.phase == XT_PHASE_COUNTER ? value_count * event.name.length : 0);

	if (!arrows->has_source)
		event.flow = XT_FLOW_NONE;
	event.flow_count = event.flow == XT_FLOW_IN ? arrows->next_index++ : arrows->target_count;

	char *room = xt_bytes_room(
		&writer->packets,
		ROOM_PER_EVENT + ROOM_PER_BYTE * text_size +
			ROOM_PER_VALUE * (value_count + (event.flow == XT_FLOW_OUT ? event.flow_count : 1)));

	writer->packets.length += (size_t)(xt_format_encode(&writer->format, room, &event, false) - room);
	return writer->packets.length < PACKET_BYTES ? 0 : write_packets(writer);
}

static int outer_first(const void *a, const void *b)
{
	const struct held_event *x = a, *y = b;

	return XT_ORDER(x->start, y->start) ?: XT_ORDER(y->duration, x->duration) ?: XT_ORDER(x->offset, y->offset);
}

static int write_batch(struct writer *writer)
{
	int error = 0;

	if (!writer->held_count)
		return 0;
	memset(xt_bytes_room(&writer->batch, XT_SCAN_PADDING), 0, XT_SCAN_PADDING);
	qsort(writer->held, writer->held_count, sizeof *writer->held, outer_first);
	for (size_t i = 0; i < writer->held_count && !error; i++) {
		xt_event_scan(&writer->event, &(struct xt_scanner){0},
			      writer->batch.data + writer->held[i].offset);
		error = encode(writer);
	}
	writer->held_count = writer->batch.length = 0;
	return error;
}

static int hold(void *context, struct xt_bytes *text)
{
	struct writer *writer = context;

	xt_event_rescan(&writer->event, text);
	XT_RESERVE(writer->held, writer->held_capacity, writer->held_count + 1);
	writer->held[writer->held_count++] =
		(struct held_event){writer->event.start, writer->event.duration, writer->batch.length};
	xt_bytes_add(&writer->batch, text->data, text->length);
	return writer->batch.length < BATCH_BYTES ? 0 : write_batch(writer);
}

static int write_trace(struct writer *writer, const struct xt_plan *plan, struct xt_merge_result *result)
{
	int error = xt_merge(plan, (struct xt_sink){count_arrows, writer}, false, result);

	if (error)
		return error;
	xt_merge_result_free(result);
	error = xt_merge(plan, (struct xt_sink){hold, writer}, true, result) ?: write_batch(writer) ?: write_packets(writer);
	result->event_count -= writer->left_out_count;
	if (!error && writer->left_out_count)
		xt_say("left out %" PRIu64 " events that are no complete slice, instant or counter, such as "
		       "torch.profiler's arrows; `xputrace merge` keeps them",
		       writer->left_out_count);
	return error;
}

int xt_export_perfetto(const struct xt_plan *plan, const struct xt_destination *to,
		       struct xt_merge_result *result)
{
	struct writer writer = {0};
	struct xt_output output;
	int error = xt_output_open(&output, to->path, to->inputs, to->may_replace);

	if (error)
		return error;
	writer.stream = output.stream;
	error = xt_format_open(&writer.format, XT_FORMAT_PERFETTO, "", 1)
			?: write_trace(&writer, plan, result);
	xt_format_close(&writer.format);
	xt_table_free(&writer.arrow_pages, NULL);
	xt_event_free(&writer.event);
	xt_converter_free(&writer.converter);
	free(writer.batch.data);
	free(writer.packets.data);
	free(writer.held);
	return xt_output_close(&output, error);
}
