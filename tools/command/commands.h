/* The subcommands of `xputrace`, and what they share to read their arguments. */
#pragma once

#include <getopt.h>
#include <stdbool.h>

#define XT_EXIT_USAGE 2

/* Not an exit status: the command goes on. */
#define XT_PROCEED (-1)

/* Each gets its own name as argv[0] and returns the exit status. main.c has the table of them. */
int xt_command_run(int argc, char **argv);
int xt_command_pause(int argc, char **argv);
int xt_command_resume(int argc, char **argv);
int xt_command_flush(int argc, char **argv);
int xt_command_status(int argc, char **argv);
int xt_command_devices(int argc, char **argv);
int xt_command_metrics(int argc, char **argv);
int xt_command_monitor(int argc, char **argv);
int xt_command_doctor(int argc, char **argv);

/* Says what is wrong and where the help of `command` is (NULL for xputrace's own). Returns XT_EXIT_USAGE. */
int xt_usage_error(const char *command, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define XT_OPTIONS_END (-1)
#define XT_OPTION_BAD '?'
#define XT_OPTION_HELP 'h'
#define XT_OPTION_FIRST 256 /* a subcommand numbers its options from here */

/* getopt_long that stops at the first operand, and reports a bad option before it returns XT_OPTION_BAD. */
int xt_next_option(int argc, char **argv, const struct option *options);

/* Whether getopt has taken the next option, or the "--" before a program, as the value in optarg. */
bool xt_value_is_next_option(char **argv);

/* Prints one entry of a help page, with the text wrapped in a column beside the term. */
void xt_print_help_entry(const char *term, const char *text);
