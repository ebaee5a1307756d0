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
	     "You can give each setting as a flag of `xputrace run` or as an environment variable.\n"
	     "These two lines record the same thing, the work of devices 0 and 2:\n\n"
	     "```sh\n"
	     "xputrace run --devices 0,2 -- ./app\n"
	     "XPUTRACE_DEVICES=0,2 LD_PRELOAD=$PWD/build/libxputrace.so ./app\n"
	     "```\n\n"
	     "A flag overrides its variable. Spaces around a value are ignored, and so is letter case "
	     "except\n"
	     "in paths. Separate the items of a list with commas. Empty and repeated items are skipped.\n\n"
	     "`xputrace run` checks the settings before it starts the program. If a value is bad or an\n"
	     "`XPUTRACE_` variable is unknown, it says so and exits with status 2:\n\n"
	     "```\n"
	     "xputrace: XPUTRACE_STACKS (--stacks): \"maybe\" is neither on nor off\n"
	     "```\n\n"
	     "Under plain `LD_PRELOAD` the program runs on. The same message goes to stderr and into the "
	     "trace.\n\n"
	     "| Variable | Flag | Default | Meaning |\n"
	     "|---|---|---|---|");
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
