#include "tools/analysis/export/encoder.h"

#include <errno.h>

enum { FLUSH_BYTES = 256 << 10, ROOM_PER_EVENT = 1024, ROOM_PER_VALUE = 128, ROOM_PER_BYTE = 6 };

int xt_encoder_open(struct xt_encoder *encoder, FILE *stream, bool is_native)
{
	*encoder = (struct xt_encoder){.stream = stream};
	return xt_format_open(&encoder->format, is_native ? XT_FORMAT_PERFETTO : XT_FORMAT_JSON, "", 1);
}

static int flush(struct xt_encoder *encoder)
{
	const char *bytes = encoder->text.data;
	size_t size = encoder->text.length;

	encoder->text.length = 0;
	if (xt_format_pack(&encoder->format, &bytes, &size))
		xt_out_of_memory();
	return !size || fwrite(bytes, size, 1, encoder->stream) ? 0 : -EIO;
}

/* Each value of a counter repeats its name. */
static size_t room_for_values(const struct xt_value *values, size_t count, size_t name_length)
{
	size_t length = 0;

	for (size_t i = 0; i < count; i++)
		length += values[i].key_length + xt_as_text(&values[i]).length + name_length;
	return ROOM_PER_BYTE * length + ROOM_PER_VALUE * count;
}

/* Takes the end of an object in JSON, and returns the end of the same with these members too. */
static char *add_members(char *end, const struct xt_value *values, size_t count)
{
	char *joint = end - 1;

	if (!count)
		return end;
	end = xt_json_write_object(joint, values, values + count);
	*joint = ',';
	return end;
}

int xt_encoder_add(void *context, const struct xt_trace_event *event, const struct xt_value_list *others)
{
	struct xt_encoder *encoder = context;
	bool is_json = !encoder->format.protobuf;
	size_t other_count = is_json ? others->count : 0;
	char *start = xt_bytes_room(
		&encoder->text,
		ROOM_PER_EVENT + ROOM_PER_BYTE * ((size_t)event->name.length + event->category.length) +
			room_for_values(event->values, (size_t)(event->values_end - event->values),
					event->phase == XT_PHASE_COUNTER ? event->name.length : 0) +
			room_for_values(other_count ? others->items : NULL, other_count, 0) +
			ROOM_PER_VALUE * (size_t)(event->flow == XT_FLOW_OUT ? event->flow_count : 0));
	/* The tracer's categories need no escapes, so its JSON encoder writes none there. */
	bool escapes_category = is_json && event->category.length && !event->category.is_plain;
	struct xt_trace_event written = *event;
	struct xt_value category;

	if (escapes_category)
		written.category.length = 0;
	xt_put_text(&category, XT_PLAIN("cat"), event->category);

	char *end = xt_format_encode(&encoder->format, start, &written, !encoder->has_begun);

	end = add_members(add_members(end, &category, escapes_category), other_count ? others->items : NULL,
			  other_count);
	encoder->has_begun = true;
	encoder->text.length += (size_t)(end - start);
	return encoder->text.length < FLUSH_BYTES ? 0 : flush(encoder);
}

int xt_encoder_close(struct xt_encoder *encoder, int error)
{
	if (!error) {
		char *start = xt_bytes_room(&encoder->text, ROOM_PER_EVENT);

		encoder->text.length += (size_t)(xt_format_end(&encoder->format, start) - start);
		error = flush(encoder);
	}
	xt_format_close(&encoder->format);
	free(encoder->text.data);
	return error;
}
