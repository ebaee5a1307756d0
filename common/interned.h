/* One value for each distinct key, for good. Finding a known one takes no lock. */
#pragma once

#include "common/handle_map.h"

/* All zero is an empty table. */
struct xt_interned {
	pthread_mutex_t lock; /* for additions */
	struct xt_handle_map by_hash;
};

/* The table keeps no keys: a value holds its own, and `matches` compares the two. Without it, keys of one
 * hash count as the same. */
struct xt_interned_key {
	uint64_t hash;
	const void *bytes;
	size_t size;
	bool (*matches)(const struct xt_interned_key *key, uintptr_t value);
};

/* 0 if there is none. */
uintptr_t xt_interned_find(struct xt_interned *table, const struct xt_interned_key *key);

/* Returns the key's value, which is another thread's if that came first; 0 without memory. */
uintptr_t xt_interned_add(struct xt_interned *table, const struct xt_interned_key *key, uintptr_t value);
