/* Prints the thread's processor time for each call of several kinds. One rank talks to itself, so nothing
 * waits. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { BURST = 2000, BURSTS = 60 };

static double out[8], in[8];

static void blocking(void)
{
	MPI_Sendrecv(out, 8, MPI_DOUBLE, 0, 0, in, 8, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void non_blocking(void)
{
	MPI_Request pair[2];

	MPI_Irecv(in, 8, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &pair[0]);
	MPI_Isend(out, 8, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &pair[1]);
	MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
}

static void collective(void)
{
	MPI_Allreduce(out, in, 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void poll_in_vain(void)
{
	MPI_Iprobe(0, 1, MPI_COMM_WORLD, &(int){0}, MPI_STATUS_IGNORE);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

/* The pauses let the writer keep up. */
static void measure(const char *label, void (*step)(void), int calls)
{
	for (int burst = 0; burst < BURSTS; burst++) {
		double began = now();

		for (int i = 0; i < BURST; i++)
			step();
		printf("%s\t%f\n", label, (now() - began) / BURST / calls);
		usleep(3000);
	}
}

int main(void)
{
	MPI_Init(NULL, NULL);
	measure("Sendrecv", blocking, 1);
	measure("Irecv, Isend, Waitall", non_blocking, 3);
	measure("Allreduce", collective, 1);
	measure("Iprobe", poll_in_vain, 1);
	return MPI_Finalize();
}
