#include "writer/formats/protobuf.h"

#include <errno.h>

#include "common/grow.h"
#include "common/hash.h"
#include "writer/formats/compressor.h"
#include "writer/formats/json.h"
#include "writer/formats/protobuf_fields.h"
#include "writer/formats/wire.h"

enum {
	SLOTS = 1 << 17,
	RESTART_AT = SLOTS / 2, /* what one event adds fits into the rest */
};

struct xt_protobuf {
	uint32_t sequence;
	bool has_started;
	uint32_t known_count;
	struct {
		uint64_t hash; /* of a text and its use, or of a track that has been described */
		uint32_t id;
	} known[SLOTS];
	char *definitions; /* the interned entries that the packet being written adds */
	size_t definitions_size, definitions_capacity;
	struct xt_compressor *compressor;
};

int xt_protobuf_create(struct xt_protobuf **protobuf, uint32_t sequence)
{
	*protobuf = calloc(1, sizeof **protobuf);
	if (!*protobuf)
		return -ENOMEM;
	(*protobuf)->sequence = sequence;
	(*protobuf)->compressor = xt_compressor_create();
	return (*protobuf)->compressor ? 0 : -ELIBACC;
}

void xt_protobuf_free(struct xt_protobuf *protobuf)
{
	if (!protobuf)
		return;
	free(protobuf->definitions);
	xt_compressor_free(protobuf->compressor);
	free(protobuf);
}

/* Sets *id to the number that this hash goes by, and returns whether it is new. */
static bool learn(struct xt_protobuf *protobuf, uint64_t hash, uint32_t *id)
{
	size_t slot = hash >> 32 & (SLOTS - 1);

	while (protobuf->known[slot].id && protobuf->known[slot].hash != hash)
		slot = (slot + 1) & (SLOTS - 1);
	*id = protobuf->known[slot].id;
	if (*id)
		return false;
	*id = ++protobuf->known_count;
	if (*id < SLOTS) {
		protobuf->known[slot].hash = hash;
		protobuf->known[slot].id = *id;
	}
	return true;
}

static char *write_string(char *out, unsigned field, struct xt_text text)
{
	char *content = xt_wire_begin(out, field);

	return xt_wire_end(content, xt_write_utf8(content, text));
}

static uint32_t intern(struct xt_protobuf *protobuf, unsigned use, struct xt_text text)
{
	uint32_t id;

	if (learn(protobuf, xt_hash(text.bytes, text.length, use), &id) &&
	    XT_GROW(protobuf->definitions, protobuf->definitions_capacity,
		    protobuf->definitions_size + (size_t)3 * text.length + 32)) {
		char *entry = xt_wire_begin(protobuf->definitions + protobuf->definitions_size, use);
		char *end = xt_wire_end(entry,
					write_string(xt_wire_number(entry, ENTRY_ID, id), ENTRY_TEXT, text));

		protobuf->definitions_size = (size_t)(end - protobuf->definitions);
	}
	return id;
}

static char *end_packet(struct xt_protobuf *protobuf, char *packet, char *out)
{
	out = xt_wire_number(out, PACKET_SEQUENCE, protobuf->sequence);
	if (protobuf->definitions_size) {
		char *interned = xt_wire_begin(out, PACKET_INTERNED);

		out = xt_wire_end(interned,
				  mempcpy(interned, protobuf->definitions, protobuf->definitions_size));
		protobuf->definitions_size = 0;
	}
	return xt_wire_end(packet, out);
}

bool xt_protobuf_is_full(const struct xt_protobuf *protobuf)
{
	return protobuf->known_count >= RESTART_AT;
}

char *xt_protobuf_restart(struct xt_protobuf *protobuf, char *out)
{
	char *packet = xt_wire_begin(out, TRACE_PACKET);

	if (protobuf->has_started)
		memset(protobuf->known, 0, sizeof protobuf->known);
	protobuf->has_started = true;
	protobuf->known_count = 0;
	return end_packet(protobuf, packet, xt_wire_number(packet, PACKET_FLAGS, FLAG_STATE_CLEARED));
}

static uint64_t track_uuid(uint32_t pid, uint32_t tid)
{
	return ((uint64_t)pid + 1) << 32 | tid;
}

/* A process's track if `tid` is 0, and else a thread's. `name` may be NULL. */
static char *describe_track(struct xt_protobuf *protobuf, char *out, uint32_t pid, uint32_t tid,
			    const struct xt_value *name)
{
	uint64_t uuid = track_uuid(pid, tid);

	if (!learn(protobuf, xt_hash(&uuid, sizeof uuid, 0), &(uint32_t){0}) && !name)
		return out;

	char *packet = xt_wire_begin(out, TRACE_PACKET), *track = xt_wire_begin(packet, PACKET_TRACK);
	char *owner =
		xt_wire_begin(xt_wire_number(track, TRACK_UUID, uuid), tid ? TRACK_THREAD : TRACK_PROCESS);

	out = xt_wire_number(owner, OWNER_PID, pid);
	if (tid)
		out = xt_wire_number(out, THREAD_TID, tid);
	if (name)
		out = write_string(out, tid ? THREAD_NAME : PROCESS_NAME, xt_value_text(name));
	return end_packet(protobuf, packet, xt_wire_end(track, xt_wire_end(owner, out)));
}

static double real_of(const struct xt_value *value)
{
	if (value->kind == XT_VALUE_REAL)
		return value->real;
	if (value->kind == XT_VALUE_SIGNED)
		return (double)(int64_t)value->number;
	return (double)value->number / (value->kind == XT_VALUE_DURATION ? 1000 : 1);
}

static char *write_scalar(struct xt_protobuf *protobuf, char *out, const struct xt_value *value)
{
	switch (value->kind) {
	case XT_VALUE_UNSIGNED:
		return xt_wire_number(out, value->number > INT64_MAX ? ANNOTATION_POINTER : ANNOTATION_INT,
				      value->number);
	case XT_VALUE_SIGNED:
		return xt_wire_number(out, ANNOTATION_INT, value->number);
	case XT_VALUE_ADDRESS:
		return xt_wire_number(out, ANNOTATION_POINTER, value->number);
	case XT_VALUE_BOOL:
		return xt_wire_number(out, ANNOTATION_BOOL, value->number != 0);
	case XT_VALUE_TEXT:
	case XT_VALUE_SYMBOL:
		return xt_wire_number(out, ANNOTATION_STRING,
				      intern(protobuf, INTERNED_STRING, xt_value_text(value)));
	default:
		return xt_wire_fixed(out, ANNOTATION_DOUBLE, &(double){real_of(value)});
	}
}

/* Writes values up to `end` or the end of their container, and leaves *next at that. */
static char *write_annotations(struct xt_protobuf *protobuf, char *out, unsigned field,
			       const struct xt_value **next, const struct xt_value *end)
{
	for (; *next < end && (*next)->kind != XT_VALUE_OBJECT_END && (*next)->kind != XT_VALUE_ARRAY_END;
	     ++*next) {
		const struct xt_value *value = *next;

		if (value->kind == XT_VALUE_NULL)
			continue;

		char *annotation = out = xt_wire_begin(out, field);

		if (value->key)
			out = xt_wire_number(out, ANNOTATION_NAME,
					     intern(protobuf, INTERNED_KEY, xt_value_key(value)));
		if (value->kind == XT_VALUE_OBJECT || value->kind == XT_VALUE_ARRAY) {
			++*next;
			out = write_annotations(protobuf, out,
						value->kind == XT_VALUE_OBJECT ? ANNOTATION_MEMBER
									       : ANNOTATION_ELEMENT,
						next, end);
		} else {
			out = write_scalar(protobuf, out, value);
		}
		out = xt_wire_end(annotation, out);
	}
	return out;
}

/* An id here chains its slices, so each arrow of a source needs one of its own. */
static char *write_flows(char *out, const struct xt_trace_event *event)
{
	const uint32_t most = 1 << FLOW_INDEX_BITS;
	uint64_t first = event->flow_id << FLOW_INDEX_BITS;

	if (event->flow == XT_FLOW_IN && event->flow_index < most)
		return xt_wire_fixed(out, EVENT_TERMINATING_FLOW, &(uint64_t){first + event->flow_index});
	for (uint32_t i = 0; event->flow == XT_FLOW_OUT && i < event->flow_count && i < most; i++)
		out = xt_wire_fixed(out, EVENT_FLOW, &(uint64_t){first + i});
	return out;
}

/* Returns where the event's fields go. `open` is for end_event. */
static char *begin_event(char *out, char *open[2], int64_t time)
{
	open[0] = xt_wire_begin(out, TRACE_PACKET);
	return open[1] = xt_wire_begin(xt_wire_number(open[0], PACKET_TIMESTAMP, (uint64_t)time),
				       PACKET_TRACK_EVENT);
}

static char *write_type(char *out, unsigned type, uint64_t track)
{
	return xt_wire_number(xt_wire_number(out, EVENT_TYPE, type), EVENT_TRACK, track);
}

static char *end_event(struct xt_protobuf *protobuf, char *open[2], char *out)
{
	return end_packet(protobuf, open[0], xt_wire_end(open[1], out));
}

static uint32_t thread_of(const struct xt_trace_event *event)
{
	return event->tid ? event->tid : event->pid;
}

char *xt_protobuf_write_opening(struct xt_protobuf *protobuf, char *out, const struct xt_trace_event *event)
{
	out = write_type(out, event->phase == XT_PHASE_SLICE ? TYPE_BEGIN : TYPE_INSTANT,
			 track_uuid(event->pid, thread_of(event)));
	if (event->category.length)
		out = xt_wire_number(out, EVENT_CATEGORY,
				     intern(protobuf, INTERNED_CATEGORY, event->category));
	return xt_wire_number(out, EVENT_NAME, intern(protobuf, INTERNED_NAME, event->name));
}

char *xt_protobuf_write_members(struct xt_protobuf *protobuf, char *out, const struct xt_value *values,
				const struct xt_value *end)
{
	return write_annotations(protobuf, out, EVENT_ANNOTATION, &values, end);
}

/* An opening is kept only of an event that is then written, so its track has been described. */
static char *write_slice(struct xt_protobuf *protobuf, char *out, const struct xt_trace_event *event)
{
	const struct xt_encoded_parts *written = event->written;
	bool has_opening = written && written->opening_length;
	char *open[2];

	if (!has_opening)
		out = describe_track(protobuf, out, event->pid, thread_of(event), NULL);
	out = begin_event(out, open, event->start);
	if (!has_opening)
		out = xt_protobuf_write_opening(protobuf, out, event);
	if (written)
		out = mempcpy(out, written->text, (size_t)written->opening_length + written->members_length);
	if (event->values < event->values_end)
		out = xt_protobuf_write_members(protobuf, out, event->values, event->values_end);
	out = end_event(protobuf, open, write_flows(out, event));
	if (event->phase != XT_PHASE_SLICE)
		return out;
	out = write_type(begin_event(out, open, event->end), TYPE_END,
			 track_uuid(event->pid, thread_of(event)));
	return end_event(protobuf, open, out);
}

/* Each value has a track, named as Perfetto names it for JSON. */
static char *write_counter(struct xt_protobuf *protobuf, char *out, const struct xt_trace_event *event,
			   const struct xt_value *value)
{
	uint64_t uuid = xt_hash(value->key, value->key_length,
				xt_hash(event->name.bytes, event->name.length, event->pid));
	char *open[2];

	if (learn(protobuf, uuid, &(uint32_t){0})) {
		out = describe_track(protobuf, out, event->pid, 0, NULL);

		char *packet = xt_wire_begin(out, TRACE_PACKET), *track = xt_wire_begin(packet, PACKET_TRACK);

		out = xt_wire_number(xt_wire_number(track, TRACK_UUID, uuid), TRACK_PARENT,
				     track_uuid(event->pid, 0));

		char *name = xt_wire_begin(out, TRACK_NAME);

		out = xt_write_utf8(name, event->name);
		*out++ = ' ';
		out = xt_wire_begin(xt_wire_end(name, xt_write_utf8(out, xt_value_key(value))),
				    TRACK_COUNTER);
		out = end_packet(protobuf, packet, xt_wire_end(track, xt_wire_end(out, out)));
	}
	out = write_type(begin_event(out, open, event->start), TYPE_COUNTER, uuid);
	return end_event(protobuf, open, xt_wire_fixed(out, EVENT_COUNTER_VALUE, &(double){real_of(value)}));
}

static bool is_named(const struct xt_trace_event *event, const char *name)
{
	return event->name.length == strlen(name) && !memcmp(event->name.bytes, name, event->name.length);
}

/* What names no track becomes a row of Perfetto's metadata table, with its arguments as JSON. */
static char *write_metadata(struct xt_protobuf *protobuf, char *out, const struct xt_trace_event *event)
{
	bool names_thread = is_named(event, "thread_name");

	if (is_named(event, "thread_sort_index") || is_named(event, "process_sort_index"))
		return out;
	if (names_thread || is_named(event, "process_name")) {
		uint32_t tid = names_thread ? thread_of(event) : 0;

		return event->values < event->values_end && event->values->kind == XT_VALUE_TEXT
			       ? describe_track(protobuf, out, event->pid, tid, event->values)
			       : out;
	}

	char *packet = xt_wire_begin(out, TRACE_PACKET),
	     *bundle = xt_wire_begin(packet, PACKET_CHROME_EVENTS);
	char *row = xt_wire_begin(bundle, CHROME_METADATA);
	char *text = xt_wire_begin(write_string(row, METADATA_NAME, event->name), METADATA_STRING);

	out = xt_wire_end(text, xt_json_write_object(text, event->values, event->values_end));
	return end_packet(protobuf, packet, xt_wire_end(bundle, xt_wire_end(row, out)));
}

char *xt_protobuf_write(struct xt_protobuf *protobuf, char *out, const struct xt_trace_event *event)
{
	if (!protobuf->has_started)
		out = xt_protobuf_restart(protobuf, out);
	if (event->phase == XT_PHASE_METADATA)
		return write_metadata(protobuf, out, event);
	if (event->phase != XT_PHASE_COUNTER)
		return write_slice(protobuf, out, event);
	for (const struct xt_value *value = event->values; value < event->values_end; value++)
		if (value->kind <= XT_VALUE_REAL)
			out = write_counter(protobuf, out, event, value);
	return out;
}

int xt_protobuf_compress(struct xt_protobuf *protobuf, const char **bytes, size_t *size)
{
	char *stream = xt_compress_stream(protobuf->compressor, *bytes, size);

	if (!stream)
		return -ENOMEM;

	char *start = stream - XT_COMPRESSOR_MARGIN, *packet = xt_wire_begin(start, TRACE_PACKET);
	char *content = memmove(xt_wire_begin(packet, PACKET_COMPRESSED), stream, *size);

	*bytes = start;
	*size = (size_t)(xt_wire_end(packet, xt_wire_end(content, content + *size)) - start);
	return 0;
}
