#include "collector/mpi/abi.h"

#include <dlfcn.h>

#include "collector/core/libraries.h"

struct mpich_status {
	uint32_t bytes_low, bytes_high_and_cancelled;
	int source, tag, error;
};

struct open_mpi_status {
	int source, tag, error, is_cancelled;
	int64_t bytes;
};

struct xt_mpi_abi xt_mpi;
static xt_mpi_handle open_mpi_finished_request;

/* The global scope comes first, since a program has its own copy of each variable that it names. */
static void *find(const char *name)
{
	return xt_next_dlsym()(RTLD_DEFAULT, name) ?: xt_library_symbol(XT_API_MPI, name);
}

static struct xt_mpi_abi mpich(void)
{
	return (struct xt_mpi_abi){
		.handle_size = sizeof(int),
		.status_size = sizeof(struct mpich_status),
		.any_source = -2,
		.root = -3,
		.graph = 1,
		.cartesian = 2,
		.in_place = UINTPTR_MAX,
		.no_status = 1,
		.world = 0x44000000,
		.self = 0x44000001,
		.no_communicator = 0x04000000,
		.no_request = 0x2c000000,
		.no_reduction = 0x5800000e,
	};
}

static struct xt_mpi_abi open_mpi(void)
{
	open_mpi_finished_request = (xt_mpi_handle)find("ompi_request_empty");
	return (struct xt_mpi_abi){
		.is_open_mpi = true,
		.handle_size = sizeof(void *),
		.status_size = sizeof(struct open_mpi_status),
		.any_source = -1,
		.root = -4,
		.cartesian = 1,
		.graph = 2,
		.in_place = 1,
		.world = (xt_mpi_handle)find("ompi_mpi_comm_world"),
		.self = (xt_mpi_handle)find("ompi_mpi_comm_self"),
		.no_communicator = (xt_mpi_handle)find("ompi_mpi_comm_null"),
		.no_request = (xt_mpi_handle)find("ompi_request_null"),
		.no_reduction = (xt_mpi_handle)find("ompi_mpi_op_no_op"),
	};
}

/* Either library can be built for the interface of MPI 5 instead, which has other handles. */
static bool has_standard_interface(void)
{
	int (*get_version)(int *major, int *minor) = find("PMPI_Abi_get_version");
	int major = -1;

	return get_version && !get_version(&major, &(int){0}) && major >= 0;
}

/* Each family is told by a name that programs built for it refer to. */
bool xt_mpi_recognise(void)
{
	if (has_standard_interface())
		return false;
	if (find("ompi_mpi_comm_world"))
		xt_mpi = open_mpi();
	else if (find("MPIR_Dup_fn"))
		xt_mpi = mpich();
	else
		return false;
	return (xt_mpi.type_size = find("PMPI_Type_size_x")) && (xt_mpi.rank = find("PMPI_Comm_rank")) &&
	       (xt_mpi.size = find("PMPI_Comm_size")) && (xt_mpi.test_inter = find("PMPI_Comm_test_inter")) &&
	       (xt_mpi.group = find("PMPI_Comm_group")) &&
	       (xt_mpi.remote_group = find("PMPI_Comm_remote_group")) &&
	       (xt_mpi.group_size = find("PMPI_Group_size")) &&
	       (xt_mpi.translate = find("PMPI_Group_translate_ranks")) &&
	       (xt_mpi.free_group = find("PMPI_Group_free")) && (xt_mpi.topology = find("PMPI_Topo_test")) &&
	       (xt_mpi.dimensions = find("PMPI_Cartdim_get")) &&
	       (xt_mpi.graph_degree = find("PMPI_Graph_neighbors_count")) &&
	       (xt_mpi.degrees = find("PMPI_Dist_graph_neighbors_count"));
}

bool xt_mpi_is_shared_request(xt_mpi_handle request)
{
	enum { KIND_SHIFT = 30, BUILT_IN = 1 };

	return xt_mpi.is_open_mpi ? request == open_mpi_finished_request : request >> KIND_SHIFT == BUILT_IN;
}

struct xt_mpi_message xt_mpi_read_status(const void *statuses, size_t index)
{
	if (xt_mpi.is_open_mpi) {
		const struct open_mpi_status *status = (const struct open_mpi_status *)statuses + index;

		return (struct xt_mpi_message){status->source, status->tag, status->bytes,
					       status->is_cancelled};
	}

	const struct mpich_status *status = (const struct mpich_status *)statuses + index;

	return (struct xt_mpi_message){status->source, status->tag,
				       (int64_t)(status->bytes_high_and_cancelled >> 1) << 32 |
					       status->bytes_low,
				       status->bytes_high_and_cancelled & 1};
}
