/* In the protobuf, the source of arrows lists them all, so a first pass counts them. A slice is a begin and
 * an end, which at equal times apply in the file's order, so the second pass sorts events a batch at a time.
 */
#include <inttypes.h>

#include "common/message.h"
#include "tools/analysis/base/sort.h"
#include "tools/analysis/export/encoder.h"
#include "tools/analysis/export/export.h"
#include "tools/analysis/support/output.h"

/* What one event interns has to fit the room that the encoder keeps for it. */
enum { VALUE_LIMIT = 20000 };
enum { ARROWS_PER_PAGE = 32, BATCH_BYTES = 32 << 20 };

struct arrows {
	uint32_t target_count : 31, has_source : 1;
	uint32_t next_index;
};

struct held_event {
	int64_t start, end;
	size_t place;
	struct xt_trace_event *copy;
};

struct writer {
	struct xt_encoder encoder;
	struct xt_table arrow_pages;
	struct held_event *held;
	size_t held_count, held_capacity, held_bytes;
	uint64_t left_out_count;
};

static struct arrows *arrows_of(struct writer *writer, uint64_t id)
{
	uint64_t number = id / ARROWS_PER_PAGE;
	struct arrows *page = xt_must(
		xt_table_get(&writer->arrow_pages, &number, sizeof number, ARROWS_PER_PAGE * sizeof *page));

	return &page[id % ARROWS_PER_PAGE];
}

static int count_arrows(void *writer, const struct xt_trace_event *event, const struct xt_value_list *others)
{
	(void)others;
	if (event->flow == XT_FLOW_OUT)
		arrows_of(writer, event->flow_id)->has_source = true;
	else if (event->flow == XT_FLOW_IN)
		arrows_of(writer, event->flow_id)->target_count++;
	return 0;
}

/* JSON holds an address as a text, which a copy ends with a zero byte. */
static bool is_address(struct xt_text text)
{
	return text.length > strlen("0x") && text.length <= strlen("0x0123456789abcdef") &&
	       strncmp(text.bytes, "0x", 2) == 0 &&
	       strspn(text.bytes + 2, "0123456789abcdef") == text.length - 2;
}

static int encode(struct writer *writer, struct xt_trace_event *copy)
{
	struct arrows *arrows = copy->flow ? arrows_of(writer, copy->flow_id) : &(struct arrows){0};

	if (!arrows->has_source)
		copy->flow = XT_FLOW_NONE;
	copy->flow_count = copy->flow == XT_FLOW_IN ? arrows->next_index++ : arrows->target_count;
	for (XT_EACH_VALUE(value, copy->values, copy->values_end))
		if (xt_value_after(value) - copy->values > VALUE_LIMIT)
			copy->values_end = value;
	for (struct xt_value *value = (struct xt_value *)copy->values; value < copy->values_end; value++)
		if (copy->phase != XT_PHASE_METADATA && is_address(xt_as_text(value)))
			xt_put(value, xt_value_key(value), XT_VALUE_ADDRESS, xt_as_address(value));
	return xt_encoder_add(&writer->encoder, copy, NULL);
}

static int outer_first(const void *a, const void *b)
{
	const struct held_event *x = a, *y = b;

	return XT_ORDER(x->start, y->start) ?: XT_ORDER(y->end, x->end) ?: XT_ORDER(x->place, y->place);
}

/* After an `error` it only frees the batch. */
static int write_batch(struct writer *writer, int error)
{
	xt_sort(writer->held, writer->held_count, sizeof *writer->held, outer_first);
	for (size_t i = 0; i < writer->held_count; i++) {
		error = error ?: encode(writer, writer->held[i].copy);
		free(writer->held[i].copy);
	}
	writer->held_count = writer->held_bytes = 0;
	return error;
}

static int hold(void *context, const struct xt_trace_event *event, const struct xt_value_list *others)
{
	struct writer *writer = context;

	(void)others;
	if (!strchr("XiIMC", (char)event->phase)) {
		writer->left_out_count++;
		return 0;
	}

	/* A process's events stay behind its header. */
	int error = xt_event_is_header(event) ? write_batch(writer, 0) : 0;

	XT_RESERVE(writer->held, writer->held_capacity, writer->held_count + 1);
	writer->held[writer->held_count] =
		(struct held_event){event->phase == XT_PHASE_METADATA ? -1 : event->start, event->end,
				    writer->held_count, xt_must(xt_event_copy(event))};
	writer->held_count++;
	writer->held_bytes += xt_event_size(event);
	return writer->held_bytes < BATCH_BYTES ? error : write_batch(writer, error);
}

static int write_trace(struct writer *writer, const struct xt_plan *plan, struct xt_merge_result *result)
{
	int error = xt_merge(plan, (struct xt_sink){count_arrows, writer}, false, result);

	if (error)
		return error;
	xt_merge_result_free(result);
	error = write_batch(writer, xt_merge(plan, (struct xt_sink){hold, writer}, true, result));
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
	error = xt_encoder_open(&writer.encoder, output.stream, true) ?: write_trace(&writer, plan, result);
	xt_table_free(&writer.arrow_pages, NULL);
	free(writer.held);
	return xt_output_close(&output, xt_encoder_close(&writer.encoder, error));
}
