/* GPU virtual addresses to host memory. */
#include "stubgpu.h"

#include <stdlib.h>
#include <string.h>

static uint64_t plain(uint64_t address)
{
	return address & ((1ull << 48) - 1);
}

/* Index of the first binding that ends above the address. */
static size_t locate(const struct vm *vm, uint64_t address)
{
	size_t low = 0, high = vm->count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (vm->bindings[middle].start + vm->bindings[middle].size <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void insert(struct vm *vm, uint64_t start, uint64_t size, char *memory)
{
	size_t at = locate(vm, start);
	if (vm->count == vm->capacity) {
		vm->capacity = vm->capacity * 2 + 64;
		vm->bindings = realloc(vm->bindings, vm->capacity * sizeof *vm->bindings);
	}
	memmove(vm->bindings + at + 1, vm->bindings + at, (vm->count++ - at) * sizeof *vm->bindings);
	vm->bindings[at] = (struct binding){start, size, memory};
}

void vm_unmap(struct vm *vm, uint64_t start, uint64_t size)
{
	start = plain(start);
	uint64_t end = start + size;
	for (size_t at; (at = locate(vm, start)) < vm->count && vm->bindings[at].start < end;) {
		struct binding old = vm->bindings[at];
		memmove(vm->bindings + at, vm->bindings + at + 1, (--vm->count - at) * sizeof old);
		if (old.start < start)
			insert(vm, old.start, start - old.start, old.memory);
		if (old.start + old.size > end)
			insert(vm, end, old.start + old.size - end,
			       old.memory ? old.memory + (end - old.start) : NULL);
	}
}

void vm_map(struct vm *vm, uint64_t start, uint64_t size, char *memory)
{
	vm_unmap(vm, start, size);
	insert(vm, plain(start), size, memory);
}

void *vm_find(struct vm *vm, uint64_t address)
{
	static uint64_t sink[8];
	address = plain(address);
	size_t at = vm->last_hit;
	if (at >= vm->count || address - vm->bindings[at].start >= vm->bindings[at].size)
		at = vm->last_hit = locate(vm, address);
	if (at >= vm->count || vm->bindings[at].start > address)
		return NULL;
	const struct binding *b = &vm->bindings[at];
	return b->memory ? b->memory + (address - b->start) : (void *)sink;
}

void *vm_resolve(struct vm *vm, uint64_t address)
{
	void *memory = vm_find(vm, address);
	if (!memory)
		gpu_fault("access to unbound GPU address", address);
	return memory;
}
