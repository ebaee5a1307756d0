/* A thread that waits by polling makes millions of calls in a second. The writer holds such polls back and
 * counts them, for as long as they are identical or go round in a loop. It keeps two levels of polls inside
 * each other in their places, which is as deep as the APIs go. */
#pragma once

#include "writer/events/decode.h"

enum { XT_FOLD_RUNS = 4 };

/* All zero is empty. */
struct xt_fold {
	uint32_t run_count;
	bool goes_round;
	uint64_t turns;        /* how often the poll has changed since the thread last did something else */
	uint64_t earlier_poll; /* the hash of one, whose coming back shows a loop */
	int64_t start, end;    /* stamps */
	int64_t spin_start;    /* of the polls since the last gap */
	int64_t latest_end, written_until; /* of any poll, and of those before these runs */
	uint32_t enclosing; /* of the polls that share out the time; others were made inside those */
	/* What tells the latest poll from others, and its run's count before it. A second writer gets that
	 * poll again if the first died before its commit. */
	uint64_t latest, count_before;
	/* One for each function, stack and enclosing call; without a header yet. */
	struct xt_polls_record runs[XT_FOLD_RUNS];
};

/* Whether the record is of an unsuccessful poll that a fold has the room for. */
static inline bool xt_is_foldable(const struct xt_record *record)
{
	unsigned function = record->type ^ XT_RECORD_DETAILED;

	return function < XT_FUNCTION_COUNT && xt_call_view(record).detail.result &&
	       xt_call_view(record).detail.result == xt_api_of(function)->not_ready &&
	       record->words <= XT_POLL_WORDS;
}

/* A fold is over once its thread has been silent for a while before this stamp. */
bool xt_fold_is_over(const struct xt_fold *fold, int64_t stamp, double ns_per_stamp);

/* The place of the first run with this function, or `run_count` if there is none. */
uint32_t xt_fold_find(const struct xt_fold *fold, enum xt_function_id function);

/* Takes a foldable record, unless the runs so far have to be written first. Setting `run_count` to 0 then
 * makes room. */
bool xt_fold_add(struct xt_fold *fold, const struct xt_record *poll, double ns_per_stamp);

/* Writes the runs as records into room of their size, and returns the end. They share out the fold's time in
 * turn, but for those inside others. That of `next_function` comes last, so that it leads up to the call
 * which ended the polling. */
char *xt_fold_write(const struct xt_fold *fold, enum xt_function_id next_function, char *out);

/* The tracer has held the thread before its next poll, so that gap is no time away. */
static inline void xt_fold_excuse_gap(struct xt_fold *fold)
{
	fold->spin_start = 0;
}

/* Once the runs are written: the next poll has nothing to do with the earlier ones. */
static inline void xt_fold_forget(struct xt_fold *fold)
{
	fold->turns = 0;
	fold->goes_round = false;
}
