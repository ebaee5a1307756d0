/* Why a device gives no metrics, and what to do about it. */
#pragma once

#include "common/metrics/zet.h"

enum xt_trouble {
	XT_TROUBLE_NONE,
	XT_TROUBLE_LIBRARY,
	XT_TROUBLE_PERMISSION,
	XT_TROUBLE_NO_GROUPS,
	XT_TROUBLE_BUSY,
	XT_TROUBLE_STALLS_BUSY,
	XT_TROUBLE_DRIVER,
};

const char *xt_trouble_cause(enum xt_trouble trouble);
const char *xt_trouble_fix(enum xt_trouble trouble);

/* From the result of zetMetricGroupGet. */
enum xt_trouble xt_trouble_in_listing(ze_result_t result);

/* Why the driver has left the group that samples stalls out of a list, if the kernel made it. */
enum xt_trouble xt_trouble_with_stalls(void);

/* From the result of activating a group, creating a query pool or opening a streamer. `is_restricted` is as
 * xt_counters_are_restricted says. */
enum xt_trouble xt_trouble_in_opening(ze_result_t result, bool is_restricted);

/* Whether a kernel driver, under this folder of sysctls, keeps its counters from unprivileged processes. */
bool xt_sysctls_restrict_counters(const char *folder);

/* Whether that holds for this process on this machine, or the kernel has refused it already. */
bool xt_counters_are_restricted(void);

/* Whether the libraries are there that Intel's driver needs for its counters. */
bool xt_metrics_libraries_load(void);

/* Whether ZET_ENABLE_METRICS=1 is yet to be set, and is safe to set: without its metrics libraries, Intel's
 * driver answers it by showing no GPU at all. Loads the libraries. */
bool xt_metrics_variable_is_wanted(void);
