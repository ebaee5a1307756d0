/* Starting up: the driver's variable, the list of devices and the custom group's file. */
#include "collector/level_zero/metrics/machine.h"

#include <stdlib.h>
#include <unistd.h>

#include "collector/core/settings.h"
#include "collector/level_zero/metrics/metrics.h"
#include "collector/level_zero/metrics/set_up.h"
#include "collector/level_zero/objects/driver.h"
#include "common/message.h"
#include "common/metrics/refusal.h"
#include "common/metrics/request.h"
#include "common/metrics/sensors.h"
#include "common/process_state.h"

#define VARIABLE "ZET_ENABLE_METRICS"

struct xt_machine xt_machine XT_PROCESS_STATE;
atomic_bool xt_metrics_are_on XT_PROCESS_STATE;

static atomic_bool is_starting XT_PROCESS_STATE, is_lending XT_PROCESS_STATE;

struct loan {
	char **original, **extended;
	size_t count;
};

/* Other threads may be reading the environment, and setenv could free it under them. So it is replaced with a
 * copy that is never freed. */
static struct loan lend_variable(void)
{
	struct loan loan = {.original = environ};

	while (loan.original && loan.original[loan.count])
		loan.count++;
	loan.extended = loan.original ? calloc(loan.count + 2, sizeof(char *)) : NULL;
	if (loan.extended) {
		loan.extended[0] = VARIABLE "=1";
		memcpy(loan.extended + 1, loan.original, loan.count * sizeof(char *));
		environ = loan.extended;
	}
	return loan;
}

/* A child that inherited the variable might lack the libraries. What was changed meanwhile is kept. */
static void take_variable_back(const struct loan *loan)
{
	if (environ == loan->extended && environ[0] && !strcmp(environ[0], VARIABLE "=1")) {
		memcpy(loan->original, loan->extended + 1, loan->count * sizeof(char *));
		environ = loan->original;
	} else {
		unsetenv(VARIABLE);
	}
}

static void read_recipe(void)
{
	char fault[XT_MESSAGE_SIZE / 2] = "";

	xt_machine.recipe_is_bad =
		!xt_recipe_read(&xt_machine.recipe, xt_settings.metrics_file, fault, sizeof fault);
	if (xt_machine.recipe_is_bad)
		xt_warn("no metrics: %s: %s", xt_settings.metrics_file, fault);
}

/* A list that fails or is badly chosen from gets its message where the devices are timed. */
static bool start(bool used_init_drivers)
{
	struct xt_devices *devices = &xt_machine.devices;

	xt_zet_bind(xt_loader_symbol);
	if (xt_devices_enumerate(devices, xt_loader_symbol, used_init_drivers) || !devices->count)
		return false;
	xt_devices_select(devices, &xt_settings.devices);
	xt_zet_complete(devices->items->driver);
	xt_machine.plans = calloc(devices->count, sizeof *xt_machine.plans);
	for (size_t i = 0; xt_machine.plans && i < devices->count; i++)
		xt_machine.plans[i].device = &devices->items[i];
	for (size_t i = 0; xt_settings.sensors && i < devices->count; i++)
		if (devices->items[i].selected)
			xt_sensors_start(&devices->items[i]); /* a failure is reported at the first kernel */
	if (xt_settings.metrics_file)
		read_recipe();
	xt_kernels_are_measured = xt_machine.plans && xt_counting_of(&xt_settings) == XT_COUNT_PER_KERNEL;
	xt_metrics_are_on = xt_machine.plans != NULL;
	return xt_machine.plans;
}

ze_result_t xt_metrics_initialise_driver(struct xt_call *call)
{
	bool counts = xt_counting_of(&xt_settings) != XT_COUNT_NOTHING;

	if ((!counts && !xt_settings.sensors) || xt_metrics_are_on)
		return xt_call_forward(call);

	if (counts)
		xt_refusals_watch();

	bool lends = counts && xt_metrics_variable_is_wanted() && !atomic_exchange(&is_lending, true);
	struct loan loan = lends ? lend_variable() : (struct loan){0};
	uint64_t capacity = xt_functions[call->function].capacity_field < 0
				    ? 0
				    : xt_capture_capacity(call->function, call->args);
	ze_result_t result = xt_call_forward(call);

	if (loan.extended)
		take_variable_back(&loan);
	if (lends)
		is_lending = false;
	if (result == ZE_RESULT_SUCCESS && !atomic_exchange(&is_starting, true)) {
		int64_t began = xt_set_up_follows(call, result, capacity);

		is_starting = start(call->function == XT_zeInitDrivers);
		xt_call_add_overhead(call, XT_SET_UP_METRICS, began);
	}
	return result;
}
