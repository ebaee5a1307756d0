#include "tools/command/recover.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/message.h"
#include "common/stamp.h"
#include "common/text.h"
#include "tools/command/explain.h"
#include "writer/closing.h"
#include "writer/drain.h"
#include "writer/events/calls.h"
#include "writer/summary.h"
#include "writer/symbols.h"

enum { TIME_LIMIT_S = 60, SECOND_WRITER = 2 };

/* Returns NULL, or why it cannot be done. */
static const char *reopen(struct xt_trace *trace)
{
	struct xt_region *region = trace->region;
	int fd = open(region->path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
	int error = fd < 0 ? -errno : xt_file_adopt(&trace->file, fd, region->path);

	if (error == -ENOENT || (!error && (trace->file.device != region->file_device ||
					    trace->file.inode != region->file_inode)))
		return "it was removed or moved while the program ran";
	if (error == -ENXIO || (!error && !trace->file.is_regular))
		return "it is not a regular file";
	if (!error)
		error = xt_file_cut(&trace->file, trace->cursor.file_size)
				?: xt_trace_open_format(trace, SECOND_WRITER);
	return error ? strerror(-error) : NULL;
}

static void finish_file(struct xt_region *region, const char *ending)
{
	static struct xt_trace trace;
	int64_t end = xt_stamp();

	trace.region = xt_region = region;
	xt_trace_resume(&trace);

	const char *obstacle = reopen(&trace);

	if (obstacle) {
		xt_say("cannot add the last records to %s: %s", region->path, obstacle);
		return;
	}

	/* A summary before its first update has no header for events to follow. */
	bool is_empty = region->format == XT_FORMAT_SUMMARY && !trace.cursor.file_size;

	xt_symbols_prepare();
	if (region->format == XT_FORMAT_SUMMARY)
		xt_summary_abandon(&trace);
	else
		xt_drain(&trace, false, true);
	xt_trace_update_clock(&trace);
	for (uint32_t i = 0; i < region->thread_count && !is_empty; i++)
		if (region->threads[i].state == XT_THREAD_LIVE)
			xt_add_open_call(&trace, &region->threads[i], end);
	xt_trace_close(&trace, ending);
}

/* In one piece, so that the lines of several ranks do not mix. */
static void explain(struct xt_region *region, const char *ending)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return;
	fprintf(out, "xputrace: process %d %s. At that point:\n", region->pid, ending);
	xt_explain(out, region);
	fclose(out);
	fwrite(text, 1, size, stderr);
	free(text);
}

/* In a child, since a program that crashed may have scribbled on its region first. One that had asked for its
 * trace to be closed, and gave up waiting for that, has ended well. */
void xt_recover(struct xt_region *region, const char *ending)
{
	bool has_exited = region->should_close && !xt_starts_with(ending, "was killed");
	pid_t child = fork();
	int status;

	if (child == 0) {
		sigset_t alarm_only;

		sigemptyset(&alarm_only);
		sigaddset(&alarm_only, SIGALRM);
		sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);
		alarm(TIME_LIMIT_S);
		xt_stamp_init();
		if (!has_exited)
			explain(region, ending);
		finish_file(region, has_exited ? NULL : ending);
		_exit(EXIT_SUCCESS);
	}
	if (child < 0 || waitpid(child, &status, 0) != child)
		xt_say("cannot recover the last records of process %d: %s", region->pid, strerror(errno));
	else if (status)
		xt_say("the last records of process %d are damaged", region->pid);
}
