#include "tools/analysis/summary/live.h"

#include <errno.h>
#include <stdlib.h>

#include "common/process_state.h"
#include "tools/analysis/base/heap.h"
#include "tools/analysis/summary/write.h"
#include "tools/analysis/tally/calls.h"
#include "tools/analysis/tally/tally.h"

_Static_assert(XT_SUMMARY_ROOM(XT_SUMMARY_SIZE) <= XT_SUMMARIZER_ROOM, "the writer has the room");

static struct {
	struct xt_heap heap;
	struct xt_tally *tally; /* in the heap */
} live XT_PROCESS_STATE;

static int begin(void)
{
	xt_heap_use(&live.heap);
	live.tally = malloc(sizeof *live.tally);
	if (live.tally)
		xt_tally_begin(live.tally, 0);
	return live.tally ? 0 : -ENOMEM;
}

static void add(struct xt_trace_event *event)
{
	xt_tally_event(live.tally, event);
}

static void add_call_again(const void *rows, int64_t start, int64_t end)
{
	xt_tally_call_again(live.tally, rows, start, end);
}

static int write_so_far(char *room, char **end)
{
	struct xt_profile profile = {0};

	xt_tally_visit_lasting(live.tally, xt_heap_exempt);
	if (!xt_heap_save(&live.heap))
		return -ENOMEM;
	xt_tally_end(live.tally, &profile);
	*end = profile.lacks_memory ? NULL : xt_summary_write(&profile, 0, room, XT_SUMMARY_SIZE);
	xt_heap_restore(&live.heap);
	return profile.lacks_memory ? -ENOMEM : *end ? 0 : -EFBIG;
}

const struct xt_summarizer xt_live_summarizer = {begin, add, add_call_again, write_so_far,
						 XT_TALLY_READS_PARAMETERS_OF};
