/* Another interposer of zeMemFree. With FREE_WRAPPER_BY_HANDLE set it finds the function in the loader, as
 * MPICH does; otherwise it goes on to the next definition. It wraps puts too, to show that RTLD_NEXT starts
 * behind its caller. */
#include <dlfcn.h>
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's name is reserved */
__attribute__((visibility("default"))) int puts(const char *text)
{
	fputs("wrapped: ", stdout);
	return ((__typeof__(&puts))dlsym(RTLD_NEXT, "puts"))(text);
}

ze_result_t zeMemFree(ze_context_handle_t hContext, void *ptr)
{
	void *scope = getenv("FREE_WRAPPER_BY_HANDLE") ? dlopen("libze_loader.so.1", RTLD_LAZY) : RTLD_NEXT;

	puts("zeMemFree");
	return ((__typeof__(&zeMemFree))dlsym(scope, "zeMemFree"))(hContext, ptr);
}
