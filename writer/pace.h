/* How to write the next batch of text, going by what the last ones cost. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { XT_LEAST_BATCH = 1 << 20 }; /* the page cache takes large writes in large pieces, for less */

/* A thread's processor time, and the rest of the time, in nanoseconds. */
struct xt_effort {
	int64_t working, waiting;
};

/* All zero to begin with. */
struct xt_pace {
	size_t extra_bytes; /* beyond the least, that make a write worthwhile */
	bool is_uncached;   /* the page cache is to let go of the bytes once the disk has them */
	bool stays_cached;
	unsigned dear_writes;
	int64_t last_wait, excess_wait;
};

struct xt_effort xt_effort_so_far(void);

/* `making` is all since the last write. No batch is to be larger than `most_bytes`. */
void xt_pace_note(struct xt_pace *pace, size_t bytes, struct xt_effort making, struct xt_effort writing,
		  size_t most_bytes);

static inline struct xt_effort xt_effort_between(struct xt_effort from, struct xt_effort to)
{
	return (struct xt_effort){to.working - from.working, to.waiting - from.waiting};
}
