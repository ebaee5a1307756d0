/* Records found by a key of any bytes. They never move, and are listed in the order of their first use. */
#pragma once

#include <stddef.h>

#include "writer/formats/event.h"

/* All zero is an empty table. All its records have one size. */
struct xt_table {
	void **records;
	size_t count, capacity;
	struct xt_table_entry **slots;
	size_t slot_count;
	void *latest; /* what xt_table_get gave last, and tries first */
};

/* The record of this key, or NULL. */
void *xt_table_find(const struct xt_table *table, const void *key, size_t length);

/* The record of this key, which is zero if it is new; NULL without memory. */
void *xt_table_get(struct xt_table *table, const void *key, size_t length, size_t record_size);

/* A record's key, followed by a zero byte. */
const char *xt_table_key(const void *record);
size_t xt_table_key_length(const void *record);

static inline struct xt_text xt_table_key_text(const void *record)
{
	return (struct xt_text){xt_table_key(record), (uint32_t)xt_table_key_length(record), false};
}

/* Leaves the table empty. `release` may be NULL, and otherwise frees what a record owns. */
void xt_table_free(struct xt_table *table, void (*release)(void *record));
