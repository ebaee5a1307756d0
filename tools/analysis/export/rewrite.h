/* Gives an event the ids that it has in a merged trace. */
#pragma once

#include "tools/analysis/read/event.h"

struct xt_rewrite {
	/* For the process being merged: */
	int64_t id_offset, arrow_offset;
	size_t number; /* sets apart its ids that are texts */

	int64_t next_free_id; /* above every id written so far */
	char *text_id;        /* of the latest event; the caller frees it in the end */
};

void xt_rewrite_ids(struct xt_rewrite *rewrite, struct xt_read_event *read);
