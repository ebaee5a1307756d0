/* `xputrace report` */
#include <unistd.h>

#include "common/text.h"
#include "tools/analysis/judge/report.h"
#include "tools/analysis/present/html.h"
#include "tools/analysis/support/output.h"
#include "tools/command/analysis.h"

enum { TEXT_ROWS = 16, HTML_ROWS = 100, TABLE_NAMES_SIZE = 1024 };
enum {
	TEXT,
	OPTION_JSON = XT_OPTION_OWN,
	OPTION_HTML,
	OPTION_CSV,
	OPTION_OUTPUT,
	OPTION_FORCE,
	OPTION_TABLE,
	OPTION_PEAKS,
	OPTION_ALL_METRICS,
	OPTION_TOP
};

struct settings {
	int form; /* TEXT, or the option that asked for another */
	const char *output;
	bool may_replace;
	const struct xt_section *table;
	size_t row_limit;
	struct xt_job job; /* empty but for what the options ask of it */
};

static void list_tables(char text[TABLE_NAMES_SIZE])
{
	for (const struct xt_section *section = xt_report_sections; section->key; section++)
		xt_append(text, TABLE_NAMES_SIZE, "%s%s", section == xt_report_sections ? "" : ", ",
			  section->key);
}

static void print_help(void)
{
	char tables[TABLE_NAMES_SIZE] = "Show only this table: ";

	list_tables(tables);
	xt_append(tables, sizeof tables, ".");
	puts("Usage: xputrace report [OPTION...] TRACE...\n\n"
	     "Says where the time went, and what to look at first. A TRACE is a JSON or\n"
	     ".pftrace file, plain or gzipped, a folder of them, or - for the standard input.\n\n"
	     "Options:");
	xt_print_help_entry("--json", "Print every table as JSON, with times in nanoseconds.");
	xt_print_help_entry("--html [FILE.html]", "Write a self-contained page with charts.");
	xt_print_help_entry("--csv [FILE.csv]", "Write one table, by default the kernels, as CSV.");
	xt_print_help_entry("--table NAME", tables);
	xt_print_metrics_help();
	xt_print_help_entry("--top N|all",
			    "Rows in each table. Default: 16, and 100 in HTML. JSON and CSV have all.");
	xt_print_selection_help(true);
	xt_print_help_entry("--output FILE", "Write there instead of to the standard output.");
	xt_print_help_entry("--force", "Replace the output if it exists and is no input.");
}

static int apply(void *context, int option, const char *command)
{
	struct settings *settings = context;
	char tables[TABLE_NAMES_SIZE] = "";

	if (option < XT_OPTION_OWN)
		return xt_read_selection(&settings->job.selection, option, command);
	switch (option) {
	case OPTION_OUTPUT:
		settings->output = optarg;
		return XT_PROCEED;
	case OPTION_FORCE:
		settings->may_replace = true;
		return XT_PROCEED;
	case OPTION_PEAKS:
		return xt_read_peaks(command, settings->job.given_peaks);
	case OPTION_ALL_METRICS:
		settings->job.wants_all_metrics = true;
		return XT_PROCEED;
	case OPTION_TOP:
		return xt_read_row_limit(command, &settings->row_limit);
	case OPTION_TABLE:
		if (settings->table)
			return xt_usage_error(command, "give --table once");
		settings->table = xt_section_find(xt_report_sections, optarg);
		list_tables(tables);
		return settings->table ? XT_PROCEED
				       : xt_usage_error(command, "\"%s\" is not a table; choose from %s",
							optarg, tables);
	default:
		if (settings->form && settings->form != option)
			return xt_usage_error(command, "choose one of --json, --html and --csv");
		settings->form = option;
		settings->output = optarg ?: settings->output;
		return XT_PROCEED;
	}
}

/* No trace is named like a page or a spreadsheet, so such an operand is where the output goes. */
static int settle_output(struct settings *settings, char **argv, int *count)
{
	const char *ending = settings->form == OPTION_HTML  ? ".html"
			     : settings->form == OPTION_CSV ? ".csv"
							    : NULL;

	for (int i = 1; i <= *count && ending && !settings->output; i++) {
		if (xt_ends_with(argv[i], ending)) {
			settings->output = argv[i];
			memmove(argv + i, argv + i + 1, (size_t)(*count - i) * sizeof *argv);
			--*count;
		}
	}
	if (!*count)
		return xt_usage_error(argv[0], "name a trace");
	if (settings->form == OPTION_HTML && !settings->output && isatty(STDOUT_FILENO))
		return xt_usage_error(argv[0], "name the page to write, as in --html report.html");
	if (settings->table && (settings->form == OPTION_HTML || settings->form == OPTION_JSON))
		return xt_usage_error(argv[0], "--table is for text and CSV; JSON and HTML have every table");
	return XT_PROCEED;
}

static void print_text(const struct xt_page *page, const json_t *report, const struct xt_section *only)
{
	if (only) {
		xt_print_notes(page, report);
		xt_print_section(page, only, report);
		if (!json_array_size(json_object_get(report, only->key)))
			fprintf(page->stream, "The table \"%s\" is empty.\n", only->key);
		return;
	}
	xt_print_overview(page, report);
	for (const struct xt_section *section = xt_report_sections; section->key; section++)
		if (xt_section_is_routine(section, report))
			xt_print_section(page, section, report);
}

static void print_report(FILE *stream, const struct settings *settings, const struct xt_job *job)
{
	struct xt_page page = {stream, xt_page_width(stream),
			       settings->row_limit
				       ?: settings->form == OPTION_HTML ? HTML_ROWS
									: TEXT_ROWS};
	json_t *report = xt_report_build(job);

	if (settings->form == OPTION_JSON)
		xt_print_json(stream, report);
	else if (settings->form == OPTION_HTML)
		xt_print_html(&page, report, &job->profile);
	else if (settings->form == OPTION_CSV)
		xt_print_csv(stream, settings->table ?: xt_section_find(xt_report_sections, "kernels"),
			     report);
	else
		print_text(&page, report, settings->table);
	json_decref(report);
}

static int write_report(const struct settings *settings, const struct xt_inputs *inputs)
{
	struct xt_job job = settings->job;
	struct xt_waits waits = {0};
	struct xt_output output;
	int error = xt_output_open(&output, settings->output, inputs, settings->may_replace);

	if (error)
		return error;
	job.waits = &waits;
	error = xt_job_read(&job, inputs);
	if (!error)
		print_report(output.stream, settings, &job);
	xt_waits_free(&waits);
	xt_profile_free(&job.profile);
	return xt_output_close(&output, error);
}

int xt_command_report(int argc, char **argv)
{
	static const struct option options[] = {
		{"help", no_argument, NULL, XT_OPTION_HELP},
		{"json", no_argument, NULL, OPTION_JSON},
		{"html", optional_argument, NULL, OPTION_HTML},
		{"csv", optional_argument, NULL, OPTION_CSV},
		{"output", required_argument, NULL, OPTION_OUTPUT},
		{"force", no_argument, NULL, OPTION_FORCE},
		{"table", required_argument, NULL, OPTION_TABLE},
		{"peaks", required_argument, NULL, OPTION_PEAKS},
		{"all-metrics", no_argument, NULL, OPTION_ALL_METRICS},
		{"top", required_argument, NULL, OPTION_TOP},
		XT_SELECTION_OPTIONS,
		{"range", required_argument, NULL, XT_OPTION_RANGE},
		{0},
	};
	struct settings settings = {0};
	struct xt_inputs inputs = {0};
	int count,
		status = xt_read_command_line(
			&(struct xt_command_line){options, print_help, apply, &settings}, argc, argv, &count);

	if (status == XT_PROCEED)
		status = settle_output(&settings, argv, &count);
	if (status != XT_PROCEED)
		return status;

	int error = xt_add_operands(&inputs, argv + 1, count) ?: write_report(&settings, &inputs);

	xt_inputs_free(&inputs);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
