#include "event.h"

#include <sched.h>

const char *const event_kind_names[EVENT_KINDS] = {
	"plain",
	"device_only",
	"ipc",
	"timestamp",
	"mapped_timestamp",
	"counter",
	"counter_extension",
	"counter_pool",
	"counter_timestamp",
	"counter_pool_timestamp",
	"counter_host_timestamp",
};

static const ze_event_pool_flags_t pool_flags[EVENT_KINDS] = {
	[EVENT_IPC] = ZE_EVENT_POOL_FLAG_IPC,
	[EVENT_TIMESTAMP] = ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP,
	[EVENT_MAPPED_TIMESTAMP] = ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP,
	[EVENT_COUNTER_POOL_TIMESTAMP] = ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP,
};

static const ze_event_counter_based_flags_t counter_flags[EVENT_KINDS] = {
	[EVENT_COUNTER_TIMESTAMP] = ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP,
	[EVENT_COUNTER_HOST_TIMESTAMP] = ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP,
};

unsigned event_kind_count(void)
{
	return gpu.is_simulated ? EVENT_KINDS : EVENT_COUNTER_HOST_TIMESTAMP;
}

bool event_kind_is_counter(enum event_kind kind)
{
	return kind >= EVENT_COUNTER;
}

static ze_event_handle_t create_in(ze_event_pool_handle_t pool, uint32_t index, ze_event_scope_flags_t scope)
{
	ze_event_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .index = index, .signal = scope};
	ze_event_handle_t event;

	ZE(zeEventCreate(pool, &desc, &event));
	return event;
}

ze_event_handle_t event_in(ze_event_pool_handle_t pool, uint32_t index)
{
	return create_in(pool, index, ZE_EVENT_SCOPE_FLAG_HOST);
}

static void create_pooled(const struct gpu *on, enum event_kind kind, struct event *event)
{
	ze_event_pool_counter_based_exp_desc_t counter = {
		.stype = ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC,
		.flags = ZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_IMMEDIATE |
			 ZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_NON_IMMEDIATE};
	ze_event_pool_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
				     .pNext = event->is_counter ? &counter : NULL,
				     .flags = pool_flags[kind] |
					      (event->is_host_visible ? ZE_EVENT_POOL_FLAG_HOST_VISIBLE : 0),
				     .count = 1};

	ZE(zeEventPoolCreate(on->context, &desc, 0, NULL, &event->pool));
	event->handle =
		create_in(event->pool, 0,
			  event->is_host_visible ? ZE_EVENT_SCOPE_FLAG_HOST : ZE_EVENT_SCOPE_FLAG_DEVICE);
}

struct event event_create(const struct gpu *on, enum event_kind kind)
{
	struct event event = {.is_counter = event_kind_is_counter(kind),
			      .has_timestamps = strstr(event_kind_names[kind], "timestamp"),
			      .is_host_visible = kind != EVENT_DEVICE_ONLY};
	ze_event_counter_based_desc_t desc = {
		.stype = ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_DESC,
		.flags = ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE | ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE |
			 ZE_EVENT_COUNTER_BASED_FLAG_HOST_VISIBLE | counter_flags[kind],
		.signal = ZE_EVENT_SCOPE_FLAG_HOST};
	enum { EXTENSION_STYPE = 0x3001c };

	if (!event.is_counter || kind == EVENT_COUNTER_POOL || kind == EVENT_COUNTER_POOL_TIMESTAMP) {
		create_pooled(on, kind, &event);
	} else if (kind == EVENT_COUNTER) {
		ZE(NEWER(zeEventCounterBasedCreate)(on->context, on->device, &desc, &event.handle));
	} else {
		desc.stype = (ze_structure_type_t)EXTENSION_STYPE;
		ZE(EXTENSION(zexCounterBasedEventCreate2)(on->context, on->device, &desc, &event.handle));
	}
	return event;
}

void event_destroy(const struct event *event)
{
	ZE(zeEventDestroy(event->handle));
	if (event->pool)
		ZE(zeEventPoolDestroy(event->pool));
}

ze_event_handle_t plain_event(void)
{
	return event_create(&gpu, EVENT_PLAIN).handle;
}

void event_poll(ze_event_handle_t event)
{
	ze_result_t status;

	while ((status = zeEventQueryStatus(event)) == ZE_RESULT_NOT_READY)
		sched_yield();
	ZE(status);
}

void report_timestamps(const struct gpu *on, const ze_kernel_timestamp_result_t *stamps, uint32_t groups)
{
	ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};
	uint32_t ticks = stamps->global.kernelEnd - stamps->global.kernelStart;

	ZE(zeDeviceGetProperties(on->device, &properties));
	fact("own_timestamps", "\"groups\":%u,\"ns\":%.0f", groups,
	     ticks * 1e9 / (double)properties.timerResolution);
}

void event_report_timestamps(const struct gpu *on, const struct event *event, uint32_t groups)
{
	ze_kernel_timestamp_result_t stamps;

	if (!event->has_timestamps)
		return;
	ZE(zeEventQueryKernelTimestamp(event->handle, &stamps));
	report_timestamps(on, &stamps, groups);
}
