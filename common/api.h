/* The Level Zero API as data: every function's arguments and the types they lead to. The tables are
 * generated. They refer to each other by index, so loading the library relocates none of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "common/api_functions.h"

struct xt_name {
	uint32_t offset : 24; /* into xt_names */
	uint32_t length : 8;
};

/* What one element of a field is. */
enum xt_field_kind {
	XT_FIELD_UNSIGNED,
	XT_FIELD_SIGNED,
	XT_FIELD_REAL,
	XT_FIELD_BOOL,
	XT_FIELD_ADDRESS,
	XT_FIELD_ENUM,
	XT_FIELD_FLAGS,
	XT_FIELD_TEXT,
	XT_FIELD_BYTES,
	XT_FIELD_STRUCT,
};

/* Where a field's elements are. From XT_SHAPE_POINTER on, the field itself is a pointer. */
enum xt_field_shape {
	XT_SHAPE_VALUE,
	XT_SHAPE_INLINE_ARRAY, /* `extent` elements */
	XT_SHAPE_POINTER,
	XT_SHAPE_ARRAY, /* `extent` is the index of the sibling field that counts the elements */
	XT_SHAPE_STRING,
	XT_SHAPE_CHAIN, /* pNext: a structure whose stype tells its type */
};

/* Each has its own numbering of structure types. */
enum xt_family { XT_FAMILY_ZE, XT_FAMILY_ZET, XT_FAMILY_ZES };

struct xt_field {
	struct xt_name name;
	uint8_t kind, shape;
	bool is_output; /* a parameter that only a successful call fills */
	uint16_t offset;
	uint16_t size; /* of one element */
	uint16_t extent;
	uint16_t type; /* into xt_types or xt_enums, by kind */
};

/* A structure. The type with a function's id describes that function's xt_NAME_args. */
struct xt_type {
	uint64_t followed; /* a bit for each field that is or holds a pointer worth following */
	uint32_t size;
	uint16_t first_field;
	uint8_t field_count, family;
};

struct xt_enumerator {
	uint32_t value;
	struct xt_name name;
};

struct xt_enum {
	uint16_t first, count;
};

struct xt_link {
	uint32_t stype;
	uint16_t family, type;
};

struct xt_function {
	struct xt_name name;
	bool returns_result;
	int8_t capacity_field; /* the in-out count of an output array, or -1 */
	/* For an append, where its arguments hold these; 0 if it has none. */
	uint8_t signal_offset, wait_count_offset, waits_offset;
};

#pragma GCC visibility push(hidden)
extern const char xt_names[];
extern const struct xt_function xt_functions[]; /* sorted by name */
extern const struct xt_type xt_types[];
extern const struct xt_field xt_fields[];
extern const struct xt_enum xt_enums[];
extern const struct xt_enumerator xt_enumerators[];
extern const struct xt_link xt_links[];
extern const uint16_t xt_link_bases[]; /* for each family, the type that has only stype and pNext */
extern const size_t xt_link_count, xt_type_count;
extern const uint16_t xt_result_enum;
#pragma GCC visibility pop

static inline const char *xt_function_name(enum xt_function_id function)
{
	return xt_names + xt_functions[function].name.offset;
}

/* The id of the function with this name, or -1. */
int xt_function_find(const char *name);

/* The enumerator with this value, or NULL. */
const struct xt_enumerator *xt_enum_find(unsigned enumeration, uint32_t value);

const char *xt_result_name(ze_result_t result);

/* The type of a pNext structure; the family's base type if the headers do not know it. */
uint16_t xt_link_type(enum xt_family family, uint32_t stype);

/* An unsigned integer of 1, 2, 4 or 8 bytes. */
static inline uint64_t xt_load_unsigned(const void *at, size_t size)
{
	uint64_t wide;
	uint32_t word;
	uint16_t half;

	if (size == sizeof wide)
		return memcpy(&wide, at, sizeof wide), wide;
	if (size == sizeof word)
		return memcpy(&word, at, sizeof word), word;
	if (size == sizeof half)
		return memcpy(&half, at, sizeof half), half;
	return *(const uint8_t *)at;
}
