/* Here alone these names are libc's. */
#undef malloc
#undef calloc
#undef realloc
#undef reallocarray
#undef free

#include "tools/analysis/base/heap.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(struct xt_heap_block) % _Alignof(max_align_t) == 0, "blocks are aligned as malloc's");

static struct xt_heap *in_use;

void xt_heap_use(struct xt_heap *heap)
{
	in_use = heap;
}

static struct xt_heap_block *block_of(void *memory)
{
	return (struct xt_heap_block *)memory - 1;
}

void *xt_heap_calloc(size_t count, size_t size)
{
	if (!in_use)
		return calloc(count, size);

	struct xt_heap_block *block = __builtin_mul_overflow(count, size, &size) || size > PTRDIFF_MAX
					      ? NULL
					      : calloc(1, sizeof *block + size);

	if (!block)
		return NULL;
	*block = (struct xt_heap_block){in_use->blocks, &in_use->blocks, size, false};
	if (block->next)
		block->next->link = &block->next;
	in_use->blocks = block;
	return block + 1;
}

void *xt_heap_malloc(size_t size)
{
	return in_use ? xt_heap_calloc(1, size) : malloc(size);
}

void xt_heap_free(void *memory)
{
	if (!in_use) {
		free(memory);
	} else if (memory && !block_of(memory)->is_saved) {
		struct xt_heap_block *block = block_of(memory);

		if (block->next)
			block->next->link = block->link;
		*block->link = block->next;
		free(block);
	}
}

void *xt_heap_reallocarray(void *memory, size_t count, size_t size)
{
	if (!in_use)
		return reallocarray(memory, count, size);

	void *moved = xt_heap_calloc(count, size);

	if (moved && memory) {
		memcpy(moved, memory,
		       count * size < block_of(memory)->size ? count * size : block_of(memory)->size);
		xt_heap_free(memory);
	}
	return moved;
}

void *xt_heap_realloc(void *memory, size_t size)
{
	return xt_heap_reallocarray(memory, 1, size);
}

bool xt_heap_save(struct xt_heap *heap)
{
	size_t size = 1;

	for (const struct xt_heap_block *block = heap->blocks; block; block = block->next)
		size += block->size;

	char *out = heap->saved_bytes = malloc(size);

	if (!out)
		return false;
	for (struct xt_heap_block *block = heap->blocks; block; block = block->next) {
		out = mempcpy(out, block + 1, block->size);
		block->is_saved = true;
	}
	heap->saved_blocks = heap->blocks;
	heap->blocks = NULL;
	return true;
}

void xt_heap_restore(struct xt_heap *heap)
{
	const char *saved = heap->saved_bytes;

	for (struct xt_heap_block *block = heap->blocks, *next; block; block = next) {
		next = block->next;
		free(block);
	}
	heap->blocks = heap->saved_blocks;
	for (struct xt_heap_block *block = heap->blocks; block; block = block->next) {
		memcpy(block + 1, saved, block->size);
		saved += block->size;
		block->is_saved = false;
	}
	free(heap->saved_bytes);
	*heap = (struct xt_heap){.blocks = heap->blocks};
}
