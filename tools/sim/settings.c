#include "settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "activity.h"
#include "core.h"
#include "faults.h"

#define PREFIX XT_SIM_PRESET_VARIABLE "_"

struct sim_settings sim_settings = {.ns_per_group = 1000, .reuse_handles = 1, .truth_fd = -1};

static const struct {
	const char *name;
	long *value;
	long least, most;
} numbers[] = {
	{"NS_PER_GROUP", &sim_settings.ns_per_group, 0, 1000000000},
	{"INLINE", &sim_settings.run_inline, 0, 1},
	{"DRIFT_PPM", &sim_settings.drift_ppm, -100000, 100000},
	{"QUERY_END_NS", &sim_settings.query_end_ns, 0, 10000000000},
	{"JITTER_NS", &sim_settings.jitter_ns, 0, 10000000},
	{"WRAP_AFTER_MS", &sim_settings.wrap_after_ms, 0, 200000},
	{"REUSE_HANDLES", &sim_settings.reuse_handles, 0, 1},
	{"STREAM_REPORTS", &sim_settings.stream_reports, 0, 1000000},
	{"UNEVEN_TILES", &sim_settings.uneven_tiles, 0, 1},
	{"UNPRIVILEGED", &sim_settings.unprivileged, 0, 1},
	{"CARD_POWER", &sim_settings.card_power, 0, 1},
	{"HOST_MEMORY", &sim_settings.host_memory, 0, 1},
	{"STRICT", &sim_settings.strict, 0, 1},
};

bool sim_parse_number(const char *text, long least, long most, long *number)
{
	char *end;

	errno = 0;
	long value = strtol(text, &end, 10);
	if (errno || end == text || *end || value < least || value > most)
		return false;
	*number = value;
	return true;
}

static bool read_preset(void)
{
	const char *name = getenv(XT_SIM_PRESET_VARIABLE);

	sim_settings.preset = xt_sim_preset_find(name && *name ? name : XT_SIM_DEFAULT_PRESET);
	if (sim_settings.preset)
		return true;
	sim_say(XT_SIM_PRESET_VARIABLE "=%s names no preset. The presets are:", name);
	for (size_t i = 0; i < XT_SIM_PRESET_COUNT; i++)
		sim_say("  %-8s %s", xt_sim_presets[i].name, xt_sim_presets[i].description);
	return false;
}

static bool open_truth(const char *path)
{
	sim_settings.truth_fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
	if (sim_settings.truth_fd < 0)
		sim_say(PREFIX "TRUTH: cannot write %s: %s", path, strerror(errno));
	return sim_settings.truth_fd >= 0;
}

static bool apply(const char *name, const char *value)
{
	if (strcmp(name, "TRUTH") == 0)
		return open_truth(value);
	if (strcmp(name, "SHARED") == 0)
		return sim_activity_share(value);
	if (strcmp(name, "FAULTS") == 0)
		return sim_faults_parse(value);
	for (size_t i = 0; i < SIM_COUNT(numbers); i++) {
		if (strcmp(name, numbers[i].name) != 0)
			continue;
		if (sim_parse_number(value, numbers[i].least, numbers[i].most, numbers[i].value))
			return true;
		sim_say(PREFIX "%s=%s: expected a number from %ld to %ld", name, value, numbers[i].least,
			numbers[i].most);
		return false;
	}
	sim_say(PREFIX "%s is not a variable of the simulated driver", name);
	return false;
}

bool sim_settings_read(void)
{
	bool valid = read_preset();

	for (char **entry = environ; entry && *entry; entry++) {
		if (strncmp(*entry, PREFIX, strlen(PREFIX)) != 0)
			continue;
		char *copy = sim_duplicate(*entry, strlen(*entry) + 1);
		char *value = copy + strlen(PREFIX);
		const char *name = strsep(&value, "=");

		if (value && *value)
			valid &= apply(name, value);
		free(copy);
	}
	return valid;
}
