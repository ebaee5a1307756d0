#include "tools/analysis/ranks/waits.h"

#include <stdlib.h>

#include "tools/analysis/base/communication.h"
#include "tools/analysis/ranks/delays.h"
#include "tools/analysis/ranks/match.h"
#include "tools/analysis/support/alloc.h"

static void begin_process(struct xt_waits *waits, const struct xt_trace_event *header)
{
	struct xt_origin origin = {0};

	if (xt_origin_set(&origin, header))
		xt_out_of_memory();
	xt_waits_end_process(waits, NULL, 0);
	xt_exchange_begin(&waits->exchange, &origin, xt_origin_realtime_base(&origin));
	XT_RESERVE(waits->parties, waits->capacity, waits->exchange.count);
	waits->parties[waits->exchange.count - 1] = (struct xt_party_waits){0};
	waits->is_observing = origin.rank >= 0;
	xt_origin_free(&origin);
}

void xt_waits_add(struct xt_waits *waits, const struct xt_trace_event *event)
{
	if (xt_event_is_header(event))
		begin_process(waits, event);
	waits->latest_call = xt_exchange_add(&waits->exchange, event);
}

void xt_waits_select(struct xt_waits *waits, const struct xt_trace_event *event)
{
	struct xt_mpi_call *call = waits->latest_call;

	if (!waits->exchange.is_open)
		return;
	if (event->phase == XT_PHASE_SLICE && XT_IS(event->category, "mpi")) {
		struct xt_party_waits *party = &waits->parties[waits->exchange.count - 1];
		int64_t ns = xt_call_held_ns(event);

		if (call)
			call->counted_ns = xt_sum(ns, call->polled_ns);
		if (!xt_mpi_is_set_up(event->name))
			party->total_ns = xt_sum(party->total_ns, ns);
		waits->is_observing = true;
	}
	if (waits->is_observing)
		xt_observer_add(&waits->observer, event);
}

void xt_waits_end_process(struct xt_waits *waits, const void *process, int64_t from)
{
	struct xt_exchange *exchange = &waits->exchange;

	if (!exchange->is_open)
		return;

	struct xt_party_waits *party = &waits->parties[exchange->count - 1];

	xt_exchange_end(exchange);
	party->occupations = xt_observer_end_process(&waits->observer);
	party->process = process;
	party->from = from;
	if (!process || (!party->total_ns && !exchange->parties[exchange->count - 1].call_count &&
			 !party->occupations.collective_count)) {
		xt_occupations_free(&party->occupations);
		xt_party_free(&exchange->parties[--exchange->count]);
	}
}

static void charge(struct xt_waits *waits, size_t party, size_t awaited, int64_t waiting_ns,
		   int64_t unknown_ns)
{
	waits->parties[party].waiting_ns = xt_sum(waits->parties[party].waiting_ns, waiting_ns);
	waits->parties[party].unknown_ns = xt_sum(waits->parties[party].unknown_ns, unknown_ns);
	waits->parties[awaited].caused_ns = xt_sum(waits->parties[awaited].caused_ns, waiting_ns);
}

static void add_up_calls(struct xt_waits *waits, size_t index)
{
	const struct xt_party *party = &waits->exchange.parties[index];
	struct xt_party_waits *totals = &waits->parties[index];

	for (size_t i = 0; i < party->call_count; i++) {
		const struct xt_mpi_call *call = &party->calls[i];
		struct xt_function_waits *function = call->function;
		int64_t unselected = xt_max(totals->from - (call->start - call->spin_ns), 0);
		int64_t counted = xt_min(call->counted_ns,
					 xt_max(call->end - call->start + call->spin_ns - unselected, 0));
		int64_t waiting = xt_min(xt_max(call->waiting_ns - unselected, 0), counted);
		int64_t unknown = call->is_unknown ? counted - waiting : 0;
		int64_t own = xt_max(counted - call->others_ns, 0), own_waiting = xt_min(waiting, own);

		function->waiting_ns = xt_sum(function->waiting_ns, own_waiting);
		function->unknown_ns = xt_sum(function->unknown_ns, xt_min(unknown, own - own_waiting));
		charge(waits, index, call->awaited, waiting, function->is_set_up ? 0 : unknown);
		if (function->is_set_up)
			totals->total_ns = xt_sum(totals->total_ns, waiting);
	}
}

/* oneCCL names no communicator, so its collectives are matched by their order, if all ranks run the same. */
static bool have_same_collectives(const struct xt_waits *waits)
{
	const struct xt_occupations *first = &waits->parties->occupations;

	for (size_t i = 0; i < waits->exchange.count; i++) {
		const struct xt_occupations *other = &waits->parties[i].occupations;

		if (other->collective_count != first->collective_count ||
		    !waits->exchange.parties[i].is_whole)
			return false;
		for (size_t k = 0; k < first->collective_count; k++)
			if (other->collectives[k].name != first->collectives[k].name)
				return false;
	}
	return waits->exchange.count > 1;
}

static int64_t length_of(const struct xt_waits *waits, size_t party, size_t index)
{
	const struct xt_library_collective *collective =
		&waits->parties[party].occupations.collectives[index];

	return collective->end - collective->start;
}

static int64_t host_end_of(const struct xt_waits *waits, size_t party, size_t index)
{
	return xt_host_time(&waits->exchange.parties[party],
			    waits->parties[party].occupations.collectives[index].end);
}

/* It ends for all at once, so the rank that spends least time in it came last. That needs no common clock. */
static void wait_in_library_collective(struct xt_waits *waits, size_t index)
{
	const struct xt_exchange *exchange = &waits->exchange;
	bool is_partial = (int64_t)exchange->count < exchange->world_size;
	size_t last = 0;

	for (size_t i = 1; i < exchange->count; i++)
		last = length_of(waits, i, index) < length_of(waits, last, index) ? i : last;
	for (size_t i = 0; i < exchange->count; i++) {
		int64_t ns = length_of(waits, i, index), least = length_of(waits, last, index);
		bool is_apart =
			exchange->parties[i].host == exchange->parties[last].host &&
			llabs(host_end_of(waits, i, index) - host_end_of(waits, last, index)) > ns / 2;

		charge(waits, i, last, is_apart ? 0 : ns - least, is_apart ? ns : is_partial ? least : 0);
	}
}

static void add_up_library_collectives(struct xt_waits *waits)
{
	bool is_matched = have_same_collectives(waits);

	for (size_t i = 0; i < waits->exchange.count; i++) {
		for (size_t k = 0; k < waits->parties[i].occupations.collective_count; k++) {
			waits->parties[i].total_ns =
				xt_sum(waits->parties[i].total_ns, length_of(waits, i, k));
			charge(waits, i, i, 0, is_matched ? 0 : length_of(waits, i, k));
			waits->has_unequal_library = !is_matched;
		}
	}
	for (size_t k = 0; is_matched && k < waits->parties->occupations.collective_count; k++)
		wait_in_library_collective(waits, k);
}

/* The last thing that a rank did before it came late need not be what made it late. That is what it does for
 * longer than the others. A trace with holes does not show it. */
static void find_excesses(struct xt_waits *waits)
{
	const struct xt_exchange *exchange = &waits->exchange;
	struct xt_table sums = {0};
	size_t whole_count = 0;

	for (int is_judging = 0; is_judging < 2; is_judging++) {
		for (size_t i = 0; i < exchange->count; i++) {
			struct xt_party_waits *party = &waits->parties[i];
			const struct xt_table *times = &party->occupations.times;

			whole_count += exchange->parties[i].is_whole && !is_judging;
			for (size_t k = 0; k < times->count && exchange->parties[i].is_whole; k++) {
				const char *key = xt_table_key(times->records[k]);
				int64_t ns = *(int64_t *)times->records[k];
				int64_t *sum =
					xt_must(xt_table_get(&sums, key, sizeof party->late_in, sizeof *sum));
				int64_t excess = is_judging && whole_count > 1
							 ? ns - (*sum - ns) / (int64_t)(whole_count - 1)
							 : 0;

				*sum = xt_sum(*sum, is_judging ? 0 : ns);
				if (excess > party->excess_ns) {
					party->excess_ns = excess;
					memcpy(&party->late_in, key, sizeof party->late_in);
				}
			}
		}
	}
	xt_table_free(&sums, NULL);
}

void xt_waits_finish(struct xt_waits *waits)
{
	xt_waits_end_process(waits, NULL, 0);
	xt_exchange_match(&waits->exchange);
	if (!waits->exchange.count)
		return;
	xt_find_delays(&waits->exchange);
	for (size_t i = 0; i < waits->exchange.count; i++)
		add_up_calls(waits, i);
	add_up_library_collectives(waits);
	find_excesses(waits);
}

void xt_waits_free(struct xt_waits *waits)
{
	for (size_t i = 0; i < waits->exchange.count; i++)
		xt_occupations_free(&waits->parties[i].occupations);
	free(waits->parties);
	xt_observer_free(&waits->observer);
	xt_exchange_free(&waits->exchange);
	*waits = (struct xt_waits){0};
}
