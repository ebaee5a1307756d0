#include "tools/analysis/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "common/message.h"
#include "common/text.h"
#include "tools/analysis/progress.h"

enum { GZIP_BUFFER_SIZE = 64 << 10, QUOTED_BYTES = 24 };

enum place { AT_START, AMONG_PROPERTIES, AMONG_EVENTS, AT_END };

int xt_reader_open(struct xt_reader *reader, const char *path)
{
	*reader = (struct xt_reader){.path = path};
	reader->file = strcmp(path, "-") == 0 ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
	if (!reader->file) {
		xt_say("cannot open %s: %s", path, strerror(errno));
		return -EIO;
	}
	gzbuffer(reader->file, GZIP_BUFFER_SIZE);
	reader->properties = xt_must(json_object());
	memset(xt_bytes_room(&reader->window, XT_SCAN_PADDING), 0, XT_SCAN_PADDING);
	return 0;
}

void xt_reader_close(struct xt_reader *reader)
{
	gzclose(reader->file);
	json_decref(reader->properties);
	xt_event_free(&reader->event);
	free(reader->window.data);
}

/* Reads at least as much again as is left over, so that a long event is scanned only a few times. */
static int refill(struct xt_reader *reader)
{
	struct xt_bytes *window = &reader->window;
	size_t kept = window->length - reader->position, wanted = kept > XT_READ_SIZE ? kept : XT_READ_SIZE;
	z_off_t offset_before = gzoffset(reader->file);
	int error;

	memmove(window->data, window->data + reader->position, kept);
	reader->window_offset += reader->position;
	reader->position = 0;
	window->length = kept;

	int size = gzread(reader->file, xt_bytes_room(window, wanted + XT_SCAN_PADDING), (unsigned)wanted);
	const char *cause = gzerror(reader->file, &error);

	if (error != Z_OK && error != Z_BUF_ERROR) {
		xt_progress_clear();
		xt_say("cannot read %s after byte %" PRIu64 ": %s%s", reader->path,
		       reader->window_offset + kept,
		       error == Z_ERRNO ? "" : "its compressed data is damaged:",
		       strrchr(cause, ':') + 1 + (error == Z_ERRNO));
		return -EIO;
	}
	window->length += (size_t)xt_max(size, 0);
	memset(window->data + window->length, 0, XT_SCAN_PADDING);
	reader->is_drained = size <= 0;
	xt_progress_advance(gzoffset(reader->file) - offset_before);
	return 0;
}

static const char *expect(struct xt_reader *reader, const char *at, const char *expected)
{
	reader->scanner.fault_at = at;
	reader->scanner.expected = expected;
	return NULL;
}

/* Each step_ function returns the end of what it took, or NULL. It changes the place only if it succeeds. */

static const char *step_start(struct xt_reader *reader, const char *at)
{
	if (!xt_reader_bytes(reader) && strncmp(at, "\xef\xbb\xbf", 3) == 0)
		return at + 3;
	if (*at != '[' && *at != '{')
		return expect(reader, at, "the [ or { that a JSON trace starts with");
	reader->is_wrapped = *at == '{';
	reader->has_event_list = !reader->is_wrapped;
	reader->place = reader->is_wrapped ? AMONG_PROPERTIES : AMONG_EVENTS;
	return at + 1;
}

static const char *step_property(struct xt_reader *reader, const char *at)
{
	static const char *const kept[] = {"baseTimeNanoseconds", "distributedInfo", "host_name"};
	struct xt_scanner *scanner = &reader->scanner;

	if (*at == '}' && !reader->has_event_list)
		return expect(reader, at, "a list of events, or an object with one under \"traceEvents\"");
	if (*at == '}') {
		reader->place = AT_END;
		return at + 1;
	}

	const char *end = *at == '"' ? xt_scan_value(scanner, at) : expect(reader, at, "a key in quotes");

	if (!end)
		return NULL;

	struct xt_token key = {at + 1, (size_t)(end - at) - 2};

	end = xt_scan_space(scanner, end);
	if (*end != ':')
		return expect(reader, end, "a colon");
	at = xt_scan_space(scanner, end + 1);
	if (XT_IS(key, "traceEvents")) {
		if (*at != '[')
			return expect(reader, at, "a list of events");
		reader->has_event_list = true;
		reader->place = AMONG_EVENTS;
		return at + 1;
	}
	end = xt_scan_value(scanner, at);
	if (!end || !*end) /* a number may go on in the next block */
		return end ? expect(reader, end, "a comma or }") : NULL;
	for (size_t i = 0; i < XT_COUNT(kept); i++)
		if (key.length == strlen(kept[i]) && memcmp(key.at, kept[i], key.length) == 0)
			json_object_set_new(reader->properties, kept[i],
					    xt_token_load((struct xt_token){at, (size_t)(end - at)}));
	return end;
}

static const char *step(struct xt_reader *reader, const char *at, bool *is_event)
{
	if (*at == '{' && reader->place == AMONG_EVENTS) {
		*is_event = true;
		return xt_event_scan(&reader->event, &reader->scanner, at);
	}
	if (*at && xt_scan_space(&(struct xt_scanner){0}, at) != at)
		return xt_scan_space(&reader->scanner, at);
	if (reader->place == AT_START)
		return step_start(reader, at);
	if (reader->place == AT_END)
		return expect(reader, at, "the end of the file (`xputrace merge` joins traces)");
	if (*at == ',')
		return at + 1;
	if (reader->place == AMONG_PROPERTIES)
		return step_property(reader, at);
	if (*at != ']')
		return expect(reader, at, "a trace event, which starts with {");
	reader->place = reader->is_wrapped ? AMONG_PROPERTIES : AT_END;
	return at + 1;
}

static const char *other_format(const struct xt_reader *reader)
{
	static const struct {
		const char *magic, *advice;
	} formats[] = {
		{"\x28\xb5\x2f\xfd", "it is compressed with zstd; unpack it, or use gzip"},
		{"\xfd\x37zXZ", "it is compressed with xz; unpack it, or use gzip"},
		{"BZh", "it is compressed with bzip2; unpack it, or use gzip"},
		{"PK\x03\x04", "it is a zip archive; unpack it"},
		{"\xff\xfe", "it is in UTF-16; save it as UTF-8"},
		{"\xfe\xff", "it is in UTF-16; save it as UTF-8"},
	};
	const char *start = reader->window.data;

	if (reader->window_offset || reader->event_count)
		return NULL;
	for (size_t i = 0; i < XT_COUNT(formats); i++)
		if (xt_starts_with(start, formats[i].magic))
			return formats[i].advice;
	if (*start == '\n' && memchr(start, '\x01', reader->window.length))
		return "it looks like Perfetto's native format; this command reads JSON traces";
	return NULL;
}

static int say_fault(const struct xt_reader *reader, uint64_t line_breaks)
{
	const char *fault = reader->scanner.fault_at, *advice = other_format(reader);
	char found[QUOTED_BYTES + 1] = "";

	for (const char *at = reader->window.data + reader->position; at < fault; at++)
		line_breaks += *at == '\n';
	for (size_t i = 0; i < QUOTED_BYTES && fault[i] && fault[i] != '\n'; i++)
		found[i] = fault[i] >= ' ' && fault[i] <= '~' ? fault[i] : '?';
	xt_progress_clear();
	if (advice)
		xt_say("%s is not a JSON trace: %s", reader->path, advice);
	else
		xt_say("%s, line %" PRIu64 ", byte %" PRIu64 ": %s: expected %s, found %s%s", reader->path,
		       line_breaks + 1, reader->window_offset + (uint64_t)(fault - reader->window.data) + 1,
		       reader->event_count ? "the trace is damaged" : "not a trace", reader->scanner.expected,
		       *found   ? ""
		       : *fault ? "the end of the line"
				: "a zero byte",
		       found);
	return -EINVAL;
}

static int finish(struct xt_reader *reader)
{
	reader->is_cut = reader->place != AT_END;
	if (reader->event_count)
		return 0;
	xt_progress_clear();
	xt_say("%s is not a trace: %s", reader->path,
	       reader->place == AT_START ? "it is empty"
	       : reader->is_cut          ? "it ends before its first event"
					 : "it holds no events");
	return -ENODATA;
}

/* A crash can leave a file with zeros in place of its last blocks. */
static bool only_zeros_follow(const struct xt_reader *reader)
{
	const char *at = reader->scanner.fault_at, *end = reader->window.data + reader->window.length;

	while (at < end && !*at)
		at++;
	return at == end;
}

static int read_on(struct xt_reader *reader)
{
	if (reader->window.length - reader->position < XT_EVENT_SIZE_LIMIT)
		return refill(reader);
	xt_progress_clear();
	xt_say("%s, line %" PRIu64 ", byte %" PRIu64 ": a value is longer than the limit of %d MiB",
	       reader->path, reader->scanner.line_breaks + 1, xt_reader_bytes(reader) + 1,
	       XT_EVENT_SIZE_LIMIT >> 20);
	return -E2BIG;
}

int xt_reader_next(struct xt_reader *reader)
{
	for (;;) {
		const char *at = reader->window.data + reader->position;
		bool is_event = false;

		if (reader->place == AMONG_EVENTS && at[0] == ',' && at[1] == '\n') {
			at += 2;
			reader->position += 2;
			reader->scanner.line_breaks++;
		}

		uint64_t line_breaks = reader->scanner.line_breaks;
		const char *end = step(reader, at, &is_event);

		if (end) {
			reader->position += (size_t)(end - at);
			reader->event_count += is_event;
			if (is_event && !reader->event.is_out_of_range)
				return 1;
			reader->out_of_range_count += is_event;
			continue;
		}
		if (!only_zeros_follow(reader))
			return say_fault(reader, line_breaks);
		if (reader->is_drained)
			return finish(reader);
		/* One zero is kept, so that text after a run of them is still a fault. */
		reader->window.length = (size_t)xt_min((int64_t)reader->window.length,
						       reader->scanner.fault_at - reader->window.data + 1);
		reader->scanner.line_breaks = line_breaks;

		int error = read_on(reader);

		if (error)
			return error;
	}
}

void xt_reader_warn(const struct xt_reader *reader)
{
	if (reader->is_cut || reader->out_of_range_count)
		xt_progress_clear();
	if (reader->is_cut)
		xt_say("%s is cut off; using its %" PRIu64 " whole events", reader->path,
		       reader->event_count);
	if (reader->out_of_range_count)
		xt_say("%s: left out %" PRIu64 " events with a negative time or duration", reader->path,
		       reader->out_of_range_count);
}
