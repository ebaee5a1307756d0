/* Gives an event the times and ids that it has in a merged trace. */
#pragma once

#include "tools/analysis/event.h"

struct xt_rewrite {
	/* For the process being merged: */
	int64_t id_offset, arrow_offset;
	size_t number; /* sets apart its ids that are strings */

	/* For the event: */
	int64_t pid, tid, start;
	bool drops_arrow;

	int64_t next_free_id; /* above every id written so far */
	struct xt_members parts;
};

/* Replaces the contents of `out`. The event's text must have no white space. */
void xt_rewrite(struct xt_rewrite *rewrite, const struct xt_read_event *event, struct xt_bytes *out);
