/* A summary's text as a profile. */
#pragma once

#include "tools/analysis/read/reader.h"
#include "tools/analysis/tally/profile.h"

/* Reads the rest of a file, whose current event is a summary's header, into a profile that is empty. Returns
 * 0, or a negative errno after naming the place and the cause. Either way the caller frees the profile. */
int xt_summary_read(struct xt_reader *reader, struct xt_profile *profile);
