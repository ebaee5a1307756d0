#include "writer/fold.h"

#include <stdatomic.h>

#include "common/hash.h"
#include "common/stamp.h"
#include "common/trace_format.h"

enum { LONGEST_GAP = 100 * XT_MILLISECOND, LEAST_TURNS = 8 };

/* A gap behind a longer spin is taken for the end of the thread's time slice. */
enum { LONGEST_ROUND = 500 * XT_MICROSECOND };

bool xt_fold_is_over(const struct xt_fold *fold, int64_t stamp, double ns_per_stamp)
{
	return (double)(stamp - fold->end) * ns_per_stamp > LONGEST_GAP;
}

uint32_t xt_fold_find(const struct xt_fold *fold, enum xt_function_id function)
{
	uint32_t index = 0;

	while (index < fold->run_count && xt_first_poll(&fold->runs[index]).function != function)
		index++;
	return index;
}

static uint32_t find_run_of(const struct xt_fold *fold, const struct xt_call_view *poll)
{
	uint32_t index = 0;

	while (index < fold->run_count &&
	       (xt_first_poll(&fold->runs[index]).function != poll->function ||
		xt_first_poll(&fold->runs[index]).detail.stack != poll->detail.stack ||
		xt_first_poll(&fold->runs[index]).detail.enclosing != poll->detail.enclosing))
		index++;
	return index;
}

static bool is_like_first(const struct xt_polls_record *run, const struct xt_call_view *poll)
{
	struct xt_call_view first = xt_first_poll(run);

	return first.end - first.args == poll->end - poll->args &&
	       !memcmp(first.args, poll->args, (size_t)(poll->end - poll->args));
}

/* Brent's method, which finds a loop of any length within three rounds. Each poll of the loop has then been
 * written once with its arguments. */
static void note_turn(struct xt_fold *fold, const struct xt_call_view *poll)
{
	uint64_t hash = xt_hash(poll->args, (size_t)(poll->end - poll->args),
				(uint64_t)poll->detail.stack << 16 | poll->function);

	fold->goes_round |= fold->turns >= LEAST_TURNS && hash == fold->earlier_poll;
	fold->turns++;
	if (!(fold->turns & (fold->turns - 1)))
		fold->earlier_poll = hash;
}

static bool is_inner(const struct xt_fold *fold, const struct xt_call_view *poll)
{
	return poll->detail.enclosing != fold->enclosing;
}

/* Makes the fold's time begin with this poll. */
static void start_with(struct xt_fold *fold, const struct xt_call_view *poll)
{
	fold->start = fold->spin_start = fold->end = poll->start;
	atomic_signal_fence(memory_order_seq_cst);
	fold->enclosing = poll->detail.enclosing;
}

/* Whether polls that are not all alike may share out the time from this stamp on. Nothing may lie in it that
 * has been written. */
static bool may_mix(const struct xt_fold *fold, int64_t start)
{
	return fold->goes_round && start >= fold->written_until;
}

/* The place of the run inside whose polls an inner one is made, as a GPU-aware MPI's are; or `run_count`. */
static uint32_t find_outer_run(const struct xt_fold *fold, const struct xt_call_view *poll)
{
	uint32_t index = 0;

	for (; index < fold->run_count; index++) {
		struct xt_call_view outer = xt_first_poll(&fold->runs[index]);

		if (outer.function + 1u == poll->detail.enclosing && !is_inner(fold, &outer))
			break;
	}
	return index;
}

/* Gives the run the time up to the poll's end. */
static void take_time(struct xt_fold *fold, struct xt_polls_record *run, const struct xt_call_view *poll,
		      double ns_per_stamp)
{
	int64_t start = poll->start > fold->end ? poll->start : fold->end;
	int64_t end = poll->detail.end > start ? poll->detail.end : start;

	if ((double)(start - fold->end) * ns_per_stamp >= XT_SPIN_GAP_NS) {
		run->away += (double)(fold->end - fold->spin_start) * ns_per_stamp < LONGEST_ROUND
				     ? start - fold->end
				     : 0;
		fold->spin_start = start;
	}
	run->in_calls += end - start;
	run->length += end - fold->end;
	fold->end = end;
}

/* The same in every process that maps the record. */
static uint64_t mark_of(const struct xt_record *record)
{
	enum { PAGE_BYTES = 4096 };

	return (uint64_t)record->start * PAGE_BYTES + (uintptr_t)record % PAGE_BYTES;
}

bool xt_fold_add(struct xt_fold *fold, const struct xt_record *record, double ns_per_stamp)
{
	const struct xt_call_view poll = xt_call_view(record);
	uint32_t index = find_run_of(fold, &poll);
	struct xt_polls_record *run = &fold->runs[index];
	bool is_alike = index < fold->run_count && is_like_first(run, &poll);
	bool holds_others = fold->enclosing == poll.function + 1u;

	if (index < fold->run_count && fold->latest == mark_of(record) && run->count > fold->count_before)
		return true;
	if (!fold->run_count) {
		note_turn(fold, &poll);
		fold->written_until = fold->latest_end;
		start_with(fold, &poll);
	} else if (!is_alike &&
		   (index == XT_FOLD_RUNS || !may_mix(fold, holds_others ? poll.start : fold->start))) {
		return false;
	} else if (holds_others) {
		start_with(fold, &poll);
	}
	if (index == fold->run_count) {
		*run = (struct xt_polls_record){0};
		memcpy(run->first, record, (size_t)8 * record->words);
		atomic_signal_fence(memory_order_seq_cst);
		fold->run_count++;
	} else if (!is_alike) {
		run->arguments_differ = true;
	}
	if (is_inner(fold, &poll))
		run->in_calls += poll.detail.end - poll.start;
	else
		take_time(fold, run, &poll, ns_per_stamp);
	fold->latest_end = poll.detail.end;
	fold->count_before = run->count;
	atomic_signal_fence(memory_order_seq_cst);
	fold->latest = mark_of(record);
	atomic_signal_fence(memory_order_seq_cst);
	run->count++;
	return true;
}

static char *write_run(const struct xt_fold *fold, struct xt_polls_record run, int64_t start, char *out)
{
	run.header = (struct xt_record){sizeof run / 8, XT_RECORD_POLLS, .start = start};
	run.is_in_turn = fold->run_count > 1 || run.arguments_differ;
	return mempcpy(out, &run, sizeof run);
}

/* They lie at the end of their outer run, clear of its edges. The polls inside the
 * call that ended the fold are among them, and may be cut short. */
static char *write_inner_runs(const struct xt_fold *fold, uint32_t outer, int64_t end, char *out)
{
	enum { MARGIN = 16 };
	int64_t room = fold->runs[outer].length - 2 * MARGIN;

	end -= room > 0 ? MARGIN : fold->runs[outer].length / 2;
	for (uint32_t i = 0; i < fold->run_count; i++) {
		struct xt_polls_record run = fold->runs[i];
		struct xt_call_view poll = xt_first_poll(&run);

		if (!is_inner(fold, &poll) || find_outer_run(fold, &poll) != outer)
			continue;
		run.away = 0;
		run.length = run.in_calls = room <= 0 ? 0 : run.in_calls < room ? run.in_calls : room;
		room -= run.length;
		end -= run.length;
		out = write_run(fold, run, end, out);
	}
	return out;
}

/* Inner polls whose outer call is not in the fold were made in the one that follows it. */
static char *write_following_runs(const struct xt_fold *fold, char *out)
{
	int64_t start = 0;

	for (uint32_t i = 0; i < fold->run_count; i++) {
		struct xt_polls_record run = fold->runs[i];
		struct xt_call_view poll = xt_first_poll(&run);

		if (!is_inner(fold, &poll) || find_outer_run(fold, &poll) < fold->run_count)
			continue;
		start = start ?: poll.start;
		run.length = run.in_calls;
		out = write_run(fold, run, start, out);
		start += run.length;
	}
	return out;
}

char *xt_fold_write(const struct xt_fold *fold, enum xt_function_id next_function, char *out)
{
	const struct xt_record *first = (const struct xt_record *)fold->runs[0].first;
	uint32_t count = fold->run_count, last = xt_fold_find(fold, next_function);
	int64_t start = fold->start;

	if (count == 1 && fold->runs[0].count == 1)
		return mempcpy(out, first, (size_t)8 * first->words);
	for (uint32_t i = 0; i < count; i++) {
		uint32_t index = last < count ? (last + 1 + i) % count : i;
		struct xt_call_view poll = xt_first_poll(&fold->runs[index]);

		if (is_inner(fold, &poll))
			continue;
		out = write_inner_runs(fold, index, start + fold->runs[index].length, out);
		out = write_run(fold, fold->runs[index], start, out);
		start += fold->runs[index].length;
	}
	return write_following_runs(fold, out);
}
