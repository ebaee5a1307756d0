/* Where a run of events came from: the process that a trace's header describes. A merged trace has a header
 * before each process's events. */
#pragma once

#include "tools/analysis/base/values.h"

struct xt_origin {
	struct xt_trace_event *header; /* a copy, which owns the texts below; NULL until one is set */
	const char *host, *program, *clock;
	int rank, world_size; /* -1 if unknown */
	int64_t pid;          /* which differs from its events' if a merge replaced that */
	int64_t base_ns;
	bool is_simulated;
	bool is_imported; /* written by another tool */
	bool is_merged;
	bool is_excerpt; /* the tracer's settings or a merge left events out */
};

/* Replaces what the origin held, which is all zero to begin with. Returns 0 or -ENOMEM. */
int xt_origin_set(struct xt_origin *origin, const struct xt_trace_event *header);

/* Whether the times of the two can be compared. */
bool xt_origins_share_clock(const struct xt_origin *a, const struct xt_origin *b);

/* How far the realtime clock was ahead of the trace's. False if the header does not say. */
bool xt_origin_realtime_lead(const struct xt_origin *origin, int64_t *lead_ns);

/* The trace's base on the realtime clock, or on its own if the header does not say how they differ. */
int64_t xt_origin_realtime_base(const struct xt_origin *origin);

struct xt_label {
	char text[320];
};

/* "rank 3", or the program and its pid outside a launcher. */
struct xt_label xt_origin_label(const struct xt_origin *origin);

void xt_origin_free(struct xt_origin *origin);
