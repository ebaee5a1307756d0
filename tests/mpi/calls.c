/* MPI programs for three ranks, of which the argument chooses one. Each checks what MPI gives it. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "include/xputrace.h"

#define CHECK(condition) ((condition) || (fprintf(stderr, "line %d failed\n", __LINE__), exit(1), 0))
#define WORLD MPI_COMM_WORLD

/* The analyser knows neither persistent requests nor null ones. */
/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */
static int rank, out[64], in[64];
static char large[1 << 20];

/* Its rank 0 is the world's 2. */
static MPI_Comm reversed(void)
{
	MPI_Comm comm;

	MPI_Comm_split(WORLD, 0, -rank, &comm);
	return comm;
}

static void blocking(void)
{
	MPI_Comm comm = reversed();
	MPI_Datatype triple;
	MPI_Message message;
	MPI_Status status;

	MPI_Type_vector(3, 1, 2, MPI_INT, &triple);
	MPI_Type_commit(&triple);
	if (rank == 0) {
		MPI_Send(out, 2, triple, 0, 7, comm);
		MPI_Ssend(out, 5, MPI_INT, 0, 8, comm);
		MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 9, comm);
		MPI_Send((void *)0xff00000000200000, 0, MPI_INT, 1, 10, WORLD);
	} else if (rank == 1) {
		MPI_Recv(in, 64, MPI_INT, 0, 10, WORLD, &status);
		CHECK(status.MPI_SOURCE == 0 && status.MPI_TAG == 10);
	} else {
		MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
		MPI_Recv(in, 64, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
		MPI_Mprobe(MPI_ANY_SOURCE, 8, comm, &message, MPI_STATUS_IGNORE);
		MPI_Mrecv(in, 64, MPI_INT, &message, MPI_STATUS_IGNORE);
		CHECK(in[4] == 4);
	}
	MPI_Sendrecv(out, rank + 1, MPI_INT, (rank + 1) % 3, 20 + rank, in, 64, MPI_INT, MPI_ANY_SOURCE,
		     20 + (rank + 2) % 3, WORLD, MPI_STATUS_IGNORE);
	MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
	CHECK(MPI_Bsend(out, 1, MPI_DATATYPE_NULL, 0, 0, comm) != MPI_SUCCESS);
}

static void requests(void)
{
	MPI_Comm comm = reversed();
	MPI_Request all[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
	int flag = 0, index, count, indices[3];

	if (rank == 0) {
		MPI_Irecv(in, 64, MPI_INT, MPI_ANY_SOURCE, 1, comm, &all[2]);
		MPI_Irecv(large, sizeof large, MPI_CHAR, 1, MPI_ANY_TAG, WORLD, &all[1]);
		for (int i = 0; i < 1000; i++)
			MPI_Testall(3, all, &flag, MPI_STATUSES_IGNORE);
		for (int i = 0; i < 1000; i++)
			MPI_Iprobe(1, 99, comm, &flag, MPI_STATUS_IGNORE);
	}
	MPI_Barrier(WORLD);
	if (rank == 2)
		MPI_Send(out, 3, MPI_INT, 2, 1, comm);
	MPI_Comm_free(&comm);
	if (rank == 0) {
		MPI_Waitany(3, all, &index, MPI_STATUS_IGNORE);
		CHECK(index == 2);
	}
	MPI_Barrier(WORLD);
	if (rank == 1) {
		MPI_Isend(large, 500000, MPI_CHAR, 0, 2, WORLD, &all[0]);
		MPI_Wait(&all[0], MPI_STATUS_IGNORE);
	} else if (rank == 0) {
		MPI_Waitsome(3, all, &count, indices, MPI_STATUSES_IGNORE);
		CHECK(count == 1 && indices[0] == 1);
		MPI_Irecv(in, 1, MPI_INT, 1, 99, WORLD, &all[0]);
		MPI_Cancel(&all[0]);
		MPI_Wait(&all[0], MPI_STATUS_IGNORE);
	}
	MPI_Barrier(WORLD);
	MPI_Recv_init(in, 64, MPI_INT, MPI_ANY_SOURCE, 3, WORLD, &all[0]);
	MPI_Send_init(out, 4, MPI_INT, (rank + 1) % 3, 3, WORLD, &all[1]);
	for (int i = 0; i < 3; i++) {
		MPI_Startall(2, all);
		MPI_Waitall(2, all, MPI_STATUSES_IGNORE);
	}
	MPI_Waitall(2, all, MPI_STATUSES_IGNORE);
	MPI_Request_free(&all[0]);
	MPI_Request_free(&all[1]);
}

/* What MPI ignores on a rank is given as nonsense there. */
static void collectives(void)
{
	int counts[] = {1, 2, 3}, places[] = {0, 16, 32}, ones[] = {1, 1, 1};
	MPI_Datatype types[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE},
		     own[] = {types[rank], types[rank], types[rank]};
	MPI_Comm comm = reversed(), ring;
	MPI_Request request;

	MPI_Bcast(out, 5, MPI_INT, 0, comm);
	MPI_Allreduce(MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, WORLD);
	MPI_Reduce(out, in, 3, MPI_INT, MPI_SUM, 1, WORLD);
	MPI_Gatherv(rank ? out : MPI_IN_PLACE, rank ? counts[rank] : 9, rank ? MPI_INT : MPI_DATATYPE_NULL,
		    in, rank ? (int *)8 : counts, places, rank ? MPI_DATATYPE_NULL : MPI_INT, 0, WORLD);
	MPI_Scatter(out, 2, rank ? MPI_DATATYPE_NULL : MPI_INT, in, 2, MPI_INT, 0, WORLD);
	MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 4, MPI_INT, WORLD);
	MPI_Alltoallw(out, ones, places, types, in, ones, places, own, WORLD);
	MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
	MPI_Ialltoall(out, 2, MPI_INT, in, 2, MPI_INT, WORLD, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){1}, 0, &ring);
	MPI_Neighbor_allgather(out, 3, MPI_INT, in, 3, MPI_INT, ring);
#if MPI_VERSION >= 4
	MPI_Allreduce_init_c(out, in, 7, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
	for (int i = 0; i < 2; i++) {
		MPI_Start(&request);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
	}
	MPI_Request_free(&request);
#endif
}

static void communicators(void)
{
	MPI_Comm half, copy, inter, merged, some, shuffled;
	MPI_Group world, group;
	MPI_Request request;

	MPI_Comm_split(WORLD, rank == 1, 0, &half);
	MPI_Barrier(half);
	for (int i = 0; i < 2; i++) {
		MPI_Comm_idup(WORLD, &copy, &request);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
		MPI_Barrier(copy);
		MPI_Comm_free(&copy);
	}
	MPI_Comm_group(WORLD, &world);
	MPI_Group_incl(world, 2, (int[]){2, 1}, &group);
	for (int i = 0; rank && i < 2; i++) {
		MPI_Comm_create_group(WORLD, group, 0, &some);
		MPI_Barrier(some);
	}
	MPI_Intercomm_create(half, 0, WORLD, rank != 1, 0, &inter);
	MPI_Bcast(out, 1, MPI_INT, (int[]){MPI_PROC_NULL, 1, MPI_ROOT}[rank], inter);
	MPI_Intercomm_merge(inter, rank == 1, &merged);
	MPI_Barrier(merged);
	MPI_Comm_split(WORLD, 0, (int[]){0, 2, 1}[rank], &shuffled);
	MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, 1, shuffled);
}

static void windows_and_files(void)
{
	MPI_Comm comm = reversed();
	MPI_File file;
	MPI_Win window;
	int *memory;

	MPI_Win_allocate(256, sizeof(int), MPI_INFO_NULL, comm, &memory, &window);
	MPI_Win_fence(0, window);
	MPI_Put(out, 3, MPI_INT, 0, 4 * rank, 3, MPI_INT, window);
	MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
	MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
	MPI_Get(in, 2, MPI_INT, 0, 1, 2, MPI_INT, window);
	MPI_Fetch_and_op(NULL, in + 2, MPI_INT, 0, 2, MPI_NO_OP, window);
	MPI_Win_unlock(0, window);
	CHECK(in[0] == 1 && in[2] == 2);
	MPI_Win_free(&window);
	MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
	MPI_File_write_at_all(file, 16 * rank, out, 4, MPI_INT, MPI_STATUS_IGNORE);
	MPI_Barrier(WORLD);
	MPI_File_read_at(file, 8, in, 64, MPI_INT, MPI_STATUS_IGNORE);
	MPI_File_close(&file);
}

static void paused(void)
{
	xputrace_pause();

	MPI_Comm comm = reversed();

	MPI_Barrier(comm);
	xputrace_resume();
	xputrace_range_push("step");
	MPI_Bcast(out, 1, MPI_INT, 0, comm);
	xputrace_range_pop();
}

static void *exchange(void *tag)
{
	int number = (int)(size_t)tag, received[8];
	MPI_Request pair[2];

	for (int i = 0; i < 200; i++) {
		MPI_Irecv(received, 8, MPI_INT, MPI_ANY_SOURCE, number, MPI_COMM_SELF, &pair[0]);
		MPI_Issend(out, number, MPI_INT, 0, number, MPI_COMM_SELF, &pair[1]);
		MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
	}
	return NULL;
}

static void threads(void)
{
	pthread_t all[3];

	for (size_t i = 0; i < 3; i++)
		pthread_create(&all[i], NULL, exchange, (void *)(i + 1));
	for (size_t i = 0; i < 3; i++)
		pthread_join(all[i], NULL);
}

/* Each round starts that many requests, and finishes them in another way. A message's tag is its place. */
static void long_lists(void)
{
	enum { MOST = 4002 };
	static const int counts[] = {400, 402, 1000, 2000, MOST, MOST, MOST};
	static int received[MOST], indices[MOST];
	static MPI_Request all[MOST];

	for (int i = 0; i < MOST; i += 2) {
		MPI_Recv_init(&received[i], 1, MPI_INT, rank, i, WORLD, &all[i]);
		MPI_Send_init(&out[7], 1, MPI_INT, rank, i, WORLD, &all[i + 1]);
	}
	for (int round = 0; round < 7; round++) {
		MPI_Startall(counts[round], all);
		for (int is_done = 0; round == 5 && !is_done;)
			MPI_Testall(MOST, all, &is_done, MPI_STATUSES_IGNORE);
		for (int finished = 0; round == 6 && finished != MPI_UNDEFINED;)
			MPI_Waitsome(MOST, all, &finished, indices, MPI_STATUSES_IGNORE);
		MPI_Waitall(counts[round], all, MPI_STATUSES_IGNORE);
	}
	for (int i = 0; i < MOST; i++) {
		CHECK(i % 2 || received[i] == 7);
		MPI_Request_free(&all[i]);
	}
}

static void dies(void)
{
	raise(SIGKILL);
}

static void hangs(void)
{
	puts("waiting");
	fflush(stdout);
	MPI_Recv(in, 1, MPI_INT, 0, 42, WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} programs[] = {{"blocking", blocking},
			{"requests", requests},
			{"collectives", collectives},
			{"communicators", communicators},
			{"windows_and_files", windows_and_files},
			{"paused", paused},
			{"threads", threads},
			{"long_lists", long_lists},
			{"dies", dies},
			{"hangs", hangs}};
	int provided;

	for (int i = 0; i < 64; i++)
		out[i] = i;
	MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
	MPI_Comm_rank(WORLD, &rank);
	for (int word = 1; word < argc; word++) {
		xputrace_mark(argv[word]);
		for (size_t i = 0; i < sizeof programs / sizeof *programs; i++)
			if (!strcmp(programs[i].name, argv[word]))
				programs[i].run();
		MPI_Barrier(WORLD);
	}
	xputrace_mark("end");
	return MPI_Finalize();
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
