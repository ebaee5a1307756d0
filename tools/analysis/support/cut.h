/* Decides what a merge or a report keeps. Times are nanoseconds since the base that the traces share. */
#pragma once

#include "common/words.h"
#include "tools/analysis/base/origin.h"

/* What to keep. All zero keeps everything. */
struct xt_selection {
	bool has_window;
	int64_t from, to;            /* nanoseconds since the earliest trace began */
	const char *ranks, *devices; /* number lists */
	const char *categories;      /* separated by commas */
	bool aligns_starts;          /* shifts the traces so that they all begin together */
	const char *ranges;          /* names, separated by commas */
};

struct xt_cut {
	const struct xt_selection *selection;
	bool drops_events; /* rather than only whole ranks */
	bool keeps_calls;
	int64_t from, to;
	struct xt_words categories, ranges; /* the selected ones */
	bool *is_seen;                      /* for each category, and then for each range */
};

/* `start` is when the earliest trace began. */
void xt_cut_init(struct xt_cut *cut, const struct xt_selection *selection, int64_t start);

bool xt_cut_keeps_process(const struct xt_cut *cut, const struct xt_origin *origin);

/* Whether the event names a device that is not selected. */
bool xt_cut_excludes_device(const struct xt_cut *cut, const struct xt_trace_event *event);

/* By time and category. A slice that overlaps the window is kept whole. `kept_begins` belongs to the event's
 * thread, and has a bit for each open B event, the innermost lowest, so that its E shares its fate. */
bool xt_cut_keeps_event(struct xt_cut *cut, const struct xt_trace_event *event, uint64_t *kept_begins);

/* Whether the call that an arrow to this event comes from may have been cut. */
bool xt_cut_breaks_arrow(const struct xt_cut *cut, const struct xt_trace_event *event);

/* Whether a range of this name is selected. Letter case and spaces at the ends do not matter. */
bool xt_cut_names_range(struct xt_cut *cut, struct xt_text name);

/* Names the selected categories and ranges that no event had. */
void xt_cut_warn(const struct xt_cut *cut);

/* Says that no event is left, or not even a process, and returns a negative errno. */
int xt_say_no_match(bool has_process);

void xt_cut_free(struct xt_cut *cut);
