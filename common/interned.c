#include "common/interned.h"

struct interned_value {
	struct xt_handle handle;
	uintptr_t value;
};

/* If there is none, *place is where it belongs. */
static uintptr_t find(struct xt_interned *table, const struct xt_interned_key *key, uintptr_t *place)
{
	const struct interned_value *known;

	for (*place = key->hash | 1; (known = xt_handle_map_find(&table->by_hash, (void *)*place));
	     *place += 2)
		if (!key->matches || key->matches(key, known->value))
			return known->value;
	return 0;
}

uintptr_t xt_interned_find(struct xt_interned *table, const struct xt_interned_key *key)
{
	return find(table, key, &(uintptr_t){0});
}

uintptr_t xt_interned_add(struct xt_interned *table, const struct xt_interned_key *key, uintptr_t value)
{
	uintptr_t place;

	pthread_mutex_lock(&table->lock);

	uintptr_t found = find(table, key, &place);
	struct interned_value *added = found ? NULL : xt_handle_map_claim(&table->by_hash, sizeof *added);

	if (added) {
		found = added->value = value;
		xt_handle_map_publish(&table->by_hash, added, (void *)place);
	}
	pthread_mutex_unlock(&table->lock);
	return found;
}
