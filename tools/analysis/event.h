/* One event of a Chrome trace, as pieces of the text it was read from. */
#pragma once

#include "tools/analysis/token.h"

/* All zero to begin with, and then reused for one event after another. */
struct xt_read_event {
	struct xt_token text;
	struct xt_members fields, args;
	struct xt_token name, category, pid, tid;
	char phase;
	bool has_time, is_irregular;
	int64_t start, duration; /* nanoseconds; neither is negative, and their sum is below XT_VALUE_LIMIT */
	bool is_out_of_range;    /* its time was negative, which Perfetto drops too */
};

#define XT_ARG(event, literal) XT_MEMBER(&(event)->args, literal)

/* Reads the object at `at`. Returns its end, or NULL with the fault in the scanner. */
const char *xt_event_scan(struct xt_read_event *event, struct xt_scanner *scanner, const char *at);

/* Reads a buffer that holds just one event and is known to be sound, such as one that we wrote. */
void xt_event_rescan(struct xt_read_event *event, struct xt_bytes *text);

static inline bool xt_event_is_header(const struct xt_read_event *event)
{
	return event->phase == 'M' && XT_IS_STRING(event->name, "xputrace");
}

void xt_event_free(struct xt_read_event *event);
