/* `xputrace view` */
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/message.h"
#include "common/text.h"
#include "tools/analysis/present/render.h"
#include "tools/analysis/present/server.h"
#include "tools/analysis/read/reader.h"
#include "tools/command/analysis.h"

enum { OPTION_PORT = XT_OPTION_FIRST, OPTION_NO_BROWSER, OPTION_JSON };

/* Enough of a trace to tell how many events the whole has. */
enum { SAMPLE_EVENTS = 100000, NATIVE_BYTES_PER_EVENT = 22 };

struct settings {
	int port;
	bool opens_browser, as_json;
};

static void print_help(void)
{
	puts("Usage: xputrace view [OPTION...] TRACE\n\n"
	     "Opens the trace in " XT_PERFETTO_ORIGIN ", which runs in your browser. Until\n"
	     "it is interrupted, it serves that one file to this machine only.\n\n"
	     "Options:");
	xt_print_help_entry("--port N",
			    "Listen there, or with 0 on any free port. The page can reach only 9001, the "
			    "default, so another port is for use through the ssh line.");
	xt_print_help_entry("--no-browser", "Only print the address.");
	xt_print_help_entry("--json", "Print the addresses and the ssh line as JSON.");
}

static int apply(void *context, int option, const char *command)
{
	struct settings *settings = context;

	if (option == OPTION_JSON)
		settings->as_json = true;
	else if (option == OPTION_NO_BROWSER)
		settings->opens_browser = false;
	else if (!xt_parse_number(optarg, &settings->port) || settings->port > UINT16_MAX)
		return xt_usage_error(command, "--port takes a number up to 65535, not \"%s\"", optarg);
	return XT_PROCEED;
}

/* Negative after saying why the file is no trace. */
static double estimate_events(const struct xt_input *input)
{
	struct xt_reader reader;
	int status;

	if (xt_trace_is_native(input->path))
		return (double)input->size / NATIVE_BYTES_PER_EVENT;
	if (xt_reader_open(&reader, input->path))
		return -1;
	while ((status = xt_reader_next(&reader)) > 0 && reader.file.event_count < SAMPLE_EVENTS)
		;

	double estimate = (double)reader.file.event_count * (double)input->size /
			  (double)xt_max(gzoffset(reader.file.stream), 1);

	if (!status && !reader.file.event_count)
		status = xt_reader_conclude(&reader, true);
	else if (!status && reader.file.is_cut &&
		 (reader.file.needs_its_ending || !gzdirect(reader.file.stream)))
		xt_say("%s is cut off in a form that Perfetto refuses; `xputrace merge` writes it again "
		       "whole",
		       input->path);
	xt_reader_close(&reader);
	return status < 0 ? -1 : estimate;
}

static int check_trace(const struct xt_inputs *inputs)
{
	const struct xt_input *input = inputs->files.records[0];

	if (inputs->files.count > 1)
		return xt_usage_error("view", "name one trace; `xputrace merge` makes one of several");
	if (!input->is_regular)
		return xt_usage_error("view", "%s is not a regular file", input->path);

	double events = estimate_events(input);

	if (events > XT_BROWSER_EVENT_LIMIT)
		xt_say("about %.1f million events are " XT_BROWSER_ADVICE, events / 1e6);
	return events < 0 ? EXIT_FAILURE : XT_PROCEED;
}

/* A name that a shell or ssh would read as more than a name is left for the user to fill in. */
static const char *plain_or(const char *name, const char *placeholder)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";

	return *name && *name != '-' && !name[strspn(name, plain)] ? name : placeholder;
}

static char *ssh_line(int port)
{
	const struct passwd *user = getpwuid(getuid());
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof host - 1);
	return xt_sprintf("ssh -N -L %d:127.0.0.1:%d %s@%s", XT_PERFETTO_PORT, port,
			  plain_or(user ? user->pw_name : "", "USER"), plain_or(host, "HOST"));
}

/* The browser is no child of ours, and outlives the server. */
static void open_browser(const char *page)
{
	pid_t child = fork();

	if (child == 0) {
		if (fork() == 0 && setsid() > 0 && dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO) >= 0)
			execlp("xdg-open", "xdg-open", page, NULL);
		_exit(EXIT_SUCCESS);
	}
	if (child > 0)
		waitpid(child, NULL, 0);
}

static void announce(const struct xt_server *server, const struct settings *settings)
{
	char *page = xt_sprintf(XT_PERFETTO_ORIGIN "/#!/?url=http://127.0.0.1:%d%s", XT_PERFETTO_PORT,
				server->target);
	char *file = xt_sprintf("http://127.0.0.1:%d%s", server->port, server->target),
	     *ssh = ssh_line(server->port);
	json_t *description = xt_must(json_pack("{s:s, s:s, s:s}", "page", page, "file", file, "ssh", ssh));

	if (settings->as_json)
		xt_print_json(stdout, description);
	else
		printf("Open this page:\n  %s\n\n"
		       "If the browser is on another machine, first run this there. Add -J LOGIN_NODE\n"
		       "to reach a compute node.\n  %s\n\nServing until Ctrl-C.\n",
		       page, ssh);
	fflush(stdout);
	if (settings->opens_browser && server->port == XT_PERFETTO_PORT && !getenv("SSH_CONNECTION") &&
	    (getenv("DISPLAY") || getenv("WAYLAND_DISPLAY")))
		open_browser(page);
	json_decref(description);
	free(ssh);
	free(file);
	free(page);
}

static int serve(const struct xt_input *input, const struct settings *settings)
{
	struct xt_server server;

	if (xt_server_open(&server, input->path, settings->port) == 0) {
		announce(&server, settings);
		xt_server_run(&server);
		xt_server_close(&server);
	}
	return EXIT_FAILURE;
}

int xt_command_view(int argc, char **argv)
{
	static const struct option options[] = {
		{"help", no_argument, NULL, XT_OPTION_HELP},
		{"port", required_argument, NULL, OPTION_PORT},
		{"no-browser", no_argument, NULL, OPTION_NO_BROWSER},
		{"json", no_argument, NULL, OPTION_JSON},
		{0},
	};
	struct settings settings = {.port = XT_PERFETTO_PORT, .opens_browser = true};
	struct xt_inputs inputs = {0};
	int count,
		status = xt_read_command_line(
			&(struct xt_command_line){options, print_help, apply, &settings}, argc, argv, &count);

	if (status == XT_PROCEED)
		status = xt_add_operands(&inputs, argv + 1, count) ? EXIT_FAILURE : check_trace(&inputs);
	if (status == XT_PROCEED)
		status = serve(inputs.files.records[0], &settings);
	xt_inputs_free(&inputs);
	return status;
}
