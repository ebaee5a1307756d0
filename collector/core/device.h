/* The devices in use. An API's own record of a device begins with one of these. */
#pragma once

#include <pthread.h>

#include "collector/core/device_clock.h"
#include "collector/core/reading.h"
#include "writer/region.h"

enum { XT_MAX_METRIC_VALUES = 1280, XT_PAST_STREAMS = 32 };

struct xt_command;
struct xt_device;
struct xt_stream;

/* A query's start on the metric clock, and its length on the tile that took longest. 0 if its group does not
 * say. */
struct xt_query_times {
	uint64_t begin_ns, length_ns;
};

/* What the harvester asks of the API that a device's work comes through. Each function may be NULL. */
struct xt_device_ops {
	enum xt_api_id api;
	size_t command_size; /* of the API's record, which begins with an xt_command */

	/* These three are under the device's lock. The first says whether one poll of this command shows that
	 * it and all earlier ones that hold up its stream are over. The last says whether it is known that
	 * the device has not come to the command's query. */
	bool (*ends_earlier)(const struct xt_command *command);
	void (*prefetch)(const struct xt_command *command);
	bool (*is_waiting)(const struct xt_command *command);

	/* May be NULL. Before at most XT_EMIT_BATCH settled commands are evaluated. */
	void (*prepare)(struct xt_command *const *commands, size_t count);

	/* Fills in at most XT_MAX_METRIC_VALUES for a settled command, returns how many, and notes the
	 * outcome in its work. */
	size_t (*evaluate)(struct xt_command *command, struct xt_metric_value *values,
			   struct xt_query_times *times);

	/* Before a command's record is used again, and before a stream is freed. */
	void (*clear_command)(struct xt_command *command);
	void (*clear_stream)(struct xt_stream *stream);

	/* After each pass over the device's streams. A thorough one comes about every 50 ms. */
	void (*after_pass)(struct xt_device *device, bool is_thorough);
};

/* See submitters.h. */
struct xt_submitters {
	pthread_mutex_t order_lock;  /* never waited for without a limit */
	atomic_bool is_overdue;      /* its holder has outlasted that limit */
	pthread_mutex_t urgent_lock; /* held by the thread that is to have it next */
	atomic_bool is_urgent;       /* there is one */
	atomic_bool is_activating;   /* a group has been activated, and no query has been submitted since */
	pthread_mutex_t lock;
	struct xt_stream *first;
};

/* See overlaps.h: the latest ends of the work that has been given back, at most one for each stream. */
struct xt_past_work {
	struct xt_past_end {
		uint32_t stream;
		int64_t end;
	} ends[XT_PAST_STREAMS];
};

struct xt_device {
	struct xt_device *next; /* a device stays in the list for good */
	const struct xt_device_ops *ops;
	int card; /* the same for the tiles of one card */
	xt_ref label_ref;
	struct xt_device_label *label;

	/* Held to read or settle this device's commands. Only calls that do not wait for the device are made
	 * under it. */
	_Alignas(64) pthread_mutex_t lock;

	_Alignas(64) _Atomic(struct xt_command *)
		incoming; /* the newest command that the harvester has not taken */

	struct xt_reading reading;

	_Alignas(64) struct xt_submitters submitters;

	/* The harvester's own, once the device is in the list. */
	_Alignas(64) struct xt_stream *busy_streams, **busy_end; /* the second is NULL at first */
	struct xt_command *untouched; /* what was `incoming` at the last pass; see reading.h */
	bool has_rate;
	struct xt_device_clock clock;
	struct xt_past_work past;
};

/* Whether any kernel may get a query for its metrics. */
extern atomic_bool xt_kernels_are_measured __attribute__((visibility("hidden")));

/* Puts a device in the list. It has its operations, its card and its clock. Returns false without memory. */
bool xt_device_add(struct xt_device *device, const struct xt_device_label *label);

/* The head of the list. */
struct xt_device *xt_devices_in_use(void);
unsigned xt_devices_in_use_count(void);

static inline bool xt_devices_share_a_tile(const struct xt_device *a, const struct xt_device *b)
{
	return a->card == b->card &&
	       (a->label->tile < 0 || b->label->tile < 0 || a->label->tile == b->label->tile);
}
