/* Where a run of events came from: the process that a trace's header describes. A merged trace has a header
 * before each process's events. */
#pragma once

#include "tools/analysis/reader.h"

struct xt_origin {
	json_t *header; /* its args, which own the texts below */
	const char *host, *program, *clock;
	int rank, world_size; /* -1 if unknown */
	int64_t pid, base_ns;
	int64_t track_pid; /* of its events, which differs from `pid` if a merge replaced it */
	bool is_simulated;
	bool is_imported; /* written by another tool */
	bool is_merged;
	bool is_excerpt; /* the tracer's settings or a merge left events out */
};

/* Reads the header event that the reader is at. Returns 0, or a negative errno after saying why. */
int xt_origin_read(struct xt_origin *origin, const struct xt_reader *reader);

/* Describes a trace without a header by what torch.profiler puts beside the events. */
void xt_origin_import(struct xt_origin *origin, const struct xt_reader *reader);

/* A member of the header that holds nanoseconds, else `otherwise`. */
int64_t xt_origin_time(const struct xt_origin *origin, const char *key, int64_t otherwise);

/* Whether the times of the two can be compared. */
bool xt_origins_share_clock(const struct xt_origin *a, const struct xt_origin *b);

/* How far the realtime clock was ahead of the trace's. False if the header does not say. */
bool xt_origin_realtime_lead(const struct xt_origin *origin, int64_t *lead_ns);

/* "rank 3", or the program and its pid outside a launcher. The caller frees it. */
char *xt_origin_label(const struct xt_origin *origin);

void xt_origin_free(struct xt_origin *origin);
