/* `xputrace run` */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/message.h"
#include "common/settings.h"
#include "common/text.h"
#include "tools/command/analysis.h"
#include "tools/command/commands.h"
#include "tools/command/environment.h"
#include "tools/command/metrics_check.h"
#include "tools/command/passes.h"
#include "tools/command/program.h"
#include "tools/command/regions.h"
#include "tools/sim/presets.h"

/* Each row of the settings table is an option, numbered from OPTION_SETTING on. */
enum { OPTION_SIMULATE = XT_OPTION_FIRST, OPTION_NO_REPORT, OPTION_PASSES, OPTION_SETTING };

static bool skips_report, makes_passes;

static void print_help(void)
{
	puts("Usage: xputrace run [OPTION...] -- PROGRAM [ARGUMENT...]\n\n"
	     "Runs the program with the tracer preloaded. Each of its processes that uses\n"
	     "Level Zero, OpenCL or MPI writes a trace, which https://ui.perfetto.dev opens.\n\n"
	     "Options:");
	for (size_t i = 0; i < xt_setting_count; i++) {
		const struct xt_setting *setting = &xt_setting_table[i];
		char term[64] = "";
		char text[1024] = "";

		xt_append(term, sizeof(term), "--%s%s%s", setting->flag, setting->argument ? " " : "",
			  setting->argument ?: "[=off]");
		xt_append(text, sizeof(text), "%s", setting->help);
		if (setting->default_value)
			xt_append(text, sizeof(text), " Default: %s.", setting->default_value);
		xt_append(text, sizeof(text), " Variable: %s.", setting->variable);
		xt_print_help_entry(term, text);
	}
	xt_print_simulate_help();
	xt_print_help_entry("--passes", "Run the program once for each group that --metrics needs, and join "
					"the results in one trace.");
	xt_print_help_entry("--no-report", "Do not print the short report when the program has ended.");
	puts("\nThe exit status is the program's, or else 2 for a bad option or setting, 125 if\n"
	     "xputrace failed, 126 if the program cannot be run, and 127 if it is not found.");
}

static int apply_options(int argc, char **argv)
{
	struct option options[xt_setting_count + 5];
	size_t count = 0;

	for (; count < xt_setting_count; count++)
		options[count] = (struct option){xt_setting_table[count].flag,
						 xt_setting_table[count].argument ? required_argument
										  : optional_argument,
						 NULL, OPTION_SETTING + (int)count};
	options[count++] = (struct option){"simulate", optional_argument, NULL, OPTION_SIMULATE};
	options[count++] = (struct option){"no-report", no_argument, NULL, OPTION_NO_REPORT};
	options[count++] = (struct option){"passes", no_argument, NULL, OPTION_PASSES};
	options[count++] = (struct option){"help", no_argument, NULL, XT_OPTION_HELP};
	options[count] = (struct option){0};

	for (int option; (option = xt_next_option(argc, argv, options)) != XT_OPTIONS_END;) {
		int status;

		if (option == XT_OPTION_BAD)
			return XT_EXIT_USAGE;
		if (option == XT_OPTION_HELP) {
			print_help();
			return EXIT_SUCCESS;
		}
		if (option == OPTION_NO_REPORT || option == OPTION_PASSES) {
			*(option == OPTION_PASSES ? &makes_passes : &skips_report) = true;
			continue;
		}
		if (option == OPTION_SIMULATE) {
			if (!optarg && optind < argc && xt_sim_preset_find(argv[optind]))
				return xt_usage_error(argv[0], "write --simulate=%s", argv[optind]);
			status = xt_environment_simulate(optarg);
		} else {
			const struct xt_setting *setting = &xt_setting_table[option - OPTION_SETTING];

			if (!optarg && !setting->argument)
				optarg = "on";
			if (!optarg || xt_value_is_next_option(argv))
				return xt_usage_error(argv[0], "--%s needs a value", setting->flag);
			status = xt_environment_set(setting->variable, optarg);
		}
		if (status)
			return status == -EINVAL ? XT_EXIT_USAGE : XT_EXIT_CANNOT_LAUNCH;
	}
	return optind < argc ? XT_PROCEED : xt_usage_error(argv[0], "name the program to run");
}

/* Asks in a child, so that no driver keeps threads, memory or a hold on the GPUs while the program runs. */
static bool fit_machine(const struct xt_settings *settings)
{
	sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
	pid_t child = fork();
	int status;

	if (child == 0) {
		/* What a driver prints is no part of the program's output. */
		dup2(STDERR_FILENO, STDOUT_FILENO);
		_exit(!xt_settings_fit_machine(settings));
	}

	bool answered = child > 0 && waitpid(child, &status, 0) == child;

	if (!answered)
		xt_say("cannot check the devices: %s", strerror(errno));
	else if (WIFSIGNALED(status))
		xt_say("cannot check the devices: the Level Zero driver ended with %s",
		       strsignal(WTERMSIG(status)));
	signal(SIGCHLD, inherited);
	return answered && status == 0;
}

static bool settings_are_valid(struct xt_settings *settings)
{
	return xt_settings_read(settings) == 0 && (!makes_passes || xt_passes_are_possible(settings)) &&
	       (!xt_settings_need_machine(settings) || fit_machine(settings));
}

static int run_once(char **argv)
{
	int status = xt_program_run(argv, xt_regions_tend);

	xt_regions_finish(argv[0], status);
	return status;
}

static int run_and_report(char **argv, const struct xt_settings *settings)
{
	char *joined = NULL;

	xt_regions_listen();

	int status = makes_passes ? xt_passes_run(argv, run_once, settings->output, &joined) : run_once(argv);
	size_t trace_count = joined != NULL;
	char *const *traces = makes_passes ? &joined : xt_regions_traces(&trace_count);

	if (!skips_report)
		xt_report_at_exit(traces, trace_count);
	free(joined);
	return status < 0 ? XT_EXIT_CANNOT_LAUNCH : xt_program_pass_on_status(status);
}

int xt_command_run(int argc, char **argv)
{
	struct xt_settings settings;
	int status = apply_options(argc, argv);

	if (status != XT_PROCEED)
		return status;
	if (!settings_are_valid(&settings))
		status = xt_usage_error(argv[0], "did not start %s", argv[optind]);
	else if (xt_environment_preload_tracer() != 0)
		status = XT_EXIT_CANNOT_LAUNCH;
	else
		status = run_and_report(argv + optind, &settings);
	xt_settings_free(&settings);
	return status;
}
