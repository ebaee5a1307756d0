/* The parts of the elapsed time, against a count of every nanosecond. */
#include "tests/unit/harness.h"
#include "tools/analysis/tally/timeline.h"

enum { LENGTH = 400, SPANS = 24 };

static const struct {
	enum xt_doing doing;
	enum xt_part part;
} precedence[] = {
	{XT_DOING_KERNEL, XT_PART_DEVICE},
	{XT_DOING_TRANSFER, XT_PART_COPIES},
	{XT_DOING_COLLECTIVE, XT_PART_COMMUNICATION},
	{XT_DOING_TRACER, XT_PART_TRACER},
	{XT_DOING_BUILD, XT_PART_COMPILING},
	{XT_DOING_SUBMIT, XT_PART_HOST},
	{XT_DOING_QUEUED, XT_PART_WAITING},
	{XT_DOING_WAIT, XT_PART_WAITING},
	{XT_DOING_OTHER_CALL, XT_PART_HOST},
	{XT_DOING_RANGE, XT_PART_HOST},
};

static void add(struct xt_timeline *timeline, enum xt_doing doing, int64_t start, int64_t end)
{
	xt_timeline_add(timeline, &(struct xt_span){start, end, {"name"}, doing, 0});
}

TEST_LOOP(each_moment_goes_to_the_first_part_that_applies, 300)
{
	struct xt_timeline timeline = {0};
	struct xt_process process = {.last = LENGTH};
	int64_t expected[XT_PART_COUNT] = {0}, work_start = LENGTH, work_end = 0;
	size_t first[LENGTH];

	for (int at = 0; at < LENGTH; at++)
		first[at] = XT_COUNT(precedence) - 1;
	for (unsigned i = xt_test_random(SPANS); i > 0; i--) {
		size_t kind = xt_test_random(XT_COUNT(precedence));
		int64_t start = xt_test_random(LENGTH), end = xt_min(start + 1 + xt_test_random(60), LENGTH);

		add(&timeline, precedence[kind].doing, start, end);
		for (int64_t at = start; at < end; at++)
			first[at] = kind < first[at] ? kind : first[at];
		if (precedence[kind].doing < XT_DEVICE_DOINGS) {
			work_start = xt_min(work_start, start);
			work_end = xt_max(work_end, end);
		}
	}
	for (int at = 0; at < LENGTH; at++) {
		enum xt_part part = precedence[first[at]].part;

		if ((part == XT_PART_HOST || part == XT_PART_WAITING) && (at < work_start || at >= work_end))
			part = at < work_start ? XT_PART_STARTUP : XT_PART_SHUTDOWN;
		expected[part]++;
	}
	ck_assert(xt_timeline_finish(&timeline, &process));
	for (int part = 0; part < XT_PART_COUNT; part++)
		ck_assert_int_eq(process.elapsed.parts[part], expected[part]);
	ck_assert(xt_elapsed_fields.restore(&process.elapsed));
	xt_process_free(&process);
}

TEST(a_kernel_that_comes_after_any_number_of_calls_is_still_device_work)
{
	enum { CALLS = 10 * XT_COVERAGE_HELD, END = 10 * CALLS };
	struct xt_timeline timeline = {0};
	struct xt_process process = {.last = END + 1000};

	add(&timeline, XT_DOING_KERNEL, 0, 5);
	for (int64_t i = 1; i < CALLS; i++)
		add(&timeline, XT_DOING_OTHER_CALL, 10 * i, 10 * i + 3);
	ck_assert_uint_le(timeline.lanes[XT_LANE_CALLS].capacity, 2 * XT_COVERAGE_HELD);
	add(&timeline, XT_DOING_BUILD, END, END + 1000);
	add(&timeline, XT_DOING_KERNEL, 5, END);
	ck_assert(xt_timeline_finish(&timeline, &process));
	ck_assert_int_eq(process.elapsed.parts[XT_PART_DEVICE], END);
	ck_assert_int_eq(process.elapsed.parts[XT_PART_COMPILING], 1000);
	ck_assert(!process.elapsed.is_approximate);
	xt_process_free(&process);
}

TEST(a_wait_that_comes_after_any_number_of_kernels_puts_them_on_the_critical_path)
{
	enum { KERNELS = 10 * XT_COVERAGE_HELD, END = 10 * KERNELS };
	struct xt_timeline timeline = {0};
	struct xt_process process = {.last = END + 10};

	for (int64_t i = 0; i < KERNELS; i++)
		add(&timeline, XT_DOING_KERNEL, 10 * i, 10 * i + 10);
	add(&timeline, XT_DOING_WAIT, END / 4, END + 10);
	ck_assert(xt_timeline_finish(&timeline, &process));
	ck_assert_int_eq(process.elapsed.costs[XT_COST_KERNELS].critical_ns, END - END / 4);
	xt_process_free(&process);
}

TEST(work_that_comes_too_late_is_admitted)
{
	struct xt_timeline timeline = {0};
	struct xt_process process = {.last = 100 * XT_COVERAGE_HELD};

	for (int64_t i = 0; i < 3 * XT_COVERAGE_HELD; i++)
		add(&timeline, XT_DOING_KERNEL, 10 * i, 10 * i + 5);
	add(&timeline, XT_DOING_KERNEL, 5, 10);
	ck_assert(xt_timeline_finish(&timeline, &process));
	ck_assert(process.elapsed.is_approximate);
	xt_process_free(&process);
}
