#include "common/metrics/trouble.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/descriptor.h"
#include "common/metrics/refusal.h"
#include "common/text.h"

#ifndef CAP_PERFMON
#define CAP_PERFMON 38
#endif

static const struct {
	const char *cause, *fix;
} texts[] = {
	[XT_TROUBLE_NONE] = {"", ""},
	[XT_TROUBLE_LIBRARY] =
		{"the driver's metrics libraries are missing, or too old for the GPU",
		 "install Intel's Metrics Discovery (libigdmd.so.1) and Metrics Library (libigdml.so.1)"},
	[XT_TROUBLE_PERMISSION] =
		{"this process has no permission to read the GPU's counters",
		 "have root run `sysctl dev.xe.observation_paranoid=0`, or with the i915 kernel driver "
		 "`sysctl dev.i915.perf_stream_paranoid=0`"},
	[XT_TROUBLE_NO_GROUPS] =
		{"the driver lists no metric groups",
		 "update the driver and its metrics libraries to a release that knows this GPU"},
	[XT_TROUBLE_BUSY] = {"the counters are busy with another profiler",
			     "end the other profiler, or choose other devices with --devices"},
	[XT_TROUBLE_STALLS_BUSY] = {"another process is sampling stalls",
				    "end that process, or choose other devices with --devices"},
	[XT_TROUBLE_DRIVER] = {"the driver refused to count",
			       "check that the GPU works, and update its driver"},
};

const char *xt_trouble_cause(enum xt_trouble trouble)
{
	return texts[trouble].cause;
}

const char *xt_trouble_fix(enum xt_trouble trouble)
{
	return texts[trouble].fix;
}

/* Intel's driver reports an empty list as an unknown error. */
enum xt_trouble xt_trouble_in_listing(ze_result_t result)
{
	switch (result) {
	case ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE:
		return XT_TROUBLE_LIBRARY;
	case ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS:
		return XT_TROUBLE_PERMISSION;
	case ZE_RESULT_ERROR_UNKNOWN:
	case ZE_RESULT_ERROR_UNSUPPORTED_FEATURE:
		return XT_TROUBLE_NO_GROUPS;
	default:
		return result == ZE_RESULT_SUCCESS ? XT_TROUBLE_NONE : XT_TROUBLE_DRIVER;
	}
}

enum xt_trouble xt_trouble_with_stalls(void)
{
	int refusal = xt_last_refusal();

	return refusal == EACCES ? XT_TROUBLE_PERMISSION : refusal ? XT_TROUBLE_STALLS_BUSY : XT_TROUBLE_NONE;
}

/* Whatever the kernel refuses, Intel's driver calls an unknown error for a streamer and an invalid argument
 * for a query pool. */
enum xt_trouble xt_trouble_in_opening(ze_result_t result, bool is_restricted)
{
	switch (result) {
	case ZE_RESULT_ERROR_NOT_AVAILABLE:
	case ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE:
		return XT_TROUBLE_BUSY;
	case ZE_RESULT_ERROR_UNKNOWN:
		return is_restricted ? XT_TROUBLE_PERMISSION : XT_TROUBLE_BUSY;
	case ZE_RESULT_ERROR_INVALID_ARGUMENT:
		return is_restricted ? XT_TROUBLE_PERMISSION : XT_TROUBLE_DRIVER;
	case ZE_RESULT_ERROR_UNSUPPORTED_FEATURE:
		return XT_TROUBLE_DRIVER;
	default:
		return xt_trouble_in_listing(result);
	}
}

bool xt_sysctls_restrict_counters(const char *folder)
{
	static const char *const names[] = {"xe/observation_paranoid", "i915/perf_stream_paranoid"};
	bool is_restricted = false;

	for (size_t i = 0; i < XT_COUNT(names); i++) {
		char path[PATH_MAX], digit[2];

		snprintf(path, sizeof path, "%s/%s", folder, names[i]);
		is_restricted |= xt_read_file_start(path, digit, sizeof digit) && *digit != '0';
	}
	return is_restricted;
}

static bool has_capability(int capability)
{
	struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

	return !syscall(SYS_capget, &header, sets) && sets[capability / 32].effective >> capability % 32 & 1;
}

/* The kernel heeds only capabilities in the first user namespace, which root in a rootless container is not
 * in. */
static bool is_privileged(void)
{
	const ino_t first_namespace = 0xeffffffd;
	struct stat own;

	return (has_capability(CAP_PERFMON) || has_capability(CAP_SYS_ADMIN)) &&
	       (stat("/proc/self/ns/user", &own) || own.st_ino == first_namespace);
}

bool xt_counters_are_restricted(void)
{
	return xt_last_refusal() == EACCES ||
	       (!is_privileged() && xt_sysctls_restrict_counters("/proc/sys/dev"));
}

/* A library that has them stays loaded, so the driver gets this very one. */
static bool library_offers(const char *soname, const char *symbol, const char *other_symbol)
{
	void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
	bool has_both = library && dlsym(library, symbol) && (!other_symbol || dlsym(library, other_symbol));

	if (library && !has_both)
		dlclose(library);
	dlerror();
	return has_both;
}

/* These are the tests that the driver itself makes. */
bool xt_metrics_libraries_load(void)
{
	return library_offers("libigdml.so.1", "ContextCreate_1_0", "ContextDelete_1_0") &&
	       (library_offers("libigdmd.so.1", "OpenAdapterGroup", NULL) ||
		library_offers("libmd.so.1", "OpenAdapterGroup", NULL));
}

/* What another driver needs is not known. */
bool xt_metrics_variable_is_wanted(void)
{
	const char *drivers = getenv("ZE_ENABLE_ALT_DRIVERS");

	return !getenv("ZET_ENABLE_METRICS") && (!drivers || strstr(drivers, "libze_intel_gpu")) &&
	       xt_metrics_libraries_load();
}
