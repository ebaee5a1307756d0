/* Fills records from a summary's values, by their fields. Unknown members are skipped, and missing ones stay
 * zero. */
#pragma once

#include "tools/analysis/tally/profile.h"

struct xt_record_reader {
	struct xt_profile *profile; /* has the tables' limits */
	const char *member, *fault; /* after a failure: "count" and "is not a whole number" */
};

/* After a failure the record is good only for freeing. */
bool xt_read_members(struct xt_record_reader *reader, const struct xt_fields *fields, void *record,
		     const struct xt_value *first, const struct xt_value *end);
