#include "tools/analysis/tally/stalls.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/hash.h"

/* Kernels of one name may come from different sources, so the file and line are part of the key. */
static void add_reason(struct xt_profile *profile, struct xt_table *places,
		       const struct xt_trace_event *event, struct xt_text reason, int64_t samples)
{
	const struct xt_value *address = XT_ARG(event, "address");
	struct xt_text file = xt_as_text(XT_ARG(event, "file"));
	struct xt_stall_totals first = {.place = address ? (int64_t)(xt_as_address(address) % XT_VALUE_LIMIT)
							 : xt_as_count(XT_ARG(event, "offset"), 0),
					.line = xt_as_count(XT_ARG(event, "line"), 0),
					.is_address = address};
	char key[sizeof first.reason + 64];

	snprintf(first.reason, sizeof first.reason, "%.*s", (int)reason.length, reason.bytes);
	snprintf(key, sizeof key, "%s %" PRIx64 " %" PRIx64 ":%" PRId64, first.reason, first.place,
		 xt_hash(file.bytes, file.length, 0), first.line);

	struct xt_stall_totals *stall =
		xt_profile_row(profile, places, xt_text_of_string(key), sizeof *stall);

	if (!stall)
		return;
	if (!stall->samples) {
		*stall = first;
		stall->file = file.length ? calloc(file.length + 1, 1) : NULL;
		if (stall->file)
			memcpy(stall->file, file.bytes, file.length);
		profile->lacks_memory |= file.length && !stall->file;
	}
	stall->samples = xt_sum(stall->samples, samples);
}

void xt_tally_stalls(struct xt_profile *profile, const struct xt_trace_event *event)
{
	struct xt_kernel_stalls *kernel =
		xt_profile_row(profile, &profile->stalls, event->name, sizeof *kernel);
	const struct xt_value *reasons = kernel ? XT_ARG(event, "samples") : NULL;

	for (XT_EACH_PART(reason, reasons)) {
		int64_t samples = xt_as_count(reason, 0);

		if (samples && reason->key && !XT_IS(xt_value_key(reason), "Active")) {
			kernel->samples = xt_sum(kernel->samples, samples);
			add_reason(profile, &kernel->places, event, xt_value_key(reason), samples);
		}
	}
}
