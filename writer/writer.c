#include "writer/writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/launcher.h"
#include "common/libc.h"
#include "common/message.h"
#include "common/output_path.h"
#include "common/process_state.h"
#include "common/rank.h"
#include "common/simulated.h"
#include "common/stamp.h"
#include "common/text.h"
#include "common/trace_clock.h"
#include "writer/buffer.h"
#include "writer/closing.h"
#include "writer/drain.h"
#include "writer/summary.h"

enum { CLOCK_TOLERANCE_NS = 40, FLUSH_PERIOD = 25 * XT_MILLISECOND };

static struct writer {
	struct xt_trace *trace;
	struct xt_file region_file;
	size_t notes_written;
	int64_t last_flush;
	atomic_uint flushers; /* threads that wait for the file to be up to date */
} writer XT_PROCESS_STATE;

/* Returns the base. */
static int64_t start_clock(struct xt_region *region, const struct xt_trace_clock *clock)
{
	int64_t first = clock->first.ns + clock->offset, base = first - first % XT_BASE_PERIOD;

	region->system_clock = clock->system;
	region->clock_offset = clock->offset - base;
	xt_clock_map_init(&region->clock, (struct xt_clock_pair){clock->first.stamp, first - base},
			  1 / xt_stamps_per_ns(xt_stamp_pair(CLOCK_MONOTONIC_RAW)), XT_MILLISECOND,
			  CLOCK_TOLERANCE_NS);
	return base;
}

/* As strings, which no reader rounds. */
static struct xt_value *put_clock_leads(struct xt_value *at, const struct xt_trace_clock *clock,
					char texts[][24])
{
	at = xt_put(at, XT_PLAIN("clocks_ahead_ns"), XT_VALUE_OBJECT, 0);
	for (enum xt_clock_kind kind = 0; kind <= XT_CLOCK_TAI; kind++) {
		snprintf(texts[kind], sizeof *texts, "%" PRId64,
			 kind == clock->kind
				 ? 0
				 : xt_clock_lead(xt_system_clock(kind), clock->system) - clock->offset);
		at = xt_put_text(at, xt_text_of_string(xt_clock_name(kind)), xt_text_of_string(texts[kind]));
	}
	return xt_put_end(at, XT_VALUE_OBJECT);
}

static void add_header(struct xt_trace *trace, const struct xt_trace_clock *clock, int64_t base,
		       const struct xt_settings *settings)
{
	const char *program = program_invocation_short_name;
	uint32_t pid = (uint32_t)trace->region->pid;
	char host[HOST_NAME_MAX + 1] = "", base_text[24], leads[XT_CLOCK_TAI + 1][24],
				  title[NAME_MAX + 32] = "";
	int rank = xt_rank();

	gethostname(host, sizeof host - 1);
	snprintf(base_text, sizeof base_text, "%" PRId64, base);

	struct xt_value *at =
		xt_put(trace->values.items, XT_PLAIN("format"), XT_VALUE_UNSIGNED, XT_FORMAT_VERSION);

	at = xt_put_text(at, XT_PLAIN("clock"), xt_text_of_string(xt_clock_name(clock->kind)));
	at = xt_put_text(at, XT_PLAIN("base_ns"), xt_text_of_string(base_text));
	at = xt_put_text(at, XT_PLAIN("host"), xt_text_of_string(host));
	at = xt_put_text(at, XT_PLAIN("program"), xt_text_of(program, strnlen(program, NAME_MAX)));
	at = xt_put(at, XT_PLAIN("rank"), rank < 0 ? XT_VALUE_NULL : XT_VALUE_SIGNED, (uint64_t)rank);
	if (xt_world_size() > 0)
		at = xt_put(at, XT_PLAIN("world_size"), XT_VALUE_SIGNED, (uint64_t)xt_world_size());
	if (settings->ranks)
		at = xt_put_text(at, XT_PLAIN("ranks"), xt_text_of_string(settings->ranks));
	if (settings->calls.count || settings->kernels.count || settings->starts_paused ||
	    settings->delay_ns || settings->duration_ns || settings->capture_range || settings->keep_ns ||
	    settings->keep_bytes)
		at = xt_put(at, XT_PLAIN("excerpt"), XT_VALUE_BOOL, true);
	at = xt_put(at, XT_PLAIN("simulated"), XT_VALUE_BOOL, xt_driver_is_simulated());
	at = xt_put_text(at, XT_PLAIN("version"), XT_PLAIN(XT_VERSION));
	at = put_clock_leads(at, clock, leads);
	xt_trace_add_metadata(trace, XT_PLAIN("xputrace"), pid, 0, at);

	xt_append(title, sizeof title, "%.*s", NAME_MAX, program);
	if (rank >= 0)
		xt_append(title, sizeof title, " (rank %d)", rank);
	xt_trace_name_track(trace, pid, 0, title, 0);
	xt_trace_commit(trace);
}

static void add_notes(struct xt_trace *trace)
{
	for (const char *note; (note = xt_note(writer.notes_written)); writer.notes_written++) {
		struct xt_trace_event event = {
			.phase = XT_PHASE_INSTANT,
			.name = XT_PLAIN("xputrace_note"),
			.pid = (uint32_t)trace->region->pid,
			.tid = (uint32_t)trace->region->pid,
			.values = trace->values.items,
			.values_end =
				xt_put_text(trace->values.items, XT_PLAIN("text"), xt_text_of_string(note)),
		};

		xt_trace_update_clock(trace);
		event.start = xt_trace_time(trace, xt_stamp());
		xt_trace_add(trace, &event);
		xt_trace_commit(trace);
	}
}

/* Full batches are written as they fill. Fewer and larger writes of the rest also compress better. */
static bool is_flush_due(void)
{
	int64_t now = xt_clock_read(CLOCK_MONOTONIC);

	if (now - writer.last_flush < FLUSH_PERIOD)
		return false;
	writer.last_flush = now;
	return true;
}

static void flush(struct xt_trace *trace, bool is_awaited)
{
	if (!trace->summarizer) {
		xt_trace_flush(trace);
		return;
	}
	if (is_awaited || xt_summary_is_due(trace))
		xt_summary_update(trace, false);
	xt_log_flush(trace->log);
}

static bool write_records(void)
{
	struct xt_trace *trace = writer.trace;
	bool closing = xt_region->should_close, is_awaited = writer.flushers;

	if (trace->region->is_closed) {
		if (closing)
			return false;
		xt_trace_reopen(trace);
	}

	trace->region->window.end = xt_stamp();

	bool found = xt_drain(trace, is_awaited, closing);

	add_notes(trace);
	if (closing)
		xt_trace_close(trace, NULL);
	else if (is_awaited || is_flush_due())
		flush(trace, is_awaited);
	return found;
}

static bool write_pass(void)
{
	xt_chunks_begin_pass();

	bool found = write_records();

	xt_chunks_end_pass();
	if (!found && !xt_region->should_close)
		xt_chunks_prepare();
	return found;
}

static int create_file(struct xt_trace *trace, const char *template, const char *directory)
{
	static const char *const suffixes[] = {
		".json", [XT_FORMAT_JSON] = ".json", [XT_FORMAT_PERFETTO] = ".pftrace",
		[XT_FORMAT_SUMMARY] = ".summary"};
	struct xt_region *region = trace->region;
	char *path;
	int fd = xt_output_create(template, directory, suffixes[region->format], &path);

	snprintf(region->path, sizeof region->path, "%s", path ? path : "the trace");
	free(path);

	int error = fd < 0 ? fd : xt_file_adopt(&trace->file, fd, region->path);

	region->file_device = trace->file.device;
	region->file_inode = trace->file.inode;
	if (error)
		xt_warn("cannot create %s: %s; the program runs untraced", region->path,
			error == -ENXIO ? "nothing is reading from it" : xt_error_text(-error));
	return error;
}

int xt_writer_start(const struct xt_settings *settings, const struct xt_trace_clock *clock,
		    const char *directory, const struct xt_summarizer *summarizer)
{
	struct xt_trace *trace = writer.trace = calloc(1, sizeof *trace);
	int region_fd = -1, error = trace ? xt_region_create(&region_fd) : -ENOMEM;

	if (!error) {
		trace->region = xt_region;
		xt_region->window = (struct xt_window){.most_ns = settings->keep_ns,
						       .most_bytes = (uint64_t)settings->keep_bytes};
		xt_region->format = settings->format;
		xt_trace_resume(trace);
		if (region_fd >= 0)
			xt_file_adopt(&writer.region_file, region_fd, NULL);
		error = create_file(trace, settings->output, directory);
		if (error)
			return error;
		if (xt_is_summary_output(settings->format, xt_region->path)) {
			xt_region->format = XT_FORMAT_SUMMARY;
			xt_region->window = (struct xt_window){0};
			trace->summarizer = summarizer;
			error = summarizer->begin();
		}
		error = error ?: xt_trace_open_format(trace, 1);
	}
	if (!error) {
		add_header(trace, clock, start_clock(xt_region, clock), settings);
		trace->log = xt_log_open(settings, directory, xt_trace_time(trace, clock->first.stamp));
		if (!trace->log)
			trace->repeats = calloc(1, sizeof *trace->repeats);
		xt_launcher_announce(region_fd >= 0 ? writer.region_file.fd : -1, xt_region->segment);
		error = xt_worker_start(&xt_writer_thread, "xputrace-write", write_pass);
	}
	if (error)
		xt_warn("cannot start: %s; the program runs untraced", xt_error_text(-error));
	return error;
}

void xt_writer_flush(void)
{
	writer.flushers++;
	xt_worker_await(&xt_writer_thread, XT_WRITER_PATIENCE);
	writer.flushers--;
}

void xt_writer_close(void)
{
	xt_region->should_close = true;
	if (!xt_worker_await(&xt_writer_thread, XT_WRITER_PATIENCE))
		xt_say("gave up waiting to write %s, which is incomplete", xt_region->path);
}

void xt_writer_reopen(void)
{
	xt_region->should_close = false;
	xt_worker_await(&xt_writer_thread, XT_WRITER_PATIENCE);
}

void xt_writer_after_fork(void)
{
	if (writer.trace) {
		xt_file_let_go(&writer.trace->file);
		xt_log_after_fork(writer.trace->log);
	}
	xt_file_let_go(&writer.region_file);
	xt_region_abandon();
}
