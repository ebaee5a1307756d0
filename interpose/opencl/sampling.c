#include "interpose/opencl/sampling.h"

#include <dlfcn.h>

#include "collector/core/session.h"
#include "collector/level_zero/metrics/other_apis.h"
#include "collector/level_zero/metrics/set_up.h"
#include "collector/level_zero/start.h"

void xt_cl_sample(struct xt_call *call, uintptr_t result, struct xt_cl_device *device)
{
	if ((!xt_settings.sample.count && !xt_settings.sensors) || atomic_exchange(&device->is_sampled, true))
		return;

	int64_t began = xt_set_up_follows(call, result, 0);

	dlopen(xt_names + xt_apis[XT_API_LEVEL_ZERO].library.offset, RTLD_LAZY | RTLD_LOCAL);
	xt_level_zero_start();
	xt_metrics_sample_device(call, device->base.label);
	xt_session_on_driver_init(XT_API_LEVEL_ZERO);
	xt_call_add_overhead(call, XT_SET_UP_METRICS, began);
}
