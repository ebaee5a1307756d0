/* The trace's clock, a tool's, and the device's. Each fact gives its times beside CLOCK_MONOTONIC_RAW's. */
#include <inttypes.h>
#include <time.h>
#include <xputrace.h>

#include "route.h"

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t raw_now(void)
{
	return read_clock(CLOCK_MONOTONIC_RAW);
}

/* The narrowest of many readings between two of the raw clock. */
static void report_reading(void)
{
	uint64_t narrowest = UINT64_MAX, raw = 0, time = 0;

	for (int i = 0; i < 20; i++) {
		uint64_t before = raw_now(), now = xputrace_timestamp(), width = raw_now() - before;

		if (width < narrowest) {
			narrowest = width;
			raw = before + width / 2;
			time = now;
		}
	}
	fact("reading", "\"raw\":%" PRIu64 ",\"time\":%" PRIu64, raw, time);
}

SCENARIO(timestamps)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	report_reading();
	for (uint32_t i = 0; i < 20; i++) {
		launch(&route, 20 + i, NULL, NULL);
		route_wait(&route);
		report_reading();
	}
	for (clockid_t clock = 0; clock <= CLOCK_TAI; clock++) {
		if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC && clock != CLOCK_MONOTONIC_RAW &&
		    clock != CLOCK_BOOTTIME && clock != CLOCK_TAI)
			continue;

		uint64_t before = xputrace_timestamp(), now = read_clock(clock);

		fact("system", "\"clock\":%d,\"before\":%" PRIu64 ",\"now\":%" PRIu64 ",\"after\":%" PRIu64,
		     clock, before, now, xputrace_timestamp());
	}
}

static uint64_t epoch, ticks_per_ms;

static uint64_t tool_now(void)
{
	return epoch + (uint64_t)((unsigned __int128)raw_now() * ticks_per_ms / 1000000);
}

static uint64_t stopped_now(void)
{
	return 7;
}

static void report_records(void *user, const struct xputrace_record *records, size_t count)
{
	(void)user;
	for (const struct xputrace_record *record = records; record < records + count; record++)
		fact("record",
		     "\"groups\":%u,\"submitted\":%" PRIu64 ",\"start\":%" PRIu64 ",\"end\":%" PRIu64,
		     record->grid[0], record->submitted, record->start, record->end);
}

static void check_call_time(void *before, const struct xputrace_call *call)
{
	REQUIRE(call->time >= *(uint64_t *)before && call->time <= tool_now());
}

static void report_conversions(struct xputrace_clock *clock, const struct event *event, uint32_t groups)
{
	ze_kernel_timestamp_result_t stamps;
	uint64_t start, on_trace, back, ticks;

	ZE(zeEventQueryKernelTimestamp(event->handle, &stamps));
	REQUIRE(!xputrace_ticks_to_time(gpu.device, stamps.global.kernelStart, clock, &start));
	REQUIRE(!xputrace_convert_time(clock, start, NULL, &on_trace));
	REQUIRE(!xputrace_convert_time(NULL, on_trace, clock, &back));
	REQUIRE(!xputrace_time_to_ticks(clock, start, gpu.device, &ticks));
	fact("converted",
	     "\"groups\":%u,\"start\":%" PRIu64 ",\"on_trace\":%" PRIu64 ",\"back\":%" PRIu64
	     ",\"ticks_off\":%d",
	     groups, start, on_trace, back, (int32_t)(ticks - stamps.global.kernelStart));
}

/* tool_clock EPOCH TICKS_PER_MS. The clock is registered late, with a kernel in flight. */
SCENARIO(tool_clock)
{
	static uint64_t before_call;
	struct route route = route_open(&gpu, ROUTE_OUT_OF_ORDER);
	uint64_t unused;

	epoch = strtoull(argument(0), NULL, 10);
	ticks_per_ms = strtoull(argument(1), NULL, 10);
	launch(&route, 5000, NULL, NULL);

	uint64_t too_early = xputrace_timestamp(), too_early_for_tool = tool_now();
	struct xputrace_clock *clock = xputrace_clock_register(tool_now);
	struct xputrace_subscriber tool = {.version = XPUTRACE_API_VERSION,
					   .user = &before_call,
					   .clock = clock,
					   .on_begin = check_call_time,
					   .on_records = report_records};

	REQUIRE(!xputrace_clock_register(stopped_now) && !xputrace_clock_register(NULL));
	REQUIRE(xputrace_convert_time(NULL, too_early, clock, &unused) == -1);
	REQUIRE(xputrace_convert_time(clock, too_early_for_tool - 2, NULL, &unused) == -1);
	REQUIRE(xputrace_ticks_to_time(NULL, 1, clock, &unused) == -1);
	REQUIRE(!xputrace_subscribe(&tool) == (clock != NULL));
	for (uint32_t groups = 20; groups < 40; groups++) {
		struct event event = event_create(&gpu, EVENT_TIMESTAMP);

		before_call = tool_now();
		launch(&route, groups, event.handle, NULL);
		ZE(zeEventHostSynchronize(event.handle, FOREVER));
		if (clock)
			report_conversions(clock, &event, groups);
		usleep(groups % 5 ? 100 : 30000);
	}
	barrier(&route);
	route_wait(&route);
}
