/* The process and thread ids of a merged trace. */
#pragma once

#include "tools/analysis/base/table.h"
#include "tools/analysis/base/values.h"

struct xt_merged_thread {
	int64_t tid;
	uint64_t kept_begins; /* for xt_cut_keeps_event */
};

/* A host process or a device, as Perfetto lists them. */
struct xt_track_group {
	int64_t pid, original_pid;
	struct xt_table threads;
	bool is_shown;                /* an event of it has been written */
	bool is_excluded;             /* a device that was not selected */
	struct xt_trace_event **held; /* copies of its metadata, until it is shown */
	size_t held_count, held_capacity;
};

/* All zero to begin with. */
struct xt_track_map {
	struct xt_table groups; /* of the process being merged, by the number or name that is their pid */
	struct xt_table used_pids;
	int64_t next_pid;
};

/* A pid is kept if it is valid and free. */
struct xt_track_group *xt_track_group_of(struct xt_track_map *map, const struct xt_value *pid, bool *is_new);

/* A tid is kept if it is valid, except that a main thread follows its process. */
struct xt_merged_thread *xt_track_thread_of(struct xt_track_group *group, const struct xt_value *tid,
					    bool *is_new);

/* From here on, pids are another process's. */
void xt_track_map_next_process(struct xt_track_map *map);

void xt_track_map_free(struct xt_track_map *map);
