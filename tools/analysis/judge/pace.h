/* Which process decides when a job ends, and how much sooner it would end if processes saved time. */
#pragma once

#include "tools/analysis/tally/profile.h"

struct xt_runner {
	const struct xt_process *process;
	int64_t saving_ns;  /* what the fix in question would save it, were it alone */
	int64_t sharing_ns; /* what it loses to others on its device, if that is a finding */
	bool straggles;     /* its lead over the others has a finding of its own */
};

struct xt_pace {
	struct xt_runner *runners; /* the processes with device work, or all if none has any */
	size_t count;
	const struct xt_process *setter;
	int64_t elapsed_ns; /* the longest time for which one of them was traced */
};

/* The profile has a process. The caller frees `runners`. */
struct xt_pace xt_pace_of(const struct xt_profile *profile);

struct xt_stake {
	int64_t ns;
	const struct xt_runner *worst; /* NULL if nothing would be saved */
};

/* How much sooner the job would end with the runners' savings. */
struct xt_stake xt_pace_stake(const struct xt_pace *pace);
