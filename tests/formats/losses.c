/* Programs whose file system is slow, stalls or loses the trace, and programs that crowd the writer out. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <xputrace.h>

#include "route.h"

enum { MILLISECOND = 1000 * 1000, PROMISE = 250 * MILLISECOND };

static _Atomic int64_t delay_ns, delayed_ns, stall_ns, kill_at;
static atomic_bool is_stalled;

static int64_t number(unsigned index)
{
	return strtoll(argument(index), NULL, 10);
}

static void sleep_for(int64_t ns)
{
	nanosleep(&(struct timespec){ns / 1000000000, ns % 1000000000}, NULL);
}

/* The tracer's writes come here. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) ssize_t pwrite64(int fd, const void *bytes, size_t size,
							off64_t offset)
{
	int64_t stall = atomic_exchange(&stall_ns, 0);

	is_stalled = stall;
	for (int64_t slept = 0; slept < stall && is_stalled; slept += (int64_t)50 * MILLISECOND)
		sleep_for((int64_t)50 * MILLISECOND);
	is_stalled = false;
	if (delay_ns)
		sleep_for(delay_ns);
	delayed_ns += delay_ns;

	ssize_t written = syscall(SYS_pwrite64, fd, bytes, size, offset);

	if (kill_at && offset + written >= kill_at) {
		kill_at = 0;
		if (!number(1))
			kill(getpid(), SIGKILL);
		ualarm((useconds_t)number(1), 0);
	}
	return written;
}

static void stall_next_write(int64_t seconds)
{
	stall_ns = seconds * 1000 * MILLISECOND;
	while (!is_stalled) {
		burst(&gpu, 1);
		sleep_for(MILLISECOND);
	}
}

/* With few calls, so that the trace is quick to read. */
static void fill_every_buffer(void)
{
	static char name[8000];
	ze_kernel_handle_t kernel;

	memset(name, 'x', sizeof name - 1);
	for (int i = 0; i < 12000; i++)
		zeModuleGetFunctionPointer(gpu.module, name, (void **)&kernel);
}

/* stall SECONDS [exit]: more is recorded meanwhile than memory may hold. The stall ends with the work, if it
 * lasts that long, unless the program is to exit in it. */
SCENARIO(stall)
{
	stall_next_write(number(0));
	burst(&gpu, 1000);
	fill_every_buffer();
	burst(&gpu, 30000);
	if (*argument(1))
		return;
	is_stalled = false;
	sleep(1);
	burst(&gpu, 10);
}

/* killed_in_write BYTES [MICROSECONDS]: dies as soon as the trace is that long, or of SIGALRM a little later.
 */
SCENARIO(killed_in_write)
{
	kill_at = number(0);
	burst(&gpu, 20000);
}

/* queued COUNT: kernels that all run long after their launch. */
SCENARIO(queued)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);
	ze_event_handle_t gate = plain_event();

	for (int i = 0; i < number(0); i++)
		launch(&route, 2, NULL, i ? NULL : gate);
	sleep(4);
	ZE(zeEventHostSignal(gate));
	route_wait(&route);
}

/* disturb COMMAND [kill]: runs it in a shell, between two halves of the work. */
SCENARIO(disturb)
{
	burst(&gpu, 2000);
	xputrace_flush();
	REQUIRE(!system(argument(0))); /* NOLINT(cert-env33-c) */
	burst(&gpu, 2000);
	if (*argument(1))
		kill(getpid(), SIGKILL);
}

static pthread_barrier_t all_alive, all_done;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void *launch_among_many(void *route)
{
	ZE(zeDriverGetApiVersion(gpu.driver, &(ze_api_version_t){0}));
	pthread_barrier_wait(&all_alive);
	pthread_mutex_lock(&turn);
	launch(route, 2, NULL, NULL);
	pthread_mutex_unlock(&turn);
	pthread_barrier_wait(&all_done);
	return NULL;
}

/* live_threads COUNT: each launches one kernel, once all have made a call. */
SCENARIO(live_threads)
{
	unsigned count = (unsigned)number(0);
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);
	pthread_t threads[count];
	pthread_attr_t small;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	pthread_barrier_init(&all_alive, NULL, count);
	pthread_barrier_init(&all_done, NULL, count);
	for (unsigned i = 0; i < count; i++)
		REQUIRE(!pthread_create(&threads[i], &small, launch_among_many, &route));
	for (unsigned i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	route_wait(&route);
}

/* The time that would have passed on a processor of the program's own, whatever else the machine runs. */
static int64_t own_time(void)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return used.tv_sec * 1000000000 + used.tv_nsec + delayed_ns;
}

static void *work_until_killed(void *unused)
{
	static struct {
		int64_t time;
		int finished;
	} history[1 << 20];
	static int rounds;
	struct gpu own = gpu;
	struct route route = route_open(&own, ROUTE_IN_ORDER);

	own.kernels[0] = kernel_create(&gpu, "scale");
	for (;;) {
		for (int i = 0; i < 20; i++) {
			launch(&route, 2, NULL, NULL);
			for (int call = 0; call < 50; call++)
				ZE(zeKernelSetGroupSize(own.kernels[0], GROUP_SIZE, 1, 1));
		}
		route_wait(&route);
		pthread_mutex_lock(&turn);

		int64_t now = history[rounds].time = own_time();

		history[rounds].finished = 20 * (rounds + 1);
		if (now - history[0].time > number(2) * MILLISECOND) {
			while (rounds && history[rounds].time > now - PROMISE)
				rounds--;
			fact("promised", "\"kernels\":%d", history[rounds].finished);
			kill(getpid(), SIGKILL);
		}
		rounds++;
		pthread_mutex_unlock(&turn);
	}
	return unused;
}

static void *spin(void *unused)
{
	for (;;)
		__asm__ volatile("");
	return unused;
}

/* crowded THREADS WRITE_MS RUN_MS [SPINNERS]: all on one processor. Says how many kernels the trace must
 * have, and dies. */
BARE_SCENARIO(crowded)
{
	cpu_set_t one;
	pthread_t thread;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	REQUIRE(!sched_setaffinity(0, sizeof one, &one));
	delay_ns = number(1) * MILLISECOND;
	ZE(zeInit(ZE_INIT_FLAG_GPU_ONLY));
	find_devices();
	gpu = gpu_open(devices[0], NULL);
	for (int i = 0; i < number(0); i++)
		REQUIRE(!pthread_create(&thread, NULL, work_until_killed, NULL));
	for (int i = 0; i < number(3); i++)
		REQUIRE(!pthread_create(&thread, NULL, spin, NULL));
	pause();
}
