/* A device's queries. Its counters count for one group at a time, so the group changes only while no query is
 * open: taken for an immediate list or submitted in a regular one, and not yet read. */
#pragma once

#include "collector/level_zero/metrics/machine.h"
#include "collector/level_zero/metrics/metrics.h"
#include "collector/level_zero/metrics/tally.h"

/* One for each device that has run a kernel, for good. */
struct xt_meter {
	struct xt_meter *next;
	struct xt_ze_device *device;
	struct xt_plan *plan;
	_Atomic uint8_t refusal; /* the gap that all its kernels get from now on, or 0 */

	/* Under the device's lock: released, but still listed as open. They are closed together, so that a
	 * launching thread seldom finds the lock below taken. */
	_Alignas(64) struct xt_stock_cache released;

	_Alignas(64)
		pthread_mutex_t lock; /* for the rest, and for its supplies; comes after the device's lock */
	size_t active;                /* the layout that its open queries count for */
	struct xt_query *oldest, *newest; /* the open queries */
	size_t open_count;
	size_t recorded; /* the queries in regular lists */
	bool has_strays; /* a query that was given up may still be running */
	bool has_worked;
	_Atomic uint32_t last_stream; /* that began a query; needs no lock */
	unsigned failures;
	struct xt_query_supply *supplies;
	struct xt_kernel_tallies tallies;
	bool is_changing; /* launches are passed over until the awaited layout can be active */
	size_t awaited;
	uint64_t measured, passed_over; /* launches */
};

/* The queries of one layout in one context. */
struct xt_query_store {
	struct xt_query_block *blocks;
	struct xt_query *spare;
	unsigned count;
};

/* What a meter keeps in one context. */
struct xt_query_supply {
	struct xt_query_supply *next;
	struct xt_meter *meter;
	struct xt_pool *pool;
	size_t activated; /* one more than the layout that was last activated through this context */
	ze_command_list_handle_t never_run; /* under the device's lock, as is its count */
	unsigned never_run_count;
	size_t store_count;
	struct xt_query_store stores[];
};

struct xt_query {
	struct xt_query *older, *newer; /* `newer` also chains the spare ones */
	struct xt_query_supply *supply;
	struct xt_meter *meter;           /* the supply's, which the launching thread keeps in its cache */
	zet_metric_query_handle_t handle; /* NULL once the driver's query is destroyed */
	size_t layout;                    /* that its pool was made for */
	size_t counts_for;                /* the layout of its latest run */
	struct xt_kernel_tally *tally;
	size_t raw_size;                 /* under the device's lock; 0 until it is known */
	_Atomic(ze_event_handle_t) done; /* set once its end has been appended */
	struct xt_timer *reached; /* signalled just before its start; NULL unless it may wait long for that */
	bool has_begun, is_recorded, is_listed, is_reusable;
	bool follows_unfinished_run; /* so `done` may tell of that one */
	bool is_stale;           /* under the device's lock: it could not be made ready for its next run */
	struct xt_sample *early; /* under the device's lock: read before its kernel was */
};

static inline void xt_meter_lock_with_device(struct xt_meter *meter)
{
	pthread_mutex_lock(&meter->device->base.lock);
	pthread_mutex_lock(&meter->lock);
}

static inline void xt_meter_unlock_with_device(struct xt_meter *meter)
{
	pthread_mutex_unlock(&meter->lock);
	pthread_mutex_unlock(&meter->device->base.lock);
}

/* Gives the pool a supply, and sets its device up the first time. NULL without memory. */
struct xt_query_supply *xt_supply_open(struct xt_pool *pool);

/* Under the meter's lock: a query for the active layout, which is now open; NULL if the driver gives none. */
struct xt_query *xt_supply_take(struct xt_query_supply *supply, bool is_recorded);

/* Under both locks, for a recorded query that is about to run. */
void xt_query_reopen(struct xt_query *query, bool follows_unfinished_run);

/* Under the device's lock and the meter's: destroys the driver's queries and pools. */
void xt_supply_withdraw(struct xt_query_supply *supply);

/* Under both locks: reads the open queries that have ended. Returns whether none is open any more. */
bool xt_meter_drain(struct xt_meter *meter);

/* Under the meter's lock: a call that starts the counting has failed. One that has never worked is given up.
 */
void xt_meter_note_failure(struct xt_meter *meter, enum xt_function_id function, ze_result_t result);

/* Copies an ended query's data. A failure gives a sample that says why. */
struct xt_sample *xt_sample_read(struct xt_query *query);

/* These three are the pool's xt_query_ops. */
struct xt_sample *xt_query_read(struct xt_query *query);
void xt_query_release(struct xt_pool *pool, struct xt_query *query, bool is_idle);
void xt_queries_run(const struct xt_recording *recording, bool may_change_group, bool follows_unfinished_run);
