#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "tools/analysis/judge/peaks.h"
#include "tools/command/analysis.h"

int xt_read_command_line(const struct xt_command_line *line, int argc, char **argv, int *operand_count)
{
	bool options_have_ended = false;

	*operand_count = 0;
	while (optind < argc) {
		char *argument = argv[optind];

		if (options_have_ended || argument[0] != '-' || !argument[1]) {
			argv[++*operand_count] = argument;
			optind++;
			continue;
		}
		if (strcmp(argument, "--") == 0) {
			options_have_ended = true;
			optind++;
			continue;
		}

		int option = xt_next_option(argc, argv, line->options);

		if (option == XT_OPTION_BAD)
			return XT_EXIT_USAGE;
		if (option == XT_OPTION_HELP) {
			line->print_help();
			return EXIT_SUCCESS;
		}
		if (optarg && (!*optarg || xt_value_is_next_option(argv)))
			return xt_usage_error(argv[0], "%.*s needs a value", (int)strcspn(argument, "="),
					      argument);

		int status = line->apply(line->settings, option, argv[0]);

		if (status != XT_PROCEED)
			return status;
	}
	return *operand_count ? XT_PROCEED : xt_usage_error(argv[0], "name a trace");
}

int xt_add_operands(struct xt_inputs *inputs, char **operands, int count)
{
	int error = 0;

	for (int i = 0; i < count && !error; i++)
		error = xt_inputs_add(inputs, operands[i]);
	return error;
}

int xt_read_peaks(const char *command, double peaks[XT_PEAKS])
{
	char *fault = xt_peaks_parse(optarg, peaks);
	int status = fault ? xt_usage_error(command, "--peaks: %s", fault) : XT_PROCEED;

	free(fault);
	return status;
}

void xt_print_metrics_help(void)
{
	xt_print_help_entry("--peaks LIST",
			    "Judge kernels against these measured peaks of one tile, as in " XT_PEAKS_EXAMPLE
			    ".");
	xt_print_help_entry("--all-metrics",
			    "Include the metrics that are status flags or count graphics work.");
}

int xt_read_row_limit(const char *command, size_t *limit)
{
	int number;

	if (xt_equal_ignoring_case(optarg, "all"))
		*limit = SIZE_MAX;
	else if (xt_parse_number(optarg, &number) && number)
		*limit = (size_t)number;
	else
		return xt_usage_error(command, "--top takes a number of rows or \"all\", not \"%s\"", optarg);
	return XT_PROCEED;
}
