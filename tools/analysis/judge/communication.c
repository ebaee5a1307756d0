#include "tools/analysis/judge/communication.h"

#include "tools/analysis/base/communication.h"
#include "tools/analysis/ranks/match.h"
#include "tools/analysis/support/units.h"

#define ADD_NOTE(report, ...) xt_add_sentence(report, "notes", xt_sprintf(__VA_ARGS__))

enum { MATRIX_SIZE = 64, LEAST_EXCESS_NS = 1000000 };

static const char *const occupation_names[XT_OCCUPATION_KINDS] = {
	[XT_IN_HOST_CODE] = "host code",     [XT_IN_DEVICE_WAIT] = "waiting for its device",
	[XT_IN_COMPILING] = "compiling",     [XT_IN_DRIVER] = "driver calls",
	[XT_IN_TRACER] = "the tracer",       [XT_IN_FILE_ACCESS] = "MPI file access",
	[XT_IN_DEVICE_WORK] = "device work",
};

static void set_if(json_t *row, const char *key, bool is_known, int64_t value)
{
	xt_set(row, key, is_known ? json_integer(value) : json_null());
}

/* `is_split` is false where nothing was matched at all. */
static void set_split(json_t *row, bool is_split, int64_t waiting_ns, int64_t unknown_ns)
{
	int64_t total_ns = xt_get_integer(row, "total_ns");

	waiting_ns = xt_min(waiting_ns, total_ns);
	unknown_ns = is_split ? xt_min(unknown_ns, total_ns - waiting_ns) : total_ns;
	set_if(row, "waiting_ns", is_split, waiting_ns);
	set_if(row, "transfer_ns", is_split, total_ns - waiting_ns - unknown_ns);
	xt_set_integer(row, "unknown_ns", unknown_ns);
}

static void split_functions(json_t *rows, const struct xt_waits *waits, bool is_split)
{
	static const struct xt_function_waits none;
	json_t *row;

	for (XT_EACH_ROW(row, rows)) {
		const char *name = xt_get_text(row, "name");
		const struct xt_function_waits *function =
			xt_table_find(&waits->exchange.functions, name, strlen(name)) ?: &none;

		set_split(row, is_split, function->waiting_ns, function->unknown_ns);
		if (xt_mpi_is_set_up(xt_text_of_string(name)))
			xt_set(row, "transfer_ns", json_null());
	}
}

static void add_rank(json_t *rows, const struct xt_process *process, const struct xt_party_waits *waits,
		     int rank)
{
	static const struct xt_party_waits none;
	const struct xt_party_waits *known = waits ?: &none;
	json_t *row = xt_add_row(rows, "process", xt_origin_label(&process->origin).text);
	int64_t total_ns = waits ? waits->total_ns : process->elapsed.communication_ns;
	bool has_excess = known->excess_ns >= LEAST_EXCESS_NS && known->caused_ns >= known->excess_ns / 4;

	set_if(row, "rank", rank >= 0, rank);
	xt_set(row, "host", xt_json_string(process->origin.host));
	xt_set_integer(row, "total_ns", total_ns);
	xt_set_integer(row, "hidden_ns", xt_min(process->elapsed.hidden_communication_ns, total_ns));
	set_split(row, waits, known->waiting_ns, known->unknown_ns);
	set_if(row, "caused_ns", waits, known->caused_ns);
	xt_set_text_or_null(row, "late_in", has_excess ? occupation_names[known->late_in.kind] : NULL);
	xt_set_text_or_null(row, "range", has_excess ? known->late_in.range : NULL);
	set_if(row, "excess_ns", has_excess, known->excess_ns);
}

/* Returns whether every process that used MPI has its calls in the exchange. A summary has none. */
static bool add_ranks(json_t *rows, const struct xt_profile *profile, const struct xt_waits *waits)
{
	struct xt_table numbers = {0};
	bool has_all = true;

	for (size_t i = 0; i < waits->exchange.count; i++)
		*(size_t *)xt_must(
			xt_table_get(&numbers, &waits->parties[i].process, sizeof(void *), sizeof i)) = i;
	for (size_t i = 0; i < profile->process_count; i++) {
		const struct xt_process *process = profile->processes[i];
		const size_t *number = xt_table_find(&numbers, &process, sizeof(void *));

		if (number) {
			add_rank(rows, process, &waits->parties[*number],
				 waits->exchange.parties[*number].rank);
		} else if (process->elapsed.communication_ns && process->origin.rank >= 0) {
			add_rank(rows, process, NULL, process->origin.rank);
			has_all = false;
		}
	}
	xt_table_free(&numbers, NULL);
	return has_all;
}

/* A message counts as it is sent, or as it is received if its sender has no trace. */
static bool is_traffic(const struct xt_party *party, const struct xt_side *side,
		       const struct xt_table *traced)
{
	uint32_t call = side->operation == XT_RECEIVE ? side->ended_in : side->begun_in;

	if (party->rank < 0 || side->peer < 0 || side->bytes <= 0 || call == XT_NO_CALL ||
	    !party->calls[call].counted_ns)
		return false;
	if (side->operation == XT_RECEIVE)
		return !xt_table_find(traced, &side->peer, sizeof side->peer);
	return side->operation == XT_SEND || side->operation == XT_PUT || side->operation == XT_GET;
}

/* Returns how many ranks there are at least, and 0 without any traffic. `cells` may be NULL. */
static int64_t add_up_traffic(const struct xt_exchange *exchange, const struct xt_table *traced,
			      int64_t (*cells)[MATRIX_SIZE], int64_t per_cell)
{
	int64_t rank_count = 0;

	for (const struct xt_party *party = exchange->parties; party < exchange->parties + exchange->count;
	     party++) {
		for (size_t i = 0; i < party->side_count; i++) {
			const struct xt_side *side = &party->sides[i];
			bool is_inward = side->operation == XT_RECEIVE || side->operation == XT_GET;

			if (!is_traffic(party, side, traced))
				continue;
			rank_count = xt_max(xt_max(rank_count, exchange->world_size),
					    xt_max(party->rank, side->peer) + 1);
			if (cells) {
				int64_t *cell = &cells[(is_inward ? side->peer : party->rank) / per_cell]
						      [(is_inward ? party->rank : side->peer) / per_cell];

				*cell = xt_sum(*cell, side->bytes);
			}
		}
	}
	return rank_count;
}

static json_t *traffic_of(const struct xt_exchange *exchange)
{
	struct xt_table traced = {0};

	for (size_t i = 0; i < exchange->count; i++)
		xt_must(xt_table_get(&traced, &exchange->parties[i].rank, sizeof(int), 0));

	int64_t rank_count = exchange->count ? add_up_traffic(exchange, &traced, NULL, 0) : 0;
	int64_t per_cell = (rank_count + MATRIX_SIZE - 1) / MATRIX_SIZE,
		cells[MATRIX_SIZE][MATRIX_SIZE] = {0};
	json_t *traffic = rank_count ? xt_must(json_object()) : json_null();

	if (rank_count) {
		add_up_traffic(exchange, &traced, cells, per_cell);
		xt_set_integer(traffic, "ranks", rank_count);
		xt_set_integer(traffic, "ranks_per_cell", per_cell);
		xt_set(traffic, "bytes", json_array());
	}
	for (int64_t from = 0; from * per_cell < rank_count; from++) {
		json_t *row = xt_must(json_array());

		for (int64_t to = 0; to * per_cell < rank_count; to++)
			json_array_append_new(row, json_integer(cells[from][to]));
		json_array_append_new(json_object_get(traffic, "bytes"), row);
	}
	xt_table_free(&traced, NULL);
	return traffic;
}

static void add_notes(json_t *report, const struct xt_waits *waits, bool has_all)
{
	const struct xt_exchange *exchange = &waits->exchange;
	const json_t *rows = json_object_get(report, "communication");
	int64_t unknown_ns = xt_sum_rows(rows, "unknown_ns"), correction_ns = xt_largest_correction(exchange);
	const char *cause = "the other side has no trace, or a trace leaves calls out or ends early";

	if (!has_all)
		cause = "a summary does not hold single calls";
	else if (exchange->repeated_rank >= 0)
		cause = "a rank has several traces";
	else if (waits->has_unequal_library && !exchange->functions.count)
		cause = "collectives outside MPI are matched only if several whole traces have the same ones";
	if (unknown_ns && json_array_size(rows) + exchange->functions.count > 1)
		ADD_NOTE(
			report,
			"%s of the ranks' %s of communication cannot be split into waiting and transfer: %s.",
			xt_show_ns(unknown_ns).text, xt_show_ns(xt_sum_rows(rows, "total_ns")).text, cause);
	if (correction_ns)
		ADD_NOTE(report,
			 "The hosts' clocks differ by up to %s. Waiting is measured after correcting that.",
			 xt_show_ns(correction_ns).text);
	if (exchange->contradiction_count)
		ADD_NOTE(report,
			 "%zu messages and collectives fit no order of time. The traces may be of separate "
			 "runs.",
			 exchange->contradiction_count);
}

void xt_report_add_communication(json_t *report, const struct xt_job *job)
{
	static const struct xt_waits none;
	const struct xt_waits *waits = job->waits ?: &none;
	bool has_all = add_ranks(xt_set(report, "communication", json_array()), &job->profile, waits);

	split_functions(json_object_get(report, "mpi"), waits, has_all);
	xt_set(report, "traffic", traffic_of(&waits->exchange));
	if (job->waits)
		add_notes(report, waits, has_all);
}
