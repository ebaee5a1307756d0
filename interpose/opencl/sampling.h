/* Has Level Zero read the counters and sensors of a GPU that the program uses through OpenCL. */
#pragma once

#include "collector/core/call.h"
#include "collector/opencl/devices.h"

/* After the call that has made a queue on this device, and returned `result`. */
void xt_cl_sample(struct xt_call *call, uintptr_t result, struct xt_cl_device *device);
