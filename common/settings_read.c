/* Fills in the settings from the environment, by their table. */
#include "common/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/launcher.h"
#include "common/message.h"
#include "common/text.h"

#define VARIABLE_PREFIX "XPUTRACE_"
/* Not settings, but ours: the simulated driver's variables. */
#define SIMULATOR_PREFIX "XPUTRACE_SIM"

#define FAULT_SIZE 768

/* Returns whether the variable was free of faults. */
static bool read_setting(struct xt_settings *settings, const struct xt_setting *setting)
{
	const char *given = getenv(setting->variable);
	char *value = given ? xt_trimmed_copy(given, strlen(given)) : strdup("");
	char fault[FAULT_SIZE] = "";
	bool blank = value && !*value;
	int status = 0;

	if (!blank)
		status = value ? setting->parse(settings, value, fault, sizeof(fault)) : -ENOMEM;
	free(value);
	if (status)
		xt_warn("%s (--%s): %s", setting->variable, setting->flag,
			status == -ENOMEM ? "out of memory" : fault);
	if ((blank || status) && setting->default_value)
		setting->parse(settings, setting->default_value, fault, sizeof(fault));
	return status == 0;
}

static bool assigns(const char *entry, const char *variable)
{
	return xt_starts_with(entry, variable) && entry[strlen(variable)] == '=';
}

static bool is_unknown(const char *entry)
{
	if (!xt_starts_with(entry, VARIABLE_PREFIX) || assigns(entry, SIMULATOR_PREFIX) ||
	    xt_starts_with(entry, SIMULATOR_PREFIX "_") || assigns(entry, XT_LAUNCHER_VARIABLE))
		return false;
	for (size_t i = 0; i < xt_setting_count; i++)
		if (assigns(entry, xt_setting_table[i].variable))
			return false;
	return true;
}

static void warn_unknown(const char *entry)
{
	char choices[FAULT_SIZE] = "";

	for (size_t i = 0; i < xt_setting_count; i++)
		xt_append(choices, sizeof(choices), "%s%s", i ? ", " : "", xt_setting_table[i].variable);
	xt_warn("%.*s is not a setting; choose from %s", (int)strcspn(entry, "="), entry, choices);
}

int xt_settings_read(struct xt_settings *settings)
{
	int faults = 0;

	*settings = (struct xt_settings){0};
	for (size_t i = 0; i < xt_setting_count; i++)
		faults += !read_setting(settings, &xt_setting_table[i]);
	for (char **entry = environ; entry && *entry; entry++) {
		if (is_unknown(*entry)) {
			warn_unknown(*entry);
			faults++;
		}
	}
	return faults;
}

void xt_settings_read_one(struct xt_settings *settings, const char *variable)
{
	*settings = (struct xt_settings){0};
	for (size_t i = 0; i < xt_setting_count; i++)
		if (!strcmp(xt_setting_table[i].variable, variable))
			read_setting(settings, &xt_setting_table[i]);
}
