#include "tools/command/self_test/self_test.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "common/message.h"
#include "common/settings.h"
#include "common/simulated.h"
#include "common/text.h"
#include "tools/analysis/support/rows.h"
#include "tools/command/commands.h"
#include "tools/command/environment.h"
#include "tools/command/self_test/evidence.h"
#include "tools/command/self_test/judge.h"

#define SELF "/proc/self/exe"
#define SCENARIOS "xputrace-scenarios"
#define LIMIT_VARIABLE "XT_HANG_SECONDS"

/* Newer kinds of list and event have checks of their own, so that an old driver skips only those. */
#define IMMEDIATE "in_order,out_of_order,synchronous"
#define RECORDED "queue_in_order,queue_out_of_order"
#define USUAL IMMEDIATE "," RECORDED

enum { DEFAULT_LIMIT_SECONDS = 60, MAX_WORDS = 20 };

static const struct xt_check checks[] = {
	{"immediate list", .scenario = {"plain"}},
	{"replayed lists", .scenario = {"replay", RECORDED}},
	{"unwaited replays", .scenario = {"event_use", "replay_without_waiting", "plain", RECORDED}},
	{"nested lists", .scenario = {"replay", "nested"}},
	{"graphs", .scenario = {"replay", "graph"}},
	{"plain events", .scenario = {"event_use", "reset_on_host", "plain", USUAL}},
	{"timestamp events", .scenario = {"event_use", "reset_on_host", "timestamp", USUAL}},
	{"counter events", .scenario = {"event_use", "reuse_without_reset", "counter_timestamp", USUAL}},
	{"blocked work", .scenario = {"event_use", "signal_late", "timestamp", USUAL}},
	{"copies", .scenario = {"transfers", "in_order"}, .transfers = 10},
	{"copy engine", .scenario = {"transfers", "copy"}, .transfers = 10},
	{"threads", .scenario = {"threads"}},
	{"metrics", .scenario = {"plain", "50"}, .kind = XT_CHECK_METRICS},
	{"overhead", .scenario = {"plain", "2000"}, .kind = XT_CHECK_OVERHEAD},
};

static const char *const grade_names[] = {
	[XT_PASSED] = "ok", [XT_SKIPPED] = "skipped", [XT_FAILED] = "FAILED"};

struct gpu {
	int index;
	char description[2 * XT_REMARK_SIZE];
	struct xt_trial untraced, traced;
	struct xt_outcome outcome;
	bool has_passed_some;
};

struct self_test {
	char scenarios[PATH_MAX];
	struct gpu *gpus;
	size_t gpu_count;
	unsigned grades[XT_GRADES]; /* each check's worst */
};

static void start(const struct self_test *test, struct gpu *gpu, const struct xt_check *check, bool is_traced)
{
	static const char *const tracer[] = {SELF, "run", "--output", XT_TRIAL_TRACE,
					     "--clock=monotonic_raw"};
	const char *argv[MAX_WORDS] = {0};
	char index[16];
	size_t count = 0;

	if (is_traced) {
		memcpy(argv, tracer, sizeof tracer);
		count = XT_COUNT(tracer);
		if (check->kind == XT_CHECK_METRICS)
			argv[count++] = "--metrics=" XT_CHECKED_METRICS;
		argv[count++] = "--";
	}
	snprintf(index, sizeof index, "%d", gpu->index);
	argv[count++] = test->scenarios;
	argv[count++] = "--self-test";
	argv[count++] = index;
	memcpy(&argv[count], check->scenario, sizeof check->scenario);
	xt_trial_start(is_traced ? &gpu->traced : &gpu->untraced, argv);
}

/* On these GPUs at once. */
static void run_check(const struct self_test *test, const struct xt_check *check, struct gpu *first,
		      size_t count)
{
	struct gpu *end = first + count;

	for (struct gpu *gpu = first; gpu < end; gpu++)
		start(test, gpu, check, false);
	for (struct gpu *gpu = first; gpu < end; gpu++)
		xt_trial_wait(&gpu->untraced);
	for (struct gpu *gpu = first; gpu < end; gpu++)
		if (!*gpu->untraced.failure)
			start(test, gpu, check, true);
	for (struct gpu *gpu = first; gpu < end; gpu++) {
		gpu->outcome = (struct xt_outcome){0};
		if (*gpu->untraced.failure) {
			gpu->outcome.grade = XT_SKIPPED;
			xt_append(gpu->outcome.remark, XT_REMARK_SIZE, "fails untraced: %s",
				  gpu->untraced.failure);
			continue;
		}
		xt_trial_wait(&gpu->traced);
		xt_judge(&gpu->outcome, check, gpu->index, &gpu->untraced, &gpu->traced);
		gpu->has_passed_some |= gpu->outcome.grade == XT_PASSED;
	}
}

/* Prints the GPUs that are like this one, as in "GPU 0-2,5: ". */
static void print_alike(const struct self_test *test, const struct gpu *model,
			bool (*are_alike)(const struct gpu *, const struct gpu *))
{
	const struct gpu *end = test->gpus + test->gpu_count;
	const char *separator = "GPU ";

	for (const struct gpu *first = test->gpus, *last; first < end; first = last + 1) {
		last = first;
		if (!are_alike(first, model))
			continue;
		while (last + 1 < end && are_alike(last + 1, model))
			last++;
		printf("%s%d", separator, first->index);
		if (last > first)
			printf("-%d", last->index);
		separator = ",";
	}
	printf(": ");
}

static bool have_same_grade(const struct gpu *a, const struct gpu *b)
{
	return a->outcome.grade == b->outcome.grade;
}

static bool have_same_description(const struct gpu *a, const struct gpu *b)
{
	return !strcmp(a->description, b->description);
}

static void print_compared(const struct xt_outcome *outcome)
{
	const struct {
		size_t count;
		const char *noun;
	} parts[] = {{outcome->kernels, "kernel"},
		     {outcome->readings, "own timestamp"},
		     {outcome->transfers, "transfer"}};
	const char *separator = "";

	for (size_t i = 0; i < XT_COUNT(parts); i++) {
		if (!parts[i].count)
			continue;
		printf("%s%zu %s%s", separator, parts[i].count, parts[i].noun, parts[i].count > 1 ? "s" : "");
		separator = ", ";
	}
}

/* One line, in the words of the first GPU that fared worst. */
static void report_check(struct self_test *test, const struct xt_check *check)
{
	const struct gpu *worst = test->gpus;

	for (size_t i = 1; i < test->gpu_count; i++)
		if (test->gpus[i].outcome.grade > worst->outcome.grade)
			worst = &test->gpus[i];
	test->grades[worst->outcome.grade]++;
	printf("%-8s %-17s ", grade_names[worst->outcome.grade], check->name);
	print_alike(test, worst, have_same_grade);
	if (*worst->outcome.remark)
		fputs(worst->outcome.remark, stdout);
	else
		print_compared(&worst->outcome);
	putchar('\n');
}

static void describe(const struct self_test *test, struct gpu *gpu, const json_t *device)
{
	int64_t tiles = xt_get_integer(device, "tiles");

	gpu->index = (int)xt_get_integer(device, "index");
	start(test, gpu, &(struct xt_check){.scenario = {"versions"}}, false);
	xt_trial_wait(&gpu->untraced);

	char *versions = xt_trial_read(&gpu->untraced, "stdout");

	xt_append(gpu->description, sizeof gpu->description, "%s, ",
		  json_string_value(json_object_get(device, "model")) ?: "");
	if (tiles > 1)
		xt_append(gpu->description, sizeof gpu->description, "%d tiles as one, ", (int)tiles);
	xt_append(gpu->description, sizeof gpu->description, "%s",
		  versions ? strtok(versions, "\n") ?: "" : gpu->untraced.failure);
	free(versions);
}

static bool find_gpus(struct self_test *test)
{
	struct xt_trial trial;

	xt_trial_start(&trial, (const char *[]){SELF, "devices", "--json", NULL});
	xt_trial_wait(&trial);

	char *text = xt_trial_read(&trial, "stdout");
	json_t *devices = text ? json_loads(text, 0, NULL) : NULL;
	size_t count = json_array_size(devices);

	test->gpus = count ? calloc(count, sizeof *test->gpus) : NULL;
	for (; test->gpus && test->gpu_count < count; test->gpu_count++)
		describe(test, &test->gpus[test->gpu_count], json_array_get(devices, test->gpu_count));
	if (!test->gpus && !xt_trials_are_interrupted())
		printf("\nNOT TESTED: `xputrace devices` lists no GPU%s%s\n", *trial.failure ? ": " : "",
		       trial.failure);
	json_decref(devices);
	free(text);
	return test->gpus;
}

static void print_system(void)
{
	struct utsname system = {0};

	uname(&system);
	printf("xputrace " XT_VERSION " self-test, Linux %s, glibc %s\n", system.release,
	       gnu_get_libc_version());
	if (xt_driver_is_simulated())
		puts("SIMULATED: this says nothing about hardware");
}

static void print_gpus(const struct self_test *test)
{
	for (const struct gpu *gpu = test->gpus; gpu < test->gpus + test->gpu_count; gpu++) {
		const struct gpu *first = test->gpus;

		while (!have_same_description(first, gpu))
			first++;
		if (first != gpu)
			continue;
		print_alike(test, gpu, have_same_description);
		puts(gpu->description);
	}
	putchar('\n');
}

static int print_verdict(const struct self_test *test)
{
	const char *fault = test->grades[XT_FAILED] ? "FAILED" : NULL;

	for (size_t i = 0; !fault && i < test->gpu_count; i++)
		if (!test->gpus[i].has_passed_some)
			fault = "NOT TESTED, since on some GPU nothing runs untraced";
	printf("\n%s%s: %u ok, %u skipped, %u failed\n", fault ?: "PASSED",
	       xt_driver_is_simulated() ? " (simulated)" : "", test->grades[XT_PASSED],
	       test->grades[XT_SKIPPED], test->grades[XT_FAILED]);
	return fault ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_checks(struct self_test *test)
{
	print_system();
	if (!find_gpus(test) || xt_trials_are_interrupted())
		return EXIT_FAILURE;
	print_gpus(test);
	for (const struct xt_check *check = checks; check < checks + XT_COUNT(checks); check++) {
		/* Counters and the processor's time are not to be shared. */
		size_t together = check->kind == XT_CHECK_TIMELINE ? test->gpu_count : 1;

		fflush(stdout);
		for (size_t i = 0; i < test->gpu_count; i += together)
			run_check(test, check, &test->gpus[i], together);
		if (xt_trials_are_interrupted())
			return EXIT_FAILURE;
		report_check(test, check);
	}
	return print_verdict(test);
}

static bool read_limit(int *seconds)
{
	const char *text = getenv(LIMIT_VARIABLE);

	*seconds = DEFAULT_LIMIT_SECONDS;
	if (!text || (xt_parse_number(text, seconds) && *seconds))
		return true;
	xt_say(LIMIT_VARIABLE " must be a whole number of seconds, 1 or more");
	return false;
}

int xt_self_test(void)
{
	struct self_test test = {0};
	int limit_seconds;

	if (dlsym(RTLD_DEFAULT, "xputrace_flush")) {
		xt_say("the self-test needs untraced runs; take libxputrace.so out of LD_PRELOAD");
		return XT_EXIT_USAGE;
	}
	if (!read_limit(&limit_seconds))
		return XT_EXIT_USAGE;
	/* The user's settings would leave work out of the traces. The locks guard other people's runs. */
	for (size_t i = 0; i < xt_setting_count; i++)
		if (strcmp(xt_setting_table[i].variable, XT_LOCKS_VARIABLE) != 0)
			unsetenv(xt_setting_table[i].variable);
	if (xt_find_own_file(test.scenarios, "/" XT_LIBEXECDIR_FROM_BINDIR, SCENARIOS) != 0 ||
	    xt_trials_begin(limit_seconds) != 0)
		return EXIT_FAILURE;

	int status = run_checks(&test);

	free(test.gpus);
	xt_trials_end();
	return status;
}
