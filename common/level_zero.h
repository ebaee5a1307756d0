/* Level Zero's own types, and the structure of each of its functions' arguments. */
#pragma once

#include "common/api.h"
#include "common/level_zero_args.h"

static inline const char *xt_result_name(ze_result_t result)
{
	return xt_api_result_name(XT_API_LEVEL_ZERO, result);
}
