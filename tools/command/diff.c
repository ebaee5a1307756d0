/* `xputrace diff` */
#include "tools/analysis/judge/compare.h"
#include "tools/analysis/judge/report.h"
#include "tools/analysis/present/render.h"
#include "tools/command/analysis.h"

enum { EXIT_SLOWER = 3, DEFAULT_ROWS = 16, DEFAULT_NOISE_PERCENT = 2 };
enum {
	OPTION_JSON = XT_OPTION_OWN,
	OPTION_FAIL_ABOVE,
	OPTION_FAIL_ON_CALLS,
	OPTION_IGNORE_ELAPSED,
	OPTION_NOISE,
	OPTION_PEAKS,
	OPTION_ALL_METRICS,
	OPTION_TOP
};

struct settings {
	struct xt_tolerance tolerance;
	bool as_json;
	size_t row_limit;
	struct xt_job job; /* empty but for what the options ask of it */
};

static void print_help(void)
{
	puts("Usage: xputrace diff [OPTION...] BEFORE AFTER\n\n"
	     "Compares the elapsed time, and that of each kernel, copy and call, in two runs.\n"
	     "Each run is a trace or a folder of traces.\n\n"
	     "Options:");
	xt_print_help_entry(
		"--fail-above PERCENT",
		"Exit with 3 if the elapsed time, a kernel or copy, or all of them together became this much "
		"slower beyond the noise. So too if AFTER is incomplete or has no kernels, or if only AFTER "
		"is an "
		"excerpt.");
	xt_print_help_entry("--fail-on-calls", "Hold API calls to that threshold too.");
	xt_print_help_entry("--ignore-elapsed",
			    "Do not hold the elapsed time to it, as on a host that others load.");
	xt_print_help_entry("--noise PERCENT",
			    "The change in a kernel's time that is put down to noise even if its "
			    "runs do not vary. Copies get twice this, and calls and the elapsed time five "
			    "times. Default: 2.");
	xt_print_help_entry("--json", "Print the comparison as JSON, with times in nanoseconds.");
	xt_print_metrics_help();
	xt_print_help_entry("--top N|all", "Rows in each table. Default: 16.");
	xt_print_selection_help(true);
}

static int apply(void *context, int option, const char *command)
{
	struct settings *settings = context;
	struct xt_tolerance *tolerance = &settings->tolerance;

	if (option < XT_OPTION_OWN)
		return xt_read_selection(&settings->job.selection, option, command);
	if (option == OPTION_TOP)
		return xt_read_row_limit(command, &settings->row_limit);
	if (option == OPTION_PEAKS)
		return xt_read_peaks(command, settings->job.given_peaks);
	if (option == OPTION_JSON)
		settings->as_json = true;
	else if (option == OPTION_ALL_METRICS)
		settings->job.wants_all_metrics = true;
	else if (option == OPTION_FAIL_ON_CALLS)
		tolerance->calls_can_fail = true;
	else if (option == OPTION_IGNORE_ELAPSED)
		tolerance->ignores_elapsed = true;
	else if (!xt_parse_percent(optarg, option == OPTION_NOISE ? &tolerance->noise_percent
								  : &tolerance->failing_percent))
		return xt_usage_error(command, "--%s takes a percentage such as 5 or 2.5%%, not \"%s\"",
				      option == OPTION_NOISE ? "noise" : "fail-above", optarg);
	return XT_PROCEED;
}

/* NULL after saying why. */
static json_t *report_on(const char *path, struct xt_job job)
{
	struct xt_inputs inputs = {0};
	json_t *report =
		xt_inputs_add(&inputs, path) || xt_job_read(&job, &inputs) ? NULL : xt_report_build(&job);

	xt_profile_free(&job.profile);
	xt_inputs_free(&inputs);
	return report;
}

static void print_text(const json_t *diff, const struct settings *settings)
{
	struct xt_page page = {stdout, xt_page_width(stdout), settings->row_limit};
	const json_t *failures = json_object_get(diff, "failures"), *failure;

	xt_print_notes(&page, diff);
	for (const struct xt_section *section = xt_diff_sections; section->key; section++)
		xt_print_section(&page, section, diff);
	if (settings->tolerance.failing_percent < 0)
		return;
	putchar('\n');
	for (XT_EACH_ROW(failure, failures))
		xt_print_paragraph(&page, "Failed: ", json_string_value(failure));
	if (!json_array_size(failures))
		printf("Passed: nothing is more than %g%% slower beyond the noise.\n",
		       settings->tolerance.failing_percent);
}

int xt_command_diff(int argc, char **argv)
{
	static const struct option options[] = {
		{"help", no_argument, NULL, XT_OPTION_HELP},
		{"json", no_argument, NULL, OPTION_JSON},
		{"fail-above", required_argument, NULL, OPTION_FAIL_ABOVE},
		{"fail-on-calls", no_argument, NULL, OPTION_FAIL_ON_CALLS},
		{"ignore-elapsed", no_argument, NULL, OPTION_IGNORE_ELAPSED},
		{"noise", required_argument, NULL, OPTION_NOISE},
		{"peaks", required_argument, NULL, OPTION_PEAKS},
		{"all-metrics", no_argument, NULL, OPTION_ALL_METRICS},
		{"top", required_argument, NULL, OPTION_TOP},
		XT_SELECTION_OPTIONS,
		{"range", required_argument, NULL, XT_OPTION_RANGE},
		{0},
	};
	struct settings settings = {
		.tolerance = {.noise_percent = DEFAULT_NOISE_PERCENT, .failing_percent = -1},
		.row_limit = DEFAULT_ROWS,
		.job.profile.name_limit = XT_COMPARED_NAME_LIMIT};
	int count,
		status = xt_read_command_line(
			&(struct xt_command_line){options, print_help, apply, &settings}, argc, argv, &count);

	if (status != XT_PROCEED)
		return status;
	if (count != 2)
		return xt_usage_error(argv[0], "name two traces or folders, not %d", count);
	if (settings.tolerance.calls_can_fail && settings.tolerance.failing_percent < 0)
		return xt_usage_error(argv[0], "--fail-on-calls needs --fail-above");

	json_t *before = report_on(argv[1], settings.job),
	       *after = before ? report_on(argv[2], settings.job) : NULL;
	json_t *diff = after ? xt_compare(before, after, &settings.tolerance) : NULL;

	if (diff && settings.as_json)
		xt_print_json(stdout, diff);
	else if (diff)
		print_text(diff, &settings);
	status = !diff                                                ? EXIT_FAILURE
		 : json_array_size(json_object_get(diff, "failures")) ? EXIT_SLOWER
								      : EXIT_SUCCESS;
	json_decref(diff);
	json_decref(after);
	json_decref(before);
	return status;
}
