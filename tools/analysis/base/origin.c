#include "tools/analysis/base/origin.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static int small_number(const struct xt_value *value)
{
	int64_t number = xt_as_count(value, -1);

	return number < INT_MAX ? (int)number : -1;
}

int xt_origin_set(struct xt_origin *origin, const struct xt_trace_event *header)
{
	struct xt_trace_event *copy = xt_event_copy(header);
	int64_t base_ns;

	if (!copy)
		return -ENOMEM;
	xt_origin_free(origin);
	*origin = (struct xt_origin){
		.header = copy,
		.host = XT_COPIED_STRING(copy, "host"),
		.program = XT_COPIED_STRING(copy, "program"),
		.clock = XT_COPIED_STRING(copy, "clock"),
		.rank = small_number(XT_ARG(copy, "rank")),
		.world_size = small_number(XT_ARG(copy, "world_size")),
		.pid = xt_as_count(XT_ARG(copy, "pid"), copy->pid),
		.base_ns = xt_as_exact(XT_ARG(copy, "base_ns"), &base_ns) ? xt_max(base_ns, 0) : 0,
		.is_simulated = xt_is_true(XT_ARG(copy, "simulated")),
		.is_imported = xt_is_true(XT_ARG(copy, "imported")),
		.is_merged = xt_is_true(XT_ARG(copy, "merged")),
		.is_excerpt = xt_is_true(XT_ARG(copy, "excerpt")),
	};
	return 0;
}

bool xt_origins_share_clock(const struct xt_origin *a, const struct xt_origin *b)
{
	bool is_worldwide = strcmp(a->clock, "realtime") == 0 || strcmp(a->clock, "tai") == 0;

	return strcmp(a->clock, b->clock) == 0 && (is_worldwide || strcmp(a->host, b->host) == 0);
}

bool xt_origin_realtime_lead(const struct xt_origin *origin, int64_t *lead_ns)
{
	bool is_realtime = strcmp(origin->clock, "realtime") == 0;

	if (!is_realtime &&
	    xt_as_exact(XT_MEMBER(XT_ARG(origin->header, "clocks_ahead_ns"), "realtime"), lead_ns))
		return true;
	*lead_ns = 0;
	return is_realtime;
}

int64_t xt_origin_realtime_base(const struct xt_origin *origin)
{
	int64_t lead_ns;

	xt_origin_realtime_lead(origin, &lead_ns);
	return xt_max(xt_sum(origin->base_ns, lead_ns), 0);
}

struct xt_label xt_origin_label(const struct xt_origin *origin)
{
	struct xt_label label;

	if (origin->rank >= 0)
		snprintf(label.text, sizeof label.text, "rank %d", origin->rank);
	else if (origin->is_imported)
		snprintf(label.text, sizeof label.text, "%s", origin->program);
	else
		snprintf(label.text, sizeof label.text, "%.255s %" PRId64, origin->program, origin->pid);
	return label;
}

void xt_origin_free(struct xt_origin *origin)
{
	free(origin->header);
	*origin = (struct xt_origin){0};
}
