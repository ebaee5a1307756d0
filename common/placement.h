/* Lets a thread of the tracer's leave the processors that its process is bound to, while it has much to do,
 * those are all busy, and others that it is allowed to use are idle. The program's threads are never moved.
 */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

/* A thread's own. All zero to begin with. Times are nanoseconds on the monotonic clock. */
struct xt_placement {
	cpu_set_t home, given; /* what it had, and what it has made of that while `is_away` */
	bool is_bound;         /* to fewer processors than there are, when it last looked */
	bool is_away;
	int64_t load; /* its time at work, beyond a small share of the time */
	int64_t noted_at, reviewed_at, used;
};

/* Until this is called, threads stay where they are. */
void xt_placement_allow(void);

/* Notes that the thread has been at work since then, and moves it if that is due. Returns the time. */
int64_t xt_placement_note_work(struct xt_placement *placement, int64_t since);
