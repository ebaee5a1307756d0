/* Hardware metrics for each kernel: a query that brackets it, and the values that come of that. */
#pragma once

#include "collector/pool.h"

enum { XT_MAX_METRIC_VALUES = 1280 };

struct xt_query;  /* used once on an immediate list, and for every run of a recorded one */
struct xt_sample; /* one run's raw data */

/* Before the program initialises the driver, which reads its environment only then. */
void xt_metrics_before_init(void);

/* A query for this launch on a compute list of the pool, or NULL if it is not to be measured. */
struct xt_query *xt_query_take(struct xt_pool *pool, const struct xt_launch *launch);

/* Appends the start of the query, behind the kernel's own waits. Returns whether that worked. */
bool xt_query_begin(struct xt_query *query, ze_command_list_handle_t list, uint32_t wait_count,
		    ze_event_handle_t *waits);

/* Appends its end, which signals `done` unless that is NULL. Returns whether that worked; if not, or if
 * xt_query_begin did not, the query gives no sample. */
bool xt_query_end(struct xt_query *query, ze_command_list_handle_t list, ze_event_handle_t done);

/* Under the device's lock, once `done` is signalled. Accepts and may return NULL. */
struct xt_sample *xt_query_read(struct xt_query *query);

/* Under the device's lock, also after the pool has been closed. Accepts NULL. `is_idle` is as for a timer. */
void xt_query_release(struct xt_pool *pool, struct xt_query *query, bool is_idle);

/* On the harvester: fills in at most XT_MAX_METRIC_VALUES, and returns how many. */
size_t xt_sample_evaluate(const struct xt_sample *sample, struct xt_metric_value *values);

/* Accepts NULL. */
void xt_sample_free(struct xt_sample *sample);

/* After xt_pool_close, while the context still exists: destroys what the metrics have made in it. */
void xt_metrics_close_pool(struct xt_pool *pool);
