/* The short report that `xputrace run` prints when the program has ended. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/message.h"
#include "common/rank.h"
#include "common/text.h"
#include "tools/analysis/judge/report.h"
#include "tools/analysis/present/render.h"
#include "tools/analysis/read/reader.h"
#include "tools/command/analysis.h"

enum { ROWS = 5, TIME_LIMIT_S = 10 };

/* About half a second of reading JSON, or the native format, which is so many times smaller. */
enum { SIZE_LIMIT = 256 << 20, NATIVE_RATIO = 16 };

/* Every rank prints to the same place, so each gets one line. */
static void say_rank_line(const json_t *report)
{
	const json_t *device = json_array_get(json_object_get(report, "devices"), 0);
	char *headline = xt_report_headline(report);

	xt_say("rank %d, %s%s%s%s", xt_rank(), headline, device ? " on " : "", xt_get_text(device, "name"),
	       json_is_true(json_object_get(report, "simulated")) ? " (simulated)" : "");
	free(headline);
}

static void print_short_report(const json_t *report, bool has_timeline)
{
	static const char *const tables[] = {"kernels",  "copies", "devices",
					     "failures", "stalls", "bottlenecks"};
	struct xt_page page = {stderr, xt_page_width(stderr), ROWS};

	setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
	fputc('\n', stderr);
	xt_print_overview(&page, report);
	for (size_t i = 0; i < XT_COUNT(tables); i++) {
		const struct xt_section *section = xt_section_find(xt_report_sections, tables[i]);

		if (xt_section_is_routine(section, report))
			xt_print_section(&page, section, report);
	}
	fprintf(stderr, "\n`xputrace report TRACE` has the rest%s.\n",
		has_timeline ? ", and `xputrace view TRACE` the timeline" : "");
	fflush(stderr);
}

static void report_on(char *const *paths, size_t count)
{
	struct xt_inputs inputs = {0};
	struct xt_job job = {0};
	struct stat status;
	int64_t size_as_json = 0;

	for (size_t i = 0; i < count; i++) {
		if (stat(paths[i], &status) == 0 && S_ISREG(status.st_mode) && status.st_size) {
			xt_inputs_add(&inputs, paths[i]);
			size_as_json += status.st_size * (xt_trace_is_native(paths[i]) ? NATIVE_RATIO : 1);
		}
	}
	if (size_as_json > SIZE_LIMIT) {
		xt_say("skipped the summary of %s of trace, to end sooner; `xputrace report` gives it",
		       xt_show_bytes(inputs.total_size).text);
		return;
	}
	if (!inputs.files.count || xt_job_read(&job, &inputs))
		return;
	/* Other ranks' traces are not missing. */
	job.is_one_named = true;

	const json_t *report = xt_report_build(&job);

	if (!json_array_size(json_object_get(report, "devices")) &&
	    !json_array_size(json_object_get(report, "mpi")))
		return;
	if (xt_rank() >= 0 && xt_world_size() != 1)
		say_rank_line(report);
	else
		print_short_report(report, !job.profile.processes[0]->is_from_summary);
}

void xt_report_at_exit(char *const *paths, size_t count)
{
	pid_t child = count ? fork() : -1;

	if (child == 0) {
		sigset_t none;

		sigemptyset(&none);
		sigprocmask(SIG_SETMASK, &none, NULL);
		signal(SIGALRM, SIG_DFL);
		alarm(TIME_LIMIT_S);
		report_on(paths, count);
		_exit(EXIT_SUCCESS);
	}
	if (child > 0)
		waitpid(child, NULL, 0);
}
