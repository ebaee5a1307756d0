/* Streams the events of a trace in any format that can be read, from this or another tool. */
#pragma once

#include "tools/analysis/base/origin.h"
#include "tools/analysis/read/dialects.h"
#include "tools/analysis/read/file.h"

struct xt_reader {
	struct xt_read_event current;
	struct xt_trace_file file;
	bool is_ours;         /* the current event follows a header that the tracer wrote */
	bool takes_summaries; /* else one is refused */
	bool is_summary;
	uint64_t untimed_count; /* events that were left out for a negative time, or none */

	const struct xt_input_format *format;
	void *state;
	struct xt_dialects dialects;
};

/* Whether a regular file holds Perfetto's native format, whatever its name. */
bool xt_trace_is_native(const char *path);

/* "-" is the standard input. Returns 0, or a negative errno after saying why. */
int xt_reader_open(struct xt_reader *reader, const char *path);

/* Returns 1 with the next event, 0 at the end, or a negative errno after naming the place and the cause. */
int xt_reader_next(struct xt_reader *reader);

/* For a trace without a header: describes its process by what has been read so far. */
void xt_reader_import(const struct xt_reader *reader, uint32_t pid, struct xt_origin *origin);

/* At the end: warns of what was cut off or left out. A rank that is killed early leaves a file without
 * events, which must not stand in the way of the others, so that is an error only if the file `is_alone`.
 * Returns 0, or a negative errno after saying why. */
int xt_reader_conclude(const struct xt_reader *reader, bool is_alone);

void xt_reader_close(struct xt_reader *reader);

/* For when every one of several files was without events. Says so, and returns a negative errno. */
int xt_say_no_events(void);
