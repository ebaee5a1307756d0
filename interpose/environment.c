/* Libraries that talk to tools learn of them from environment variables. Those are answered here instead of
 * being set: a library's constructor may ask before ours has run, and child processes must not inherit them.
 *
 * An allocator may ask while it starts, so nothing here allocates, and the switches are read directly. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "collector/core/libraries.h"
#include "common/quantity.h"
#include "common/sanitizer.h"
#include "common/worker.h"
#include "interpose/itt_abi.h"

/* The dynamic linker knows a loaded library by this name, wherever its file is. */
#define OWN_SONAME "libxputrace.so"

static __typeof__(getenv) *_Atomic next_getenv = secure_getenv;

__attribute__((constructor)) static void find_next_getenv(void)
{
	next_getenv = xt_next_dlsym()(RTLD_NEXT, "getenv");
}

static bool is_on(const char *variable, bool by_default)
{
	const char *value = secure_getenv(variable);

	if (value)
		xt_parse_switch(value, &by_default);
	return by_default;
}

static char *with_item(char list[PATH_MAX], char *given, char *item)
{
	if (!given || !*given)
		return item;
	return !strstr(given, item) && snprintf(list, PATH_MAX, "%s,%s", given, item) < PATH_MAX ? list
												 : given;
}

/* Other tools read the list of subscribers too, and give up if they find a rival there. */
static bool is_xpti_framework(const void *code)
{
	Dl_info place;

	return dladdr(code, &place) && strstr(basename(place.dli_fname), "xptifw");
}

static char *answer_for_sycl(const char *name, char *given, const void *caller)
{
	static char subscribers[PATH_MAX], layers[PATH_MAX];

	if (!strcmp(name, "XPTI_TRACE_ENABLE"))
		return "1";
	if (!strcmp(name, "XPTI_FRAMEWORK_DISPATCHER"))
		return given && *given ? given : "libxptifw.so";
	if (!strcmp(name, "XPTI_SUBSCRIBERS") && is_xpti_framework(caller))
		return with_item(subscribers, given, OWN_SONAME);
	if (!strcmp(name, "UR_ENABLE_LAYERS"))
		return with_item(layers, given, "UR_LAYER_TRACING");
	return given;
}

static __attribute__((noinline)) char *answer(const char *name, const void *caller)
{
	char *given = next_getenv(name);

	if (!strcmp(name, XT_ITT_COLLECTOR_VARIABLE))
		return !xt_inside_tracer && is_on("XPUTRACE_ITT", true) ? OWN_SONAME : given;
	if (!strncmp(name, "XPTI_", strlen("XPTI_")) || !strncmp(name, "UR_", strlen("UR_")))
		return is_on("XPUTRACE_SYCL", false) ? answer_for_sycl(name, given, caller) : given;
	return given;
}

/* A sanitizer's runtime may call this while it is not yet ready itself. */
__attribute__((visibility("default"), no_sanitize("address", "thread", "undefined"))) char *
getenv(const char *name)
{
	bool may_be_ours = *name == 'I' || *name == 'X' || *name == 'U';

	return may_be_ours ? answer(name, __builtin_return_address(0)) : next_getenv(name);
}

/* AddressSanitizer's runtime asks for this as it starts. */
__attribute__((visibility("default"), no_sanitize("address", "thread", "undefined"))) const char *
__asan_default_options(void)
{
	return XT_ASAN_OPTIONS;
}

#ifndef __SANITIZE_THREAD__
/* ThreadSanitizer sees our calls of libc but not our atomics, and would take the former for races. */
__attribute__((visibility("default"))) const char *__tsan_default_suppressions(void)
{
	return "race:" OWN_SONAME "\n";
}
#endif
