/* Processes that fork, change their surroundings and end in every way. */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "event.h"
#include "late_library.h"
#include "route.h"

#define SELF "/proc/self/exe"

static atomic_bool should_stop;
static atomic_uint bursts;
static pthread_t worker;

static void *keep_launching(void *unused)
{
	struct gpu on = gpu_open(devices[0], gpu.context);

	for (; !should_stop; bursts++)
		burst(&on, 20);
	return unused;
}

static void start_worker(void)
{
	REQUIRE(!pthread_create(&worker, NULL, keep_launching, NULL));
	while (!bursts)
		usleep(100);
}

static void stop_worker(void)
{
	should_stop = true;
	pthread_join(worker, NULL);
}

static int status_of(pid_t child)
{
	int status;

	REQUIRE(waitpid(child, &status, 0) == child);
	return status;
}

/* fork_helpers COUNT: children that never use the GPU, while another thread does. */
SCENARIO(fork_helpers)
{
	start_worker();
	for (long i = strtol(argument(0), NULL, 10); i > 0; i--) {
		pid_t child = fork();

		/* Intel's driver would wait for its threads in a destructor. */
		if (child == 0 && i % 3 == 0 && gpu.is_simulated)
			exit(0);
		if (child == 0 && i % 3 == 1)
			execlp("true", "true", NULL);
		if (child == 0)
			_exit(0);
		REQUIRE(status_of(child) == 0);
	}
	stop_worker();
}

/* The parent has work in flight and records not yet written when the child starts on its own. */
SCENARIO(fork_worker)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	launch(&route, 5000, NULL, NULL);

	pid_t child = fork();

	if (child == 0) {
		find_devices();
		gpu = gpu_open(devices[0], NULL);
		burst(&gpu, 7);
		_exit(0);
	}
	route_wait(&route);
	REQUIRE(status_of(child) == 0);
	burst(&gpu, 3);
}

/* The child of a vfork shares the parent's memory until it execs or exits. */
static void run_by_vfork(const char *program)
{
	pid_t child = vfork();

	if (child == 0) {
		execl(program, program, NULL);
		_exit(0);
	}
	REQUIRE(status_of(child) == 0);
}

SCENARIO(vfork_helpers)
{
	for (int i = 0; i < 4; i++) {
		burst(&gpu, 5);
		run_by_vfork(i % 2 ? "/bin/true" : "/absent");
	}
	burst(&gpu, 5);
}

SCENARIO(exec)
{
	burst(&gpu, 5);
	execl("/absent", "absent", NULL);
	perror(NULL);
	burst(&gpu, 6);
	execl(SELF, "scenarios", "plain", "7", NULL);
	REQUIRE(false);
}

/* Long enough for the promise that a killed process leaves all that finished 250 ms before. */
static void let_trace_settle(void)
{
	sleep(1);
}

SCENARIO(engine)
{
	burst(&gpu, 30);
	let_trace_settle();
	raise(SIGSTOP);
}

/* As an inference server does with its engine. */
SCENARIO(spawn_and_terminate)
{
	pid_t child;
	int status;

	burst(&gpu, 4);
	REQUIRE(!posix_spawn(&child, SELF, NULL, NULL, (char *[]){"scenarios", "engine", NULL}, environ));
	REQUIRE(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
	kill(child, SIGTERM);
	kill(child, SIGCONT);
	printf("%d\n", status_of(child));
}

/* Learns that the work is over without any call that would tell a tracer. */
static void finish_unobserved(void)
{
	struct route route = route_open(&gpu, ROUTE_OUT_OF_ORDER);
	uint64_t *flag = host_memory(sizeof *flag);

	*flag = UINT64_MAX; /* a clock that rolls over does read 0 */
	for (uint32_t i = 0; i < 100; i++)
		launch(&route, 20 + i % 9, NULL, NULL);
	barrier(&route);
	ZE(zeCommandListAppendWriteGlobalTimestamp(route.list, flag, NULL, 0, NULL));
	while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) == UINT64_MAX)
		usleep(100);
}

static void *exit_from_thread(void *unused)
{
	(void)unused;
	usleep(10000); /* for main to end */
	finish_unobserved();
	exit(3);
}

SCENARIO(ending)
{
	enum { EXIT, UNDERSCORE_EXIT, QUICK_EXIT, THREAD };
	unsigned how = choice(0, (const char *[]){"exit", "_exit", "quick_exit", "thread"}, 4);

	if (how == THREAD) {
		REQUIRE(!pthread_create(&worker, NULL, exit_from_thread, NULL));
		pthread_exit(NULL);
	}
	finish_unobserved();
	if (how == UNDERSCORE_EXIT)
		_exit(3);
	if (how == QUICK_EXIT)
		quick_exit(3);
	exit(3);
}

enum leaving { LEAVE_BARE, LEAVE_EXIT, LEAVE_QUICK_EXIT, LEAVE_EXEC, LEAVE_FORK };

static enum leaving leaving;

/* The alarm comes before the tracer would give up on a thread that is stuck. */
static void leave(int number)
{
	(void)number;
	alarm(6);
	if (leaving == LEAVE_EXIT)
		exit(3);
	if (leaving == LEAVE_QUICK_EXIT)
		quick_exit(3);
	if (leaving == LEAVE_EXEC)
		execl("/bin/sh", "sh", "-c", "exit 3", NULL);
	if (leaving == LEAVE_FORK) {
		pid_t child = fork();

		if (child > 0)
			REQUIRE(status_of(child) == 3 << 8);
	}
	_exit(3);
}

static void use_gpu_again(void)
{
	burst(&gpu, 3);
}

/* leave_from_handler HOW LOCK: with lock_signal.c, the signal comes inside that lock of the tracer's. With 0
 * it comes from a timer, at any place. */
SCENARIO(leave_from_handler)
{
	int *locks_until_signal = dlsym(RTLD_DEFAULT, "locks_until_signal");
	int lock = (int)strtol(argument(1), NULL, 10);
	struct route route = route_open(&gpu, ROUTE_OUT_OF_ORDER);
	struct event event = event_create(&gpu, EVENT_TIMESTAMP);

	leaving = choice(0, (const char *[]){"_exit", "exit", "quick_exit", "exec", "fork"}, 5);
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = leave}, NULL);
	sigaction(SIGPROF, &(struct sigaction){.sa_handler = leave}, NULL);
	burst(&gpu, 20);
	/* It keeps the tracer polling, but on Intel's driver would hold up the other lists too. */
	if (gpu.is_simulated) {
		launch(&route, 19, NULL, plain_event());
		route = route_open(&gpu, ROUTE_OUT_OF_ORDER);
	}
	if (lock) {
		REQUIRE(locks_until_signal);
		atexit(use_gpu_again);
		*locks_until_signal = lock;
	} else {
		setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
	}
	for (int round = 0; !lock || round < 100; round++) {
		launch(&route, 1, event.handle, NULL);
		ZE(zeEventHostSynchronize(event.handle, FOREVER));
		ZE(zeEventHostReset(event.handle));
		burst(&gpu, 1);
	}
	_exit(4);
}

/* A process ends with its last thread, so the tracer's threads must not keep it alive. */
BARE_SCENARIO(last_thread_exits)
{
	find_devices();
	pthread_exit(NULL);
}

/* killed SIGNAL: a segmentation fault comes from inside a call. */
SCENARIO(killed)
{
	int number = (int)strtol(argument(0), NULL, 10);

	REQUIRE(!setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
	burst(&gpu, 1000);
	finish_unobserved();
	let_trace_settle();
	if (number == SIGSEGV)
		zeDeviceGetProperties(gpu.device, (ze_device_properties_t *)8);
	raise(number);
}

/* Exits with kernels that can never run. */
SCENARIO(unfinished)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	burst(&gpu, 5);
	for (uint32_t i = 0; i < 3; i++)
		launch(&route, 100 + i, NULL, plain_event());
	_exit(0);
}

static void *launch_and_leave(void *route)
{
	for (uint32_t i = 0; i < 5; i++)
		launch(route, 20 + i, NULL, NULL);
	return NULL;
}

/* More threads than a tracer would keep buffers for, each gone before its work is. */
SCENARIO(short_threads)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	for (int i = 0; i < 300; i++) {
		REQUIRE(!pthread_create(&worker, NULL, launch_and_leave, &route));
		pthread_join(worker, NULL);
	}
	route_wait(&route);
}

/* A thread appends through all exit handlers and destructors, up to the last one before the loader's. */
SCENARIO(exit_while_appending)
{
	start_worker();
	run_in_late_destructor(stop_worker);
}

static void last_burst(void)
{
	burst(&gpu, 9);
}

static void first_burst(void)
{
	find_devices();
	gpu = gpu_open(devices[0], NULL);
	last_burst();
}

BARE_SCENARIO(late_calls)
{
	atexit(last_burst);
	first_burst();
	run_in_late_destructor(last_burst);
}

BARE_SCENARIO(only_late_calls)
{
	run_in_late_destructor(first_burst);
}

BARE_SCENARIO(changed_directory)
{
	REQUIRE(!chdir("/"));
	first_burst();
}

/* The rig's and the simulator's own descriptors have to stay. */
static bool belongs_to_driver(int fd)
{
	char link[32], target[256] = "";

	snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
	return readlink(link, target, sizeof target - 1) > 0 &&
	       (strstr(target, "stubgpu") || strstr(target, "/truth"));
}

/* Closes what it did not open, as a daemon does, and puts a file of its own behind every number. */
SCENARIO(closed_descriptors)
{
	struct rlimit limit;

	burst(&gpu, 50);

	int own = open("own", O_RDWR | O_CREAT, 0644);

	REQUIRE(own >= 0 && !getrlimit(RLIMIT_NOFILE, &limit));
	for (int fd = 3; fd < (int)limit.rlim_cur && fd < 1 << 16; fd++)
		if (fd != own && fcntl(fd, F_GETFD) >= 0 && !belongs_to_driver(fd))
			REQUIRE(dup2(own, fd) == fd);
	burst(&gpu, 50);
}

#ifdef __SANITIZE_THREAD__
enum { LASTING_THREADS = 2 }; /* the sanitizer has one, which blocks every signal */
#else
enum { LASTING_THREADS = 1 };
#endif

/* Counts the calling thread too. The tracer and the simulated GPUs give their threads names of their own. */
static size_t count_threads_named_as_program(void)
{
	char own[16] = "";
	glob_t files;
	size_t count = 0;

	REQUIRE(!pthread_getname_np(pthread_self(), own, sizeof own));
	REQUIRE(!glob("/proc/self/task/*/comm", 0, NULL, &files));
	for (size_t i = 0; i < files.gl_pathc; i++) {
		FILE *file = fopen(files.gl_pathv[i], "r");
		char name[16];

		if (!file)
			continue;
		count += fscanf(file, "%15s", name) == 1 && !strcmp(name, own);
		fclose(file);
	}
	globfree(&files);
	return count;
}

/* Prints what a process can see of itself that tracing must leave alone. */
SCENARIO(surroundings)
{
	sigset_t set;

	burst(&gpu, 5);
	REQUIRE(!pthread_sigmask(SIG_SETMASK, NULL, &set));
	for (int number = 1; number < SIGSYS; number++) {
		struct sigaction action;

		REQUIRE(!sigaction(number, NULL, &action));
		printf("%d: %d %d\n", number, action.sa_handler == SIG_DFL, sigismember(&set, number));
	}
	printf("children: %d\n", waitpid(-1, NULL, WNOHANG));
	printf("ZET_ENABLE_METRICS: %d\n", getenv("ZET_ENABLE_METRICS") != NULL);
	/* Intel's driver starts short-lived threads that take any signal. */
	for (int waited_ms = 0; count_threads_named_as_program() > LASTING_THREADS; waited_ms++) {
		REQUIRE(waited_ms < 10000);
		usleep(1000);
	}
	/* A signal that this thread blocks would kill the process if a thread of the tracer's took it. */
	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	kill(getpid(), SIGUSR1);
	printf("signal: %d\n", sigwaitinfo(&set, NULL));
}

/* Links the loader and never calls it. */
BARE_SCENARIO(no_level_zero)
{
	DIR *tasks = opendir("/proc/self/task");
	int entries = 0;

	REQUIRE(tasks);
	while (readdir(tasks))
		entries++;
	printf("%d threads, first free descriptor %d\n", entries - 2, dirfd(tasks));
	closedir(tasks);
}

/* No file may grow beyond that many bytes, as on a full disk. SIGXFSZ keeps its default, which is to kill. */
BARE_SCENARIO(full_disk)
{
	rlim_t bytes = strtoul(argument(0), NULL, 10);

	first_burst();
	REQUIRE(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes}));
	burst(&gpu, 500);
}
