/* What adds up a process's events for the summary format. The report's tallies do that, and they lie above
 * the writer, so it is handed them. There is one for the process, and one thread uses it at a time. */
#pragma once

#include "writer/formats/event.h"

enum { XT_SUMMARIZER_ROOM = 8 << 20 };

/* Both that return an int return 0 or a negative errno. */
struct xt_summarizer {
	int (*begin)(void);
	void (*add)(struct xt_trace_event *event);
	/* Takes a call without values, like one whose event has got these `rows`. */
	void (*add_call_again)(const void *rows, int64_t start, int64_t end);
	/* Writes all so far as JSON events, without the closing bracket. More events may be added afterwards.
	 */
	int (*write)(char *room, char **end);
	/* A bit for each xt_call_kind whose parameters it reads. It reads all of MPI's, and of other calls
	 * only numWaitEvents.
	 */
	unsigned parameter_kinds;
};
