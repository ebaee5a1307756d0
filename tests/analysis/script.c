/* A program that does what its arguments say, one after another, for the tests of summaries. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "include/xputrace.h"
#include "tests/scenarios/programs/route.h"

/* Ranges with long names, each of its own and with one kernel. */
static void name_ranges(unsigned count)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);
	char name[1024];

	for (unsigned i = 0; i < count; i++) {
		snprintf(name, sizeof name, "%01000u", i);
		xputrace_range_push(name);
		launch(&route, 1, NULL, NULL);
		xputrace_range_pop();
	}
	route_wait(&route);
}

static void work_in_child(unsigned count)
{
	pid_t child = fork();

	if (child == 0) {
		find_devices();
		gpu = gpu_open(devices[0], NULL);
		burst(&gpu, count);
		_exit(0);
	}
	REQUIRE(waitpid(child, NULL, 0) == child);
}

/* Writes fail beyond this size, as on a full disk. */
static void limit_files(rlim_t size)
{
	struct rlimit limit;

	getrlimit(RLIMIT_FSIZE, &limit);
	limit.rlim_cur = size ?: limit.rlim_max;
	REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

static void hang(void)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	launch(&route, 100000000, NULL, NULL);
	route_wait(&route);
}

#define IS(word) (strncmp(step, word, strlen(word)) == 0)

SCENARIO(script)
{
	const char *step;

	for (unsigned i = 0; *(step = argument(i)); i++) {
		const char *value = step + strcspn(step, "=") + !!strchr(step, '=');
		unsigned number = (unsigned)strtoul(value, NULL, 10);

		if (IS("launch="))
			burst(&gpu, number);
		else if (IS("names="))
			name_ranges(number);
		else if (IS("fork="))
			work_in_child(number);
		else if (IS("exec="))
			execl(value, "script", "script", "launch=7", NULL);
		else if (IS("limit="))
			limit_files(number);
		else if (IS("shell="))
			REQUIRE(system(value) == 0); /* NOLINT(cert-env33-c) */
		else if (IS("flush"))
			xputrace_flush();
		else if (IS("pause"))
			xputrace_pause();
		else if (IS("resume"))
			xputrace_resume();
		else if (IS("hang"))
			hang();
		else
			REQUIRE(IS("kill") && raise(SIGKILL) == 0);
	}
}
