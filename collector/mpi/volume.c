/* A parameter that MPI ignores on this rank may hold anything, so it is never looked at. */
#include "collector/mpi/volume.h"

/* What is added to the role of a parameter of the sending side. */
enum side { SENDING = 0, RECEIVING = XT_MPI_RECV_BUFFER - XT_MPI_BUFFER };

static int64_t bytes_of(int64_t count, xt_mpi_handle type)
{
	int64_t size, bytes;

	if (!count)
		return 0;
	return xt_mpi.type_size(type, &size) || size < 0 || __builtin_mul_overflow(count, size, &bytes)
		       ? XT_MPI_NONE
		       : bytes;
}

static int64_t count_at(const struct xt_mpi_call *call, enum side side, int index)
{
	const void *counts = xt_mpi_pointer(call, XT_MPI_COUNTS + side);
	uintptr_t count = xt_mpi_has(call, XT_MPI_COUNT + side) ? xt_mpi_word(call, XT_MPI_COUNT + side) : 1;

	if (xt_mpi_is(call, XT_MPI_LARGE_COUNTS))
		return counts ? ((const int64_t *)counts)[index] : (int64_t)count;
	return counts ? ((const int *)counts)[index] : (int)count;
}

/* The bytes for the ranks from `first` up to `end`. */
static int64_t sum(const struct xt_mpi_call *call, enum side side, int first, int end)
{
	const void *types = xt_mpi_pointer(call, XT_MPI_TYPES + side);
	int64_t total = 0;

	if (!xt_mpi_has(call, XT_MPI_COUNTS + side))
		total = count_at(call, side, 0) * (end - first);
	else
		for (int i = first; i < end; i++)
			total += types ? bytes_of(count_at(call, side, i), xt_mpi_handle_at(types, (size_t)i))
				       : count_at(call, side, i);
	return types ? total : bytes_of(total, xt_mpi_handle_of(xt_mpi_word(call, XT_MPI_TYPE + side)));
}

static int count_neighbors(const struct xt_mpi_call *call, enum side side)
{
	xt_mpi_handle handle = xt_mpi_word(call, XT_MPI_COMM);
	int kind = 0, sources = 0, destinations = 0;

	xt_mpi.topology(handle, &kind);
	if (kind == xt_mpi.cartesian)
		return xt_mpi.dimensions(handle, &sources) ? 0 : 2 * sources;
	if (kind == xt_mpi.graph)
		return xt_mpi.graph_degree(handle, call->communicator->own_rank, &sources) ? 0 : sources;
	xt_mpi.degrees(handle, &sources, &destinations, &(int){0});
	return side == SENDING ? destinations : sources;
}

/* Intel's driver maps a GPU's own memory into the upper half of the address space, which the host cannot use.
 */
static void note_place(struct xt_mpi_call *call, uintptr_t buffer)
{
	if ((intptr_t)buffer < 0 && buffer != xt_mpi.in_place)
		call->facts.on_device = true;
}

static int64_t measure_single(struct xt_mpi_call *call, enum side side)
{
	note_place(call, xt_mpi_word(call, XT_MPI_BUFFER + side));
	return bytes_of(count_at(call, side, 0), xt_mpi_handle_of(xt_mpi_word(call, XT_MPI_TYPE + side)));
}

/* With MPI_IN_PLACE, a side has the counts and types of the other. */
static int64_t measure_share(struct xt_mpi_call *call, enum side side)
{
	const struct xt_mpi_communicator *communicator = call->communicator;
	uintptr_t buffer = xt_mpi_word(call, XT_MPI_BUFFER + side);
	enum side described = buffer == xt_mpi.in_place ? SENDING + RECEIVING - side : side;

	note_place(call, buffer);
	if (!xt_mpi_is(call, side == SENDING ? XT_MPI_SENDS_TO_EACH : XT_MPI_RECEIVES_FROM_EACH))
		return sum(call, described, communicator->own_rank, communicator->own_rank + 1);
	return sum(call, described, 0,
		   xt_mpi_is(call, XT_MPI_AMONG_NEIGHBORS) ? count_neighbors(call, side)
		   : xt_mpi_is(call, XT_MPI_IN_OWN_GROUP)  ? communicator->own_size
							   : communicator->peer_count);
}

static void measure_collective(struct xt_mpi_call *call)
{
	const struct xt_mpi_communicator *communicator = call->communicator;
	const uint8_t *places = call->signature->places;
	int root = xt_mpi_int(call, XT_MPI_ROOT);
	bool is_root = root == (communicator->is_inter ? xt_mpi.root : communicator->own_rank);
	bool has_one_buffer = places[XT_MPI_BUFFER] == places[XT_MPI_RECV_BUFFER];
	bool is_leaf = root >= 0 && !(is_root && has_one_buffer);
	bool sends = call->facts.operation == XT_MPI_ONE_TO_ALL ? is_root : is_leaf;
	bool receives = call->facts.operation == XT_MPI_ALL_TO_ONE ? is_root : is_leaf;

	if (!xt_mpi_has(call, XT_MPI_ROOT))
		sends = receives = true;
	call->facts.recv_bytes = receives ? measure_share(call, RECEIVING) : 0;
	call->facts.bytes = sends ? measure_share(call, SENDING) : call->facts.recv_bytes;
}

void xt_mpi_measure(struct xt_mpi_call *call)
{
	bool has_two_sides = xt_mpi_has(call, XT_MPI_RECV_BUFFER);

	if (has_two_sides && xt_mpi_is_collective(call->facts.operation)) {
		if (call->communicator)
			measure_collective(call);
		return;
	}

	int peer = xt_mpi_int(call, XT_MPI_PEER);
	bool sends_nothing = (peer < 0 && peer != xt_mpi.any_source) ||
			     xt_mpi_handle_of(xt_mpi_word(call, XT_MPI_REDUCTION)) == xt_mpi.no_reduction;

	call->facts.bytes = sends_nothing ? 0 : measure_single(call, SENDING);
	if (has_two_sides)
		call->facts.recv_bytes = measure_single(call, RECEIVING);
}
