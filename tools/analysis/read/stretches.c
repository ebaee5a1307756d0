#include "tools/analysis/read/stretches.h"

#include "tools/analysis/base/numbers.h"
#include "tools/analysis/support/alloc.h"

void xt_stretches_add(struct xt_stretches *set, int64_t start, int64_t end)
{
	size_t last = set->count - 1;

	if (set->count && start >= set->items[last].start && start <= set->items[last].end) {
		set->items[last].end = xt_max(set->items[last].end, end);
	} else if (start < end) {
		XT_RESERVE(set->items, set->capacity, set->count + 1);
		set->items[set->count++] = (struct xt_stretch){start, end, 0};
	}
}

static int by_start(const void *a, const void *b)
{
	return XT_ORDER(((const struct xt_stretch *)a)->start, ((const struct xt_stretch *)b)->start);
}

void xt_stretches_settle(struct xt_stretches *set)
{
	struct xt_stretch *last = set->items;

	if (!set->count)
		return;
	qsort(set->items, set->count, sizeof *set->items, by_start);
	last->earlier_ns = 0;
	for (const struct xt_stretch *next = last + 1; next < set->items + set->count; next++) {
		if (next->start <= last->end) {
			last->end = xt_max(last->end, next->end);
		} else {
			last[1] = (struct xt_stretch){next->start, next->end,
						      last->earlier_ns + last->end - last->start};
			last++;
		}
	}
	set->count = (size_t)(last + 1 - set->items);
}

/* The last that has begun by this time, or NULL. */
static const struct xt_stretch *latest_at(const struct xt_stretches *set, int64_t time)
{
	size_t low = 0, high = set->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (set->items[middle].start <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &set->items[low - 1] : NULL;
}

const struct xt_stretch *xt_stretches_find(const struct xt_stretches *set, int64_t time)
{
	const struct xt_stretch *stretch = latest_at(set, time);

	return stretch && time < stretch->end ? stretch : NULL;
}

bool xt_stretches_overlap(const struct xt_stretches *set, int64_t start, int64_t end)
{
	const struct xt_stretch *stretch = latest_at(set, xt_max(start, end - 1));

	return stretch && start < stretch->end;
}

int64_t xt_stretches_join(const struct xt_stretches *set, int64_t time)
{
	const struct xt_stretch *stretch = latest_at(set, time);

	return (set->count ? set->items->start : 0) +
	       (stretch ? stretch->earlier_ns + xt_min(time, stretch->end) - stretch->start : 0);
}

void xt_stretches_free(void *set)
{
	free(((struct xt_stretches *)set)->items);
}
