#include "common/text.h"
#include "tools/command/commands.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/message.h"

#define HELP_INDENT 22
#define HELP_WIDTH 80

int xt_usage_error(const char *command, const char *format, ...)
{
	char text[XT_MESSAGE_SIZE / 2];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	xt_say("%s; see `xputrace %s%s--help`", text, command ?: "", command ? " " : "");
	return XT_EXIT_USAGE;
}

int xt_next_option(int argc, char **argv, const struct option *options)
{
	const char *argument = argv[optind];
	int option = getopt_long(argc, argv, "+:h", options, NULL);

	if (option == ':')
		xt_usage_error(argv[0], "%s needs a value", argument);
	else if (option == '?' && (optopt >= XT_OPTION_FIRST || optopt == XT_OPTION_HELP))
		xt_usage_error(argv[0], "%.*s takes no value", (int)strcspn(argument, "="), argument);
	else if (option == '?')
		xt_usage_error(argv[0], "unknown option %s", argument);
	else
		return option;
	return XT_OPTION_BAD;
}

bool xt_value_is_next_option(char **argv)
{
	return optarg == argv[optind - 1] && xt_starts_with(optarg, "--");
}

void xt_print_help_entry(const char *term, const char *text)
{
	int column = printf("  %-*s", HELP_INDENT - 2, term);

	while (*text) {
		int length = (int)strcspn(text, " ");

		if (column > HELP_INDENT && column + 1 + length > HELP_WIDTH)
			column = printf("\n%*s", HELP_INDENT, "") - 1;
		column += printf(" %.*s", length, text);
		text += length + strspn(text + length, " ");
	}
	putchar('\n');
}
