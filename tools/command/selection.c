/* The options with which `report`, `diff`, `merge` and `export` select part of a job. */
#include "common/number_list.h"
#include "common/quantity.h"
#include "common/text.h"
#include "tools/analysis/support/alloc.h"
#include "tools/command/analysis.h"

void xt_print_selection_help(bool has_ranges)
{
	xt_print_help_entry("--from TIME",
			    "Keep what lasts until this time or later. Times count from the start of "
			    "the earliest trace and have a unit, as in 1.5s or 250ms.");
	xt_print_help_entry("--to TIME", "Keep what has begun by this time.");
	xt_print_help_entry("--ranks LIST", "Keep these ranks, as in 0-3,8.");
	xt_print_help_entry("--devices LIST",
			    "Keep the work of the devices with these indices in each process.");
	if (has_ranges)
		xt_print_help_entry("--range LIST",
				    "Keep what happens in the ranges of these names, and the work that "
				    "they submit. In a name, * stands for any text.");
}

static int read_time(struct xt_selection *selection, bool is_start, const char *command)
{
	char *text = xt_must(xt_trimmed_copy(optarg, strlen(optarg)));

	if (!selection->has_window)
		selection->to = XT_VALUE_LIMIT - 1;
	selection->has_window = true;

	bool is_time =
		xt_parse_duration(text, strcmp(text, "0") != 0, is_start ? &selection->from : &selection->to);

	free(text);
	if (!is_time)
		return xt_usage_error(command,
				      "--%s \"%s\" is not a time; write a number and " XT_DURATION_UNITS,
				      is_start ? "from" : "to", optarg);
	return selection->from > selection->to ? xt_usage_error(command, "--from is later than --to")
					       : XT_PROCEED;
}

int xt_read_selection(struct xt_selection *selection, int option, const char *command)
{
	if (option == XT_OPTION_FROM || option == XT_OPTION_TO)
		return read_time(selection, option == XT_OPTION_FROM, command);
	if (option == XT_OPTION_RANGE) {
		if (selection->ranges || !optarg[strspn(optarg, ", \t")])
			return xt_usage_error(command, "give --range once, with names between commas");
		selection->ranges = optarg;
		return XT_PROCEED;
	}
	*(option == XT_OPTION_RANKS ? &selection->ranks : &selection->devices) = optarg;
	if (!xt_number_list_is_valid(optarg))
		return xt_usage_error(command, "--%s \"%s\" is not a list; " XT_NUMBER_LIST_FORM,
				      option == XT_OPTION_RANKS ? "ranks" : "devices", optarg);
	return XT_PROCEED;
}
