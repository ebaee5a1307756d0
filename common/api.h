/* The traced APIs as data: what each function is, its arguments, and the types they lead to. The tables are
 * generated. They refer to each other by index, so loading the library relocates none of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "common/api_ids.h"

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
	XT_SHAPE_PAIRS, /* an array of keys and values, up to the key 0 */
	XT_SHAPE_STRING,
	XT_SHAPE_CHAIN, /* pNext: a structure whose stype tells its type */
	XT_SHAPE_HASH,  /* bytes, counted as an array's elements are, of which only a hash is kept */
};

enum xt_field_showing {
	XT_SHOWN_ALWAYS,
	XT_SHOWN_IF_SET, /* a value that is left out when all its bits are 1 */
	XT_SHOWN_NEVER,
};

struct xt_field {
	struct xt_name name;
	uint8_t kind, shape;
	bool is_output; /* a parameter that only a successful call fills */
	uint8_t shown;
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
	uint8_t field_count;
	uint8_t family; /* each has its own numbering of chained structures */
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

enum xt_call_kind {
	XT_CALL_OTHER,
	XT_CALL_LAUNCH,
	XT_CALL_COPY,
	XT_CALL_FILL,
	XT_CALL_REPLAY, /* runs recorded lists or a graph */
	XT_CALL_WAIT,
	XT_CALL_POLL,
	XT_CALL_BUILD,
	XT_CALL_ALLOCATE,
	XT_CALL_FREE,
	XT_CALL_RELEASE,       /* destroys or closes anything else */
	XT_CALL_HOST_FUNCTION, /* puts a function of the program's between the device's commands */
};

static inline bool xt_call_submits_work(enum xt_call_kind kind)
{
	return kind == XT_CALL_LAUNCH || kind == XT_CALL_COPY || kind == XT_CALL_FILL ||
	       kind == XT_CALL_REPLAY;
}

struct xt_api {
	struct xt_name title, library;
	struct xt_name
		other_libraries;  /* a pattern for the file names that its library has besides, or empty */
	struct xt_name category;  /* of its calls in a trace */
	uint32_t not_ready;       /* the result of an unsuccessful poll; 0 is success in every API */
	uint32_t partial_success; /* a further result with which a call has filled its outputs, or 0 */
	uint16_t result_enum;
};

struct xt_function {
	struct xt_name name;
	uint8_t api, kind;
	bool returns_result;
	bool fails_with_null;  /* it returns a handle or an address, and that is NULL if it fails */
	int8_t capacity_field; /* the in-out count of an output array, or -1 */
	/* For an append, where its arguments hold these; 0 if it has none. */
	uint8_t signal_offset, wait_count_offset, waits_offset;
};

#pragma GCC visibility push(hidden)
extern const char xt_names[];
extern const struct xt_api xt_apis[];
extern const struct xt_function xt_functions[]; /* sorted by name */
extern const struct xt_type xt_types[];
extern const struct xt_field xt_fields[];
extern const struct xt_enum xt_enums[];
extern const struct xt_enumerator xt_enumerators[];
extern const struct xt_link xt_links[];
extern const uint16_t xt_link_bases[]; /* for each family, the type that has only stype and pNext */
extern const size_t xt_link_count, xt_type_count;
#pragma GCC visibility pop

static inline const char *xt_function_name(enum xt_function_id function)
{
	return xt_names + xt_functions[function].name.offset;
}

/* The id of the function with this name, or -1. */
int xt_function_find(const char *name);

/* XT_CALL_OTHER for a name that no API has. */
enum xt_call_kind xt_call_kind_of(const char *name);

static inline const struct xt_api *xt_api_of(enum xt_function_id function)
{
	return &xt_apis[xt_functions[function].api];
}

/* Whether a call that returned this has read its inputs and filled its outputs. The upper half of a result of
 * 32 bits may be anything. */
static inline bool xt_call_succeeded(enum xt_function_id function, uint64_t result)
{
	if (xt_functions[function].fails_with_null)
		return result;
	return !xt_functions[function].returns_result || !(uint32_t)result ||
	       (uint32_t)result == xt_api_of(function)->partial_success;
}

/* The enumerator with this value, or NULL. */
const struct xt_enumerator *xt_enum_find(unsigned enumeration, uint32_t value);

const char *xt_api_result_name(enum xt_api_id api, uint32_t result);

/* The type of a pNext structure; the family's base type if the headers do not know it. */
uint16_t xt_link_type(unsigned family, uint32_t stype);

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
