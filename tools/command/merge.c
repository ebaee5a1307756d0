/* `xputrace merge` and `xputrace export`, which differ in the formats that they write. */
#include <inttypes.h>

#include "common/message.h"
#include "common/text.h"
#include "tools/analysis/export/export.h"
#include "tools/analysis/present/render.h"
#include "tools/analysis/support/census.h"
#include "tools/command/analysis.h"
#include "tools/command/export_summary.h"
#include "writer/formats/format.h"

enum {
	OPTION_FORMAT = XT_OPTION_OWN,
	OPTION_OUTPUT,
	OPTION_FORCE,
	OPTION_JSON,
	OPTION_CATEGORIES,
	OPTION_ALIGN_STARTS,
};

/* `merge` takes all but the first. */
static const struct option options[] = {
	{"format", required_argument, NULL, OPTION_FORMAT},
	{"help", no_argument, NULL, XT_OPTION_HELP},
	{"output", required_argument, NULL, OPTION_OUTPUT},
	{"force", no_argument, NULL, OPTION_FORCE},
	{"json", no_argument, NULL, OPTION_JSON},
	XT_SELECTION_OPTIONS,
	{"categories", required_argument, NULL, OPTION_CATEGORIES},
	{"align-starts", no_argument, NULL, OPTION_ALIGN_STARTS},
	{0},
};

struct settings {
	__typeof__(xt_export_json) *write;
	struct xt_selection selection;
	struct xt_destination destination;
	bool as_json;
	bool is_summary; /* which is made of totals, and not by `write` of a timeline */
};

static void print_shared_help(void)
{
	xt_print_help_entry("--force", "Replace the output if it exists and is no input.");
	xt_print_selection_help(false);
	xt_print_help_entry("--categories LIST", "Keep these categories, as in kernel,gpu_memcpy.");
	xt_print_help_entry("--align-starts",
			    "Shift the traces so that they begin together: for separate runs, or "
			    "clocks that cannot be compared.");
	xt_print_help_entry("--json", "Describe the result as JSON on the standard output.");
}

static void print_merge_help(void)
{
	puts("Usage: xputrace merge [OPTION...] TRACE... --output FILE\n\n"
	     "Makes one timeline of any number of traces, or cuts one down to size. A TRACE is\n"
	     "from xputrace, torch.profiler or unitrace, plain or gzipped, or is a folder.\n\n"
	     "Options:");
	xt_print_help_entry("--output FILE",
			    "Where the trace goes. A name that ends in .gz is compressed, and one "
			    "that ends in .pftrace gets Perfetto's native format.");
	print_shared_help();
}

static void print_export_help(void)
{
	puts("Usage: xputrace export [OPTION...] TRACE... --output PATH\n\n"
	     "Merges traces as `xputrace merge` does, and writes them in another format.\n\n"
	     "Options:");
	xt_print_help_entry("--format NAME",
			    "perfetto: Perfetto's native format, the default if PATH ends in "
			    ".pftrace. sqlite: a database, the default for .sqlite and .db. kineto: a folder "
			    "with a file for each rank, for Holistic "
			    "Trace Analysis. otf2: a folder with an archive for Vampir and Scalasca. "
			    "summary: only the totals, the default for .summary; under "
			    "mpirun or srun, PATH is a folder and each rank adds up its share of the files.");
	xt_print_help_entry("--output PATH", "The file or folder to write.");
	print_shared_help();
}

static int apply(void *context, int option, const char *command)
{
	struct settings *settings = context;

	if (option == OPTION_OUTPUT)
		settings->destination.path = optarg;
	else if (option == OPTION_FORCE)
		settings->destination.may_replace = true;
	else if (option == OPTION_JSON)
		settings->as_json = true;
	else if (option == OPTION_ALIGN_STARTS)
		settings->selection.aligns_starts = true;
	else if (option == OPTION_CATEGORIES)
		settings->selection.categories = optarg;
	else if (option != OPTION_FORMAT)
		return xt_read_selection(&settings->selection, option, command);
	else if (xt_equal_ignoring_case(optarg, "perfetto"))
		settings->write = xt_export_perfetto;
	else if (xt_equal_ignoring_case(optarg, "sqlite"))
		settings->write = xt_export_sqlite;
	else if (xt_equal_ignoring_case(optarg, "kineto"))
		settings->write = xt_export_kineto;
	else if (xt_equal_ignoring_case(optarg, "otf2"))
		settings->write = xt_export_otf2;
	else if (xt_equal_ignoring_case(optarg, "summary"))
		settings->is_summary = true;
	else
		return xt_usage_error(
			command,
			"\"%s\" is not a format; choose from perfetto, sqlite, kineto, otf2, summary",
			optarg);
	return XT_PROCEED;
}

static int check(struct settings *settings, const char *command)
{
	const struct xt_selection *cut = &settings->selection;
	const char *path = settings->destination.path;

	if (!path)
		return xt_usage_error(command, "say where to write with --output");

	const char *suffix = strrchr(path, '.') ?: "";

	if (xt_format_is_native(path) && (!settings->write || settings->write == xt_export_json))
		settings->write = xt_export_perfetto;
	if (!settings->write &&
	    (xt_equal_ignoring_case(suffix, ".sqlite") || xt_equal_ignoring_case(suffix, ".db")))
		settings->write = xt_export_sqlite;
	if (xt_is_summary_output(XT_FORMAT_BY_SUFFIX, path) && settings->write == xt_export_json)
		return xt_usage_error(command, "a merge is a timeline; `xputrace export` writes summaries");
	settings->is_summary |= !settings->write && xt_is_summary_output(XT_FORMAT_BY_SUFFIX, path);
	if (settings->is_summary && (cut->has_window || cut->ranks || cut->devices || cut->categories ||
				     cut->ranges || cut->aligns_starts))
		return xt_usage_error(command,
				      "a summary is of whole files; cut them with `xputrace merge` first");
	if (!settings->write && !settings->is_summary)
		return xt_usage_error(command, "choose --format perfetto, sqlite, kineto, otf2 or summary");
	if (strcmp(path, "-") == 0 &&
	    (settings->as_json || settings->write == xt_export_kineto || settings->write == xt_export_otf2))
		return xt_usage_error(command, "%s cannot go with --output -",
				      settings->as_json                   ? "--json"
				      : settings->write == xt_export_otf2 ? "--format otf2"
									  : "--format kineto");
	return XT_PROCEED;
}

static void describe(const struct settings *settings, const struct xt_merge_result *result)
{
	bool is_too_big = result->event_count > XT_BROWSER_EVENT_LIMIT &&
			  (settings->write == xt_export_json || settings->write == xt_export_perfetto);
	char unfinished[XT_MESSAGE_SIZE / 2] = "";
	const json_t *label;

	for (XT_EACH_ROW(label, result->unfinished))
		xt_append(unfinished, sizeof unfinished, "%s%s", label_index ? ", " : "",
			  json_string_value(label));
	if (*result->missing_ranks)
		xt_say("no trace of rank %s: " XT_MISSING_RANKS_CAUSE, result->missing_ranks);
	if (*unfinished)
		xt_say("did not end normally: %s", unfinished);
	if (result->clock_correction_ns)
		xt_say("moved the hosts' clocks by up to %s, so that no message arrives before it left",
		       xt_show_ns(result->clock_correction_ns).text);
	if (is_too_big)
		xt_say("%" PRIu64 " events are " XT_BROWSER_ADVICE, result->event_count);
	if (!settings->as_json) {
		xt_say("wrote %s: %" PRIu64 " events of %zu process%s%s", settings->destination.path,
		       result->event_count, result->process_count, result->process_count == 1 ? "" : "es",
		       result->is_simulated ? " (simulated)" : "");
		return;
	}

	json_t *description = xt_must(json_pack(
		"{s:o, s:I, s:I, s:s, s:O, s:b, s:b, s:I, s:I}", "output",
		xt_json_string(settings->destination.path), "events", (json_int_t)result->event_count,
		"processes", (json_int_t)result->process_count, "missing_ranks", result->missing_ranks,
		"unfinished", result->unfinished, "too_big_for_browser", is_too_big, "simulated",
		result->is_simulated, "messages", (json_int_t)result->message_count, "clock_correction_ns",
		(json_int_t)result->clock_correction_ns));

	xt_print_json(stdout, description);
	json_decref(description);
}

static int run(const struct xt_command_line *line, int argc, char **argv)
{
	struct settings *settings = line->settings;
	struct xt_inputs inputs = {0};
	struct xt_plan plan = {0};
	struct xt_merge_result result = {0};

	settings->destination.inputs = &inputs;

	int count, status = xt_read_command_line(line, argc, argv, &count);

	if (status == XT_PROCEED)
		status = check(settings, argv[0]);
	if (status == XT_PROCEED && settings->is_summary) {
		status = xt_add_operands(&inputs, argv + 1, count) ||
					 xt_export_summary(&settings->destination, settings->as_json)
				 ? EXIT_FAILURE
				 : EXIT_SUCCESS;
	} else if (status == XT_PROCEED) {
		status = xt_add_operands(&inputs, argv + 1, count) ||
					 xt_plan_make(&plan, &inputs, &settings->selection) ||
					 settings->write(&plan, &settings->destination, &result)
				 ? EXIT_FAILURE
				 : EXIT_SUCCESS;
		if (status == EXIT_SUCCESS)
			describe(settings, &result);
	}
	xt_merge_result_free(&result);
	xt_plan_free(&plan);
	xt_inputs_free(&inputs);
	settings->destination.inputs = NULL;
	return status;
}

int xt_command_merge(int argc, char **argv)
{
	return run(&(struct xt_command_line){options + 1, print_merge_help, apply,
					     &(struct settings){.write = xt_export_json}},
		   argc, argv);
}

int xt_command_export(int argc, char **argv)
{
	return run(&(struct xt_command_line){options, print_export_help, apply, &(struct settings){0}}, argc,
		   argv);
}
