/* Finds the record of a handle without a lock. Records belong to the map and their memory is never freed,
 * only reused, so a reader that races with a removal still reads a record, and can tell by its key that it is
 * not the one it wants. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/inlining.h"

/* The first member of every record. */
struct xt_handle {
	_Atomic(const void *) key;
	struct xt_handle *next_free;
};

struct xt_handle_table {
	struct xt_handle_table *outgrown; /* kept, since a reader may still be in it */
	size_t mask;
	_Atomic(struct xt_handle *) slots[];
};

/* All zero is an empty map. */
struct xt_handle_map {
	_Atomic(struct xt_handle_table *) table;
	pthread_mutex_t lock; /* a leaf: taken by every change, and to confirm a miss */
	size_t count;
	struct xt_handle *free;
};

/* A record for the caller to fill and then publish, or NULL without memory. It is zero if new, and else as
 * its last user left it. All records of a map have one size. */
void *xt_handle_map_claim(struct xt_handle_map *map, size_t size);

/* Replaces any record that has this key. Without memory the record is taken back, and is not found later. */
void xt_handle_map_publish(struct xt_handle_map *map, void *record, const void *key);

/* The record may be reused at once. */
void xt_handle_map_remove(struct xt_handle_map *map, const void *key);

void *xt_handle_map_find_slowly(struct xt_handle_map *map, const void *key);

static inline size_t xt_handle_hash(const void *key)
{
	return (size_t)((uintptr_t)key * 0x9e3779b97f4a7c15u >> 32);
}

static inline void *xt_handle_table_find(struct xt_handle_table *table, const void *key)
{
	for (size_t i = xt_handle_hash(key);; i++) {
		struct xt_handle *record =
			atomic_load_explicit(&table->slots[i & table->mask], memory_order_acquire);

		if (XT_SELDOM(!record) ||
		    XT_USUALLY(atomic_load_explicit(&record->key, memory_order_acquire) == key))
			return record;
	}
}

/* The record of this key, or NULL. */
static inline void *xt_handle_map_find(struct xt_handle_map *map, const void *key)
{
	struct xt_handle_table *table = atomic_load_explicit(&map->table, memory_order_acquire);

	if (!key || XT_SELDOM(!table))
		return NULL;
	void *record = xt_handle_table_find(table, key);
	return record ? record : xt_handle_map_find_slowly(map, key);
}

/* For a map that is not empty. */
static inline void xt_handle_map_prefetch(struct xt_handle_map *map, const void *key)
{
	struct xt_handle_table *table = atomic_load_explicit(&map->table, memory_order_acquire);

	__builtin_prefetch(&table->slots[xt_handle_hash(key) & table->mask]);
}
