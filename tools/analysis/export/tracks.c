#include "tools/analysis/export/tracks.h"

#include "common/trace_format.h"
#include "tools/analysis/support/alloc.h"

/* Above the tracer's own tracks. */
enum { FIRST_NEW_TID = 1 << 30 };

/* -1 unless the value is a number that Perfetto takes as it is. */
static int64_t id_of(const struct xt_value *value)
{
	int64_t id = xt_as_count(value, -1);

	return id <= INT32_MAX ? id : -1;
}

static bool claim_pid(struct xt_track_map *map, int64_t pid)
{
	size_t used = map->used_pids.count;

	xt_must(xt_table_get(&map->used_pids, &pid, sizeof pid, 0));
	return map->used_pids.count > used;
}

static void *get(struct xt_table *table, const struct xt_value *key, size_t record_size, bool *is_new)
{
	size_t known = table->count;
	void *record =
		xt_must(xt_is_text(key) ? xt_table_get(table, key->text, key->text_length, record_size)
					: xt_table_get(table, &key->number, sizeof key->number, record_size));

	*is_new = table->count > known;
	return record;
}

struct xt_track_group *xt_track_group_of(struct xt_track_map *map, const struct xt_value *pid, bool *is_new)
{
	struct xt_track_group *group = get(&map->groups, pid, sizeof *group, is_new);

	if (*is_new) {
		group->pid = group->original_pid = id_of(pid);
		while (group->pid <= 0 || !claim_pid(map, group->pid))
			group->pid = XT_FIRST_SYNTHETIC_ID + map->next_pid++;
	}
	return group;
}

struct xt_merged_thread *xt_track_thread_of(struct xt_track_group *group, const struct xt_value *tid,
					    bool *is_new)
{
	struct xt_merged_thread *thread = get(&group->threads, tid, sizeof *thread, is_new);

	if (*is_new) {
		thread->tid = id_of(tid);
		if (thread->tid < 0)
			thread->tid = FIRST_NEW_TID + (int64_t)group->threads.count;
		else if (thread->tid && thread->tid == group->original_pid &&
			 thread->tid < XT_FIRST_SYNTHETIC_ID)
			thread->tid = group->pid;
	}
	return thread;
}

static void free_group(void *record)
{
	struct xt_track_group *group = record;

	xt_table_free(&group->threads, NULL);
	while (group->held_count)
		free(group->held[--group->held_count]);
	free(group->held);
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
