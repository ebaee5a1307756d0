/* A stable merge sort for records that come nearly in order, as those of a few threads or devices do. Only
 * what is out of place moves, whereas qsort takes about as long for any order. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef int xt_order_fn(const void *a, const void *b);

/* `room` has space for the second run. */
static inline __attribute__((always_inline)) void
xt_merge_runs(const char *first, char *second, const char *end, size_t size, xt_order_fn *order, char *room)
{
	char *from = second, *to = second;

	while (to < end && order(to, second - size) < 0)
		to += size;
	if (to == second)
		return;
	for (char *saved = mempcpy(room, second, (size_t)(to - second)); saved > room;) {
		bool takes_first = from > first && order(saved - size, from - size) < 0;

		memcpy(to -= size, takes_first ? (from -= size) : (saved -= size), size);
	}
}

/* As qsort, which can also do without memory. Accepts NULL for no records. Inlined, so that `order` is too.
 */
static inline __attribute__((always_inline)) void xt_sort(void *records, size_t count, size_t size,
							  xt_order_fn *order)
{
	if (count < 2)
		return;

	char *bytes = records, *room = malloc((count / 2 + 1) * size);
	size_t total = count * size;

	if (!room) {
		qsort(records, count, size, order);
		return;
	}
	for (size_t run = size; run < total; run *= 2)
		for (size_t at = 0; at + run < total; at += 2 * run)
			xt_merge_runs(bytes + at, bytes + at + run,
				      bytes + (at + 2 * run < total ? at + 2 * run : total), size, order,
				      room);
	free(room);
}
