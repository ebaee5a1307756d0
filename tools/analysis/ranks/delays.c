#include "tools/analysis/ranks/delays.h"

#include <stdlib.h>

#include "tools/analysis/base/sort.h"
#include "tools/analysis/ranks/match.h"
#include "tools/analysis/support/alloc.h"

enum { RECENT_WAITS = 8 };

/* When a party entered a call, on the job's clock. */
struct entry {
	int64_t time;
	uint32_t party;
};

static struct entry entry_of(const struct xt_exchange *exchange, const struct xt_side *side, uint32_t call)
{
	const struct xt_party *party = &exchange->parties[side->party];

	return (struct entry){
		xt_job_time(exchange, party, party->calls[call].start - party->calls[call].spin_ns),
		side->party};
}

static struct xt_mpi_call *finishing_call(const struct xt_exchange *exchange, const struct xt_side *side)
{
	return side->ended_in == XT_NO_CALL ? NULL : &exchange->parties[side->party].calls[side->ended_in];
}

static int64_t end_of(const struct xt_exchange *exchange, const struct xt_side *side)
{
	return xt_job_time(exchange, &exchange->parties[side->party], finishing_call(exchange, side)->end);
}

/* The call that finishes a side waited for the last partner to come while it lasted. One that comes only a
 * little after another does not take that one's place, since it may have come by chance. */
static void wait_for(const struct xt_exchange *exchange, const struct xt_side *side, struct entry partner)
{
	struct xt_mpi_call *call = finishing_call(exchange, side);
	int64_t ns = partner.time - entry_of(exchange, side, side->ended_in).time;

	if (partner.party == side->party || partner.time > end_of(exchange, side) || ns <= call->waiting_ns)
		return;
	if (ns - call->waiting_ns > call->waiting_ns / 16)
		call->awaited = partner.party;
	call->waiting_ns = xt_min(ns, XT_VALUE_LIMIT - 1);
}

static void wait_for_message(const struct xt_exchange *exchange, const struct xt_side *side)
{
	const struct xt_side *partner = side->partner;

	if (!partner) {
		finishing_call(exchange, side)->is_unknown |= side->peer >= 0 || side->communicator < 0;
		return;
	}

	struct entry begun = entry_of(exchange, partner, partner->begun_in);

	/* Such a message is not the one that came, as in traces of separate runs. */
	finishing_call(exchange, side)->is_unknown |=
		side->operation != XT_SEND && begun.time > end_of(exchange, side);
	wait_for(exchange, side, begun);
	/* Without a thread of MPI's own, a large message moves only while both sides are in a call. */
	if (partner->ended_in != XT_NO_CALL)
		wait_for(exchange, side, entry_of(exchange, partner, partner->ended_in));
}

static int by_time(const void *a, const void *b)
{
	return XT_ORDER(((const struct entry *)a)->time, ((const struct entry *)b)->time);
}

/* How many of the sorted entries are no later than the time. */
static size_t count_until(const struct entry *entries, size_t count, int64_t time)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = (low + count) / 2;

		if (entries[middle].time <= time)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* `entries` has room for two for each side. */
static void wait_in_collective(const struct xt_exchange *exchange, struct xt_side *const *sides, size_t count,
			       struct entry *entries)
{
	const struct xt_side *root = NULL;
	bool is_partial = (int64_t)count != sides[0]->size;
	size_t entry_count = 0;

	for (size_t i = 0; i < count; i++) {
		entries[entry_count++] = entry_of(exchange, sides[i], sides[i]->begun_in);
		if (sides[i]->ended_in != XT_NO_CALL && sides[i]->ended_in != sides[i]->begun_in)
			entries[entry_count++] = entry_of(exchange, sides[i], sides[i]->ended_in);
		if (sides[i]->operation == XT_ONE_TO_ALL &&
		    sides[i]->peer == exchange->parties[sides[i]->party].rank)
			root = sides[i];
	}
	xt_sort(entries, entry_count, sizeof *entries, by_time);
	for (size_t i = 0; i < count; i++) {
		if (sides[i]->ended_in == XT_NO_CALL)
			continue;

		size_t come = count_until(entries, entry_count, end_of(exchange, sides[i]));

		finishing_call(exchange, sides[i])->is_unknown |= is_partial;
		if (root)
			wait_for(exchange, sides[i], entry_of(exchange, root, root->begun_in));
		if (come)
			wait_for(exchange, sides[i], entries[come - 1]);
	}
}

static void find_waits(const struct xt_exchange *exchange)
{
	struct entry *entries = xt_must(malloc(sizeof *entries));
	size_t capacity = 1;

	for (const struct xt_party *party = exchange->parties; party < exchange->parties + exchange->count;
	     party++) {
		for (size_t i = 0; i < party->side_count; i++) {
			const struct xt_side *side = &party->sides[i];

			if (side->ended_in == XT_NO_CALL)
				continue;
			if (side->operation <= XT_PROBE)
				wait_for_message(exchange, side);
			else if (xt_side_is_collective(side))
				finishing_call(exchange, side)->is_unknown |= side->communicator < 0 ||
									      side->key < 0 ||
									      exchange->repeated_rank >= 0;
		}
	}
	for (size_t first = 0, count; (count = xt_collective_length(exchange, first)); first += count) {
		XT_RESERVE(entries, capacity, 2 * count);
		wait_in_collective(exchange, exchange->collectives + first, count, entries);
	}
	free(entries);
}

/* A call's waiting, on the job's clock. */
struct wait {
	int64_t from, until;
	struct xt_mpi_call *call;
	uint32_t party;
};

struct recent_waits {
	const struct wait *waits[RECENT_WAITS];
	size_t count;
};

static int by_end(const void *a, const void *b)
{
	return XT_ORDER(((const struct wait *)a)->until, ((const struct wait *)b)->until);
}

/* If the awaited rank was itself waiting for half of that time, it only passed a delay on. */
static void pass_on(const struct wait *wait, const struct recent_waits *of_awaited)
{
	int64_t shared_ns = 0, most_ns = 0;
	uint32_t cause = wait->party;

	for (size_t i = 0; i < of_awaited->count && i < RECENT_WAITS; i++) {
		const struct wait *earlier = of_awaited->waits[i];
		int64_t ns = xt_max(earlier->until - xt_max(earlier->from, wait->from), 0);

		shared_ns = xt_sum(shared_ns, ns);
		if (ns > most_ns) {
			most_ns = ns;
			cause = earlier->call->awaited;
		}
	}
	if (cause != wait->party && shared_ns >= wait->call->waiting_ns / 2)
		wait->call->awaited = cause;
}

static void follow_to_causes(const struct xt_exchange *exchange)
{
	struct recent_waits *recent = xt_must(calloc(exchange->count + 1, sizeof *recent));
	struct wait *waits = NULL;
	size_t count = 0, capacity = 0;

	for (uint32_t number = 0; number < exchange->count; number++) {
		const struct xt_party *party = &exchange->parties[number];

		for (size_t i = 0; i < party->call_count; i++) {
			struct xt_mpi_call *call = &party->calls[i];

			if (!call->waiting_ns)
				continue;

			int64_t from = xt_job_time(exchange, party, call->start - call->spin_ns);

			XT_RESERVE(waits, capacity, count + 1);
			waits[count++] = (struct wait){from, from + call->waiting_ns, call, number};
		}
	}
	xt_sort(waits, count, sizeof *waits, by_end);
	for (size_t i = 0; i < count; i++) {
		struct recent_waits *own = &recent[waits[i].party];

		pass_on(&waits[i], &recent[waits[i].call->awaited]);
		own->waits[own->count++ % RECENT_WAITS] = &waits[i];
	}
	free(waits);
	free(recent);
}

void xt_find_delays(struct xt_exchange *exchange)
{
	find_waits(exchange);
	follow_to_causes(exchange);
}
