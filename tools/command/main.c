#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "common/text.h"
#include "tools/command/analysis.h"
#include "tools/command/commands.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{"run", xt_command_run, "Run a program and trace its API calls and GPU work"},
	{"status", xt_command_status,
	 "Show what each thread and GPU of a running or hung program is waiting for"},
	{"pause", xt_command_pause, "Stop recording in a running program"},
	{"resume", xt_command_resume, "Start recording again"},
	{"flush", xt_command_flush, "Bring a running program's trace up to date"},
	{"devices", xt_command_devices, "List the GPUs under the indices that --devices takes"},
	{"metrics", xt_command_metrics, "List or search the GPUs' metrics"},
	{"monitor", xt_command_monitor, "Watch power, frequency, temperature, memory and activity"},
	{"doctor", xt_command_doctor, "Find out why tracing or metrics do not work here"},
	{"report", xt_command_report, "Say where the time went, and what to look at first"},
	{"view", xt_command_view, "Open a trace in the Perfetto UI"},
	{"diff", xt_command_diff, "Compare two runs, and fail if the second is slower"},
	{"merge", xt_command_merge, "Make one timeline of several traces, or cut one down"},
	{"export", xt_command_export, "Write traces in another format"},
};

static void print_help(void)
{
	puts("Usage: xputrace COMMAND [ARGUMENT...]\n\n"
	     "Traces programs that use Intel GPUs through Level Zero or OpenCL.\n\n"
	     "Commands:");
	for (size_t i = 0; i < XT_COUNT(commands); i++)
		xt_print_help_entry(commands[i].name, commands[i].summary);
	puts("\nOptions:");
	xt_print_help_entry("--help", "Show this help, or after a command, that command's");
	xt_print_help_entry("--version", "Show the version");
}

static int dispatch(int argc, char **argv)
{
	char names[256] = "";

	for (size_t i = 0; i < XT_COUNT(commands); i++) {
		if (argc > 0 && strcmp(argv[0], commands[i].name) == 0)
			return commands[i].run(argc, argv);
		xt_append(names, sizeof(names), "%s%s", i ? ", " : "", commands[i].name);
	}
	if (argc <= 0)
		return xt_usage_error(NULL, "name a command: %s", names);
	if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0)
		print_help();
	else if (strcmp(argv[0], "--version") == 0)
		puts("xputrace " XT_VERSION);
	else if (argv[0][0] == '-')
		return xt_usage_error(NULL, "unknown option %s", argv[0]);
	else
		return xt_usage_error(NULL, "\"%s\" is not a command; choose from %s", argv[0], names);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	xt_message_init();

	int status = dispatch(argc - 1, argv + 1);

	if (fflush(stdout) != 0 || ferror(stdout)) {
		xt_say("cannot write the output: %s", strerror(errno));
		return status ?: EXIT_FAILURE;
	}
	return status;
}
