#include "tools/command/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/descriptor.h"
#include "common/message.h"
#include "common/sanitizer.h"
#include "common/simulated.h"
#include "common/text.h"
#include "tools/command/commands.h"
#include "tools/sim/presets.h"

#define TRACER_LIBRARY "libxputrace.so"

#define PRELOAD_SEPARATORS " :"
/* What LD_PRELOAD or ZE_ENABLE_ALT_DRIVERS splits at or expands. Neither has a way to quote it. */
#define UNQUOTABLE PRELOAD_SEPARATORS ",$"

static int fail(int error, const char *action, const char *object)
{
	xt_say("cannot %s %s: %s", action, object, strerror(error));
	return -error;
}

int xt_environment_set(const char *variable, const char *value)
{
	return setenv(variable, value, 1) == 0 ? 0 : fail(errno, "set", variable);
}

/* Reaches the library's folder through a descriptor of this process, which lives as long as the program does.
 */
static int replace_with_plain_path(char path[PATH_MAX], const char *name)
{
	*strrchr(path, '/') = '\0';

	int folder = xt_open_private(path, O_PATH | O_DIRECTORY, 0);

	if (folder < 0)
		return fail(-folder, "open", path);
	snprintf(path, PATH_MAX, "/proc/%d/fd/%d/%s", (int)getpid(), folder, name);
	return access(path, R_OK) == 0 ? 0 : fail(errno, "read", path);
}

int xt_find_own_file(char path[PATH_MAX], const char *folder, const char *name)
{
	const char *const folders[] = {"", folder};
	char home[PATH_MAX];

	if (!realpath("/proc/self/exe", home))
		return fail(errno, "resolve", "/proc/self/exe");
	*strrchr(home, '/') = '\0';
	for (size_t i = 0; i < XT_COUNT(folders); i++) {
		path[0] = '\0';
		if (xt_append(path, PATH_MAX, "%s%s/%s", home, folders[i], name) && access(path, R_OK) == 0)
			return 0;
	}
	xt_say("cannot find %s in %s or %s%s", name, home, home, folders[1]);
	return -ENOENT;
}

static int find_library(char path[PATH_MAX], const char *name)
{
	int status = xt_find_own_file(path, "/" XT_LIBDIR_FROM_BINDIR, name);

	return !status && strpbrk(path, UNQUOTABLE) ? replace_with_plain_path(path, name) : status;
}

/* Any copy counts, since two would trace each call twice. */
static bool holds_tracer(const char *preload)
{
	while (*preload) {
		size_t length = strcspn(preload, PRELOAD_SEPARATORS);
		char entry[PATH_MAX] = "";
		char target[PATH_MAX];

		xt_append(entry, sizeof(entry), "%.*s", (int)length, preload);
		if (strcmp(entry, TRACER_LIBRARY) == 0)
			return true;
		if (realpath(entry, target) && (strcmp(basename(entry), TRACER_LIBRARY) == 0 ||
						strcmp(basename(target), TRACER_LIBRARY) == 0))
			return true;
		preload += length + (preload[length] != '\0');
	}
	return false;
}

static int set_joined(const char *variable, const char *first, const char *second)
{
	char *joined;

	if (asprintf(&joined, "%s%s%s", first, *first && *second ? ":" : "", second) < 0)
		return fail(ENOMEM, "set", variable);

	int status = xt_environment_set(variable, joined);

	free(joined);
	return status;
}

int xt_environment_preload_tracer(void)
{
	const char *preload = getenv("LD_PRELOAD") ?: "";
	char library[PATH_MAX] = "";
	/* The tracer gives this as a default, but a program's own defaults take the place of those. */
	int status = set_joined("ASAN_OPTIONS", XT_ASAN_OPTIONS, getenv("ASAN_OPTIONS") ?: "");

	if (status || holds_tracer(preload))
		return status;
	/* At the end, so that a sanitizer's runtime that is preloaded stays first. */
	return find_library(library, TRACER_LIBRARY) ?: set_joined("LD_PRELOAD", preload, library);
}

static const struct xt_sim_preset *find_preset(const char *given)
{
	char *name = xt_trimmed_copy(given, strlen(given));
	const struct xt_sim_preset *preset =
		name ? xt_sim_preset_find(*name ? name : XT_SIM_DEFAULT_PRESET) : NULL;
	char choices[256] = "";

	free(name);
	if (preset)
		return preset;
	for (size_t i = 0; i < XT_SIM_PRESET_COUNT; i++)
		xt_append(choices, sizeof(choices), "%s%s", i ? ", " : "", xt_sim_presets[i].name);
	xt_say("--simulate: \"%.100s\" is not a preset; choose from %s", given, choices);
	return NULL;
}

int xt_environment_simulate(const char *preset)
{
	const struct xt_sim_preset *found = find_preset(preset ?: "");
	char library[PATH_MAX];

	if (!found)
		return -EINVAL;

	int status = find_library(library, XT_SIMULATOR_LIBRARY);

	if (!status)
		status = xt_environment_set(XT_DRIVERS_VARIABLE, library);
	return status ?: xt_environment_set(XT_SIM_PRESET_VARIABLE, found->name);
}

void xt_print_simulate_help(void)
{
	xt_print_help_entry("--simulate[=PRESET]", "Use the simulated driver, which needs no GPU. Presets:");
	for (size_t i = 0; i < XT_SIM_PRESET_COUNT; i++) {
		char text[256] = "";

		xt_append(text, sizeof(text), "%s: %s", xt_sim_presets[i].name,
			  xt_sim_presets[i].description);
		xt_print_help_entry("", text);
	}
}
