#include "collector/mpi/describe.h"

#include "collector/mpi/communicators.h"
#include "collector/mpi/requests.h"
#include "collector/mpi/volume.h"

/* 0 if the call names none. */
static xt_mpi_handle handle_of(const struct xt_mpi_call *call)
{
	const void *freed = xt_mpi_pointer(call, XT_MPI_FREED_COMM);

	if (xt_mpi_is(call, XT_MPI_ON_WORLD))
		return xt_mpi.world;
	if (xt_mpi_is(call, XT_MPI_ON_FILE))
		return freed ? *(const uintptr_t *)freed : xt_mpi_word(call, XT_MPI_COMM);
	return freed ? xt_mpi_handle_at(freed, 0) : xt_mpi_handle_of(xt_mpi_word(call, XT_MPI_COMM));
}

static int32_t world_rank(const struct xt_mpi_call *call, int rank)
{
	return call->communicator ? xt_mpi_world_rank(call->communicator->peers, rank) : XT_MPI_NONE;
}

static int32_t tag_of(int tag)
{
	return tag < 0 ? XT_MPI_NONE : tag;
}

static void describe_collective(struct xt_mpi_call *call)
{
	const struct xt_mpi_communicator *communicator = call->communicator, *world;
	int root = xt_mpi_int(call, XT_MPI_ROOT);

	call->facts.sequence = xt_mpi_count_collective(communicator);
	call->facts.communicator_size =
		communicator->own_size + (communicator->is_inter ? communicator->peer_count : 0);
	if (root == xt_mpi.root && (world = xt_mpi_communicator_find(xt_mpi.world)))
		call->facts.root = world->own_rank;
	else if (xt_mpi_has(call, XT_MPI_ROOT))
		call->facts.root = world_rank(call, root);
}

static void describe_communicator(struct xt_mpi_call *call)
{
	call->communicator = xt_mpi_communicator_find(handle_of(call));
	if (!call->communicator)
		return;
	call->facts.communicator = call->communicator->id;
	if (xt_mpi_is_collective(call->facts.operation))
		describe_collective(call);
}

void xt_mpi_describe(struct xt_mpi_call *call)
{
	static struct xt_mpi_completion nothing;
	struct xt_mpi_facts *facts = &call->facts;

	if (xt_mpi_has(call, XT_MPI_REQUESTS)) {
		call->completions = (struct xt_mpi_completions){0, XT_MPI_NONE, &nothing};
		return;
	}
	memset(facts, XT_MPI_NONE, sizeof *facts);
	facts->operation = call->signature->operation;
	describe_communicator(call);
	if (xt_mpi_has(call, XT_MPI_PEER))
		facts->peer = world_rank(call, xt_mpi_int(call, XT_MPI_PEER));
	if (xt_mpi_has(call, XT_MPI_TAG))
		facts->tag = tag_of(xt_mpi_int(call, XT_MPI_TAG));
	if (xt_mpi_has(call, XT_MPI_RECV_PEER)) {
		facts->recv_peer = world_rank(call, xt_mpi_int(call, XT_MPI_RECV_PEER));
		facts->recv_tag = tag_of(xt_mpi_int(call, XT_MPI_RECV_TAG));
	}
}

static void describe_message(struct xt_mpi_call *call)
{
	struct xt_mpi_message message = xt_mpi_read_status(xt_mpi_pointer(call, XT_MPI_STATUS), 0);
	struct xt_mpi_facts *facts = &call->facts;

	if (facts->operation == XT_MPI_SEND_RECEIVE) {
		facts->recv_peer = world_rank(call, message.source);
		facts->recv_tag = tag_of(message.tag);
		facts->recv_bytes = message.bytes;
	} else if (xt_mpi_has(call, XT_MPI_PEER)) {
		facts->peer = world_rank(call, message.source);
		facts->tag = tag_of(message.tag);
		facts->bytes = message.bytes;
	} else if (facts->bytes) { /* a read of nothing may leave the status as it was */
		facts->bytes = message.bytes;
	}
}

static void describe_outcome(struct xt_call *call)
{
	struct xt_mpi_call *mpi = call->args;
	const int *flag = xt_mpi_pointer(mpi, XT_MPI_FLAG);

	call->is_in_vain = flag && !*flag;
	if (call->is_in_vain) {
		mpi->facts.operation = xt_mpi_has(mpi, XT_MPI_PEER) ? XT_MPI_PROBE : XT_MPI_NO_OPERATION;
		return;
	}
	if (xt_mpi_is(mpi, XT_MPI_BEGINS) && mpi->began)
		call->start = mpi->began;
	if (xt_mpi_is(mpi, XT_MPI_BEGINS) && xt_mpi_communicators_start()) {
		describe_communicator(mpi);
		mpi->facts.rank = mpi->communicator->own_rank;
	}
	if (xt_mpi_has(mpi, XT_MPI_BUFFER))
		xt_mpi_measure(mpi);
	if (xt_mpi_has(mpi, XT_MPI_STATUS))
		describe_message(mpi);
	if (xt_mpi_has(mpi, XT_MPI_NEW_COMM))
		mpi->facts.new_communicator = xt_mpi_communicator_add(mpi);
	if (xt_mpi_has(mpi, XT_MPI_REQUEST))
		xt_mpi_request_add(call);
	if (xt_mpi_is(mpi, XT_MPI_PERSISTENT)) {
		mpi->facts.operation = XT_MPI_NO_OPERATION;
		mpi->facts.bytes = mpi->facts.recv_bytes = XT_MPI_NONE;
	}
}

uintptr_t xt_mpi_carry_out(struct xt_call *call)
{
	struct xt_mpi_call *mpi = call->args;
	uintptr_t *status = &mpi->words[mpi->signature->places[XT_MPI_STATUS]];
	struct xt_mpi_status own_status;

	if (xt_mpi_has(mpi, XT_MPI_REQUESTS))
		return xt_mpi_is(mpi, XT_MPI_STARTS) ? xt_mpi_requests_start(call)
						     : xt_mpi_requests_finish(call);
	if (xt_mpi_has(mpi, XT_MPI_FREED_COMM))
		return xt_mpi_communicator_free(call, handle_of(mpi));
	if (xt_mpi_has(mpi, XT_MPI_FREED_REQUEST))
		xt_mpi_request_forget(xt_mpi_pointer(mpi, XT_MPI_FREED_REQUEST));
	if (xt_mpi_has(mpi, XT_MPI_CANCELLED_REQUEST))
		xt_mpi_request_cancel(xt_mpi_pointer(mpi, XT_MPI_CANCELLED_REQUEST));

	bool lends_status = xt_mpi_has(mpi, XT_MPI_STATUS) && *status == xt_mpi.no_status;

	if (lends_status)
		*status = (uintptr_t)&own_status;

	uint32_t result = xt_call_forward(call);

	if (!result)
		describe_outcome(call);
	if (lends_status)
		*status = xt_mpi.no_status;
	return result;
}

/* Its handle may come back as one that the tracer does not see made. */
void xt_mpi_note_inner(const struct xt_mpi_call *call)
{
	if (xt_mpi_has(call, XT_MPI_FREED_COMM))
		xt_mpi_communicator_forget(handle_of(call));
}
