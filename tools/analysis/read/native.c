#include "tools/analysis/read/native.h"

#include <errno.h>

#include "common/message.h"
#include "common/text.h"
#include "common/trace_format.h"
#include "tools/analysis/read/annotations.h"
#include "tools/analysis/read/json_values.h"
#include "tools/analysis/read/packets.h"
#include "tools/analysis/read/regroup.h"
#include "tools/analysis/support/progress.h"
#include "writer/formats/protobuf_fields.h"

struct counter_track {
	uint32_t pid;
	struct xt_text title; /* the counter's name, a space and its value's key */
};

struct native {
	struct xt_packets packets;
	struct xt_interned interned;
	struct xt_table counters; /* of struct counter_track, by uuid */
	struct xt_regroup regroup;
	struct xt_text name;  /* of the latest metadata or track */
	struct xt_bytes json; /* the latest metadata's arguments */
	uint32_t own_pid;     /* of the process that the latest header is of, once it is known */
	uint32_t named_pid;   /* of the latest process or device that got a name */
	uint64_t open_track;  /* of a slice that has begun, or 0 */
	bool has_event;       /* the latest packet completed one */
	bool owes_order, awaits_summary;
};

/* Each take_ function returns what is damaged, or NULL. */

/* The content of the last such field, or nothing. */
static struct xt_field find_field(struct xt_message message, uint64_t tag)
{
	struct xt_field found = {.content = {message.at, message.at}};

	for (struct xt_field field; xt_take_field(&message, &field);)
		if (field.tag == tag)
			found = field;
	return found;
}

static void begin_event(struct xt_read_event *read, enum xt_phase phase, struct xt_text name, uint32_t pid,
			uint32_t tid)
{
	read->event = (struct xt_trace_event){
		.phase = phase, .category = XT_PLAIN(""), .name = name, .pid = pid, .tid = tid};
	read->args.count = 0;
}

static struct xt_text keep_name(struct native *native, struct xt_message string)
{
	free((char *)native->name.bytes);
	return native->name = xt_copy_string(string);
}

/* A row of Perfetto's metadata table has no pid. A device's comes straight after the device is named. */
static const char *take_metadata(struct native *native, struct xt_message bundle, struct xt_read_event *read)
{
	struct xt_message row = find_field(bundle, XT_TAG(CHROME_METADATA, BYTES)).content;
	struct xt_message text = find_field(row, XT_TAG(METADATA_STRING, BYTES)).content;
	struct xt_text name = keep_name(native, find_field(row, XT_TAG(METADATA_NAME, BYTES)).content);
	struct xt_parser parser = {0};

	if (XT_IS(name, "xputrace"))
		native->own_pid = 0;
	begin_event(read, XT_PHASE_METADATA, name,
		    XT_IS(name, "xputrace_device") ? native->named_pid : native->own_pid, 0);
	native->json.length = 0;
	xt_bytes_add(&native->json, text.at, (size_t)(text.end - text.at));
	memset(xt_bytes_room(&native->json, XT_WINDOW_PADDING), 0, XT_WINDOW_PADDING);
	if (*native->json.data != '{' || !xt_parse_value(&parser, native->json.data, XT_NO_KEY, &read->args))
		return "the arguments of its metadata are no JSON object";
	xt_unescape(&read->args);
	read->args.count -= 2;
	memmove(read->args.items, read->args.items + 1, read->args.count * sizeof *read->args.items);
	xt_read_event_update(read);
	if (XT_IS(name, "xputrace") || XT_IS(name, "xputrace_summary"))
		native->awaits_summary = XT_IS(name, "xputrace") && !XT_ARG(&read->event, "merged");
	native->has_event = true;
	return NULL;
}

static uint32_t pid_of_track(uint64_t uuid)
{
	return (uint32_t)(uuid >> 32) - 1;
}

static const char *take_track(struct native *native, struct xt_message track, struct xt_read_event *read)
{
	uint64_t uuid = find_field(track, XT_TAG(TRACK_UUID, VARINT)).number;

	if (find_field(track, XT_TAG(TRACK_COUNTER, BYTES)).tag) {
		struct counter_track *counter =
			xt_must(xt_table_get(&native->counters, &uuid, sizeof uuid, sizeof *counter));

		free((char *)counter->title.bytes);
		counter->title = xt_copy_string(find_field(track, XT_TAG(TRACK_NAME, BYTES)).content);
		counter->pid = pid_of_track(find_field(track, XT_TAG(TRACK_PARENT, VARINT)).number);
		return NULL;
	}

	uint32_t pid = pid_of_track(uuid), tid = (uint32_t)uuid;
	struct xt_field name =
		find_field(find_field(track, XT_TAG(tid ? TRACK_THREAD : TRACK_PROCESS, BYTES)).content,
			   XT_TAG(tid ? THREAD_NAME : PROCESS_NAME, BYTES));

	native->own_pid = native->own_pid ?: pid;
	if (!name.tag)
		return NULL;
	begin_event(read, XT_PHASE_METADATA, tid ? XT_PLAIN("thread_name") : XT_PLAIN("process_name"), pid,
		    tid);
	xt_put_text(xt_value_add(&read->args), XT_PLAIN("name"), keep_name(native, name.content));
	native->named_pid = tid ? native->named_pid : pid;
	native->owes_order = !tid;
	native->has_event = true;
	return NULL;
}

/* The format keeps no order of processes, and a merge needs one. */
static void give_order(struct native *native, struct xt_read_event *read)
{
	uint32_t pid = native->named_pid;

	begin_event(read, XT_PHASE_METADATA, XT_PLAIN("process_sort_index"), pid, 0);
	xt_put(xt_value_add(&read->args), XT_PLAIN("sort_index"), XT_VALUE_UNSIGNED,
	       pid == native->own_pid || pid < XT_FIRST_SYNTHETIC_ID
		       ? 0
		       : XT_FIRST_DEVICE_ORDER + pid - XT_FIRST_SYNTHETIC_ID);
	native->owes_order = false;
	native->has_event = true;
}

/* The tracer's counters have a name of one word, after "Tile N" or "Card". */
static const char *take_counter(struct native *native, uint64_t uuid, uint64_t bits,
				struct xt_read_event *read)
{
	const struct counter_track *track = xt_table_find(&native->counters, &uuid, sizeof uuid);

	if (!track)
		return "a counter has no track";

	struct xt_text title = track->title;
	int words = xt_starts_with(title.bytes, "Tile ") ? 3 : xt_starts_with(title.bytes, "Card ") ? 2 : 1;
	uint32_t length = title.length;

	for (uint32_t i = 0; i < title.length && words; i++) {
		if (title.bytes[i] == ' ') {
			length = i;
			words--;
		}
	}

	uint32_t key_start = length + (length < title.length);

	begin_event(read, XT_PHASE_COUNTER, (struct xt_text){title.bytes, length, title.is_plain}, track->pid,
		    0);
	read->event.category = XT_PLAIN("gpu_counter");
	xt_put(xt_value_add(&read->args),
	       (struct xt_text){title.bytes + key_start,
				(uint32_t)xt_min(title.length - key_start, UINT8_MAX), title.is_plain},
	       XT_VALUE_REAL, bits);
	return NULL;
}

/* The fields after its type and track. */
static const char *take_details(struct native *native, struct xt_message details, struct xt_read_event *read)
{
	struct xt_trace_event *event = &read->event;

	for (struct xt_field field;;) {
		if (details.at < details.end && *details.at == XT_TAG(EVENT_ANNOTATION, BYTES)) {
			const char *fault = xt_annotations_take(&native->interned, &details, &read->args);

			if (fault)
				return fault;
		} else if (!xt_take_field(&details, &field)) {
			break;
		} else if (field.tag == XT_TAG(EVENT_NAME, VARINT) ||
			   field.tag == XT_TAG(EVENT_CATEGORY, VARINT)) {
			const struct xt_text *text = xt_interned_find(&native->interned, field.number);

			if (!text)
				return XT_FAULT_TEXT;
			*(field.tag == XT_TAG(EVENT_NAME, VARINT) ? &event->name : &event->category) = *text;
		} else if (field.tag == XT_TAG(EVENT_FLOW, FIXED64) ||
			   field.tag == XT_TAG(EVENT_TERMINATING_FLOW, FIXED64)) {
			event->flow = field.tag == XT_TAG(EVENT_FLOW, FIXED64) ? XT_FLOW_OUT : XT_FLOW_IN;
			event->flow_id = field.number >> FLOW_INDEX_BITS;
		}
	}
	return xt_message_was_whole(&details) ? NULL : XT_FAULT_FIELD;
}

/* The encoder writes a slice's end straight after its begin. */
static const char *take_event(struct native *native, struct xt_message message, uint64_t time,
			      struct xt_read_event *read)
{
	struct xt_field type, track;
	const char *fault = NULL;

	if (!xt_take_field(&message, &type) || type.tag != XT_TAG(EVENT_TYPE, VARINT) || !type.number ||
	    type.number > TYPE_COUNTER || !xt_take_field(&message, &track) ||
	    track.tag != XT_TAG(EVENT_TRACK, VARINT) || !track.number)
		return "an event has no type or no track";
	if (time >= XT_VALUE_LIMIT)
		return "an event's time is beyond 4.6e15 microseconds";
	if (native->open_track != (type.number == TYPE_END ? track.number : 0))
		return "a slice's begin and end do not match";
	if (type.number == TYPE_COUNTER) {
		fault = take_counter(native, track.number,
				     find_field(message, XT_TAG(EVENT_COUNTER_VALUE, FIXED64)).number, read);
	} else if (type.number != TYPE_END) {
		begin_event(read, type.number == TYPE_BEGIN ? XT_PHASE_SLICE : XT_PHASE_INSTANT, XT_PLAIN(""),
			    pid_of_track(track.number), (uint32_t)track.number);
		fault = take_details(native, message, read);
	}
	if (type.number != TYPE_END)
		read->event.start = (int64_t)time;
	read->event.end = (int64_t)time;
	native->open_track = type.number == TYPE_BEGIN ? track.number : 0;
	native->has_event = type.number != TYPE_BEGIN;
	return fault;
}

static void free_counter(void *track)
{
	free((char *)((struct counter_track *)track)->title.bytes);
}

static void forget(struct native *native)
{
	xt_interned_free(&native->interned);
	xt_table_free(&native->counters, free_counter);
}

static const char *take_packet(struct native *native, struct xt_message packet, struct xt_read_event *read)
{
	struct xt_field content = {0};
	struct xt_message definitions = {0};
	uint64_t time = 0;

	for (struct xt_field field; xt_take_field(&packet, &field);) {
		if (field.tag == XT_TAG(PACKET_TIMESTAMP, VARINT))
			time = field.number;
		else if (field.tag == XT_TAG(PACKET_INTERNED, BYTES))
			definitions = field.content;
		else if (field.tag != XT_TAG(PACKET_SEQUENCE, VARINT))
			content = field;
	}

	const char *fault = !xt_message_was_whole(&packet) ? XT_FAULT_FIELD
			    : definitions.at               ? xt_interned_add(&native->interned, definitions)
							   : NULL;

	if (fault)
		return fault;
	if (content.tag == XT_TAG(PACKET_TRACK_EVENT, BYTES))
		return take_event(native, content.content, time, read);
	if (native->open_track)
		return "a slice has no end";
	if (content.tag == XT_TAG(PACKET_TRACK, BYTES))
		return take_track(native, content.content, read);
	if (content.tag == XT_TAG(PACKET_CHROME_EVENTS, BYTES))
		return take_metadata(native, content.content, read);
	if (content.tag != XT_TAG(PACKET_FLAGS, VARINT))
		return "it is of a kind that xputrace does not write";
	forget(native);
	return NULL;
}

static int refuse_foreign(const struct xt_trace_file *file)
{
	xt_progress_clear();
	xt_say("%s is in Perfetto's native format, but xputrace did not write it; of other tools' traces, "
	       "the JSON "
	       "of torch.profiler and unitrace can be read",
	       file->path);
	return -EINVAL;
}

static int decode(struct native *native, struct xt_trace_file *file, struct xt_read_event *read)
{
	native->has_event = false;
	if (native->owes_order)
		give_order(native, read);
	while (!native->has_event) {
		struct xt_message packet;
		int status = xt_packets_next(&native->packets, file, &packet);

		if (status <= 0) {
			file->is_cut |= native->awaits_summary || native->open_track;
			return status;
		}

		const char *fault = take_packet(native, packet, read);

		if (!native->regroup.process_count &&
		    (fault || (native->has_event && !xt_event_is_header(&read->event))))
			return refuse_foreign(file);
		if (fault)
			return xt_packets_fault(&native->packets, file, fault);
	}
	xt_read_event_update(read);
	return 1;
}

static int next(void *state, struct xt_trace_file *file, struct xt_read_event *read)
{
	struct native *native = state;
	struct xt_regroup *regroup = &native->regroup;
	int status = 1;

	while (!regroup->count || !xt_regroup_give(regroup, read)) {
		status = decode(native, file, read);

		bool may_hold = regroup->count || read->event.phase == XT_PHASE_METADATA;

		if (status > 0 ? !may_hold || !xt_regroup_hold(regroup, &read->event)
			       : status < 0 || !xt_regroup_release(regroup))
			break;
		status = 1;
	}
	xt_put(&read->pid, XT_NO_KEY, XT_VALUE_UNSIGNED, read->event.pid);
	xt_put(&read->tid, XT_NO_KEY, XT_VALUE_UNSIGNED, read->event.tid);
	return status;
}

/* Its first byte is a line feed, which JSON may start with too; but JSON has no other control characters. */
static bool recognises(const struct xt_bytes *beginning)
{
	for (size_t i = 0; i < beginning->length && i < 4096 && *beginning->data == '\n'; i++)
		if (beginning->data[i] > 0 && beginning->data[i] < '\t')
			return true;
	return false;
}

static void release(void *state)
{
	struct native *native = state;

	forget(native);
	xt_packets_free(&native->packets);
	xt_regroup_free(&native->regroup);
	free((char *)native->name.bytes);
	free(native->json.data);
}

const struct xt_input_format xt_native_input = {recognises, sizeof(struct native), next, release};
