/* Unified shared memory. All three kinds are host memory underneath. */
#pragma once

struct sim_allocation;

/* Keeps the allocation around an address from being unmapped until it is released, even if the program frees
 * it. Returns NULL for plain host memory; releasing NULL does nothing. */
struct sim_allocation *sim_memory_hold(const void *address);
void sim_memory_release(struct sim_allocation *allocation);

/* In the child of a fork: forgets the parent's allocations. */
void sim_memory_after_fork(void);
