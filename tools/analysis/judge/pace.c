#include "tools/analysis/judge/pace.h"

#include "tools/analysis/support/alloc.h"

/* A process that is this close to the longest may be the one that the others wait for. */
enum { CLOSE_DIVISOR = 20 };

static int64_t needed_ns(const struct xt_process *process)
{
	return xt_process_span(process) - process->elapsed.parts[XT_PART_COMMUNICATION];
}

/* A rank's time in its own code may be a wait for others, in a library that is not traced. */
static int64_t own_code_ns(const struct xt_process *process)
{
	return xt_sum(process->elapsed.costs[XT_COST_HOST_WORK].ns, process->elapsed.costs[XT_COST_SETUP].ns);
}

static int64_t longest_need(const struct xt_pace *pace)
{
	int64_t longest = 0;

	for (size_t i = 0; i < pace->count; i++)
		longest = xt_max(longest, needed_ns(pace->runners[i].process));
	return longest;
}

static const struct xt_process *find_setter(const struct xt_pace *pace)
{
	const struct xt_process *setter = NULL;
	int64_t longest = longest_need(pace), most = 0;

	for (size_t i = 0; i < pace->count; i++) {
		const struct xt_process *process = pace->runners[i].process;
		int64_t certain = needed_ns(process) - own_code_ns(process);

		if (needed_ns(process) >= longest - longest / CLOSE_DIVISOR && (!setter || certain > most)) {
			setter = process;
			most = certain;
		}
	}
	return setter ?: pace->runners->process;
}

struct xt_pace xt_pace_of(const struct xt_profile *profile)
{
	struct xt_pace pace = {.runners = xt_must(calloc(profile->process_count, sizeof *pace.runners))};
	bool has_work = false;

	for (size_t i = 0; i < profile->process_count; i++)
		has_work |= profile->processes[i]->elapsed.work_end > 0;
	for (size_t i = 0; i < profile->process_count; i++) {
		if (has_work && !profile->processes[i]->elapsed.work_end)
			continue;
		pace.runners[pace.count++].process = profile->processes[i];
		pace.elapsed_ns = xt_max(pace.elapsed_ns, xt_process_span(profile->processes[i]));
	}
	pace.setter = find_setter(&pace);
	return pace;
}

/* The job gains no more than a process that is among the last, and ends no sooner than any of them can. */
struct xt_stake xt_pace_stake(const struct xt_pace *pace)
{
	const struct xt_runner *worst = NULL;
	int64_t longest = longest_need(pace), gain = 0, soonest_end = 0;

	for (const struct xt_runner *runner = pace->runners; runner < pace->runners + pace->count; runner++) {
		int64_t needed = needed_ns(runner->process);

		gain = xt_max(gain, runner->saving_ns - (longest - needed));
		soonest_end =
			xt_max(soonest_end, needed - xt_max(runner->saving_ns, own_code_ns(runner->process)));
		if (!runner->straggles && runner->saving_ns > (worst ? worst->saving_ns : 0))
			worst = runner;
	}
	return (struct xt_stake){worst ? xt_min(worst->saving_ns, xt_min(gain, longest - soonest_end)) : 0,
				 worst};
}
