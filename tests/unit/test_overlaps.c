/* Which queries count as overlapped, on a device whose ticks, stamps and nanoseconds are all the same. */
#include "collector/core/overlaps.h"

#include <stdlib.h>

#include "common/stamp.h"
#include "tests/unit/harness.h"

enum { SUBMITTED = 1000000, START = SUBMITTED + 50000, END = START + 10000 };

static struct xt_query_times query;

static size_t evaluate(struct xt_command *command, struct xt_metric_value *values,
		       struct xt_query_times *times)
{
	*values = (struct xt_metric_value){0};
	*times = query;
	return command->pending.work.kind == XT_WORK_KERNEL;
}

static bool read_clock(void *handle, uint64_t *host_ns, uint64_t *ticks)
{
	(void)handle;
	*host_ns = *ticks = 0;
	return false;
}

static const struct xt_device_ops ops = {.evaluate = evaluate};
static struct xt_device device = {.ops = &ops};

static void hold(struct xt_command *command, enum xt_work_kind kind, struct xt_span span)
{
	struct xt_stream *stream = xt_stream_create(&device, NULL, XT_STREAM_IMMEDIATE);

	stream->next_busy = device.busy_streams;
	device.busy_streams = stream;
	*command = (struct xt_command){.stream = stream,
				       .pending.work = {.kind = kind, .submitted = SUBMITTED},
				       .tick_count = 1,
				       .ticks = {{(uint64_t)span.start, (uint64_t)span.end}}};
	ck_assert(xt_overlaps_hold(command, &(struct xt_placing){.whole = span}));
}

static const struct {
	int64_t lead, length; /* of the query; without a lead its start is unknown */
	struct xt_span other;
	bool is_overlapped;
} cases[] = {
	/* A start that fits the length has no tolerance, and leaves the rest for after the kernel. */
	{2000, 15000, {SUBMITTED, START - 1950}, true},
	{2000, 15000, {SUBMITTED, START - 2050}, false},
	{2000, 15000, {END + 2500, END + 9000}, true},
	{2000, 15000, {END + 3100, END + 9000}, false},
	/* One that is too early for the length counts, unless it precedes the submission. */
	{9000, 11000, {SUBMITTED, START - 8950}, true},
	{9000, 11000, {SUBMITTED, START - 9050}, false},
	{90000, 11000, {SUBMITTED, START - 1100}, false},
	{90000, 11000, {SUBMITTED, START - 600}, true},
	/* With none, the spare time may lie on either side. */
	{0, 15000, {SUBMITTED, START - 4500}, true},
	{0, 15000, {END + 4500, END + 9000}, true},
	{0, 15000, {SUBMITTED, START - 5100}, false},
};

TEST(a_query_is_overlapped_by_just_the_work_that_may_lie_in_it)
{
	int fd;

	ck_assert_int_eq(xt_region_create(&fd), 0);
	xt_device_clock_init(&device.clock, read_clock, NULL, 0, XT_SECOND);
	ck_assert(xt_device_add(&device, &(struct xt_device_label){0}));
	device.clock.map.millisecond = XT_MILLISECOND;
	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
		struct xt_command kernel, fill;

		query = (struct xt_query_times){cases[i].lead ? (uint64_t)(START - cases[i].lead) : 0,
						(uint64_t)cases[i].length};
		device.past = (struct xt_past_work){0};
		hold(&kernel, XT_WORK_KERNEL, (struct xt_span){START, END});
		hold(&fill, XT_WORK_FILL, cases[i].other);
		free(xt_overlaps_release(fill.stream, INT64_MAX));

		struct xt_held *held = xt_overlaps_release(kernel.stream, INT64_MAX);

		ck_assert_msg((kernel.pending.work.metric_outcome == XT_GAP_OVERLAPPED) ==
				      cases[i].is_overlapped,
			      "case %zu", i);
		ck_assert_uint_eq(held->metric_count, !cases[i].is_overlapped);
		free(held);
		free(xt_overlaps_release(fill.stream, INT64_MAX));
		free(kernel.stream);
		free(fill.stream);
		device.busy_streams = NULL;
	}
}
