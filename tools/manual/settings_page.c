/* Prints docs/settings.md from the table of settings. */
#include <stdio.h>

#include "common/settings.h"

/* Markdown would take a star for emphasis. */
static void print_cell(const char *text)
{
	for (; *text; text++) {
		if (*text == '*' || *text == '|')
			putchar('\\');
		putchar(*text);
	}
}

int main(void)
{
	puts("<!-- Made from common/settings.c by `ninja -C build update-settings-page`. -->\n"
	     "# Settings\n\n"
	     "Each setting is an environment variable and a flag of `xputrace run`. Values ignore "
	     "surrounding spaces, and letter\n"
	     "case except in paths. Lists are separated by commas, and skip empty items and repeats.\n\n"
	     "`xputrace run` refuses a bad value or an unknown `XPUTRACE_` variable before it starts the "
	     "program, with exit status 2.\n"
	     "Under plain `LD_PRELOAD` the same gets one line on stderr and a note in the trace, and the "
	     "program runs on.\n\n"
	     "| Variable | Flag | Default | Meaning |\n|---|---|---|---|");
	for (const struct xt_setting *setting = xt_setting_table;
	     setting < xt_setting_table + xt_setting_count; setting++) {
		printf("| `%s` | `--%s%s%s` | %s | ", setting->variable, setting->flag,
		       setting->argument ? " " : "", setting->argument ?: "[=off]",
		       setting->default_value ? setting->default_value : "");
		print_cell(setting->help);
		puts(" |");
	}
	puts("\n`--simulate[=PRESET]` runs the program on the [simulated driver](simulator.md).");
	return fflush(stdout) != 0;
}
