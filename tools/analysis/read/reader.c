#include "tools/analysis/read/reader.h"

#include <errno.h>
#include <inttypes.h>

#include "common/message.h"
#include "common/text.h"
#include "common/trace_format.h"
#include "tools/analysis/base/summary_format.h"
#include "tools/analysis/read/json.h"
#include "tools/analysis/read/native.h"
#include "tools/analysis/support/progress.h"

/* Up to a NULL. A file that none recognises is read as JSON, and so gets the place where it stops being that.
 */
static const struct xt_input_format *const formats[] = {&xt_json_input, &xt_native_input, NULL};

bool xt_trace_is_native(const char *path)
{
	char bytes[4096];
	gzFile file = gzopen(path, "rbe");
	int size = file ? gzread(file, bytes, sizeof bytes) : 0;

	gzclose(file);
	return size > 0 && xt_native_input.recognises(&(struct xt_bytes){bytes, (size_t)size, 0});
}

/* Why a file that begins like this cannot be read, or NULL. */
static const char *advice_on(const struct xt_bytes *beginning)
{
	static const struct {
		const char *magic, *advice;
	} others[] = {
		{"\x28\xb5\x2f\xfd", "it is compressed with zstd; unpack it, or use gzip"},
		{"\xfd\x37zXZ", "it is compressed with xz; unpack it, or use gzip"},
		{"BZh", "it is compressed with bzip2; unpack it, or use gzip"},
		{"PK\x03\x04", "it is a zip archive; unpack it"},
		{"\xff\xfe", "it is in UTF-16; save it as UTF-8"},
		{"\xfe\xff", "it is in UTF-16; save it as UTF-8"},
	};

	for (size_t i = 0; i < XT_COUNT(others); i++)
		if (xt_starts_with(beginning->data, others[i].magic))
			return others[i].advice;
	return NULL;
}

int xt_reader_open(struct xt_reader *reader, const char *path)
{
	*reader = (struct xt_reader){0};

	int error = xt_trace_file_open(&reader->file, path);
	const char *advice = error ? NULL : advice_on(&reader->file.window);

	if (advice) {
		xt_progress_clear();
		xt_say("%s cannot be read as a trace: %s", path, advice);
		xt_trace_file_close(&reader->file);
		return -EINVAL;
	}
	if (error)
		return error;
	reader->format = &xt_json_input;
	for (const struct xt_input_format *const *format = formats; *format; format++)
		if ((*format)->recognises(&reader->file.window))
			reader->format = *format;
	reader->state = xt_must(calloc(1, reader->format->state_size));
	XT_RESERVE(reader->current.args.items, reader->current.args.capacity, 1);
	XT_RESERVE(reader->current.others.items, reader->current.others.capacity, 1);
	return 0;
}

static int begin_process(struct xt_reader *reader, const struct xt_trace_event *header)
{
	int64_t format = xt_as_count(XT_ARG(header, "format"), -1), base_ns;

	reader->is_ours = !xt_is_true(XT_ARG(header, "imported"));
	xt_dialects_free(&reader->dialects);
	if (reader->file.event_count == 1)
		reader->is_summary = XT_ARG(header, XT_SUMMARY_MARK);
	if (XT_ARG(header, XT_SUMMARY_MARK) && !(reader->is_summary && reader->takes_summaries)) {
		xt_progress_clear();
		xt_say("%s is a summary, and this needs a trace's timeline; a summary can be reported on or "
		       "compared only whole, or added to others with `xputrace export --format summary`",
		       reader->file.path);
		return -EINVAL;
	}
	if (format == XT_FORMAT_VERSION && xt_as_exact(XT_ARG(header, "base_ns"), &base_ns) && base_ns >= 0)
		return 1;
	xt_progress_clear();
	if (format > XT_FORMAT_VERSION)
		xt_say("%s is in trace format %" PRId64
		       ", and this xputrace reads format %d; use a newer one",
		       reader->file.path, format, XT_FORMAT_VERSION);
	else
		xt_say("%s, event %" PRIu64 ": the xputrace header has no valid \"%s\"", reader->file.path,
		       reader->file.event_count, format == XT_FORMAT_VERSION ? "base_ns" : "format");
	return -EINVAL;
}

int xt_reader_next(struct xt_reader *reader)
{
	const struct xt_trace_event *event = &reader->current.event;
	int status;

	while ((status = reader->format->next(reader->state, &reader->file, &reader->current)) > 0) {
		reader->file.event_count++;
		if (xt_event_is_header(event))
			return begin_process(reader, event);
		if (event->start >= 0 && event->end >= event->start) {
			if (!reader->is_ours)
				xt_dialects_translate(&reader->dialects, &reader->current);
			break;
		}
		reader->untimed_count++;
	}
	return status;
}

static struct xt_value *put_known(struct xt_value *at, struct xt_text key, int64_t number)
{
	return xt_put(at, key, number < 0 ? XT_VALUE_NULL : XT_VALUE_UNSIGNED, (uint64_t)number);
}

void xt_reader_import(const struct xt_reader *reader, uint32_t pid, struct xt_origin *origin)
{
	const struct xt_trace_file *file = &reader->file;
	struct xt_value values[8], *at = put_known(values, XT_PLAIN("format"), XT_FORMAT_VERSION);

	at = xt_put_text(at, XT_PLAIN("clock"), XT_PLAIN("realtime"));
	at = put_known(at, XT_PLAIN("base_ns"), xt_max(file->said.base_ns, 0));
	at = xt_put_text(at, XT_PLAIN("host"), xt_text_of_string(file->said.host ?: reader->dialects.host ?: ""));
	at = xt_put_text(at, XT_PLAIN("program"), xt_text_of_string(basename(file->path)));
	at = put_known(at, XT_PLAIN("rank"), xt_max(file->said.rank, reader->dialects.rank_plus_one - 1));
	at = put_known(at, XT_PLAIN("world_size"), file->said.world_size);
	at = xt_put(at, XT_PLAIN("imported"), XT_VALUE_BOOL, true);
	if (xt_origin_set(origin, &(struct xt_trace_event){.phase = XT_PHASE_METADATA,
							   .name = XT_PLAIN("xputrace"),
							   .pid = pid,
							   .values = values,
							   .values_end = at}))
		xt_out_of_memory();
}

int xt_reader_conclude(const struct xt_reader *reader, bool is_alone)
{
	const struct xt_trace_file *file = &reader->file;
	const char *emptiness = !file->is_cut                               ? "holds no events"
				: file->window_offset + file->window.length ? "ends before its first event"
									    : "is empty";

	if (file->is_cut || reader->untimed_count || !file->event_count)
		xt_progress_clear();
	if (!file->event_count) {
		xt_say(is_alone ? "%s is not a trace: it %s" : "%s %s, and is left out", file->path,
		       emptiness);
		return is_alone ? -ENODATA : 0;
	}
	if (file->is_cut)
		xt_say("%s is cut off; using its %" PRIu64 " whole events", file->path, file->event_count);
	if (reader->untimed_count)
		xt_say("%s: left out %" PRIu64 " events with a negative time or duration, or none",
		       file->path, reader->untimed_count);
	return 0;
}

int xt_say_no_events(void)
{
	xt_say("none of the files holds an event");
	return -ENODATA;
}

void xt_reader_close(struct xt_reader *reader)
{
	reader->format->release(reader->state);
	free(reader->state);
	xt_trace_file_close(&reader->file);
	xt_dialects_free(&reader->dialects);
	free(reader->current.args.items);
	free(reader->current.others.items);
}
