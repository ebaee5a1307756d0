/* Arrays of records that are sorted by a 64-bit key at their start. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The index of the first record whose key is greater, or `count`. */
static inline size_t xt_first_above(const void *records, size_t count, size_t record_size, uint64_t key)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (*(const uint64_t *)((const char *)records + middle * record_size) <= key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
