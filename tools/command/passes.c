#include "tools/command/passes.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "common/message.h"
#include "common/metrics/request.h"
#include "common/output_path.h"
#include "common/rank.h"
#include "tools/analysis/export/passes.h"
#include "tools/command/environment.h"
#include "writer/formats/format.h"

struct passes {
	char **argv;
	int (*run)(char **argv);
	char *folder;
	size_t count, needed;
	struct xt_inputs *inputs; /* for each pass that has run, as are the plans */
	struct xt_plan *plans;

	/* What each pass inherits, and a run takes away. */
	int input, output;
	off_t input_offset; /* negative unless it can be read again */
	sigset_t mask;
	struct sigaction on_child;
};

bool xt_passes_are_possible(const struct xt_settings *settings)
{
	const char *fault = NULL;

	if (xt_counting_of(settings) != XT_COUNT_PER_KERNEL)
		fault = "needs --metrics";
	else if (xt_rank() >= 0 && xt_world_size() != 1)
		fault = "cannot start one rank again; put it outside the launcher, as in `xputrace run "
			"--passes "
			"--metrics bottlenecks -- mpirun ./app`";
	else if (settings->metrics_pass || settings->keep_ns || settings->keep_bytes)
		fault = "cannot go with --metrics-pass or --keep";
	else if (settings->format == XT_FORMAT_BY_SUFFIX
			 ? settings->output && (xt_format_is_native(settings->output) ||
						xt_is_summary_output(settings->format, settings->output))
			 : settings->format != XT_FORMAT_JSON)
		fault = "writes JSON; `xputrace export` converts that afterwards";
	if (fault)
		xt_say("--passes %s", fault);
	return !fault;
}

static int fail(const char *action, const char *path, int error)
{
	xt_say("cannot %s %s: %s", action, path, strerror(error));
	return -error;
}

/* The empty file keeps the name for the joined trace. */
static int reserve_names(struct passes *passes, const char *template, char **trace)
{
	char *directory = xt_must(getcwd(NULL, 0) ?: strdup("."));
	int file = xt_output_create(template, directory, ".json", trace);
	struct stat status = {0};

	free(directory);
	if (file < 0)
		return fail("create", xt_must(*trace), -file);
	fstat(file, &status);
	close(file);
	if (!S_ISREG(status.st_mode)) {
		xt_say("--passes needs a regular file as its output");
		return -EINVAL;
	}
	passes->folder = xt_sprintf("%s.passes", *trace);
	for (int number = 2; mkdir(passes->folder, 0777); number++) {
		if (errno != EEXIST)
			return fail("create", passes->folder, errno);
		free(passes->folder);
		passes->folder = xt_sprintf("%s.passes%d", *trace, number);
	}
	return 0;
}

static int set_output_folder(const char *folder)
{
	struct xt_bytes template = {0};

	for (const char *at = folder; *at; at++)
		xt_bytes_add(&template, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
	xt_bytes_add(&template, "/", 2);

	int error = xt_environment_set("XPUTRACE_OUTPUT", template.data);

	free(template.data);
	return error;
}

/* A file or pipe gets the program's output once, as without passes. */
static int restore_streams(const struct passes *passes, const char *folder)
{
	char *path = xt_sprintf("%s.stdout", folder);
	bool is_diverted = passes->output >= 0 && !isatty(passes->output);
	int output = is_diverted ? open(path, O_WRONLY | O_CREAT | O_EXCL, 0666) : dup(passes->output);
	int error = output < 0 && is_diverted ? fail("create", path, errno) : 0;
	struct stat input = {0};

	if (output >= 0 && output != STDOUT_FILENO) {
		dup2(output, STDOUT_FILENO);
		close(output);
	}
	dup2(passes->input, STDIN_FILENO);
	if (passes->input_offset >= 0)
		lseek(STDIN_FILENO, passes->input_offset, SEEK_SET);
	fstat(STDIN_FILENO, &input);
	xt_say("pass %zu of %zu%s%s%s", passes->count + 1, passes->needed,
	       is_diverted ? "; its output goes to " : "", is_diverted ? path : "",
	       S_ISFIFO(input.st_mode) ? "; its input is what earlier passes left in the pipe" : "");
	free(path);
	return error;
}

/* Returns the program's wait status, or a negative errno after saying why. */
static int run_pass(struct passes *passes, const char *folder)
{
	char number[32];

	snprintf(number, sizeof number, "%zu", passes->count + 1);

	int status = (mkdir(folder, 0777) ? fail("create", folder, errno) : 0) ?: set_output_folder(folder)
		?: xt_environment_set("XPUTRACE_METRICS_PASS", number) ?: passes->count ? restore_streams(passes, folder) : 0;

	status = status ?: passes->run(passes->argv);
	/* What the command opens next must not land on the descriptors that the run has closed. */
	for (int descriptor = STDIN_FILENO; descriptor <= STDOUT_FILENO; descriptor++)
		if (fcntl(descriptor, F_GETFD) < 0)
			open("/dev/null", O_RDWR | O_CLOEXEC);
	sigaction(SIGCHLD, &passes->on_child, NULL);
	sigprocmask(SIG_SETMASK, &passes->mask, NULL);
	if (status > 0)
		xt_say("the program failed in pass %s, so there are no further passes", number);
	return status;
}

static int read_pass(struct passes *passes, const char *folder)
{
	size_t count = ++passes->count;

	passes->inputs = xt_must(reallocarray(passes->inputs, count, sizeof *passes->inputs));
	passes->plans = xt_must(reallocarray(passes->plans, count, sizeof *passes->plans));

	struct xt_inputs *inputs = memset(&passes->inputs[count - 1], 0, sizeof *inputs);
	struct xt_plan *plan = memset(&passes->plans[count - 1], 0, sizeof *plan);
	int error = xt_inputs_add(inputs, folder) ?: xt_plan_make(plan, inputs, &(struct xt_selection){0});
	int needed = error ?: count == 1 ? xt_passes_needed(plan) : (int)passes->needed;

	if (needed < 0)
		return needed;
	passes->needed = (size_t)needed;
	return 0;
}

static int run_all(struct passes *passes, const char *trace)
{
	int status = 0;

	do {
		char *folder = xt_sprintf("%s/%zu", passes->folder, passes->count + 1);

		status = run_pass(passes, folder) ?: read_pass(passes, folder);
		free(folder);
	} while (!status && passes->count < passes->needed);
	return status
		       ?: xt_passes_join(passes->plans, passes->count,
					 &(struct xt_destination){trace, passes->inputs, true});
}

int xt_passes_run(char **argv, int (*run)(char **argv), const char *output_template, char **trace)
{
	struct passes passes = {.argv = argv,
				.run = run,
				.input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
				.output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
				.input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR)};
	int status = reserve_names(&passes, output_template, trace);

	sigprocmask(SIG_SETMASK, NULL, &passes.mask);
	sigaction(SIGCHLD, NULL, &passes.on_child);
	if (!status && (status = run_all(&passes, *trace)))
		xt_say("there is no joined trace; those of the passes are in %s", passes.folder);
	if (status && passes.folder)
		unlink(*trace);
	if (status) {
		free(*trace);
		*trace = NULL;
	}
	for (size_t i = 0; i < passes.count; i++) {
		xt_plan_free(&passes.plans[i]);
		xt_inputs_free(&passes.inputs[i]);
	}
	free(passes.plans);
	free(passes.inputs);
	free(passes.folder);
	return status;
}
