#include "tools/analysis/ranks/match.h"

#include <stdlib.h>

#include "tools/analysis/base/sort.h"
#include "tools/analysis/support/alloc.h"

/* A call that is held up this long by so few bytes was waiting, and ends as soon as they come. */
enum { BLOCKED_NS = 100000, FEW_BYTES = 16 << 10 };
enum { CLOCK_ROUNDS = 2 };

/* One end of a message. Those of a channel, which is all before `is_send`, do not overtake each other. */
struct end {
	int64_t communicator, tag;
	int sender, receiver;
	bool is_send;
	int64_t start;
	struct xt_side *side;
};

struct meetings {
	struct xt_sighting *sightings;
	size_t count, capacity;
	uint32_t meeting_count;
};

static int by_channel(const struct end *x, const struct end *y)
{
	return XT_ORDER(x->sender, y->sender)
		       ?: XT_ORDER(x->receiver, y->receiver)
				  ?: XT_ORDER(x->communicator, y->communicator) ?: XT_ORDER(x->tag, y->tag);
}

static int in_matching_order(const void *a, const void *b)
{
	const struct end *x = a, *y = b;

	return by_channel(x, y) ?: y->is_send - x->is_send ?: XT_ORDER(x->start, y->start) ?: XT_ORDER(x->side, y->side);
}

/* A trace that ends early lacks the last messages. Otherwise a count that differs shows a hole. */
static bool can_match(const struct xt_exchange *exchange, const struct end *sends, const struct end *receives,
		      const struct end *end)
{
	const struct xt_party *sender = &exchange->parties[sends->side->party];
	const struct xt_party *receiver = &exchange->parties[receives->side->party];
	ptrdiff_t started = 0, finished = 0;

	for (const struct end *receive = receives; receive < end; receive++) {
		started += receive->side->operation == XT_RECEIVE;
		if (receive->side->ended_in != XT_NO_CALL)
			finished = started;
	}
	return sender->is_whole && receiver->is_whole &&
	       (!sender->has_ended || finished <= receives - sends) &&
	       (!receiver->has_ended || receives - sends <= started);
}

static void match_channel(struct xt_exchange *exchange, const struct end *first, const struct end *end)
{
	const struct end *receives = first, *send = first;

	while (receives < end && receives->is_send)
		receives++;
	if (receives == first || receives == end || !can_match(exchange, first, receives, end))
		return;
	for (const struct end *receive = receives; receive < end && send < receives; receive++) {
		receive->side->partner = send->side;
		if (receive->side->operation == XT_RECEIVE) {
			send++->side->partner = receive->side;
			exchange->message_count++;
		}
	}
}

static void match_messages(struct xt_exchange *exchange)
{
	struct end *ends = NULL;
	size_t count = 0, capacity = 0;

	for (const struct xt_party *party = exchange->parties; party < exchange->parties + exchange->count;
	     party++) {
		for (size_t i = 0; i < party->side_count && party->rank >= 0; i++) {
			struct xt_side *side = &party->sides[i];
			bool is_send = side->operation == XT_SEND;

			if (side->operation > XT_PROBE || side->peer < 0 || side->communicator < 0)
				continue;
			XT_RESERVE(ends, capacity, count + 1);
			ends[count++] = (struct end){side->communicator,
						     side->key,
						     is_send ? party->rank : side->peer,
						     is_send ? side->peer : party->rank,
						     is_send,
						     party->calls[side->begun_in].start,
						     side};
		}
	}
	xt_sort(ends, count, sizeof *ends, in_matching_order);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !by_channel(&ends[first], &ends[end]))
			end++;
		match_channel(exchange, ends + first, ends + end);
	}
	for (size_t i = 0; i < count; i++)
		exchange->unmatched_count += !ends[i].side->partner && ends[i].side->operation != XT_PROBE;
	free(ends);
}

static int by_collective(const void *a, const void *b)
{
	const struct xt_side *x = *(struct xt_side *const *)a, *y = *(struct xt_side *const *)b;

	return XT_ORDER(x->communicator, y->communicator) ?: XT_ORDER(x->key, y->key);
}

static void group_collectives(struct xt_exchange *exchange)
{
	size_t capacity = 0;

	for (const struct xt_party *party = exchange->parties; party < exchange->parties + exchange->count;
	     party++) {
		for (size_t i = 0; i < party->side_count; i++) {
			struct xt_side *side = &party->sides[i];

			if (!xt_side_is_collective(side) || side->communicator < 0 || side->key < 0)
				continue;
			XT_RESERVE(exchange->collectives, capacity, exchange->collective_count + 1);
			exchange->collectives[exchange->collective_count++] = side;
		}
	}
	xt_sort(exchange->collectives, exchange->collective_count, sizeof(void *), by_collective);
}

size_t xt_collective_length(const struct xt_exchange *exchange, size_t first)
{
	size_t end = first;

	while (end < exchange->collective_count &&
	       !by_collective(&exchange->collectives[first], &exchange->collectives[end]))
		end++;
	return end - first;
}

static void sight(struct meetings *meetings, const struct xt_exchange *exchange, const struct xt_side *side,
		  bool is_arrival, bool is_prompt)
{
	const struct xt_party *party = &exchange->parties[side->party];

	if (is_arrival && side->ended_in == XT_NO_CALL)
		return;
	XT_RESERVE(meetings->sightings, meetings->capacity, meetings->count + 1);
	meetings->sightings[meetings->count++] =
		(struct xt_sighting){xt_host_time(party, is_arrival ? party->calls[side->ended_in].end
								    : party->calls[side->begun_in].start),
				     meetings->meeting_count, (uint32_t)party->host, is_arrival, is_prompt};
}

/* Keeps the sightings from `first` on if they are of several hosts. */
static void end_meeting(struct meetings *meetings, size_t first)
{
	for (size_t i = first; i < meetings->count; i++) {
		if (meetings->sightings[i].host != meetings->sightings[first].host) {
			meetings->meeting_count++;
			return;
		}
	}
	meetings->count = first;
}

/* What a call finishes. */
struct finished {
	const struct xt_side *last_sent; /* of its receives */
	int64_t last_departure;
	bool has_several,
		has_slow; /* receives; anything that may take long for another reason than a late sender */
};

static void note_finished(struct finished *finished, const struct xt_exchange *exchange,
			  const struct xt_side *side)
{
	finished->has_slow |= side->bytes > FEW_BYTES || xt_side_is_collective(side);
	if (side->operation != XT_RECEIVE)
		return;
	if (!side->partner) {
		finished->has_slow |= side->peer >= 0;
		return;
	}

	const struct xt_party *sender = &exchange->parties[side->partner->party];
	int64_t departure = xt_job_time(exchange, sender, sender->calls[side->partner->begun_in].start);

	finished->has_several = finished->last_sent;
	if (!finished->last_sent || departure > finished->last_departure) {
		finished->last_sent = side;
		finished->last_departure = departure;
	}
}

/* Which of several messages was sent last is known only once the clocks are roughly right. */
static void sight_messages(struct meetings *meetings, const struct xt_exchange *exchange,
			   const struct xt_party *party, bool has_rough_clocks)
{
	struct finished *finished = xt_must(calloc(party->call_count + 1, sizeof *finished));

	for (size_t i = 0; i < party->side_count; i++)
		if (party->sides[i].ended_in != XT_NO_CALL)
			note_finished(&finished[party->sides[i].ended_in], exchange, &party->sides[i]);
	for (size_t i = 0; i < party->side_count; i++) {
		const struct xt_side *side = &party->sides[i];

		if (side->operation != XT_RECEIVE || !side->partner || side->ended_in == XT_NO_CALL)
			continue;

		const struct xt_mpi_call *call = &party->calls[side->ended_in];
		const struct finished *with = &finished[side->ended_in];
		bool is_prompt = with->last_sent == side && !with->has_slow &&
				 (has_rough_clocks || !with->has_several) &&
				 call->end - call->start + call->spin_ns >= BLOCKED_NS;
		size_t first = meetings->count;

		sight(meetings, exchange, side->partner, false, is_prompt);
		sight(meetings, exchange, side, true, is_prompt);
		end_meeting(meetings, first);
	}
	free(finished);
}

static void sight_collective(struct meetings *meetings, const struct xt_exchange *exchange,
			     struct xt_side *const *sides, size_t count)
{
	size_t first = meetings->count;

	for (size_t i = 0; i < count; i++) {
		const struct xt_side *side = sides[i];
		const struct xt_party *party = &exchange->parties[side->party];
		const struct xt_function_waits *function = party->calls[side->begun_in].function;
		bool is_root = side->peer == party->rank, is_mutual = side->operation == XT_ALL_TO_ALL;

		/* A rank need not wait for no bytes. */
		if (side->operation == XT_OTHER_COLLECTIVE || function->may_skip_partners ||
		    (side->bytes <= 0 && !strstr(xt_table_key(function), "arrier")))
			continue;
		if (is_mutual || is_root == (side->operation == XT_ONE_TO_ALL))
			sight(meetings, exchange, side, false, false);
		if (is_mutual || is_root == (side->operation == XT_ALL_TO_ONE))
			sight(meetings, exchange, side, true,
			      is_mutual && side->request < 0 && side->bytes <= FEW_BYTES);
	}
	end_meeting(meetings, first);
}

static void correct_clocks(struct xt_exchange *exchange, bool has_rough_clocks)
{
	struct meetings meetings = {0};

	for (size_t i = 0; i < exchange->count; i++)
		sight_messages(&meetings, exchange, &exchange->parties[i], has_rough_clocks);
	for (size_t first = 0, count; (count = xt_collective_length(exchange, first)); first += count)
		sight_collective(&meetings, exchange, exchange->collectives + first, count);
	exchange->contradiction_count =
		xt_clocks_fit(exchange->clocks, exchange->hosts.count, meetings.sightings, meetings.count);
	free(meetings.sightings);
}

static int find_repeated_rank(const struct xt_exchange *exchange)
{
	struct xt_table ranks = {0};
	int repeated = -1;

	for (size_t i = 0; i < exchange->count && repeated < 0; i++) {
		const struct xt_party *party = &exchange->parties[i];

		if (party->side_count &&
		    (*(int *)xt_must(xt_table_get(&ranks, &party->rank, sizeof(int), sizeof(int))))++)
			repeated = party->rank;
	}
	xt_table_free(&ranks, NULL);
	return repeated;
}

void xt_exchange_match(struct xt_exchange *exchange)
{
	xt_exchange_end(exchange);
	exchange->clocks = xt_must(calloc(exchange->hosts.count + 1, sizeof *exchange->clocks));
	exchange->repeated_rank = find_repeated_rank(exchange);
	if (exchange->repeated_rank >= 0 || !exchange->count)
		return;
	match_messages(exchange);
	group_collectives(exchange);
	for (int round = 0; round < CLOCK_ROUNDS && exchange->hosts.count > 1; round++)
		correct_clocks(exchange, round > 0);
}

int64_t xt_largest_correction(const struct xt_exchange *exchange)
{
	int64_t largest = 0;

	for (size_t i = 0; i < exchange->count; i++) {
		const struct xt_party *party = &exchange->parties[i];

		for (int is_last = 0; is_last < 2 && party->call_count; is_last++) {
			int64_t time = party->calls[is_last ? party->call_count - 1 : 0].end;

			largest = xt_max(largest, llabs(xt_job_time(exchange, party, time) -
							xt_host_time(party, time)));
		}
	}
	return largest;
}
