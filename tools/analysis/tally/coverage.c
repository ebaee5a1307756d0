#include "tools/analysis/tally/coverage.h"

#include "common/grow.h"
#include "common/inlining.h"
#include "tools/analysis/base/numbers.h"
#include "tools/analysis/base/sort.h"

static int by_start(const void *a, const void *b)
{
	return XT_ORDER(((const struct xt_interval *)a)->start, ((const struct xt_interval *)b)->start);
}

static void unite(struct xt_coverage *coverage)
{
	struct xt_interval *held = coverage->held;
	size_t last = 0;

	if (!coverage->is_unordered)
		return;
	xt_sort(held, coverage->count, sizeof *held, by_start);
	for (size_t i = 1; i < coverage->count; i++) {
		if (held[i].start <= held[last].end)
			held[last].end = xt_max(held[last].end, held[i].end);
		else
			held[++last] = held[i];
	}
	coverage->count = last + 1;
	coverage->is_unordered = false;
}

static XT_APART void settle_all_but(struct xt_coverage *coverage, size_t kept)
{
	unite(coverage);
	if (coverage->count <= kept)
		return;

	struct xt_interval *end = coverage->held + coverage->count - kept;

	for (const struct xt_interval *interval = coverage->held; interval < end; interval++) {
		int64_t gap = interval->start - coverage->settled_until;

		if (coverage->covered_ns && gap > 0 && gap < XT_SHORT_GAP_NS) {
			coverage->short_gap_ns += gap;
			coverage->short_gap_count++;
		}
		coverage->covered_ns += interval->end - interval->start;
		coverage->settled_until = interval->end;
		if (coverage->activity)
			xt_activity_add(coverage->activity, interval->start, interval->end);
	}
	memmove(coverage->held, end, kept * sizeof *end);
	coverage->count = kept;
}

bool xt_coverage_add(struct xt_coverage *coverage, int64_t start, int64_t end)
{
	if (coverage->count == 2 * XT_COVERAGE_HELD)
		settle_all_but(coverage, XT_COVERAGE_HELD);
	if (start < end && start < coverage->settled_until) {
		coverage->is_approximate = true;
		start = coverage->settled_until;
	}
	if (start >= end)
		return true;

	if (coverage->count) {
		struct xt_interval *last = &coverage->held[coverage->count - 1];

		if (start >= last->start && start <= last->end) {
			last->end = xt_max(last->end, end);
			return true;
		}
		coverage->is_unordered |= start < last->start;
	}
	if (!XT_GROW(coverage->held, coverage->capacity, coverage->count + 1))
		return false;
	coverage->held[coverage->count++] = (struct xt_interval){start, end};
	return true;
}

bool xt_coverage_copy(struct xt_coverage *copy, const struct xt_coverage *original)
{
	size_t size = original->capacity * sizeof *original->held;
	struct xt_interval *held = size ? malloc(size) : NULL;

	if (size && !held)
		return false;
	*copy = *original;
	copy->held = size ? memcpy(held, original->held, size) : NULL;
	return true;
}

void xt_coverage_finish(struct xt_coverage *coverage)
{
	settle_all_but(coverage, 0);
	free(coverage->held);
	coverage->held = NULL;
	coverage->capacity = 0;
}
