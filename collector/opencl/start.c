#include "collector/opencl/start.h"

#include "collector/core/libraries.h"
#include "common/opencl_api.h"

static cl_int unsupported(void)
{
	return CL_INVALID_OPERATION;
}

void xt_opencl_start(void)
{
	xt_library_bind(XT_API_OPENCL, unsupported);
}
