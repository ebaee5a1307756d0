/* The subcommands that read traces, and what they share. */
#pragma once

#include "common/metrics/gpu.h"
#include "tools/analysis/support/cut.h"
#include "tools/analysis/support/inputs.h"
#include "tools/command/commands.h"

int xt_command_report(int argc, char **argv);
int xt_command_diff(int argc, char **argv);
int xt_command_merge(int argc, char **argv);
int xt_command_export(int argc, char **argv);
int xt_command_view(int argc, char **argv);

/* Prints the short report on these traces to stderr. Nothing that goes wrong in it affects the caller. */
void xt_report_at_exit(char *const *paths, size_t count);

struct xt_command_line {
	const struct option *options;
	void (*print_help)(void);
	/* Applies one option, whose value is in optarg. Returns XT_PROCEED or an exit status. */
	int (*apply)(void *settings, int option, const char *command);
	void *settings;
};

/* Reads options and operands in any order, and moves the operands to argv[1] and on. Returns XT_PROCEED if
 * there is at least one, and else an exit status. */
int xt_read_command_line(const struct xt_command_line *line, int argc, char **argv, int *operand_count);

/* Returns 0, or a negative errno after saying why. */
int xt_add_operands(struct xt_inputs *inputs, char **operands, int count);

/* A command's own options are numbered from XT_OPTION_OWN. */
enum {
	XT_OPTION_FROM = XT_OPTION_FIRST,
	XT_OPTION_TO,
	XT_OPTION_RANKS,
	XT_OPTION_DEVICES,
	XT_OPTION_RANGE,
	XT_OPTION_OWN
};

// clang-format off
#define XT_SELECTION_OPTIONS \
	{"from", required_argument, NULL, XT_OPTION_FROM}, \
	{"to", required_argument, NULL, XT_OPTION_TO}, \
	{"ranks", required_argument, NULL, XT_OPTION_RANKS}, \
	{"devices", required_argument, NULL, XT_OPTION_DEVICES}
// clang-format on

void xt_print_selection_help(bool has_ranges);

/* Applies an option below XT_OPTION_OWN. Returns XT_PROCEED or an exit status. */
int xt_read_selection(struct xt_selection *selection, int option, const char *command);

/* Adds the value of --peaks. Returns XT_PROCEED or an exit status. */
int xt_read_peaks(const char *command, double peaks[XT_PEAKS]);

/* The help on --peaks and --all-metrics. */
void xt_print_metrics_help(void);

/* The value of --top. Returns XT_PROCEED or an exit status. */
int xt_read_row_limit(const char *command, size_t *limit);
