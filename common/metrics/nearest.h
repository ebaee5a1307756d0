/* The real names that are nearest to a misspelt one. */
#pragma once

#include <stddef.h>

enum { XT_NEAREST_COUNT = 3 };

/* All zero but for `wanted` to begin with. It points to the names that it is offered. */
struct xt_nearest {
	const char *wanted;
	size_t count;
	struct {
		const char *name;
		unsigned distance;
	} best[XT_NEAREST_COUNT];
};

/* Insertions, deletions and replacements between two names, whatever their case. Only their first 255 bytes
 * count. */
unsigned xt_edit_distance(const char *a, const char *b);

void xt_nearest_offer(struct xt_nearest *nearest, const char *name);

/* Appends " (nearest: A, B)", or nothing if no name was offered. */
void xt_nearest_append(const struct xt_nearest *nearest, char *text, size_t size);
