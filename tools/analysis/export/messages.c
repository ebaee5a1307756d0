#include "tools/analysis/export/messages.h"

#include "tools/analysis/ranks/match.h"
#include "tools/analysis/read/reader.h"
#include "tools/analysis/support/progress.h"

/* Above the ids that a merge counts up. */
#define FIRST_ARROW_ID (UINT64_C(1) << 41)

struct place {
	const struct xt_source *source;
	size_t index;
};

struct numbered_party {
	size_t number;
	uint64_t first_arrow_id; /* one for each of its sides */
};

static void begin_party(struct xt_messages *messages, const struct xt_plan *plan, const struct xt_cut *cut,
			struct place place, const struct xt_trace_event *header)
{
	struct xt_origin origin = {0};

	if (xt_origin_set(&origin, header))
		xt_out_of_memory();
	xt_exchange_end(&messages->exchange);
	if (!origin.is_imported && xt_cut_keeps_process(cut, &origin)) {
		struct numbered_party *party =
			xt_must(xt_table_get(&messages->parties, &place, sizeof place, sizeof *party));

		party->number = messages->exchange.count;
		xt_exchange_begin(&messages->exchange, &origin, xt_plan_offset(plan, place.source, &origin));
	}
	xt_origin_free(&origin);
}

static int read_source(struct xt_messages *messages, const struct xt_plan *plan, const struct xt_cut *cut,
		       const struct xt_source *source)
{
	struct xt_reader reader;
	struct place place = {source, 0};
	int status = xt_reader_open(&reader, source->path);

	if (status)
		return status;
	while ((status = xt_reader_next(&reader)) > 0) {
		if (xt_event_is_header(&reader.current.event)) {
			begin_party(messages, plan, cut, place, &reader.current.event);
			place.index++;
		}
		xt_exchange_add(&messages->exchange, &reader.current.event);
	}
	xt_exchange_end(&messages->exchange);
	xt_reader_close(&reader);
	return status;
}

static bool may_communicate(const struct xt_plan *plan, const struct xt_cut *cut,
			    const struct xt_origin *origin)
{
	if (plan->selection.aligns_starts)
		return false;
	return origin->is_merged || (plan->count > 1 && origin->rank >= 0 && !origin->is_imported &&
				     xt_cut_keeps_process(cut, origin));
}

static void place_start(struct xt_messages *messages, const struct xt_plan *plan)
{
	int64_t start = XT_VALUE_LIMIT;

	for (const struct xt_source *source = plan->sources; source < plan->sources + plan->count; source++)
		if (source->start_ns >= 0)
			start = xt_min(start,
				       xt_messages_time(messages,
							xt_messages_clock(messages, source->origin.host),
							xt_max(source->start_ns + source->shift_ns, 0) -
								plan->base_ns));
	start = start < XT_VALUE_LIMIT ? start : plan->start_ns - plan->base_ns;
	messages->lift_ns = xt_max(-start, 0);
	messages->start = start + messages->lift_ns;
}

int xt_messages_read(struct xt_messages *messages, const struct xt_plan *plan)
{
	const struct xt_source *end = plan->sources + plan->count;
	uint64_t arrow_id = FIRST_ARROW_ID;
	int64_t total_size = 0;
	struct xt_cut cut;
	int error = 0;

	*messages = (struct xt_messages){0};
	xt_cut_init(&cut, &plan->selection, 0);
	for (const struct xt_source *source = plan->sources; source < end; source++)
		total_size += may_communicate(plan, &cut, &source->origin) ? source->size : 0;
	xt_progress_begin("Matching messages", total_size);
	for (const struct xt_source *source = plan->sources; source < end && !error; source++)
		if (may_communicate(plan, &cut, &source->origin))
			error = read_source(messages, plan, &cut, source);
	xt_cut_free(&cut);
	xt_exchange_match(&messages->exchange);
	for (size_t i = 0; i < messages->parties.count; i++) {
		((struct numbered_party *)messages->parties.records[i])->first_arrow_id = arrow_id;
		arrow_id += messages->exchange.parties[i].side_count;
	}
	place_start(messages, plan);
	return error;
}

const struct xt_host_clock *xt_messages_clock(const struct xt_messages *messages, const char *host)
{
	const size_t *number = xt_table_find(&messages->exchange.hosts, host, strlen(host));
	const struct xt_host_clock *clock = number ? &messages->exchange.clocks[*number] : NULL;

	return clock && (clock->offset_ns || clock->drift || clock->step_count) ? clock : NULL;
}

/* Where a side's end of its arrow lies: as a send starts, or just inside the end of a receive. */
static int64_t time_of(const struct xt_messages *messages, const struct xt_side *side)
{
	const struct xt_party *party = &messages->exchange.parties[side->party];
	const struct xt_host_clock *clock =
		xt_messages_clock(messages, xt_table_key(messages->exchange.hosts.records[party->host]));
	const struct xt_mpi_call *call =
		&party->calls[side->operation == XT_SEND ? side->begun_in : side->ended_in];
	int64_t start = xt_messages_time(messages, clock, xt_host_time(party, call->start));

	return side->operation == XT_SEND
		       ? start
		       : xt_max(start, xt_messages_time(messages, clock, xt_host_time(party, call->end)) - 1);
}

void xt_messages_draw(const struct xt_messages *messages, const struct xt_source *source, size_t place,
		      int64_t from, int64_t to, void (*add)(void *context, struct xt_trace_event *end),
		      void *context)
{
	const struct numbered_party *numbered =
		xt_table_find(&messages->parties, &(struct place){source, place}, sizeof(struct place));
	const struct xt_party *party = numbered ? &messages->exchange.parties[numbered->number] : NULL;

	for (size_t i = 0; party && i < party->side_count; i++) {
		const struct xt_side *side = &party->sides[i];
		bool is_send = side->operation == XT_SEND;

		if (side->operation > XT_RECEIVE || !side->partner)
			continue;

		const struct xt_side *send = is_send ? side : side->partner, *receive = send->partner;
		const struct numbered_party *sender = messages->parties.records[send->party];
		int64_t left = time_of(messages, send),
			arrived = receive->ended_in == XT_NO_CALL ? -1 : time_of(messages, receive);
		struct xt_value values[3], *end = values;

		if (arrived <= left || left < xt_max(from, 0) || arrived > to)
			continue;
		end = xt_put(end, XT_PLAIN("peer"), XT_VALUE_SIGNED, (uint64_t)side->peer);
		end = xt_put(end, XT_PLAIN("tag"), XT_VALUE_SIGNED, (uint64_t)side->key);
		if (send->bytes >= 0)
			end = xt_put(end, XT_PLAIN("bytes"), XT_VALUE_UNSIGNED, (uint64_t)send->bytes);
		add(context,
		    &(struct xt_trace_event){
			    .phase = XT_PHASE_SLICE,
			    .flow = is_send ? XT_FLOW_OUT : XT_FLOW_IN,
			    .category = XT_PLAIN(XT_MESSAGE_CATEGORY),
			    .name = is_send ? XT_PLAIN("send") : XT_PLAIN("receive"),
			    .pid = party->event_pid,
			    .tid = party->calls[is_send ? side->begun_in : side->ended_in].tid,
			    .start = is_send ? left : arrived,
			    .end = is_send ? left : arrived,
			    .flow_id = sender->first_arrow_id +
				       (uint64_t)(send - messages->exchange.parties[send->party].sides),
			    .values = values,
			    .values_end = end,
		    });
	}
}

void xt_messages_free(struct xt_messages *messages)
{
	xt_exchange_free(&messages->exchange);
	xt_table_free(&messages->parties, NULL);
}
