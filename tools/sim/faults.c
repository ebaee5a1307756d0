#include "faults.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "dispatch.h"
#include "settings.h"

/* Which occurrences of something go wrong, counting from 1. */
struct schedule {
	long first;
	bool once;
	long seen;
};

struct call_fault {
	char *function;
	ze_result_t result;
	struct schedule schedule;
};

static struct call_fault *call_faults;
static size_t call_fault_count;
static enum { STAMPS_TRUE, STAMPS_ZERO, STAMPS_BACKWARD } stamp_fault;
static struct schedule stamp_schedule, report_schedule = {.first = LONG_MAX};
static long commands_until_loss = LONG_MAX;
static long memory_left = LONG_MAX;
static bool metrics_missing;

/* clang-format off */
#define RESULT(name) {#name, ZE_RESULT_ERROR_##name}
static const struct {
	const char *name;
	ze_result_t result;
} results[] = {
	{"NOT_READY", ZE_RESULT_NOT_READY}, {"WARNING_DROPPED_DATA", ZE_RESULT_WARNING_DROPPED_DATA},
	RESULT(DEVICE_LOST), RESULT(OUT_OF_HOST_MEMORY), RESULT(OUT_OF_DEVICE_MEMORY), RESULT(MODULE_BUILD_FAILURE),
	RESULT(INSUFFICIENT_PERMISSIONS), RESULT(NOT_AVAILABLE), RESULT(DEPENDENCY_UNAVAILABLE), RESULT(UNINITIALIZED),
	RESULT(UNSUPPORTED_FEATURE), RESULT(INVALID_ARGUMENT), RESULT(INVALID_NULL_HANDLE), RESULT(INVALID_SIZE),
	RESULT(HANDLE_OBJECT_IN_USE), RESULT(INVALID_SYNCHRONIZATION_OBJECT), RESULT(UNKNOWN),
};
/* clang-format on */

static bool is_due(struct schedule *schedule)
{
	schedule->seen++;
	return schedule->once ? schedule->seen == schedule->first : schedule->seen >= schedule->first;
}

/* "N" is the Nth only, "N+" the Nth and all later ones, and NULL all. */
static bool parse_schedule(char *text, struct schedule *schedule)
{
	*schedule = (struct schedule){.first = 1};
	if (!text)
		return true;
	char *plus = strchr(text, '+');

	schedule->once = !plus;
	if (plus && plus[1] == '\0')
		*plus = '\0';
	return sim_parse_number(text, 1, LONG_MAX, &schedule->first);
}

static const char *without_prefix(const char *text, const char *prefix)
{
	return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

static bool parse_result(const char *text, ze_result_t *result)
{
	const char *name = without_prefix(without_prefix(text, "ZE_RESULT_"), "ERROR_");
	char *end;

	for (size_t i = 0; i < SIM_COUNT(results); i++) {
		if (strcasecmp(name, results[i].name) == 0) {
			*result = results[i].result;
			return true;
		}
	}
	*result = (ze_result_t)strtoul(text, &end, 0);
	return *result != ZE_RESULT_SUCCESS && *end == '\0';
}

static bool parse_call_fault(const char *function, const char *result, char *when)
{
	struct call_fault fault;

	if (!sim_dispatch_find(function) || !parse_result(result, &fault.result) ||
	    !parse_schedule(when, &fault.schedule))
		return false;
	fault.function = sim_duplicate(function, strlen(function) + 1);
	call_faults = sim_resize(call_faults, (call_fault_count + 1) * sizeof(fault));
	call_faults[call_fault_count++] = fault;
	return true;
}

static bool parse_item(char *item)
{
	char *when = item;
	char *value = strsep(&when, "@");
	const char *name = strsep(&value, "=");

	if (!value)
		return false;
	if (strcmp(name, "device_lost") == 0)
		return !when && sim_parse_number(value, 0, LONG_MAX, &commands_until_loss);
	if (strcmp(name, "memory") == 0)
		return !when && sim_parse_number(value, 0, LONG_MAX, &memory_left);
	if (strcmp(name, "metrics") == 0) {
		metrics_missing = strcmp(value, "missing") == 0;
		return !when && metrics_missing;
	}
	if (strcmp(name, "reports") == 0)
		return strcmp(value, "lost") == 0 && parse_schedule(when, &report_schedule);
	if (strcmp(name, "timestamps") == 0) {
		if (strcmp(value, "zero") == 0)
			stamp_fault = STAMPS_ZERO;
		else if (strcmp(value, "backward") == 0)
			stamp_fault = STAMPS_BACKWARD;
		else
			return false;
		return parse_schedule(when, &stamp_schedule);
	}
	return parse_call_fault(name, value, when);
}

bool sim_faults_parse(const char *text)
{
	char *copy = sim_duplicate(text, strlen(text) + 1), *rest;
	bool valid = true;

	for (char *item = strtok_r(copy, ", ", &rest); item; item = strtok_r(NULL, ", ", &rest)) {
		int length = (int)strlen(item);

		if (parse_item(item))
			continue;
		sim_say("XPUTRACE_SIM_FAULTS: cannot use \"%.*s\". Items are FUNCTION=RESULT[@N[+]] for a "
			"function of this driver, timestamps=zero|backward[@N[+]], device_lost=N, "
			"reports=lost[@N[+]], memory=BYTES and metrics=missing",
			length, text + (item - copy));
		valid = false;
	}
	free(copy);
	return valid;
}

ze_result_t sim_fault_of_call(const char *function)
{
	ze_result_t result = ZE_RESULT_SUCCESS;

	for (size_t i = 0; i < call_fault_count; i++) {
		if (strcmp(function, call_faults[i].function) == 0 && is_due(&call_faults[i].schedule))
			result = call_faults[i].result;
	}
	return result;
}

bool sim_fault_of_calls_exists(void)
{
	return call_fault_count;
}

bool sim_fault_loses_device(void)
{
	return commands_until_loss-- <= 0;
}

void sim_fault_spoil_stamps(ze_kernel_timestamp_result_t *packets, uint32_t count)
{
	if (stamp_fault == STAMPS_TRUE || !is_due(&stamp_schedule))
		return;
	for (uint32_t i = 0; i < count; i++) {
		ze_kernel_timestamp_data_t spoiled = {0, 0};

		if (stamp_fault == STAMPS_BACKWARD)
			spoiled = (ze_kernel_timestamp_data_t){packets[i].global.kernelEnd,
							       packets[i].global.kernelStart};
		packets[i].global = packets[i].context = spoiled;
	}
}

bool sim_fault_loses_report(void)
{
	return is_due(&report_schedule);
}

bool sim_fault_take_memory(size_t bytes)
{
	if (bytes > (size_t)memory_left)
		return false;
	memory_left -= (long)bytes;
	return true;
}

void sim_fault_return_memory(size_t bytes)
{
	memory_left += (long)bytes;
}

bool sim_fault_metrics_missing(void)
{
	return metrics_missing;
}
