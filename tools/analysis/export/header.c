#include "tools/analysis/export/header.h"

#include <inttypes.h>

#include "tools/analysis/support/alloc.h"

struct xt_trace_event *xt_merged_header(const struct xt_plan *plan, const struct xt_origin *origin,
					int64_t since_base, bool is_excerpt, bool is_corrected)
{
	enum { MOST_ADDED = 9 };
	const struct xt_trace_event *old = origin->header;
	struct xt_value *values = xt_must(
				calloc((size_t)(old->values_end - old->values) + MOST_ADDED, sizeof *values)),
			*at;
	char *base = xt_sprintf("%" PRId64, plan->base_ns),
	     *start = xt_sprintf("%" PRId64, xt_sum(xt_sum(plan->base_ns, since_base), plan->selection.from));

	at = xt_put_text(values, XT_PLAIN("base_ns"), xt_text_of_string(base));
	at = xt_put_text(at, XT_PLAIN("start_ns"), xt_text_of_string(start));
	at = xt_put(at, XT_PLAIN("pid"), XT_VALUE_UNSIGNED, (uint64_t)origin->pid);
	at = xt_put(at, XT_PLAIN("rank"), origin->rank < 0 ? XT_VALUE_NULL : XT_VALUE_UNSIGNED,
		    (uint64_t)origin->rank);
	at = xt_put(at, XT_PLAIN("merged"), XT_VALUE_BOOL, true);
	if (is_excerpt)
		at = xt_put(at, XT_PLAIN("excerpt"), XT_VALUE_BOOL, true);
	if (plan->selection.ranks)
		at = xt_put_text(at, XT_PLAIN("merged_ranks"), xt_text_of_string(plan->selection.ranks));
	if (plan->selection.aligns_starts)
		at = xt_put(at, XT_PLAIN("aligned"), XT_VALUE_BOOL, true);
	if (plan->moves_to_realtime)
		at = xt_put_text(at, XT_PLAIN("clock"), XT_PLAIN("realtime"));

	struct xt_trace_event added = {.values = values, .values_end = at};
	bool has_moved = plan->moves_to_realtime || plan->selection.aligns_starts || is_corrected;

	for (XT_EACH_VALUE(value, old->values, old->values_end))
		if (!xt_event_arg(&added, xt_value_key(value)) &&
		    !(has_moved && XT_IS(xt_value_key(value), "clocks_ahead_ns")))
			at = mempcpy(at, value, (size_t)(xt_value_after(value) - value) * sizeof *value);

	struct xt_trace_event *header = xt_must(xt_event_copy(&(struct xt_trace_event){
		.category = XT_PLAIN(""), .name = old->name, .values = values, .values_end = at}));

	free(start);
	free(base);
	free(values);
	return header;
}
