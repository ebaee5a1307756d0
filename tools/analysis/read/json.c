#include "tools/analysis/read/json.h"

#include <errno.h>
#include <inttypes.h>

#include "common/message.h"
#include "tools/analysis/read/json_values.h"
#include "tools/analysis/support/progress.h"

enum { QUOTED_BYTES = 24 };

struct json {
	struct xt_parser parser;
	enum { AT_START, AMONG_PROPERTIES, AMONG_EVENTS, AT_END } place;
	bool is_wrapped, has_event_list;
	struct xt_value_list property;
};

/* Each step_ function returns the end of what it took, or NULL. It changes the place only if it succeeds. */

static const char *step_start(struct json *json, struct xt_trace_file *file, const char *at)
{
	if (!xt_trace_file_offset(file) && strncmp(at, "\xef\xbb\xbf", 3) == 0)
		return at + 3;
	if (*at != '[' && *at != '{')
		return xt_parse_failure(&json->parser, at, "the [ or { that a JSON trace starts with");
	file->needs_its_ending = json->is_wrapped = *at == '{';
	json->has_event_list = !json->is_wrapped;
	json->place = json->is_wrapped ? AMONG_PROPERTIES : AMONG_EVENTS;
	return at + 1;
}

static void note_property(struct xt_trace_file *file, const struct xt_value *value)
{
	struct xt_text key = xt_value_key(value), text = xt_as_text(value);
	int64_t base_ns;

	if (XT_IS(key, "baseTimeNanoseconds")) {
		file->said.base_ns = xt_as_exact(value, &base_ns) ? xt_max(base_ns, 0) : 0;
	} else if (XT_IS(key, "distributedInfo")) {
		file->said.rank = xt_as_count(XT_MEMBER(value, "rank"), -1);
		file->said.world_size = xt_as_count(XT_MEMBER(value, "world_size"), -1);
	} else if (XT_IS(key, "host_name")) {
		free(file->said.host);
		file->said.host = xt_must(strndup(text.bytes, text.length));
	}
}

static const char *step_property(struct json *json, struct xt_trace_file *file, const char *at)
{
	struct xt_parser *parser = &json->parser;
	struct xt_text key;

	if (*at == '}' && !json->has_event_list)
		return xt_parse_failure(parser, at,
					"a list of events, or an object with one under \"traceEvents\"");
	if (*at == '}') {
		json->place = AT_END;
		return at + 1;
	}
	at = xt_parse_key(parser, at, &key);
	if (!at)
		return NULL;
	if (XT_IS(key, "traceEvents")) {
		if (*at != '[')
			return xt_parse_failure(parser, at, "a list of events");
		json->has_event_list = true;
		json->place = AMONG_EVENTS;
		return at + 1;
	}
	json->property.count = 0;
	at = xt_parse_value(parser, at, key, &json->property);
	if (!at || !*at) /* a number may go on in the next block */
		return at ? xt_parse_failure(parser, at, "a comma or }") : NULL;
	xt_unescape(&json->property);
	note_property(file, json->property.items);
	return at;
}

/* Anything but an event. */
static const char *step(struct json *json, struct xt_trace_file *file, const char *at)
{
	const char *text = xt_parse_space(&json->parser, at);

	if (text != at)
		return text;
	if (json->place == AT_START)
		return step_start(json, file, at);
	if (json->place == AT_END)
		return xt_parse_failure(&json->parser, at,
					"the end of the file (`xputrace merge` joins traces)");
	if (*at == ',')
		return at + 1;
	if (json->place == AMONG_PROPERTIES)
		return step_property(json, file, at);
	if (*at != ']')
		return xt_parse_failure(&json->parser, at, "a trace event, which starts with {");
	json->place = json->is_wrapped ? AMONG_PROPERTIES : AT_END;
	return at + 1;
}

static int say_fault(const struct json *json, const struct xt_trace_file *file, uint64_t line_breaks)
{
	const char *fault = json->parser.fault_at;
	char found[QUOTED_BYTES + 1] = "";

	for (const char *at = file->window.data + file->position; at < fault; at++)
		line_breaks += *at == '\n';
	for (size_t i = 0; i < QUOTED_BYTES && fault[i] && fault[i] != '\n'; i++)
		found[i] = fault[i] >= ' ' && fault[i] <= '~' ? fault[i] : '?';
	xt_progress_clear();
	xt_say("%s, line %" PRIu64 ", byte %" PRIu64 ": %s: expected %s, found %s%s", file->path,
	       line_breaks + 1, file->window_offset + (uint64_t)(fault - file->window.data) + 1,
	       file->event_count ? "the trace is damaged" : "not a trace", json->parser.expected,
	       *found   ? ""
	       : *fault ? "the end of the line"
			: "a zero byte",
	       found);
	return -EINVAL;
}

/* A crash can leave a file with zeros in place of its last blocks. */
static bool only_zeros_follow(const struct xt_trace_file *file, const char *at)
{
	const char *end = file->window.data + file->window.length;

	while (at < end && !*at)
		at++;
	return at == end;
}

static int read_on(const struct json *json, struct xt_trace_file *file)
{
	/* One zero is kept, so that text after a run of them is still a fault. */
	file->window.length =
		(size_t)xt_min((int64_t)file->window.length, json->parser.fault_at - file->window.data + 1);
	if (file->window.length - file->position < XT_EVENT_SIZE_LIMIT)
		return xt_trace_file_refill(file);
	xt_progress_clear();
	xt_say("%s, line %" PRIu64 ", byte %" PRIu64 ": a value is longer than the limit of %d MiB",
	       file->path, json->parser.line_breaks + 1, xt_trace_file_offset(file) + 1,
	       XT_EVENT_SIZE_LIMIT >> 20);
	return -E2BIG;
}

static int next(void *state, struct xt_trace_file *file, struct xt_read_event *read)
{
	struct json *json = state;

	for (;;) {
		const char *at = file->window.data + file->position;

		if (json->place == AMONG_EVENTS && at[0] == ',' && at[1] == '\n') {
			at += 2;
			file->position += 2;
			json->parser.line_breaks++;
		}

		uint64_t line_breaks = json->parser.line_breaks;
		bool is_event = *at == '{' && json->place == AMONG_EVENTS;
		const char *end = is_event ? xt_parse_event(&json->parser, at, read) : step(json, file, at);

		if (end) {
			file->position += (size_t)(end - at);
			if (is_event)
				return 1;
			continue;
		}
		if (!only_zeros_follow(file, json->parser.fault_at))
			return say_fault(json, file, line_breaks);
		if (file->is_drained) {
			file->is_cut = json->place != AT_END;
			return 0;
		}
		json->parser.line_breaks = line_breaks;

		int error = read_on(json, file);

		if (error)
			return error;
	}
}

static bool recognises(const struct xt_bytes *beginning)
{
	return *beginning->data == '[' || *beginning->data == '{';
}

static void release(void *state)
{
	free(((struct json *)state)->property.items);
}

const struct xt_input_format xt_json_input = {recognises, sizeof(struct json), next, release};
