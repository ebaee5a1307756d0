#include "writer/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "common/descriptor.h"
#include "common/message.h"
#include "common/stamp.h"
#include "common/worker.h"

/* The time between updates grows with the age of the process, since thousands of ranks share a file system.
 * It also keeps what updates cost to a small part of the time. */
enum { SHORTEST_PERIOD_MS = 100, LONGEST_PERIOD_MS = 30000, PERIODS_IN_AGE = 10, PERIOD_PER_COST = 200 };

_Static_assert((int)XT_SUMMARIZER_ROOM <= (int)XT_TEXT_BYTES, "the text has the room");

bool xt_summary_is_due(const struct xt_trace *trace)
{
	return trace->summary.is_stale && xt_clock_read(CLOCK_MONOTONIC) >= trace->summary.due;
}

static void plan_next(struct xt_summary_state *summary, int64_t cost_ns)
{
	int64_t now = xt_clock_read(CLOCK_MONOTONIC), longest = LONGEST_PERIOD_MS * (int64_t)XT_MILLISECOND;

	summary->began = summary->began ?: now;

	int64_t period =
		SHORTEST_PERIOD_MS * (int64_t)XT_MILLISECOND + (now - summary->began) / PERIODS_IN_AGE;

	if (period < PERIOD_PER_COST * cost_ns)
		period = PERIOD_PER_COST * cost_ns;
	summary->due = now + (period < longest ? period : longest);
}

/* As a whole file, whose closing bracket lies behind `cursor`. */
static int write_file(struct xt_trace *trace, struct xt_cursor *cursor)
{
	cursor->file_size = 0;
	cursor->gzip = (struct xt_gzip_sum){0};

	int error = xt_trace_write_text(trace, cursor, false);
	struct xt_cursor ended = *cursor;

	if (error || !trace->file.is_regular)
		return error;
	trace->text_end = xt_format_end(&trace->format, trace->text_end);
	return xt_trace_write_text(trace, &ended, true);
}

/* A hidden name beside the file. */
static int name_draft(const struct xt_region *region, char draft[PATH_MAX])
{
	const char *name = basename(region->path);
	int length = snprintf(draft, PATH_MAX, "%.*s.%.200s.%d", (int)(name - region->path), region->path,
			      name, region->pid);

	return length < PATH_MAX ? 0 : -ENAMETOOLONG;
}

/* A file that was moved or removed has no name to take over, and is written in place. */
static int replace_file(struct xt_trace *trace, struct xt_cursor *cursor)
{
	struct xt_file current = trace->file;

	if (!current.is_regular)
		return write_file(trace, cursor);
	if (!xt_file_is_at_path(&current)) {
		int error = xt_file_cut(&trace->file, trace->cursor.file_size = 0);

		return error ?: write_file(trace, cursor);
	}

	char draft[PATH_MAX];

	xt_worker_begin_blocking();

	int fd =
		name_draft(trace->region, draft) ?: xt_open_private(draft, O_WRONLY | O_CREAT | O_EXCL, 0666);
	int error = fd < 0 ? fd : xt_file_adopt(&trace->file, fd, draft);

	xt_worker_end_blocking();
	if (error)
		return error;
	error = write_file(trace, cursor);
	xt_worker_begin_blocking();
	if (!error && rename(draft, current.path))
		error = -errno;
	if (error) {
		unlink(draft);
		xt_file_let_go(&trace->file);
		trace->file = current;
	} else {
		trace->cursor = *cursor;
		trace->file.path = current.path;
		trace->region->file_device = trace->file.device;
		trace->region->file_inode = trace->file.inode;
		xt_trace_commit(trace);
		xt_file_let_go(&current);
	}
	xt_worker_end_blocking();
	return error;
}

void xt_summary_update(struct xt_trace *trace, bool is_last)
{
	struct xt_region *region = trace->region;
	struct xt_cursor moved = trace->cursor;
	int64_t before = xt_clock_read(CLOCK_THREAD_CPUTIME_ID);

	if (!is_last && !(trace->file.is_regular && trace->summary.is_stale))
		return;

	moved.in_file += moved.in_text + moved.not_written;
	moved.in_text = moved.not_written = 0;

	int error = region->file_failed && !trace->file.is_regular
			    ? -EPIPE
			    : trace->summarizer->write(region->text, &trace->text_end) ?: replace_file(trace, &moved);

	if (!error) {
		trace->cursor = moved;
	} else {
		trace->cursor.not_written += trace->cursor.in_text;
		trace->cursor.in_text = 0;
		if (!region->file_failed)
			xt_warn("cannot update %s: %s; the program goes on", region->path,
				xt_file_error(error));
	}
	trace->summary.is_stale = region->file_failed = error;
	trace->text_end = region->text;
	xt_trace_commit(trace);
	plan_next(&trace->summary, xt_clock_read(CLOCK_THREAD_CPUTIME_ID) - before);
}

void xt_summary_abandon(struct xt_trace *trace)
{
	char draft[PATH_MAX];

	xt_count_lost(XT_LOST_AFTER_LAST_UPDATE, trace->cursor.in_text);
	trace->cursor.in_text = 0;
	if (!name_draft(trace->region, draft))
		unlink(draft);
}
