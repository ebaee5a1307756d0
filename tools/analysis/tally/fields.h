/* How a record of totals declares its members, once, for all that is done with it: adding two, freeing one,
 * and writing it to a summary and reading it back. A member that is not declared is working state, and is
 * zero in a record that was read.
 *
 *	#define XT_RECORD struct xt_copy_totals
 *	const struct xt_fields xt_copy_fields = XT_FIELDS(
 *		XT_FIELD(durations, XT_SUM),
 *		XT_FIELD(bytes, XT_SUM),
 *	);
 *	#undef XT_RECORD
 *
 * A member's name is its name in the summary format, so a released one keeps its name and meaning. The first
 * member of a table's records says which rows matter most: the others are folded first. */
#pragma once

#include "common/text.h"
#include "tools/analysis/base/table.h"
#include "tools/analysis/base/values.h"
#include "tools/analysis/tally/durations.h"

struct xt_profile;

enum { XT_KEY_NUMBERS = 8 }; /* the most in a key */

/* How two values make one. Of truths, XT_MOST is "either". XT_KEEP takes the first that is not zero. */
enum xt_member_rule { XT_SUM, XT_MOST, XT_LEAST, XT_KEEP };

enum xt_member_type {
	XT_HOLDS_INTEGER, /* int64_t, within XT_VALUE_LIMIT either way */
	XT_HOLDS_REAL,    /* double */
	XT_HOLDS_FLOAT,
	XT_HOLDS_TRUTH,
	XT_HOLDS_STRING,    /* char *, from malloc or NULL */
	XT_HOLDS_EVENT,     /* struct xt_trace_event *, from xt_event_copy or NULL */
	XT_HOLDS_DURATIONS, /* struct xt_durations */
	XT_HOLDS_TEXT,      /* char[], with its zero byte */
	XT_HOLDS_CHOICE,
	XT_HOLDS_PART,
	XT_HOLDS_TABLE,
};

struct xt_member {
	const char *name;
	enum xt_member_type type;
	enum xt_member_rule rule;
	size_t offset, size; /* of one element */
	size_t length;       /* of an array, else 0 */
	bool is_list;        /* only the array's first elements are in use, */
	size_t used_offset;  /* and an int64_t here says how many */
	const struct xt_fields *of;
	const char *const *choices;
	size_t choice_count;
	size_t key_numbers;   /* how many int64_t make a table's key; 0 if it goes by name */
	bool is_never_folded; /* a table of few rows that have no sum */
	/* Finds or adds a row of the table, for one with a limit of its own. */
	void *(*row)(struct xt_profile *profile, void *owner, struct xt_text key);
};

struct xt_fields {
	size_t size;
	const struct xt_member *first; /* up to one without a name */
	/* Optional, in place of the members' rules. It may take what `part` owns, and leave zero there. */
	void (*add)(struct xt_profile *profile, void *sum, void *part);
	/* Optional, for a record that was read: fills in what follows from its members, and returns false if
	 * they cannot be true. Any number may come from a file, so check those that index or divide. */
	bool (*restore)(void *record);
};

/* Each member is followed by a comma. With `add` or `restore`: {XT_FIELD_LIST(...), .add = ...}. */
#define XT_FIELD_LIST(...)                                                                                   \
	.size = sizeof(XT_RECORD), .first = (const struct xt_member[])                                       \
	{                                                                                                    \
		__VA_ARGS__                                                                                  \
		{                                                                                            \
			0                                                                                    \
		}                                                                                            \
	}
#define XT_FIELDS(...)                                                                                       \
	{                                                                                                    \
		XT_FIELD_LIST(__VA_ARGS__)                                                                   \
	}

#define XT_IN_RECORD(member) (((XT_RECORD *)0)->member)
#define XT_ONE(member)                                                                                       \
	.name = #member, .offset = offsetof(XT_RECORD, member), .size = sizeof XT_IN_RECORD(member)
#define XT_MANY(member)                                                                                      \
	.name = #member, .offset = offsetof(XT_RECORD, member), .size = sizeof XT_IN_RECORD(member)[0],      \
	.length = sizeof XT_IN_RECORD(member) / sizeof XT_IN_RECORD(member)[0]
#define XT_TYPE_AT(pointer)                                                                                  \
	_Generic((pointer), int64_t *: XT_HOLDS_INTEGER, double *: XT_HOLDS_REAL, float *: XT_HOLDS_FLOAT, bool *: XT_HOLDS_TRUTH, char **: XT_HOLDS_STRING, char(*)[sizeof *(pointer)]: XT_HOLDS_TEXT, struct xt_trace_event **: XT_HOLDS_EVENT, struct xt_durations *: XT_HOLDS_DURATIONS)

/* A member of any type in XT_TYPE_AT, and an array of those. */
#define XT_FIELD(member, how)                                                                                \
	{                                                                                                    \
		XT_ONE(member), .type = XT_TYPE_AT(&XT_IN_RECORD(member)), .rule = (how)                     \
	}
#define XT_ARRAY(member, how)                                                                                \
	{                                                                                                    \
		XT_MANY(member), .type = XT_TYPE_AT(XT_IN_RECORD(member) + 0), .rule = (how)                 \
	}

/* An enum, which a summary holds as one of the array `names`. */
#define XT_CHOICE(member, names)                                                                             \
	{                                                                                                    \
		XT_ONE(member), .type = XT_HOLDS_CHOICE, .rule = XT_KEEP, .choices = (names),                \
				.choice_count = XT_COUNT(names)                                              \
	}

/* A struct, an array of structs, and one of which the int64_t `used` counts the first. Of two lists the first
 * that is not empty is kept. */
#define XT_PART(member, fields)                                                                              \
	{                                                                                                    \
		XT_ONE(member), .type = XT_HOLDS_PART, .of = &(fields)                                       \
	}
#define XT_PARTS(member, fields)                                                                             \
	{                                                                                                    \
		XT_MANY(member), .type = XT_HOLDS_PART, .of = &(fields)                                      \
	}
#define XT_LIST(member, used, fields)                                                                        \
	{                                                                                                    \
		XT_MANY(member), .type = XT_HOLDS_PART, .of = &(fields), .is_list = true,                    \
				 .used_offset = _Generic(XT_IN_RECORD(used), int64_t                         \
							 : offsetof(XT_RECORD, used))                        \
	}

/* A struct xt_table by name, or with `.key_numbers = N` by that many int64_t. Rows beyond the limit share
 * XT_OTHER_NAME's, or the one whose numbers are all zero. */
#define XT_TABLE(member, fields, ...)                                                                        \
	{                                                                                                    \
		XT_ONE(member), .type = XT_HOLDS_TABLE, .of = &(fields), __VA_ARGS__                         \
	}

/* For tables of an int64_t, of a struct xt_durations, and of nothing. */
extern const struct xt_fields xt_count_fields, xt_durations_fields, xt_no_fields;

/* The head of a `for` loop. */
#define XT_EACH_FIELD(field, fields)                                                                         \
	const struct xt_member *field = (fields)->first;                                                     \
	(field)->name;                                                                                       \
	(field)++

/* How many elements of the field the record has: 1 unless it is an array. */
size_t xt_field_count(const struct xt_member *field, const void *record);

/* A list's count. */
int64_t *xt_field_used(const struct xt_member *field, const void *record);

static inline void *xt_field_at(const struct xt_member *field, const void *record, size_t index)
{
	return (char *)record + field->offset + index * field->size;
}

/* Finds or adds a row of a table of `owner`, within its limit. NULL without memory. */
void *xt_field_row(const struct xt_member *field, struct xt_profile *profile, void *owner,
		   struct xt_text key);

/* Adds `part` to `sum`, which `is_new` if nothing was added to it yet. `part` is then good only for freeing.
 * The profile has the tables' limits, and is told of a lack of memory. */
void xt_fields_add(const struct xt_fields *fields, struct xt_profile *profile, void *sum, void *part,
		   bool is_new);

/* Frees what the record owns. */
void xt_fields_free(const struct xt_fields *fields, void *record);
