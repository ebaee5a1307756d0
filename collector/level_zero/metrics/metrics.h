/* Hardware metrics, as the rest of the collector sees them. A device is set up at its first kernel: for a
 * query around each kernel or for sampling over time, and for its sensors. */
#pragma once

#include "collector/level_zero/objects/lists.h"
#include "collector/level_zero/timing/command.h"

/* Whether the settings ask for any counter or sensor. Set once the driver is initialised. */
extern atomic_bool xt_metrics_are_on __attribute__((visibility("hidden")));

/* Around the program's call that initialises the driver, which reads its environment only then. */
ze_result_t xt_metrics_initialise_driver(struct xt_call *call);

/* For each kernel that is appended to a traced list while metrics are on. Gives its query, or NULL. Either
 * way, `work` says what becomes of its metrics if no sample comes. */
struct xt_query *xt_query_take(const struct xt_list *list, struct xt_work *work, bool is_in_graph);

/* For a query that has not been appended, and will not be. Takes the device's lock. */
void xt_query_give_back(struct xt_pool *pool, struct xt_query **query, struct xt_work *work);

/* Appends the start of the query, behind the kernel's own waits. Returns whether that worked. */
bool xt_query_begin(struct xt_query *query, struct xt_list *list, uint32_t wait_count,
		    ze_event_handle_t *waits);

/* Appends its end, which signals `done` unless that is NULL. Returns whether that worked; if not, or if
 * xt_query_begin did not, the query gives no values. */
bool xt_query_end(struct xt_query *query, ze_command_list_handle_t list, ze_event_handle_t done);

/* Under the device's lock: whether it is known that the device has not yet come to its start. */
bool xt_query_is_waiting(const struct xt_query *query);

void xt_query_prefetch(const struct xt_query *query);

/* On the harvester, for samples of one device that are all evaluated before the next such call. Half of what
 * Intel's library spends on one sample is the same for many. */
void xt_samples_calculate(struct xt_sample *const *samples, size_t count);

/* On the harvester: fills in at most XT_MAX_METRIC_VALUES, returns how many, and notes the outcome in `work`.
 */
size_t xt_sample_evaluate(const struct xt_sample *sample, struct xt_work *work,
			  struct xt_metric_value *values, struct xt_query_times *times);

/* Accepts NULL. */
void xt_sample_free(struct xt_sample *sample);

/* After xt_pool_close, while the context still exists: destroys what the metrics have made in it. */
void xt_metrics_close_pool(struct xt_pool *pool);

/* Before a call with which the program uses this device's counters itself: leaves them to it for good. A
 * streamer cannot be opened beside a query pool, so for that alone this waits, at most a second, for measured
 * kernels to end. */
void xt_metrics_hand_over(ze_device_handle_t device, bool opens_streamer);

/* For stall samples, which name a kernel only by an address that a later module may get again. */
void xt_metrics_add_module(ze_module_handle_t handle, ze_device_handle_t device);
void xt_metrics_add_kernel(ze_kernel_handle_t kernel, ze_module_handle_t handle, const char *name);
void xt_metrics_remove_module(ze_module_handle_t handle);

/* Waits until all that has been sampled is with the writer. Takes no lock. */
void xt_metrics_flush(void);

/* Flushes, ends the sampling, and from then on leaves the driver alone. */
void xt_metrics_park(void);
