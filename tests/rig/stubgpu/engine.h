/* The state of a command streamer, and the parts that act on it. */
#pragma once

#include "stubgpu.h"

enum { PARTITION_ID = 0x21c, PARTITION_STRIDE = 0x3b4, PREDICATE_2 = 0x3bc, PREDICATE = 0x418, GPR = 0x600 };
enum step { BLOCKED, NEXT, JUMPED, FINISHED };

struct job {
	struct job *next;
	uint64_t batch, fence, value;
};

struct queue {
	struct queue *next_busy;
	struct job *first, *last;
	struct vm *vm;
	unsigned card, tile, depth;
	bool listed, skipping;
	uint64_t ip, returns[4], general_state, started, busy_until;
	uint32_t registers[0x800 / 4];
};

static inline uint64_t bits(uint64_t word, int low, int high)
{
	return word >> low & (~0ull >> (63 - high + low));
}

static inline uint64_t quad(const uint32_t *words)
{
	return words[0] | (uint64_t)words[1] << 32;
}

static inline uint32_t *slot(struct queue *q, uint32_t offset)
{
	return &q->registers[(offset & 0x7fc) / 4];
}

static inline uint64_t load(struct queue *q, uint64_t at)
{
	return __atomic_load_n((uint32_t *)vm_resolve(q->vm, at), __ATOMIC_ACQUIRE);
}

static inline void store(struct queue *q, uint64_t at, uint64_t value, unsigned bytes)
{
	if (bytes == 8)
		__atomic_store_n((uint64_t *)vm_resolve(q->vm, at), value, __ATOMIC_RELEASE);
	else
		__atomic_store_n((uint32_t *)vm_resolve(q->vm, at), (uint32_t)value, __ATOMIC_RELEASE);
}

/* Under implicit scaling every tile runs one batch and writes to its own slot. */
static inline uint64_t target(struct queue *q, const uint32_t *words, bool partitioned)
{
	return (quad(words) & ~3ull) +
	       (partitioned ? *slot(q, PARTITION_ID) * *slot(q, PARTITION_STRIDE) : 0);
}

extern long ns_per_group;
extern int commands_fd; /* or -1 */

/* True once the engine has been busy for the given time; logs the work then. */
bool spend(struct queue *q, const char *kind, uint32_t code, uint64_t amount, uint64_t ns);

enum step run_command(struct queue *q);
enum step run_walker(struct queue *q, const uint32_t *w, unsigned length);
enum step run_blit(struct queue *q, const uint32_t *w);
