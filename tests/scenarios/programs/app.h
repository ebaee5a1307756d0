/* What the scenarios share. Each is an ordinary Level Zero program that knows nothing of the tracer.
 *
 * A scenario's stdout and exit status must not depend on timing, because they are compared with an untraced
 * run's. What varies from run to run goes to the checker as a fact. */
#pragma once

#include <level_zero/ze_api.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/extensions.h"

#define FOREVER UINT64_MAX
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define REQUIRE(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition, 0))
#define ZE(call) require_success(call, __FILE__, __LINE__, #call)

/* A function that loader 1.8 lacks: the loader's if it has one, else the driver's. */
#define NEWER(name) ((__typeof__(&(name)))newer_function(#name))
#define EXTENSION(name) ((__typeof__(&(name)))extension_function(#name))

/* Defines what `scenarios NAME` runs. `gpu` is open by then, except in a bare scenario. */
#define SCENARIO(name) DEFINE_SCENARIO(name, false)
#define BARE_SCENARIO(name) DEFINE_SCENARIO(name, true)
#define DEFINE_SCENARIO(name, is_bare)                                                                       \
	static void run_##name(void);                                                                        \
	__attribute__((constructor)) static void add_##name(void)                                            \
	{                                                                                                    \
		static struct scenario scenario = {#name, run_##name, is_bare, NULL};                        \
		scenario_add(&scenario);                                                                     \
	}                                                                                                    \
	static void run_##name(void)

enum { GROUP_SIZE = 64, BUFFER_BYTES = 16 << 20, MAX_DEVICES = 32 };

struct scenario {
	const char *name;
	void (*run)(void);
	bool is_bare;
	struct scenario *next;
};

struct gpu {
	ze_driver_handle_t driver;
	ze_context_handle_t context;
	ze_device_handle_t device;
	ze_module_handle_t module;
	ze_kernel_handle_t kernels[2]; /* scale and saxpy */
	char *buffer;
	uint32_t copy_ordinal;
	bool is_simulated;
};

/* Every driver's devices, and the first of them. */
extern struct device {
	ze_driver_handle_t driver;
	ze_device_handle_t handle;
} devices[MAX_DEVICES];
extern uint32_t device_count;
extern struct gpu gpu;

/* Set by `--self-test INDEX`, which puts that GPU first. Hardware keeps no log of what it ran, so the routes
 * then report that themselves. */
extern bool is_self_test;

void scenario_add(struct scenario *scenario);

/* The words after the scenario's name; "" past the last. */
const char *argument(unsigned index);
/* The position among `names` of the argument, which must be one of them. */
unsigned choice(unsigned index, const char *const *names, size_t count);

_Noreturn void fail(const char *file, int line, const char *what, ze_result_t result);
void require_success(ze_result_t result, const char *file, int line, const char *call);

/* Adds a line to the file "facts" in the first working directory. `format` gives a JSON object's members. */
__attribute__((format(printf, 2, 3))) void fact(const char *kind, const char *format, ...);

void *newer_function(const char *name);
void *extension_function(const char *name);
bool loader_has(const char *name);

void find_devices(void);

/* With a context of its own, unless one is given. */
struct gpu gpu_open(struct device device, ze_context_handle_t context);
/* Destroys all but the context. */
void gpu_close(const struct gpu *on);
ze_kernel_handle_t kernel_create(const struct gpu *on, const char *name);
void *host_memory(size_t size);

/* A launch of N groups lasts N microseconds, and is of scale if N is even and of saxpy if not. */
ze_kernel_handle_t kernel_for(const struct gpu *on, uint32_t groups);
