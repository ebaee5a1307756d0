#include "tools/analysis/export/otf2/mpi.h"

#include <strings.h>

#include "common/text.h"
#include "tools/analysis/support/alloc.h"

#define NO_SIDE UINT32_MAX
#define NO_COLLECTIVE UINT8_MAX

void xt_otf2_calls_init(struct xt_otf2_calls *calls, const struct xt_party *party,
			struct xt_otf2_definitions *definitions)
{
	*calls = (struct xt_otf2_calls){party, definitions,
					xt_must(calloc(party->call_count + 1, sizeof *calls->of_call)),
					xt_must(calloc(party->side_count + 1, sizeof *calls->next_ended))};
	for (size_t i = 0; i < party->call_count; i++)
		calls->of_call[i] = (struct xt_otf2_call_sides){NO_SIDE, NO_SIDE};
	for (uint32_t i = (uint32_t)party->side_count; i--;) {
		const struct xt_side *side = &party->sides[i];

		calls->of_call[side->begun_in].first_begun = i;
		if (side->ended_in != XT_NO_CALL) {
			calls->next_ended[i] = calls->of_call[side->ended_in].first_ended;
			calls->of_call[side->ended_in].first_ended = i;
		}
	}
}

/* OTF2 has no record for the collectives of neighbours, windows and files, and a persistent one has no name.
 */
static OTF2_CollectiveOp collective_of(const struct xt_party *party, const struct xt_side *side)
{
	static const struct {
		const char *name;
		OTF2_CollectiveOp operation;
	} known[] = {
		{"barrier", OTF2_COLLECTIVE_OP_BARRIER},
		{"bcast", OTF2_COLLECTIVE_OP_BCAST},
		{"gather", OTF2_COLLECTIVE_OP_GATHER},
		{"gatherv", OTF2_COLLECTIVE_OP_GATHERV},
		{"scatter", OTF2_COLLECTIVE_OP_SCATTER},
		{"scatterv", OTF2_COLLECTIVE_OP_SCATTERV},
		{"allgather", OTF2_COLLECTIVE_OP_ALLGATHER},
		{"allgatherv", OTF2_COLLECTIVE_OP_ALLGATHERV},
		{"alltoall", OTF2_COLLECTIVE_OP_ALLTOALL},
		{"alltoallv", OTF2_COLLECTIVE_OP_ALLTOALLV},
		{"alltoallw", OTF2_COLLECTIVE_OP_ALLTOALLW},
		{"allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE},
		{"reduce", OTF2_COLLECTIVE_OP_REDUCE},
		{"reduce_scatter", OTF2_COLLECTIVE_OP_REDUCE_SCATTER},
		{"reduce_scatter_block", OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK},
		{"scan", OTF2_COLLECTIVE_OP_SCAN},
		{"exscan", OTF2_COLLECTIVE_OP_EXSCAN},
	};
	const char *name = xt_table_key(party->calls[side->begun_in].function);
	size_t prefix = strlen(side->request < 0 ? "MPI_" : "MPI_I"), length = strlen(name);

	length -= xt_ends_with(name, "_c") ? strlen("_c") : 0;
	for (size_t i = 0; i < XT_COUNT(known); i++)
		if (length == prefix + strlen(known[i].name) &&
		    !strncasecmp(name + prefix, known[i].name, length - prefix))
			return known[i].operation;
	return NO_COLLECTIVE;
}

static bool has_records(const struct xt_party *party, const struct xt_side *side)
{
	if (side->communicator < 0 || side->peer >= XT_OTF2_RANK_LIMIT)
		return false;
	if (xt_side_is_collective(side))
		return side->ended_in != XT_NO_CALL && collective_of(party, side) != NO_COLLECTIVE;
	return side->peer >= 0 && (side->operation == XT_SEND ||
				   (side->operation == XT_RECEIVE && side->ended_in != XT_NO_CALL));
}

static OTF2_CommRef communicator_of(const struct xt_otf2_calls *calls, const struct xt_side *side)
{
	if (side->peer >= 0)
		xt_otf2_communicator(calls->definitions, side->communicator, side->peer);
	return xt_otf2_communicator(calls->definitions, side->communicator, calls->party->rank);
}

static uint64_t size_of(int64_t bytes)
{
	return (uint64_t)xt_max(bytes, 0);
}

static void begin_side(const struct xt_otf2_calls *calls, const struct xt_side *side, OTF2_EvtWriter *writer,
		       OTF2_TimeStamp time)
{
	uint64_t request = (uint64_t)side->request;

	if (xt_side_is_collective(side) && side->request < 0)
		OTF2_EvtWriter_MpiCollectiveBegin(writer, NULL, time);
	else if (xt_side_is_collective(side))
		OTF2_EvtWriter_NonBlockingCollectiveRequest(writer, NULL, time, request);
	/* A send that no call finishes was done when it was started. */
	else if (side->operation == XT_SEND && (side->request < 0 || side->ended_in == XT_NO_CALL))
		OTF2_EvtWriter_MpiSend(writer, NULL, time, (uint32_t)side->peer, communicator_of(calls, side),
				       (uint32_t)side->key, size_of(side->bytes));
	else if (side->operation == XT_SEND)
		OTF2_EvtWriter_MpiIsend(writer, NULL, time, (uint32_t)side->peer,
					communicator_of(calls, side), (uint32_t)side->key,
					size_of(side->bytes), request);
	else if (side->request >= 0)
		OTF2_EvtWriter_MpiIrecvRequest(writer, NULL, time, request);
}

static void end_collective(const struct xt_otf2_calls *calls, const struct xt_side *side,
			   OTF2_EvtWriter *writer, OTF2_TimeStamp time)
{
	OTF2_CollectiveOp operation = collective_of(calls->party, side);
	uint32_t root = side->peer < 0 ? OTF2_COLLECTIVE_ROOT_NONE : (uint32_t)side->peer;
	/* For such a rank, `bytes` is what it gets. */
	bool only_receives = side->operation == XT_ONE_TO_ALL && side->peer != calls->party->rank;
	uint64_t sent = only_receives ? 0 : size_of(side->bytes),
		 received = size_of(only_receives ? side->bytes : side->received_bytes);

	if (side->request < 0)
		OTF2_EvtWriter_MpiCollectiveEnd(writer, NULL, time, operation, communicator_of(calls, side),
						root, sent, received);
	else
		OTF2_EvtWriter_NonBlockingCollectiveComplete(writer, NULL, time, operation,
							     communicator_of(calls, side), root, sent,
							     received, (uint64_t)side->request);
}

static void end_side(const struct xt_otf2_calls *calls, const struct xt_side *side, OTF2_EvtWriter *writer,
		     OTF2_TimeStamp time)
{
	uint64_t request = (uint64_t)side->request;

	if (xt_side_is_collective(side))
		end_collective(calls, side, writer, time);
	else if (side->operation == XT_RECEIVE && side->request < 0)
		OTF2_EvtWriter_MpiRecv(writer, NULL, time, (uint32_t)side->peer, communicator_of(calls, side),
				       (uint32_t)side->key, size_of(side->bytes));
	else if (side->operation == XT_RECEIVE)
		OTF2_EvtWriter_MpiIrecv(writer, NULL, time, (uint32_t)side->peer,
					communicator_of(calls, side), (uint32_t)side->key,
					size_of(side->bytes), request);
	else if (side->request >= 0)
		OTF2_EvtWriter_MpiIsendComplete(writer, NULL, time, request);
}

void xt_otf2_begin_call(const struct xt_otf2_calls *calls, uint32_t call, OTF2_EvtWriter *writer,
			OTF2_TimeStamp time)
{
	const struct xt_party *party = calls->party;

	for (size_t i = calls->of_call[call].first_begun;
	     i < party->side_count && party->sides[i].begun_in == call; i++)
		if (has_records(party, &party->sides[i]))
			begin_side(calls, &party->sides[i], writer, time);
}

void xt_otf2_end_call(const struct xt_otf2_calls *calls, uint32_t call, OTF2_EvtWriter *writer,
		      OTF2_TimeStamp time)
{
	for (uint32_t i = calls->of_call[call].first_ended; i != NO_SIDE; i = calls->next_ended[i])
		if (has_records(calls->party, &calls->party->sides[i]))
			end_side(calls, &calls->party->sides[i], writer, time);
}

void xt_otf2_calls_free(struct xt_otf2_calls *calls)
{
	free(calls->of_call);
	free(calls->next_ended);
}

OTF2_RegionRole xt_otf2_role_of_call(const struct xt_trace_event *call)
{
	static const struct {
		const char *operation;
		OTF2_RegionRole role;
	} roles[] = {
		{"send", OTF2_REGION_ROLE_POINT2POINT},
		{"receive", OTF2_REGION_ROLE_POINT2POINT},
		{"send_receive", OTF2_REGION_ROLE_POINT2POINT},
		{"all_to_all", OTF2_REGION_ROLE_COLL_ALL2ALL},
		{"one_to_all", OTF2_REGION_ROLE_COLL_ONE2ALL},
		{"all_to_one", OTF2_REGION_ROLE_COLL_ALL2ONE},
		{"put", OTF2_REGION_ROLE_RMA},
		{"get", OTF2_REGION_ROLE_RMA},
		{"read", OTF2_REGION_ROLE_FILE_IO},
		{"write", OTF2_REGION_ROLE_FILE_IO},
	};
	struct xt_text operation = xt_as_text(XT_ARG(call, "operation"));

	if (XT_IS(call->name, "MPI_Barrier"))
		return OTF2_REGION_ROLE_BARRIER;
	for (size_t i = 0; i < XT_COUNT(roles); i++)
		if (xt_text_equals(operation, xt_text_of_string(roles[i].operation)))
			return roles[i].role;
	return OTF2_REGION_ROLE_FUNCTION;
}
