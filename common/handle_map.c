/* Open addressing with linear probing, at most half full. */
#include "common/handle_map.h"

#include <stdlib.h>

#include "common/inlining.h"

static size_t slot_of(const struct xt_handle_table *table, const void *key)
{
	size_t i = xt_handle_hash(key) & table->mask;

	while (table->slots[i] && table->slots[i]->key != key)
		i = (i + 1) & table->mask;
	return i;
}

static bool make_room(struct xt_handle_map *map)
{
	struct xt_handle_table *old = map->table;
	size_t old_size = old ? old->mask + 1 : 0, size = old ? 2 * old_size : 64;

	if (2 * (map->count + 1) <= old_size)
		return true;
	struct xt_handle_table *table = calloc(1, sizeof *table + size * sizeof *table->slots);
	if (!table)
		return false;
	table->outgrown = old;
	table->mask = size - 1;
	for (size_t i = 0; i < old_size; i++) {
		struct xt_handle *record = old->slots[i];

		if (record)
			atomic_init(&table->slots[slot_of(table, record->key)], record);
	}
	map->table = table;
	return true;
}

static void recycle(struct xt_handle_map *map, struct xt_handle *record)
{
	record->key = NULL;
	record->next_free = map->free;
	map->free = record;
}

/* Closes the gap by moving later records back. A reader that misses one of them confirms under the lock. */
static void remove_locked(struct xt_handle_map *map, const void *key)
{
	struct xt_handle_table *table = map->table;
	size_t gap = table ? slot_of(table, key) : 0;

	if (!table || !table->slots[gap])
		return;
	recycle(map, table->slots[gap]);
	map->count--;
	for (size_t i = (gap + 1) & table->mask; table->slots[i]; i = (i + 1) & table->mask) {
		struct xt_handle *record = table->slots[i];

		if (((i - xt_handle_hash(record->key)) & table->mask) >= ((i - gap) & table->mask)) {
			table->slots[gap] = record;
			gap = i;
		}
	}
	table->slots[gap] = NULL;
}

void *xt_handle_map_claim(struct xt_handle_map *map, size_t size)
{
	pthread_mutex_lock(&map->lock);
	struct xt_handle *record = map->free;
	if (record)
		map->free = record->next_free;
	pthread_mutex_unlock(&map->lock);
	return record ? record : calloc(1, size);
}

void xt_handle_map_publish(struct xt_handle_map *map, void *record, const void *key)
{
	pthread_mutex_lock(&map->lock);
	remove_locked(map, key);
	if (key && make_room(map)) {
		struct xt_handle_table *table = map->table;

		((struct xt_handle *)record)->key = key;
		table->slots[slot_of(table, key)] = record;
		map->count++;
	} else {
		recycle(map, record);
	}
	pthread_mutex_unlock(&map->lock);
}

void xt_handle_map_remove(struct xt_handle_map *map, const void *key)
{
	pthread_mutex_lock(&map->lock);
	remove_locked(map, key);
	pthread_mutex_unlock(&map->lock);
}

XT_RARE void *xt_handle_map_find_slowly(struct xt_handle_map *map, const void *key)
{
	pthread_mutex_lock(&map->lock);
	void *record = xt_handle_table_find(map->table, key);
	pthread_mutex_unlock(&map->lock);
	return record;
}
