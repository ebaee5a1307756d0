/* What the simulator's tests share. They are ordinary Level Zero programs on whichever loader is installed,
 * so calls that loader 1.8 lacks are made through NEWER. */
#pragma once

#include <level_zero/zet_api.h>
#include <stdbool.h>
#include <stdlib.h>

#include "tests/unit/harness.h"
#include "tools/sim/intel.h"

#define FOREVER UINT64_MAX
#define MS 1000000
#define COMPUTE 0
#define COPY 1
#define IN_ORDER ZE_COMMAND_QUEUE_FLAG_IN_ORDER
#define STAMPS ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP

#define EXPECT(result, call) ck_assert_uint_eq((unsigned)(call), (unsigned)(result))
#define OK(call) EXPECT(ZE_RESULT_SUCCESS, call)
#define REFUSED(call) EXPECT(ZE_RESULT_ERROR_INVALID_ARGUMENT, call)
#define NEWER(name) ((__typeof__(&(name)))find_function(#name))
#define assert_misuse(part) assert_contains(xt_test_stderr(), part)

/* The first device of the first driver, or the one last given to use_device, and what was made for it. */
extern ze_driver_handle_t driver;
extern ze_device_handle_t devices[32], device;
extern uint32_t device_count;
extern ze_context_handle_t context;
extern ze_module_handle_t module;
extern ze_kernel_handle_t kernel; /* in groups of 64 */

/* Sets "NAME=VALUE" variables, separated by spaces, and returns what zeInit does. */
ze_result_t initialise(const char *variables);
/* Initialises, and sets up the first device. Misuse aborts unless the variables say otherwise. */
void start(const char *variables);
void use_device(uint32_t index);

void *find_function(const char *name);
uint64_t now_ns(void);
ze_device_properties_t properties_of(ze_device_handle_t handle);

ze_context_handle_t make_context(void);
ze_kernel_handle_t make_kernel(const char *name);
ze_command_list_handle_t immediate_list(uint32_t ordinal, ze_command_queue_flags_t flags);
ze_command_list_handle_t regular_list(ze_command_list_flags_t flags, const void *chain);
ze_command_queue_handle_t make_queue(void);
ze_event_pool_handle_t make_pool(ze_event_pool_flags_t flags, const void *chain);
ze_event_handle_t event_in(ze_event_pool_handle_t pool);
ze_event_handle_t make_event(ze_event_pool_flags_t flags);
ze_event_handle_t counter_event(ze_event_counter_based_flags_t flags);

/* A launch of N groups lasts N microseconds. */
ze_result_t try_launch(ze_command_list_handle_t list, uint32_t groups, ze_event_handle_t signal,
		       ze_event_handle_t wait);
#define launch(...) OK(try_launch(__VA_ARGS__))
void finish(ze_command_list_handle_t list);
void close_and_run(ze_command_list_handle_t list);

/* Waits for the event, and gives its interval in microseconds. */
double lasted_us(ze_event_handle_t event);

struct truth {
	unsigned card, tile, code;
	char kind[8];
	uint64_t amount, start_ns, end_ns;
};

/* The truth log, in the order that the work ended. The test fails unless it has `count` lines. */
const struct truth *read_truth(size_t count);

/* Waits for a child that must exit with 0. */
void expect_child_success(pid_t child);
