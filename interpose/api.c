/* The functions of include/xputrace.h. Each leaves errno as it was. */
#include <errno.h>

#include "collector/core/control.h"
#include "collector/core/modes.h"
#include "collector/core/observation.h"
#include "collector/core/ranges.h"
#include "collector/core/session.h"
#include "collector/core/tool_clocks.h"
#include "collector/level_zero/objects/device.h"

static void restore_errno(const int *saved)
{
	errno = *saved;
}

#define ENTER()                                                                                              \
	__attribute__((cleanup(restore_errno), unused)) const int saved_errno = errno;                       \
	xt_session_prepare()

void xputrace_range_push(const char *name)
{
	xt_session_prepare_thread();
	xt_range_push(name, XT_OWNER_PROGRAM);
}

void xputrace_range_pop(void)
{
	xt_range_pop(XT_OWNER_PROGRAM);
}

void xputrace_mark(const char *name)
{
	xt_session_prepare_thread();
	xt_range_mark(name);
}

void xputrace_pause(void)
{
	ENTER();
	xt_modes_set_paused(true);
}

void xputrace_resume(void)
{
	ENTER();
	xt_modes_set_paused(false);
}

/* From a subscriber's callback it would wait for its own thread. */
void xputrace_flush(void)
{
	ENTER();
	if (xt_inside_tracer)
		return;

	int64_t start = xt_stamp();

	xt_control_flush();
	if (xt_self && !xt_is_idle)
		xt_buffer_add_overhead(&xt_self->buffer, XT_FLUSHED, (struct xt_span){start, xt_stamp()});
}

uint64_t xputrace_timestamp(void)
{
	xt_session_prepare();
	return xt_tool_clock_now(NULL);
}

struct xputrace_clock *xputrace_clock_register(uint64_t (*now)(void))
{
	ENTER();
	return now ? xt_tool_clock_register(now) : NULL;
}

int xputrace_convert_time(struct xputrace_clock *from, uint64_t time, struct xputrace_clock *to,
			  uint64_t *converted)
{
	ENTER();
	int64_t stamp;

	return xt_tool_clock_to_stamp(from, time, &stamp) && xt_tool_clock_from_stamp(to, stamp, converted)
		       ? 0
		       : -1;
}

static struct xt_device *find_device(ze_device_handle_t handle)
{
	struct xt_ze_device *device =
		handle && xt_session_is_running() ? xt_ze_device_get(handle, &(bool){false}) : NULL;

	return device ? &device->base : NULL;
}

int xputrace_ticks_to_time(void *handle, uint64_t ticks, struct xputrace_clock *to, uint64_t *time)
{
	ENTER();
	struct xt_device *device = find_device(handle);
	int64_t stamp;

	return device && xt_device_clock_to_stamp(&device->clock, ticks, &stamp) &&
			       xt_tool_clock_from_stamp(to, stamp, time)
		       ? 0
		       : -1;
}

int xputrace_time_to_ticks(struct xputrace_clock *from, uint64_t time, void *handle, uint64_t *ticks)
{
	ENTER();
	struct xt_device *device = find_device(handle);
	int64_t stamp;

	return device && xt_tool_clock_to_stamp(from, time, &stamp) &&
			       xt_device_clock_to_ticks(&device->clock, stamp, ticks)
		       ? 0
		       : -1;
}

int xputrace_subscribe(const struct xputrace_subscriber *subscriber)
{
	ENTER();
	return subscriber ? xt_subscribers_add(subscriber, "the program's subscriber") : -1;
}

void xputrace_walk_arguments(const struct xputrace_call *call,
			     void (*visit)(void *, const struct xputrace_value *), void *user)
{
	xt_walk_arguments((const struct xt_observation *)call, visit, user);
}
