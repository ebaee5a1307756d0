#include "writer/events/dispatch.h"

#include "writer/events/calls.h"
#include "writer/events/metrics.h"
#include "writer/events/ranges.h"
#include "writer/events/runtime_calls.h"
#include "writer/events/tracks.h"
#include "writer/events/work.h"

bool xt_add_record(struct xt_trace *trace, struct xt_thread_slot *thread, const struct xt_record *record)
{
	struct xt_range *range;

	switch (record->type & ~XT_RECORD_DETAILED) {
	case XT_RECORD_WORK:
		return xt_add_work(trace, (const struct xt_work_record *)record);
	case XT_RECORD_STREAM_END:
		xt_ranges_end_stream(trace, record->small);
		xt_tracks_forget_stream(trace, record->small);
		break;
	case XT_RECORD_COUNTERS:
		xt_add_counters(trace, (const struct xt_counter_record *)record);
		break;
	case XT_RECORD_STALLS:
		xt_add_stalls(trace, (const struct xt_stall_record *)record);
		break;
	case XT_RECORD_OVERHEAD:
		xt_add_overhead(trace, thread, (const struct xt_overhead_record *)record);
		break;
	case XT_RECORD_RANGE:
	case XT_RECORD_RANGE_OPEN:
	case XT_RECORD_SOURCE:
	case XT_RECORD_SOURCE_OPEN:
	case XT_RECORD_MARK:
		xt_add_range(trace, thread, record);
		break;
	case XT_RECORD_RANGE_LOSS:
		range = xt_range_find(trace, (uint64_t)record->start);
		if (range)
			xt_range_add_work(trace, range, NULL, NULL);
		break;
	case XT_RECORD_RUNTIME_CALL:
		xt_add_runtime_call(trace, thread, record);
		break;
	case XT_RECORD_LIST_PART:
		xt_add_list_part(trace, thread, record);
		break;
	case XT_RECORD_POLLS:
		xt_add_polls(trace, thread, (const struct xt_polls_record *)record);
		break;
	case XT_RECORD_POLLS_END:
		break;
	default:
		return xt_add_call(trace, thread, record);
	}
	return true;
}
