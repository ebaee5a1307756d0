#include "tools/analysis/base/table.h"

#include <stdint.h>

#include "common/grow.h"
#include "common/hash.h"
#include "common/inlining.h"

struct xt_table_entry {
	uint64_t hash;
	size_t key_length;
	char *key;
	uint64_t record[];
};

static struct xt_table_entry *entry_of(const void *record)
{
	return (struct xt_table_entry *)((const char *)record - offsetof(struct xt_table_entry, record));
}

/* Each word is mixed with its place alone, so that the multiplications for a long name overlap. */
static uint64_t hash_of(const unsigned char *key, size_t length)
{
	uint64_t hash = length, word = 0;

	if (length < sizeof word) {
		for (size_t i = 0; i < length; i++)
			word = word << 8 | key[i];
		return xt_hash_mix(hash << 56, word);
	}
	for (size_t i = 0; i + sizeof word < length; i += sizeof word) {
		memcpy(&word, key + i, sizeof word);
		hash += xt_hash_mix(i * UINT64_C(0xd6e8feb86659fd93), word);
	}
	memcpy(&word, key + length - sizeof word, sizeof word);
	return xt_hash_mix(hash, word);
}

/* Short keys have often just been stored in words, and memcmp's wider loads would wait for those stores. */
static bool are_equal(const char *a, const char *b, size_t length)
{
	enum { WORD = sizeof(uint64_t), SHORT = 8 * WORD };

	if (length < WORD || length > SHORT)
		return memcmp(a, b, length) == 0;
	for (size_t i = 0; i + WORD < length; i += WORD)
		if (memcmp(a + i, b + i, WORD) != 0)
			return false;
	return memcmp(a + length - WORD, b + length - WORD, WORD) == 0;
}

static bool has_key(const struct xt_table_entry *entry, const void *key, size_t length)
{
	return entry->key_length == length && are_equal(entry->key, key, length);
}

static struct xt_table_entry **slot_of(const struct xt_table *table, uint64_t hash, const void *key,
				       size_t length)
{
	for (size_t i = hash;; i++) {
		struct xt_table_entry **slot = &table->slots[i & (table->slot_count - 1)], *entry = *slot;

		if (!entry || (entry->hash == hash && has_key(entry, key, length)))
			return slot;
	}
}

void *xt_table_find(const struct xt_table *table, const void *key, size_t length)
{
	struct xt_table_entry *entry =
		table->count ? *slot_of(table, hash_of(key, length), key, length) : NULL;

	return entry ? entry->record : NULL;
}

static bool double_slots(struct xt_table *table)
{
	size_t count = table->slot_count ? 2 * table->slot_count : 4;
	struct xt_table_entry **slots = calloc(count, sizeof *slots);

	if (!slots)
		return false;
	free(table->slots);
	table->slots = slots;
	table->slot_count = count;
	for (size_t i = 0; i < table->count; i++) {
		struct xt_table_entry *entry = entry_of(table->records[i]);

		*slot_of(table, entry->hash, entry->key, entry->key_length) = entry;
	}
	return true;
}

static XT_APART void *add(struct xt_table *table, const void *key, size_t length, size_t record_size)
{
	if (2 * table->count >= table->slot_count && !double_slots(table))
		return NULL;

	uint64_t hash = hash_of(key, length);
	struct xt_table_entry *entry = XT_GROW(table->records, table->capacity, table->count + 1)
					       ? calloc(1, sizeof *entry + record_size + length + 1)
					       : NULL;

	if (!entry)
		return NULL;
	entry->hash = hash;
	entry->key_length = length;
	entry->key = memcpy((char *)entry->record + record_size, key, length);
	table->records[table->count++] = entry->record;
	*slot_of(table, hash, key, length) = entry;
	return entry->record;
}

void *xt_table_get(struct xt_table *table, const void *key, size_t length, size_t record_size)
{
	if (!table->latest || !has_key(entry_of(table->latest), key, length))
		table->latest = xt_table_find(table, key, length) ?: add(table, key, length, record_size);
	return table->latest;
}

const char *xt_table_key(const void *record)
{
	return entry_of(record)->key;
}

size_t xt_table_key_length(const void *record)
{
	return entry_of(record)->key_length;
}

void xt_table_free(struct xt_table *table, void (*release)(void *record))
{
	for (size_t i = 0; i < table->count; i++) {
		if (release)
			release(table->records[i]);
		free(entry_of(table->records[i]));
	}
	free(table->records);
	free(table->slots);
	*table = (struct xt_table){0};
}
