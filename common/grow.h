/* Arrays on the heap that grow by doubling. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static inline bool xt_grow(void *array, size_t *capacity, size_t needed, size_t item_size)
{
	void *items;

	if (needed <= *capacity)
		return true;
	if (needed < 2 * *capacity)
		needed = 2 * *capacity;
	memcpy(&items, array, sizeof items);
	items = reallocarray(items, needed, item_size);
	if (!items)
		return false;
	memcpy(array, &items, sizeof items);
	*capacity = needed;
	return true;
}

/* Makes room for `needed` items. Without memory it is false, and the array is as it was. */
#define XT_GROW(items, capacity, needed) xt_grow(&(items), &(capacity), needed, sizeof(__typeof__(*(items))))
