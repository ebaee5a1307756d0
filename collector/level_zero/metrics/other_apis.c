#include "collector/level_zero/metrics/other_apis.h"

#include "collector/level_zero/metrics/metrics.h"
#include "collector/level_zero/metrics/sampler.h"
#include "collector/level_zero/metrics/set_up.h"
#include "collector/level_zero/objects/driver.h"
#include "common/message.h"

static uintptr_t invoke_init(void *target, const void *args)
{
	(void)target, (void)args;
	return XT_ZE(zeInit)(0);
}

static bool start_driver(const struct xt_call *call)
{
	struct xt_call own = {.function = XT_zeInit,
			      .mode = XT_MODE_UNRECORDED | XT_MODE_PAUSED,
			      .invoke = invoke_init,
			      .thread = call->thread};

	return !xt_metrics_initialise_driver(&own) && xt_metrics_are_on;
}

static struct xt_plan *plan_of(const struct xt_device_label *label)
{
	for (size_t i = 0; i < xt_machine.devices.count; i++)
		if (!memcmp(xt_machine.devices.items[i].properties.uuid.id, label->uuid, sizeof label->uuid))
			return &xt_machine.plans[i];
	return NULL;
}

void xt_metrics_sample_device(struct xt_call *call, const struct xt_device_label *label)
{
	struct xt_plan *plan = start_driver(call) ? plan_of(label) : NULL;
	struct xt_ze_device *device = plan ? xt_ze_device_get(plan->device->handle, &(bool){false}) : NULL;

	if (!device) {
		xt_warn("no samples or sensors on GPU %d: they come through Level Zero, whose loader or "
			"driver is missing or does not show this GPU",
			label->index);
		return;
	}
	xt_plan_prepare(plan);
	pthread_mutex_lock(&xt_machine.lock);
	xt_sampler_add_device(device, plan);
	pthread_mutex_unlock(&xt_machine.lock);
}
