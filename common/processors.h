/* Which of the machine's processors nobody else has a use for. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

/* Times are nanoseconds. All zero to begin with. */
struct xt_processors {
	int64_t read_at;
	struct xt_processor {
		int64_t idle;      /* as the kernel last counted it */
		int64_t own;       /* that the caller has used since; for the caller to add to */
		int64_t taken;     /* by others, and not yet forgotten */
		int core_plus_one; /* the first hardware thread of its core; 0 until that is known */
		bool is_online, is_idle;
	} of[CPU_SETSIZE];
};

/* The kernel counts in steps of this, so two readings should lie further apart. */
enum { XT_PROCESSOR_STEP_NS = 10000000 };

/* Takes in the text of /proc/stat, which may be cut after any line. A processor is idle if others have left
 * it alone for ten times as long as they had used it, or for ten seconds. */
void xt_processors_update(struct xt_processors *processors, const char *stat, int64_t now);

/* Reads that file. */
void xt_processors_read(struct xt_processors *processors, int64_t now);

/* The idle processors that would take nothing from a busy one outside `home`, as another hardware thread of
 * its core would. None if `home` has an idle one itself. */
void xt_processors_choose(struct xt_processors *processors, const cpu_set_t *home, cpu_set_t *chosen);
