/* The tables of the SQLite export, which docs/sqlite.md describes. */
#pragma once

#include <stddef.h>

/* Where a column's values come from. */
enum xt_sql_source {
	XT_FROM_PROCESS,
	XT_FROM_THREAD,
	XT_FROM_TRACK_DEVICE, /* the device whose pid the event has */
	XT_FROM_START,
	XT_FROM_DURATION,
	XT_FROM_INTEGER_ARG,
	XT_FROM_SWITCH_ARG,
	XT_FROM_TIME_ARG,
	XT_FROM_PART_VALUE, /* a part is one metric of a kernel, or one value of a counter */
	XT_FROM_ALL_ARGS,   /* but for the one that `key` names, if any */
	/* These are stored as ids of the table `strings`: */
	XT_FROM_CATEGORY,
	XT_FROM_NAME,
	XT_FROM_TEXT_ARG,
	XT_FROM_JSON_ARG,
	XT_FROM_PART_KEY,
	XT_FROM_NAME_AND_PART_KEY,
};

struct xt_sql_column {
	const char *name;
	enum xt_sql_source from;
	const char *key; /* of the argument */
	size_t key_length;
	int element; /* from 1, if the argument is an array */
};

enum xt_sql_table_id {
	XT_SQL_PROCESSES,
	XT_SQL_DEVICES,
	XT_SQL_KERNELS,
	XT_SQL_COPIES,
	XT_SQL_CALLS,
	XT_SQL_RANGES,
	XT_SQL_METRICS,
	XT_SQL_COUNTERS,
	XT_SQL_OTHERS,
	XT_SQL_TABLES
};

struct xt_sql_table {
	const char *name;
	struct xt_sql_column columns[32]; /* up to one without a name */
};

extern const struct xt_sql_table xt_sql_tables[XT_SQL_TABLES];

/* These two return SQL, which the caller frees. The first makes the table of rows, and the view that gives
 * their texts. */
char *xt_sql_creation(const struct xt_sql_table *table);
char *xt_sql_insertion(const struct xt_sql_table *table);
