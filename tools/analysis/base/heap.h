/* Memory that can be put back as it was. A tally's totals are final only once it has ended, which destroys
 * it. So the tracer saves the tally's memory, ends it, writes the totals, and restores the memory to go on.
 *
 * The build makes the malloc, calloc, realloc, reallocarray and free of base/, tally/ and summary/ mean those
 * of heap.c, which are libc's own while no heap is in use. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct xt_heap_block {
	struct xt_heap_block *next, **link; /* `link` points to it */
	size_t size;
	_Alignas(8) bool is_saved;
	bool is_exempt;
};

/* All zero is empty. */
struct xt_heap {
	struct xt_heap_block *blocks;
	struct xt_heap_block *saved_blocks;
	char *saved_bytes; /* kept for the next time, since new memory costs more than the copying */
	size_t saved_capacity;
};

/* For the whole process, until it is called with NULL. A block is freed under the heap that it came from. */
void xt_heap_use(struct xt_heap *heap);

/* The next saving keeps the block, but not its contents. Accepts NULL. */
void xt_heap_exempt(void *memory);

/* False without memory. */
bool xt_heap_save(struct xt_heap *heap);

/* Each block that there was is back at its address with its contents, and later ones are freed. */
void xt_heap_restore(struct xt_heap *heap);
