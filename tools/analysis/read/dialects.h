/* Gives the events of other tools the categories and arguments of format 1, so that nothing after the reader
 * needs to know whose they were: those of unitrace, and of Kineto before it renamed its categories. */
#pragma once

#include "tools/analysis/base/table.h"
#include "tools/analysis/read/event.h"

/* All zero to begin with. */
struct xt_dialects {
	struct xt_table devices; /* unitrace's: the index of each, by its pid */
	int64_t rank_plus_one;   /* the rank that unitrace names, or 0 */
	char *host;              /* the host that it names, or NULL */
};

/* Takes every event of another tool's process. One that is already in format 1 stays as it is. */
void xt_dialects_translate(struct xt_dialects *dialects, struct xt_read_event *read);

/* Leaves it ready for another process. */
void xt_dialects_free(struct xt_dialects *dialects);
