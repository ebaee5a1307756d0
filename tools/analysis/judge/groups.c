#include "tools/analysis/judge/groups.h"

#include <math.h>

#include "tools/analysis/judge/process_tables.h"

/* Of the longer span for a time, and of the higher count. It doubles until the groups are few enough. */
#define FIRST_TOLERANCE 0.05

enum { SPAN, WORKING, COLLECTIVE, COMMANDS, MEASURES };
static const char *const measure_keys[MEASURES] = {"span_ns", "working_ns", "collective_ns", "commands"};

struct behaviour {
	double measures[MEASURES];
	const char *program;
	size_t device_count;
	bool is_complete;
};

static struct behaviour behaviour_of(const struct xt_process *process)
{
	struct xt_process_load load = xt_process_load(process);

	return (struct behaviour){
		{(double)xt_process_span(process), (double)load.working_ns, (double)load.collective_ns,
		 (double)process->command_count},
		process->origin.program,
		process->devices.count,
		xt_process_is_complete(process),
	};
}

static bool are_alike(const struct behaviour *a, const struct behaviour *b, double tolerance)
{
	for (int i = 0; i < MEASURES; i++) {
		int scale = i == COMMANDS ? COMMANDS : SPAN;

		if (tolerance < 1 && fabs(a->measures[i] - b->measures[i]) >
					     tolerance * fmax(a->measures[scale], b->measures[scale]))
			return false;
	}
	return a->is_complete == b->is_complete &&
	       (tolerance > 2 || (a->device_count == b->device_count && strcmp(a->program, b->program) == 0));
}

/* Each process joins the first group whose first process it is like. False if that makes too many. */
static bool try_grouping(struct xt_groups *groups, const struct xt_profile *profile, double tolerance)
{
	struct behaviour firsts[XT_GROUP_LIMIT];

	groups->count = 0;
	for (size_t i = 0; i < profile->process_count; i++) {
		struct behaviour behaviour = behaviour_of(profile->processes[i]);
		size_t group = 0;

		while (group < groups->count && !are_alike(&firsts[group], &behaviour, tolerance))
			group++;
		if (group == XT_GROUP_LIMIT)
			return false;
		if (group == groups->count) {
			firsts[groups->count++] = behaviour;
			groups->longest[group] = i;
		}
		if (xt_process_span(profile->processes[i]) >
		    xt_process_span(profile->processes[groups->longest[group]]))
			groups->longest[group] = i;
		groups->of[i] = (uint8_t)group;
	}
	return true;
}

struct xt_groups xt_group_processes(const struct xt_profile *profile)
{
	struct xt_groups groups = {.of = xt_must(malloc(profile->process_count + 1))};

	for (int doublings = 0; !try_grouping(&groups, profile, ldexp(FIRST_TOLERANCE, doublings));)
		doublings++;
	return groups;
}

static void add_range(struct xt_bytes *text, int first, int last)
{
	char *range = first == last ? xt_sprintf(",%d", first) : xt_sprintf(",%d-%d", first, last);

	xt_bytes_add(text, range, strlen(range));
	free(range);
}

/* As in "0-3,8". The processes are in the order of rank. */
static json_t *ranks_of(const struct xt_profile *profile, const struct xt_groups *groups, size_t group)
{
	struct xt_bytes text = {0};
	int first = -1, last = -1;

	for (size_t i = 0; i < profile->process_count; i++) {
		int rank = profile->processes[i]->origin.rank;

		if (groups->of[i] != group || rank < 0)
			continue;
		if (first >= 0 && rank - 1 > last)
			add_range(&text, first, last);
		if (first < 0 || rank - 1 > last)
			first = rank;
		last = rank;
	}
	if (first >= 0)
		add_range(&text, first, last);

	json_t *ranks = text.length ? json_stringn(text.data + 1, text.length - 1) : json_null();

	free(text.data);
	return ranks;
}

void xt_report_add_groups(json_t *report, const struct xt_profile *profile, const struct xt_groups *groups)
{
	json_t *rows = xt_set(report, "groups", json_array());

	for (size_t group = 0; group < groups->count; group++) {
		const struct xt_process *longest = profile->processes[groups->longest[group]];
		json_t *row = xt_add_row(rows, "longest", xt_origin_label(&longest->origin).text);
		double sums[MEASURES] = {0}, least = INFINITY, most = 0;
		int64_t count = 0, device_count = 0;

		for (size_t i = 0; i < profile->process_count; i++) {
			if (groups->of[i] != group)
				continue;

			struct behaviour behaviour = behaviour_of(profile->processes[i]);

			for (int measure = 0; measure < MEASURES; measure++)
				sums[measure] += behaviour.measures[measure];
			least = fmin(least, behaviour.measures[WORKING]);
			most = fmax(most, behaviour.measures[WORKING]);
			device_count += (int64_t)behaviour.device_count;
			count++;
		}
		xt_set(row, "ranks", ranks_of(profile, groups, group));
		xt_set_integer(row, "count", count);
		xt_set_integer(row, "devices", device_count);
		for (int measure = 0; measure < MEASURES; measure++)
			xt_set_integer(row, measure_keys[measure], llround(sums[measure] / (double)count));
		xt_set_integer(row, "least_working_ns", llround(least));
		xt_set_integer(row, "most_working_ns", llround(most));
		xt_set(row, "complete", json_boolean(xt_process_is_complete(longest)));
	}
	xt_sort_rows(rows, "count");
}
