#include "tools/analysis/tracks.h"

/* Both are above any id that Linux gives out, and the second is above the tracer's own tracks. */
enum { FIRST_NEW_PID = (1 << 22) + 1, FIRST_NEW_TID = 1 << 30 };

/* -1 unless the token is a number that Perfetto takes as it is. An absent one is 0. */
static int64_t id_of(struct xt_token token)
{
	int64_t id = !token.length ? 0 : *token.at == '"' ? -1 : xt_token_count(token, -1);

	return id <= INT32_MAX ? id : -1;
}

static bool claim_pid(struct xt_track_map *map, int64_t pid)
{
	size_t used = map->used_pids.count;

	xt_table_get(&map->used_pids, &pid, sizeof pid, 0);
	return map->used_pids.count > used;
}

static void *get(struct xt_table *table, struct xt_token key, size_t record_size, bool *is_new)
{
	size_t known = table->count;
	void *record = xt_table_get(table, key.at ?: "0", key.length ?: 1, record_size);

	*is_new = table->count > known;
	return record;
}

struct xt_track_group *xt_track_group_of(struct xt_track_map *map, struct xt_token pid, bool *is_new)
{
	struct xt_track_group *group = get(&map->groups, pid, sizeof *group, is_new);

	if (*is_new) {
		group->pid = group->original_pid = id_of(pid);
		while (group->pid <= 0 || !claim_pid(map, group->pid))
			group->pid = FIRST_NEW_PID + map->next_pid++;
	}
	return group;
}

struct xt_merged_thread *xt_track_thread_of(struct xt_track_group *group, struct xt_token tid, bool *is_new)
{
	struct xt_merged_thread *thread = get(&group->threads, tid, sizeof *thread, is_new);

	if (*is_new) {
		thread->tid = id_of(tid);
		if (thread->tid < 0)
			thread->tid = FIRST_NEW_TID + (int64_t)group->threads.count;
		else if (thread->tid && thread->tid == group->original_pid && thread->tid < FIRST_NEW_PID)
			thread->tid = group->pid;
	}
	return thread;
}

static void free_group(void *record)
{
	struct xt_track_group *group = record;

	xt_table_free(&group->threads, NULL);
	free(group->held.data);
}

void xt_track_map_next_process(struct xt_track_map *map)
{
	xt_table_free(&map->groups, free_group);
}

void xt_track_map_free(struct xt_track_map *map)
{
	xt_track_map_next_process(map);
	xt_table_free(&map->used_pids, NULL);
}
