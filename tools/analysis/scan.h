/* Checks JSON's grammar and finds where values begin and end, without building them. Jansson takes about
 * twenty times as long over an event, and most of an event is of no interest to any one command.
 *
 * The text must end in a zero byte, with XT_SCAN_PADDING readable bytes from there on. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { XT_SCAN_PADDING = 64, XT_SCAN_DEPTH_LIMIT = 64 };

/* A piece of the text. One that is absent is all zero. */
struct xt_token {
	const char *at;
	size_t length;
};

#define XT_TOKEN(literal) ((struct xt_token){literal, sizeof(literal) - 1})

static inline bool xt_token_equals(struct xt_token a, struct xt_token b)
{
	return a.length == b.length && memcmp(a.at, b.at, b.length) == 0;
}

#define XT_IS(token, literal) xt_token_equals(token, XT_TOKEN(literal))
#define XT_IS_STRING(token, literal) XT_IS(token, "\"" literal "\"")

struct xt_member {
	struct xt_token key; /* without its quotes; absent for an element of an array */
	struct xt_token value;
};

struct xt_members {
	struct xt_member *items;
	size_t count, capacity;
};

static inline struct xt_token xt_member_value(const struct xt_members *members, struct xt_token key)
{
	for (size_t i = 0; i < members->count; i++)
		if (xt_token_equals(members->items[i].key, key))
			return members->items[i].value;
	return (struct xt_token){0};
}

#define XT_MEMBER(members, literal) xt_member_value(members, XT_TOKEN(literal))

struct xt_scanner {
	const char *expected, *fault_at; /* after a failure: what should have stood where */
	uint64_t line_breaks;
	bool is_irregular; /* has met white space, an escape or a byte beyond ASCII */
};

const char *xt_scan_space(struct xt_scanner *scanner, const char *at);

/* These return the end of the value that starts at `at`, or NULL. */
const char *xt_scan_value(struct xt_scanner *scanner, const char *at);

/* Takes an object or an array, and lists its parts. If `args` is not NULL, it gets the members of the member
 * "args" in the same pass. */
const char *xt_scan_members(struct xt_scanner *scanner, const char *at, struct xt_members *members,
			    struct xt_members *args);

/* Lists the parts of a value that has been scanned before. One that is no object or array has none. */
void xt_split(struct xt_token value, struct xt_members *members);
