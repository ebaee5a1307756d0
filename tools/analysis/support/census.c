#include "tools/analysis/support/census.h"

#include <limits.h>
#include <stdio.h>

#include "common/number_list.h"
#include "tools/analysis/support/alloc.h"

static void add_range(struct xt_census *census, int first, int last)
{
	XT_RESERVE(census->present, census->capacity, census->count + 1);
	census->present[census->count++] = (struct xt_rank_range){first, last};
}

static void keep_first_list(char **kept, const char *list)
{
	if (!*kept && xt_number_list_is_valid(list))
		*kept = xt_sprintf("%s", list);
}

static void release(struct xt_census *census)
{
	free(census->present);
	free(census->chosen_ranks);
	free(census->merged_ranks);
}

void xt_census_add(struct xt_census *census, const struct xt_origin *origin)
{
	if (census->is_of_imports && !origin->is_imported) {
		release(census);
		*census = (struct xt_census){0};
	}
	if (!census->has_any)
		census->is_of_imports = origin->is_imported;
	census->has_any = true;
	if (origin->rank < 0 || origin->is_imported != census->is_of_imports)
		return;
	add_range(census, origin->rank, origin->rank);
	census->world_size = (int)xt_max(census->world_size, xt_max(origin->world_size, origin->rank + 1));
	keep_first_list(&census->chosen_ranks, XT_COPIED_STRING(origin->header, "ranks"));
	keep_first_list(&census->merged_ranks, XT_COPIED_STRING(origin->header, "merged_ranks"));
}

static int by_first(const void *a, const void *b)
{
	return XT_ORDER(((const struct xt_rank_range *)a)->first, ((const struct xt_rank_range *)b)->first);
}

/* Calls `visit` for each range of ranks below `end` that `ranges` leaves out. */
static void each_gap(struct xt_census *ranges, int end, void (*visit)(void *, int, int), void *context)
{
	int64_t next = 0;

	if (ranges->count)
		qsort(ranges->present, ranges->count, sizeof *ranges->present, by_first);
	for (size_t i = 0; i <= ranges->count && next < end; i++) {
		int64_t stop = i < ranges->count ? xt_min(ranges->present[i].first, end) : end;

		if (stop > next)
			visit(context, (int)next, (int)stop - 1);
		if (i < ranges->count)
			next = xt_max(next, (int64_t)ranges->present[i].last + 1);
	}
}

static void excuse(void *context, int first, int last)
{
	struct xt_census *census = context;

	census->leaves_ranks_out |= first < census->world_size;
	add_range(census, first, last);
}

static void excuse_all_but(struct xt_census *census, const char *list)
{
	struct xt_census listed = {0};

	if (!list)
		return;
	for (int first, last; xt_number_list_next(&list, &first, &last);)
		add_range(&listed, first, last);
	each_gap(&listed, INT_MAX, excuse, census);
	release(&listed);
}

static void write_range(void *context, int first, int last)
{
	struct xt_bytes *text = context;
	char *range = first == last ? xt_sprintf(",%d", first) : xt_sprintf(",%d-%d", first, last);

	xt_bytes_add(text, range, strlen(range));
	free(range);
}

char *xt_census_finish(struct xt_census *census, const char *wanted, bool is_named)
{
	struct xt_bytes text = {0};
	bool has_one_rank = true;

	for (size_t i = 1; i < census->count; i++)
		has_one_rank &= census->present[i].first == census->present[0].first;
	if (is_named && has_one_rank && !census->merged_ranks)
		census->world_size = 0;
	excuse_all_but(census, census->chosen_ranks);
	excuse_all_but(census, census->merged_ranks);
	excuse_all_but(census, wanted);
	each_gap(census, census->world_size, write_range, &text);

	char *missing =
		text.length ? xt_sprintf("%.*s", (int)text.length - 1, text.data + 1) : xt_sprintf("%s", "");

	free(text.data);
	release(census);
	return missing;
}
