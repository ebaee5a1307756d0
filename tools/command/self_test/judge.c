#include "tools/command/self_test/judge.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/stamp.h"
#include "common/text.h"
#include "tools/analysis/support/rows.h"
#include "tools/command/commands.h"
#include "tools/command/self_test/evidence.h"

/* The driver reads a device's clock and the host's one after the other, which blurs where a kernel lies. */
enum { PLACE_SLACK_NS = 50 * XT_MICROSECOND };
/* A few ticks, and the drift that the tracer corrects and the program does not. */
enum { LENGTH_SLACK_NS = 200, LENGTH_SLACK_DIVISOR = 1000 };

#define NO_METRICS_NOTE "no metrics"

/* Returns false, as each function below does once it has settled the grade. */
__attribute__((format(printf, 3, 4))) static bool conclude(struct xt_outcome *outcome, enum xt_grade grade,
							   const char *format, ...)
{
	char text[2 * XT_REMARK_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	outcome->grade = grade;
	xt_remark_quote(outcome->remark, text);
	return false;
}

static int by_start(const void *left, const void *right)
{
	const struct xt_kernel_span *a = left, *b = right;

	return XT_ORDER(a->groups, b->groups) ?: XT_ORDER(a->start_ns, b->start_ns);
}

static int by_end(const void *left, const void *right)
{
	const struct xt_kernel_span *a = left, *b = right;

	return XT_ORDER(a->groups, b->groups) ?: XT_ORDER(a->end_ns, b->end_ns);
}

static int by_value(const void *left, const void *right)
{
	return XT_ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

static void sort(struct xt_kernel_spans *spans, int (*compare)(const void *, const void *))
{
	if (spans->count)
		qsort(spans->items, spans->count, sizeof *spans->items, compare);
}

static bool ends_alike(struct xt_outcome *outcome, const struct xt_check *check,
		       const struct xt_trial *untraced, const struct xt_trial *traced)
{
	/* `xputrace run` refuses a group that the device lacks. */
	if (check->kind == XT_CHECK_METRICS && traced->exit_status == XT_EXIT_USAGE)
		return conclude(outcome, XT_SKIPPED, "%s", traced->failure);
	if (*traced->failure)
		return conclude(outcome, XT_FAILED, "only when traced: %s", traced->failure);

	char *expected = xt_trial_read(untraced, "stdout"), *output = xt_trial_read(traced, "stdout");
	bool is_same = !strcmp(expected ?: "", output ?: "");

	free(expected);
	free(output);
	return is_same || conclude(outcome, XT_FAILED, "the program prints something else when traced");
}

static bool says_no_metrics(const struct xt_trace_contents *trace)
{
	return trace->note && xt_starts_with(trace->note, NO_METRICS_NOTE);
}

static bool is_whole(struct xt_outcome *outcome, const struct xt_trace_contents *trace)
{
	const char *note = says_no_metrics(trace) ? NULL : trace->note, *reason;
	json_t *count;

	if (!trace->summary)
		return conclude(outcome, XT_FAILED, "the trace has no summary");
	json_object_foreach(json_object_get(trace->summary, "lost"), reason, count)
	{
		if (json_integer_value(count))
			return conclude(outcome, XT_FAILED, "%lld lost as %s%s%s", json_integer_value(count),
					reason, note ? "; " : "", note ?: "");
	}
	return !note || conclude(outcome, XT_FAILED, "the tracer warns: %s", note);
}

static bool agree(struct xt_outcome *outcome, const char *what, size_t in_program, size_t in_trace)
{
	return in_program == in_trace ||
	       conclude(outcome, XT_FAILED, "the program made %zu %s, the trace has %zu", in_program, what,
			in_trace);
}

/* Among kernels of one size, the nth to start follows the nth submission, and the nth to end precedes the nth
 * end of a wait, however they overlap. The two lists are equally long. */
static bool lie_in_place(struct xt_outcome *outcome, int device, struct xt_kernel_spans *runs,
			 struct xt_kernel_spans *kernels)
{
	sort(runs, by_start);
	sort(kernels, by_start);
	for (size_t i = 0; i < runs->count; i++) {
		const struct xt_kernel_span *run = &runs->items[i], *kernel = &kernels->items[i];

		if (kernel->groups != run->groups)
			return conclude(outcome, XT_FAILED,
					"a kernel of %" PRId64 " groups is shown with %" PRId64, run->groups,
					kernel->groups);
		if (xt_get_integer(kernel->args, "device") != device)
			return conclude(outcome, XT_FAILED, "a kernel is shown on GPU %" PRId64,
					xt_get_integer(kernel->args, "device"));
		if (kernel->start_ns < run->start_ns - PLACE_SLACK_NS)
			return conclude(outcome, XT_FAILED,
					"a kernel starts %" PRId64 " us before its submission",
					(run->start_ns - kernel->start_ns) / XT_MICROSECOND);
	}
	sort(runs, by_end);
	sort(kernels, by_end);
	for (size_t i = 0; i < runs->count; i++) {
		int64_t late_ns = kernels->items[i].end_ns - runs->items[i].end_ns;

		if (late_ns > PLACE_SLACK_NS)
			return conclude(outcome, XT_FAILED,
					"a kernel ends %" PRId64 " us after the wait for it",
					late_ns / XT_MICROSECOND);
	}
	return true;
}

static bool last_as_read(struct xt_outcome *outcome, const struct xt_kernel_spans *readings,
			 const struct xt_kernel_spans *kernels)
{
	for (size_t i = 0; i < readings->count; i++) {
		const struct xt_kernel_span *reading = &readings->items[i];
		int64_t least_ns = INT64_MAX;

		for (size_t j = 0; j < kernels->count; j++) {
			const struct xt_kernel_span *kernel = &kernels->items[j];
			int64_t off_ns = llabs(kernel->end_ns - kernel->start_ns - reading->end_ns);

			if (kernel->groups == reading->groups && off_ns < least_ns)
				least_ns = off_ns;
		}
		if (least_ns > LENGTH_SLACK_NS + reading->end_ns / LENGTH_SLACK_DIVISOR)
			return conclude(outcome, XT_FAILED,
					"the program timed a kernel at %" PRId64
					" ns, and the trace is %" PRId64 " ns off",
					reading->end_ns, least_ns);
	}
	return true;
}

/* A query encloses its kernel, but a card's time is its tiles' mean. One of the two metrics is enough. */
static bool has_sound_metrics(struct xt_outcome *outcome, const struct xt_kernel_span *kernel)
{
	const json_t *metrics = json_object_get(kernel->args, "metrics");
	const json_t *groups = json_object_get(metrics, "GPGPU_THREADGROUP_COUNT");
	const json_t *busy = json_object_get(metrics, "GpuTime");
	double busy_ns = json_number_value(busy);
	int64_t length_ns = kernel->end_ns - kernel->start_ns;

	if (!busy && !groups)
		return conclude(outcome, XT_FAILED,
				"a kernel has neither GpuTime nor a count of work groups");
	if (busy && 2 * busy_ns < (double)length_ns)
		return conclude(outcome, XT_FAILED, "GpuTime is %.0f ns for a kernel of %" PRId64 " ns",
				busy_ns, length_ns);
	if (groups && json_number_value(groups) != (double)kernel->groups)
		return conclude(outcome, XT_FAILED, "%.0f work groups are counted for a kernel of %" PRId64,
				json_number_value(groups), kernel->groups);
	return true;
}

static void judge_metrics(struct xt_outcome *outcome, const struct xt_trace_contents *trace)
{
	bool goes_on = !says_no_metrics(trace) || conclude(outcome, XT_SKIPPED, "%s", trace->note);

	for (size_t i = 0; goes_on && i < trace->kernels.count; i++)
		goes_on = has_sound_metrics(outcome, &trace->kernels.items[i]);
}

struct pace {
	double launch_us; /* the median from one launch to the next */
	double total_ms;
};

/* For one list's runs in the order of submission. */
static struct pace pace_of(const struct xt_kernel_spans *runs)
{
	if (runs->count < 2)
		return (struct pace){0};

	int64_t gaps[runs->count - 1];

	for (size_t i = 0; i < XT_COUNT(gaps); i++)
		gaps[i] = runs->items[i + 1].start_ns - runs->items[i].start_ns;
	qsort(gaps, XT_COUNT(gaps), sizeof *gaps, by_value);

	int64_t median_ns = gaps[XT_COUNT(gaps) / 2];
	int64_t total_ns = runs->items[runs->count - 1].end_ns - runs->items[0].start_ns;

	return (struct pace){(double)median_ns / XT_MICROSECOND, (double)total_ns / XT_MILLISECOND};
}

static void report_overhead(struct xt_outcome *outcome, const struct xt_trial *untraced, struct pace traced)
{
	struct xt_account account;

	if (xt_account_read(&account, untraced, outcome->remark)) {
		struct pace plain = pace_of(&account.runs);

		conclude(outcome, XT_PASSED, "median launch %.2f -> %.2f us, %zu kernels %.1f -> %.1f ms",
			 plain.launch_us, traced.launch_us, account.runs.count, plain.total_ms,
			 traced.total_ms);
	} else {
		outcome->grade = XT_FAILED;
	}
	xt_account_free(&account);
}

static bool tells_the_same(struct xt_outcome *outcome, const struct xt_check *check, int device,
			   struct xt_account *account, struct xt_trace_contents *trace)
{
	outcome->kernels = account->runs.count;
	outcome->readings = account->readings.count;
	outcome->transfers = check->transfers;
	if (!outcome->kernels && !outcome->transfers)
		return conclude(outcome, XT_SKIPPED, "the program ran nothing");
	return is_whole(outcome, trace) && agree(outcome, "launch calls", account->appends, trace->appends) &&
	       agree(outcome, "kernel runs", account->runs.count, trace->kernels.count) &&
	       agree(outcome, "copies and fills", check->transfers, trace->transfers) &&
	       lie_in_place(outcome, device, &account->runs, &trace->kernels) &&
	       last_as_read(outcome, &account->readings, &trace->kernels);
}

void xt_judge(struct xt_outcome *outcome, const struct xt_check *check, int device,
	      const struct xt_trial *untraced, const struct xt_trial *traced)
{
	struct xt_account account;
	struct xt_trace_contents trace = {0};

	if (!ends_alike(outcome, check, untraced, traced))
		return;
	if (xt_account_read(&account, traced, outcome->remark) &&
	    xt_trace_contents_read(&trace, traced, outcome->remark)) {
		/* Before the comparison reorders the runs. */
		struct pace pace = pace_of(&account.runs);
		bool is_same = tells_the_same(outcome, check, device, &account, &trace);

		if (is_same && check->kind == XT_CHECK_METRICS)
			judge_metrics(outcome, &trace);
		if (is_same && check->kind == XT_CHECK_OVERHEAD)
			report_overhead(outcome, untraced, pace);
	} else {
		outcome->grade = XT_FAILED;
	}
	xt_account_free(&account);
	xt_trace_contents_free(&trace);
}
