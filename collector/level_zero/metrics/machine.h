/* All the machine's devices, used or not, and what the settings come to on each. */
#pragma once

#include <pthread.h>

#include "collector/level_zero/metrics/layout.h"
#include "common/metrics/custom_group.h"
#include "common/metrics/device.h"

/* Each device and sub-device has one, for good. */
struct xt_plan {
	const struct xt_device_info *device;
	const struct xt_custom_group *custom; /* NULL until it has been tried */
	bool is_made, is_sampled;
	atomic_bool is_handed_over;
	size_t count; /* 0 if the device gives no metrics, which has then been said */
	struct xt_layout **layouts;
};

/* These are fixed once xt_metrics_are_on. */
extern struct xt_machine {
	struct xt_devices devices;
	struct xt_plan *plans;   /* in the same order */
	struct xt_recipe recipe; /* without metrics if there is none */
	bool recipe_is_bad;

	/* Held while a device is set up or handed over. Comes before a device's lock and the sampler's. */
	pthread_mutex_t lock;
} xt_machine __attribute__((visibility("hidden")));

/* NULL for a handle that is not a GPU's. */
struct xt_plan *xt_plan_find(ze_device_handle_t device);

/* Before the machine's lock is taken for xt_plan_make of this device or its tiles: the driver may load
 * libraries. */
void xt_plan_prepare(const struct xt_plan *plan);

/* Under the machine's lock: resolves the names, the first time. Activates nothing. */
void xt_plan_make(struct xt_plan *plan);

/* Whether the counters are this process's to use. Says so if not. */
bool xt_plan_claim(const struct xt_plan *plan);

/* Says why the driver would not start counting, and returns that. */
enum xt_trouble xt_plan_report_refusal(const struct xt_plan *plan, ze_result_t result);

/* Under the machine's lock: a context of the tracer's own for this device, or NULL. */
ze_context_handle_t xt_plan_context(const struct xt_plan *plan);
