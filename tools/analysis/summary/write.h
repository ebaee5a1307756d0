/* A profile as a summary's text. */
#pragma once

#include "tools/analysis/summary/text.h"

/* With the events that end it, a process's summary stays under 1 MB. */
enum { XT_SUMMARY_SIZE = 960000 };

/* Writes one process's piece of the file, which for the first includes the totals of all. After the last
 * piece only the closing bracket is missing. Rows of the profile are folded until the piece fits into `most`
 * bytes. `room` has XT_SUMMARY_ROOM(most). Returns the end, or NULL if no folding is enough. */
char *xt_summary_write(struct xt_profile *profile, size_t process_index, char *room, size_t most);
