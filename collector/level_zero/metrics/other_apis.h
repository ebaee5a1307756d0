/* Counters and sensors come only through Level Zero, also for a device that the program reaches in another
 * way. */
#pragma once

#include "collector/core/call.h"

/* Initialises the driver, and has the samples and sensors that the settings ask for read on the device with
 * this label. `call` is the program's current one. */
void xt_metrics_sample_device(struct xt_call *call, const struct xt_device_label *label);
