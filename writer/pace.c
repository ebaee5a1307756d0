#include "writer/pace.h"

#include "common/stamp.h"

enum {
	LONGEST_WRITE = 100 * XT_MILLISECOND,
	DEAR = 3, /* times the making of the text */
	DEAR_WRITES = 2,
	MOST_EXCESS_WAIT = 20 * XT_MILLISECOND,
};

struct xt_effort xt_effort_so_far(void)
{
	int64_t working = xt_clock_read(CLOCK_THREAD_CPUTIME_ID);

	return (struct xt_effort){working, xt_clock_read(CLOCK_MONOTONIC) - working};
}

/* Text is made at about a byte in a nanosecond. Where write after write has to wait, batches grow until
 * making them takes as long as that; where bytes are slow, they shrink until no write looks like a stall. */
static void size_next_batch(struct xt_pace *pace, int64_t bytes, int64_t wait, int64_t most_bytes)
{
	int64_t usual_wait = wait < pace->last_wait ? wait : pace->last_wait;
	int64_t batch = usual_wait > LONGEST_WRITE ? bytes / 2 : usual_wait;

	batch = batch < most_bytes ? batch : most_bytes;
	pace->extra_bytes = batch > XT_LEAST_BATCH ? (size_t)(batch - XT_LEAST_BATCH) : 0;
	pace->last_wait = wait;
}

/* New pages for the cache can cost ten times what filling them does: where others must be reclaimed, or a
 * virtual machine has to ask its host. Uncached writes use the same few again, but only a fast disk keeps up,
 * and its interrupts fall on the program. So they are for a writer that has little time to spare.
 */
static void choose_caching(struct xt_pace *pace, struct xt_effort making, struct xt_effort writing)
{
	if (pace->is_uncached) {
		int64_t excess = pace->excess_wait + writing.waiting - writing.working;

		pace->excess_wait = excess > 0 ? excess : 0;
		pace->stays_cached |= excess > MOST_EXCESS_WAIT;
	} else {
		bool is_dear = writing.working > DEAR * making.working && writing.working > making.waiting;

		pace->dear_writes = is_dear ? pace->dear_writes + 1 : 0;
	}
	pace->is_uncached = pace->dear_writes >= DEAR_WRITES && !pace->stays_cached;
}

void xt_pace_note(struct xt_pace *pace, size_t bytes, struct xt_effort making, struct xt_effort writing,
		  size_t most_bytes)
{
	size_next_batch(pace, (int64_t)bytes, writing.waiting, (int64_t)most_bytes);
	if (bytes >= XT_LEAST_BATCH)
		choose_caching(pace, making, writing);
}
