/* Here alone these names are libc's. Elsewhere <stdlib.h> declares xt_heap_malloc and the rest under them. */
#undef malloc
#undef calloc
#undef realloc
#undef reallocarray
#undef free

#include "tools/analysis/base/heap.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/grow.h"
#include "common/inlining.h"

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

static bool is_too_large(size_t count, size_t size)
{
	return size && count > PTRDIFF_MAX / size;
}

/* Accepts NULL. */
static void *add_block(struct xt_heap_block *block, size_t size)
{
	if (!block)
		return NULL;
	*block = (struct xt_heap_block){in_use->blocks, &in_use->blocks, size, false, false};
	if (block->next)
		block->next->link = &block->next;
	in_use->blocks = block;
	return block + 1;
}

static struct xt_heap_block *remove_block(struct xt_heap_block *block)
{
	if (block->next)
		block->next->link = block->link;
	*block->link = block->next;
	return block;
}

void *xt_heap_calloc(size_t count, size_t size)
{
	if (!in_use)
		return calloc(count, size);
	return is_too_large(count, size)
		       ? NULL
		       : add_block(calloc(1, sizeof(struct xt_heap_block) + count * size), count * size);
}

void *xt_heap_malloc(size_t size)
{
	return in_use ? xt_heap_calloc(1, size) : malloc(size);
}

void xt_heap_free(void *memory)
{
	if (!in_use)
		free(memory);
	else if (memory && !block_of(memory)->is_saved)
		free(remove_block(block_of(memory)));
}

XT_APART void *xt_heap_reallocarray(void *memory, size_t count, size_t size)
{
	if (!in_use)
		return reallocarray(memory, count, size);
	if (!memory || is_too_large(count, size))
		return xt_heap_calloc(count, size);

	struct xt_heap_block *block = block_of(memory);

	if (block->is_saved) {
		void *copy = xt_heap_calloc(count, size);

		return copy ? memcpy(copy, memory, count * size < block->size ? count * size : block->size)
			    : NULL;
	}

	struct xt_heap_block *moved = realloc(remove_block(block), sizeof *block + count * size);

	if (!moved)
		add_block(block, block->size);
	return add_block(moved, count * size);
}

void *xt_heap_realloc(void *memory, size_t size)
{
	return xt_heap_reallocarray(memory, 1, size);
}

void xt_heap_exempt(void *memory)
{
	if (memory)
		block_of(memory)->is_exempt = true;
}

static size_t saved_size(const struct xt_heap_block *block)
{
	return block->is_exempt ? 0 : block->size;
}

bool xt_heap_save(struct xt_heap *heap)
{
	size_t size = 1;

	for (const struct xt_heap_block *block = heap->blocks; block; block = block->next)
		size += saved_size(block);
	if (!XT_GROW(heap->saved_bytes, heap->saved_capacity, size))
		return false;

	char *out = heap->saved_bytes;

	for (struct xt_heap_block *block = heap->blocks; block; block = block->next) {
		out = mempcpy(out, block + 1, saved_size(block));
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
		memcpy(block + 1, saved, saved_size(block));
		saved += saved_size(block);
		block->is_saved = block->is_exempt = false;
	}
}
