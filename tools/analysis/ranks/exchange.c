#include "tools/analysis/ranks/exchange.h"

#include <stdlib.h>

#include "common/text.h"
#include "tools/analysis/base/communication.h"
#include "tools/analysis/base/sort.h"
#include "tools/analysis/support/alloc.h"

/* A thread's latest polls that found nothing. */
struct spin {
	const struct xt_function_waits *function;
	int64_t start, end, ns, others_ns;
};

/* The arguments of a call, or the members of an entry in one of its lists. */
struct arguments {
	const struct xt_value *started, *completed;
	int64_t communicator, peer, tag, bytes, recv_peer, recv_tag, recv_bytes;
	int64_t sequence, communicator_size, root, request, rank, listed_before;
	enum xt_operation operation;
	bool has_halves, has_result, never_returned, is_cancelled;
};

/* The entries of a thread's next call that have come ahead of it. Other threads' calls may come between. */
struct early_entries {
	struct arguments *entries;
	size_t count, capacity;
};

static enum xt_operation operation_named(struct xt_text name)
{
	static const char *const names[XT_OPERATIONS] = {
		"send", "receive",    "probe",      "put",        "get",
		"",     "all_to_all", "one_to_all", "all_to_one", "collective",
	};

	for (int i = 0; i < XT_OPERATIONS && name.length; i++)
		if (strlen(names[i]) == name.length && !memcmp(names[i], name.bytes, name.length))
			return i;
	return XT_OPERATIONS;
}

static struct arguments read_arguments(const struct xt_value *first, const struct xt_value *end)
{
#define NUMBER(name)                                                                                         \
	{                                                                                                    \
#name, sizeof #name - 1, offsetof(struct arguments, name)                                    \
	}
	static const struct {
		const char *name;
		size_t length, offset;
	} numbers[] = {
		NUMBER(communicator),
		NUMBER(peer),
		NUMBER(tag),
		NUMBER(bytes),
		NUMBER(request),
		NUMBER(sequence),
		NUMBER(communicator_size),
		NUMBER(root),
		NUMBER(recv_peer),
		NUMBER(recv_tag),
		NUMBER(recv_bytes),
		NUMBER(rank),
		NUMBER(listed_before),
	};
	struct arguments found = {.operation = XT_OPERATIONS};

	for (size_t i = 0; i < XT_COUNT(numbers); i++)
		memset((char *)&found + numbers[i].offset, -1, sizeof(int64_t));
	for (XT_EACH_VALUE(value, first, end)) {
		struct xt_text key = xt_value_key(value);

		for (size_t i = 0; i < XT_COUNT(numbers); i++)
			if (key.length == numbers[i].length &&
			    !memcmp(key.bytes, numbers[i].name, key.length))
				memcpy((char *)&found + numbers[i].offset, &(int64_t){xt_as_count(value, -1)},
				       sizeof(int64_t));
		if (XT_IS(key, "operation")) {
			found.has_halves = XT_IS(xt_as_text(value), "send_receive");
			found.operation = found.has_halves ? XT_SEND : operation_named(xt_as_text(value));
		}
		found.started = XT_IS(key, "started") ? value : found.started;
		found.completed = XT_IS(key, "completed") ? value : found.completed;
		found.has_result |= XT_IS(key, "result");
		found.never_returned |= XT_IS(key, "never_returned");
		found.is_cancelled |= XT_IS(key, "cancelled") && xt_is_true(value);
	}
	return found;
}

static struct arguments read_entry(const struct xt_value *entry)
{
	return xt_is_container(entry) ? read_arguments(entry + 1, xt_value_after(entry) - 1)
				      : read_arguments(entry, entry);
}

static int32_t as_rank(int64_t number)
{
	return number < INT32_MAX ? (int32_t)number : -1;
}

static void add_side(struct xt_party *party, const struct xt_side *side)
{
	XT_RESERVE(party->sides, party->side_capacity, party->side_count + 1);
	party->sides[party->side_count++] = *side;
}

/* For the call that is about to be kept. */
static void start_operation(struct xt_exchange *exchange, const struct arguments *args)
{
	struct xt_party *party = &exchange->parties[exchange->count - 1];
	struct xt_side side = {
		.communicator = args->communicator,
		.bytes = args->bytes,
		.request = args->request,
		.key = args->tag,
		.party = (uint32_t)exchange->count - 1,
		.begun_in = (uint32_t)party->call_count,
		.ended_in =
			args->request < 0 && !args->never_returned ? (uint32_t)party->call_count : XT_NO_CALL,
		.peer = as_rank(args->peer),
		.size = as_rank(args->communicator_size),
		.operation = args->operation,
	};

	if (side.operation == XT_OPERATIONS)
		return;
	if (xt_side_is_collective(&side)) {
		side.key = args->sequence;
		side.peer = as_rank(args->root);
		side.received_bytes = args->recv_bytes;
	}
	add_side(party, &side);
	if (!args->has_halves)
		return;
	side.operation = XT_RECEIVE;
	side.peer = as_rank(args->recv_peer);
	side.key = args->recv_tag;
	side.bytes = args->recv_bytes;
	add_side(party, &side);
}

/* The call that started it may be another thread's, and come later in the file. */
static void add_completion(struct xt_exchange *exchange, const struct arguments *args)
{
	XT_RESERVE(exchange->completions, exchange->completion_capacity, exchange->completion_count + 1);
	exchange->completions[exchange->completion_count++] = (struct xt_side){
		.bytes = args->bytes,
		.request = args->request,
		.key = args->tag,
		.begun_in = XT_NO_CALL,
		.ended_in = (uint32_t)exchange->parties[exchange->count - 1].call_count,
		.peer = as_rank(args->peer),
		.operation = args->is_cancelled ? XT_CANCELLED : XT_RECEIVE,
	};
}

static struct xt_function_waits *function_of(struct xt_exchange *exchange, struct xt_text name)
{
	size_t known = exchange->functions.count;
	struct xt_function_waits *function = xt_must(xt_table_get(
		&exchange->functions, name.length ? name.bytes : "", name.length, sizeof *function));
	const char *text = xt_table_key(function);

	if (exchange->functions.count > known) {
		function->is_set_up = xt_mpi_is_set_up(name);
		function->may_skip_partners = strstr(text, "gatherv") || strstr(text, "catterv") ||
					      strstr(text, "toallv") || strstr(text, "toallw") ||
					      strstr(text, "educe_scatter") || strstr(text, "MPI_Start");
	}
	return function;
}

/* Returns the polls that lead up to the call, the last of which are with its function. A thread that spins
 * often loses its core, so a gap ends them only if it is longer than they have been. */
static struct spin follow_spin(struct xt_exchange *exchange, const struct xt_trace_event *event,
			       const struct xt_function_waits *function)
{
	struct spin before = {function, event->start, event->start, 0, 0};
	bool is_poll = xt_mpi_found_nothing(event);

	if (!is_poll && !exchange->spins.count)
		return before;

	struct spin *spin =
		xt_must(xt_table_get(&exchange->spins, &event->tid, sizeof event->tid, sizeof *spin));
	int64_t ns = xt_call_held_ns(event);

	if ((is_poll ? spin->function != NULL : spin->function == function) && event->start >= spin->end &&
	    event->start - spin->end < xt_max(XT_SPIN_GAP_NS, spin->ns))
		before = *spin;
	*spin = (struct spin){is_poll ? function : NULL, before.start, event->end, before.ns + ns,
			      before.function == function ? before.others_ns : before.ns};
	return before;
}

static void hold_part(struct xt_exchange *exchange, const struct xt_trace_event *event)
{
	const struct xt_value *list = XT_ARG(event, "started") ?: XT_ARG(event, "completed");
	struct early_entries *early = xt_must(
		xt_table_get(&exchange->early_entries, &event->tid, sizeof event->tid, sizeof *early));

	for (XT_EACH_PART(entry, list)) {
		XT_RESERVE(early->entries, early->capacity, early->count + 1);
		early->entries[early->count++] = read_entry(entry);
	}
}

/* Returns false if the call lacks some. */
static bool take_parts(struct xt_exchange *exchange, uint32_t tid, const struct arguments *call)
{
	struct early_entries *early = xt_table_find(&exchange->early_entries, &tid, sizeof tid);
	bool has_all = early && (int64_t)early->count == call->listed_before;

	for (size_t i = 0; has_all && i < early->count; i++)
		(call->started ? start_operation : add_completion)(exchange, &early->entries[i]);
	if (early)
		early->count = 0;
	return has_all || call->listed_before < 0;
}

static void free_early_entries(void *early)
{
	free(((struct early_entries *)early)->entries);
}

static struct xt_mpi_call *add_call(struct xt_exchange *exchange, const struct xt_trace_event *event)
{
	struct xt_party *party = &exchange->parties[exchange->count - 1];
	struct arguments args = read_arguments(event->values, event->values_end), entry;
	struct xt_function_waits *function = function_of(exchange, event->name);
	struct spin spin = follow_spin(exchange, event, function);
	size_t known = party->side_count + exchange->completion_count;

	party->event_pid = event->pid;
	/* Ranks wait in it for the launcher, and not for the program. */
	if (xt_mpi_is_init(event->name)) {
		party->rank = as_rank(args.rank) < 0 ? party->rank : as_rank(args.rank);
		exchange->world_size = (int)xt_max(exchange->world_size, as_rank(args.communicator_size));
		return NULL;
	}
	party->is_whole &= take_parts(exchange, event->tid, &args);
	if (!args.has_result)
		start_operation(exchange, &args);
	for (XT_EACH_PART(started, args.has_result ? NULL : args.started)) {
		/* A list that was cut ends in a text. */
		party->is_whole &= xt_is_container(started);
		entry = read_entry(started);
		start_operation(exchange, &entry);
	}
	for (XT_EACH_PART(completed, args.completed)) {
		entry = read_entry(completed);
		add_completion(exchange, &entry);
	}
	if (party->side_count + exchange->completion_count == known && !args.never_returned)
		return NULL;
	XT_RESERVE(party->calls, party->call_capacity, party->call_count + 1);
	party->calls[party->call_count] = (struct xt_mpi_call){
		.start = event->start,
		.end = event->end,
		.spin_ns = event->start - spin.start,
		.polled_ns = spin.ns,
		.others_ns = spin.others_ns,
		.function = function,
		.tid = event->tid,
		.is_unknown = args.never_returned,
	};
	return &party->calls[party->call_count++];
}

struct xt_mpi_call *xt_exchange_add(struct xt_exchange *exchange, const struct xt_trace_event *event)
{
	if (!exchange->is_open)
		return NULL;

	struct xt_party *party = &exchange->parties[exchange->count - 1];

	if (event->phase == XT_PHASE_SLICE && XT_IS(event->category, "mpi"))
		return add_call(exchange, event);
	if (event->phase == XT_PHASE_INSTANT && XT_IS(event->category, "mpi")) {
		hold_part(exchange, event);
	} else if (XT_IS(event->category, "xputrace_gap")) {
		party->is_whole = false;
	} else if (event->phase == XT_PHASE_METADATA && XT_IS(event->name, "xputrace_summary")) {
		party->has_ended = !XT_ARG(event, "ending");
		party->is_whole &= !xt_is_true(XT_ARG(event, "paused")) &&
				   !xt_as_count(XT_ARG(event, "dropped_calls"), 0);
	}
	return NULL;
}

static int by_request(const void *a, const void *b)
{
	return XT_ORDER(((const struct xt_side *)a)->request, ((const struct xt_side *)b)->request);
}

static void complete(struct xt_side *side, struct xt_side *completion)
{
	completion->begun_in = side->begun_in;
	side->ended_in = completion->ended_in;
	if (completion->operation == XT_CANCELLED) {
		side->operation = XT_CANCELLED;
	} else if (side->operation == XT_RECEIVE) {
		side->peer = completion->peer;
		side->key = completion->key;
		side->bytes = completion->bytes;
	}
}

void xt_exchange_end(struct xt_exchange *exchange)
{
	if (!exchange->is_open)
		return;

	struct xt_party *party = &exchange->parties[exchange->count - 1];
	struct xt_side *completions = exchange->completions, *completion;
	size_t count = exchange->completion_count;

	xt_sort(completions, count, sizeof *completions, by_request);
	for (size_t i = 0; i < party->side_count; i++) {
		struct xt_side *side = &party->sides[i];

		if (count && side->request >= 0 &&
		    (completion = bsearch(side, completions, count, sizeof *side, by_request)))
			complete(side, completion);
	}
	for (size_t i = 0; i < count; i++)
		party->calls[completions[i].ended_in].is_unknown |= completions[i].begun_in == XT_NO_CALL;
	xt_table_free(&exchange->spins, NULL);
	xt_table_free(&exchange->early_entries, free_early_entries);
	exchange->completion_count = 0;
	exchange->is_open = false;
}

void xt_exchange_begin(struct xt_exchange *exchange, const struct xt_origin *origin, int64_t offset_ns)
{
	/* A merge that aligned the traces' starts has given each a clock of its own. */
	char *name = xt_is_true(XT_ARG(origin->header, "aligned")) ? xt_sprintf("/%zu", exchange->count)
								   : xt_sprintf("%s", origin->host);
	size_t known = exchange->hosts.count;
	size_t *host = xt_must(xt_table_get(&exchange->hosts, name, strlen(name), sizeof *host));

	free(name);
	if (exchange->hosts.count > known)
		*host = known;
	xt_exchange_end(exchange);
	XT_RESERVE(exchange->parties, exchange->capacity, exchange->count + 1);
	exchange->parties[exchange->count++] = (struct xt_party){
		.rank = origin->rank,
		.pid = origin->pid,
		.host = *host,
		.offset_ns = offset_ns,
		.is_whole = !origin->is_excerpt,
	};
	exchange->world_size = (int)xt_max(exchange->world_size, origin->world_size);
	exchange->is_open = true;
}

void xt_party_free(struct xt_party *party)
{
	free(party->calls);
	free(party->sides);
	*party = (struct xt_party){.rank = -1};
}

void xt_exchange_free(struct xt_exchange *exchange)
{
	for (size_t i = 0; i < exchange->count; i++)
		xt_party_free(&exchange->parties[i]);
	for (size_t i = 0; exchange->clocks && i < exchange->hosts.count; i++)
		free(exchange->clocks[i].steps);
	xt_table_free(&exchange->functions, NULL);
	xt_table_free(&exchange->hosts, NULL);
	xt_table_free(&exchange->spins, NULL);
	xt_table_free(&exchange->early_entries, free_early_entries);
	free(exchange->parties);
	free(exchange->completions);
	free(exchange->clocks);
	free(exchange->collectives);
	*exchange = (struct xt_exchange){0};
}
