/* Every way to make an event. */
#pragma once

#include "app.h"

enum event_kind {
	EVENT_PLAIN,
	EVENT_DEVICE_ONLY,
	EVENT_IPC,
	EVENT_TIMESTAMP,
	EVENT_MAPPED_TIMESTAMP,
	EVENT_COUNTER,
	EVENT_COUNTER_EXTENSION,
	EVENT_COUNTER_POOL,
	EVENT_COUNTER_TIMESTAMP,
	EVENT_COUNTER_POOL_TIMESTAMP,
	EVENT_COUNTER_HOST_TIMESTAMP, /* Intel's driver crashes on launching with one */
	EVENT_KINDS
};

extern const char *const event_kind_names[EVENT_KINDS];

struct event {
	ze_event_handle_t handle;
	ze_event_pool_handle_t pool; /* its own, if it has one */
	bool is_counter, has_timestamps, is_host_visible;
};

/* How many of the kinds work on this driver. */
unsigned event_kind_count(void);
bool event_kind_is_counter(enum event_kind kind);
struct event event_create(const struct gpu *on, enum event_kind kind);
void event_destroy(const struct event *event);

/* For a scenario that needs only the handle, and keeps it to the end. */
ze_event_handle_t plain_event(void);
ze_event_handle_t event_in(ze_event_pool_handle_t pool, uint32_t index);

/* Polls until the event is signalled. */
void event_poll(ze_event_handle_t event);

/* Tells the checker how long the kernel of that many groups lasted, by the program's own reading. */
void report_timestamps(const struct gpu *on, const ze_kernel_timestamp_result_t *stamps, uint32_t groups);
/* Likewise from an event that is signalled. Does nothing if it has no timestamps. */
void event_report_timestamps(const struct gpu *on, const struct event *event, uint32_t groups);
