/* The tracer's summary, which is written many times on its way. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/analysis/events.h"
#include "tests/unit/harness.h"
#include "tools/analysis/base/heap.h"
#include "tools/analysis/summary/live.h"

enum { STEPS = 6000 };

static void add(const char *category, const char *name, int64_t start, int64_t ns,
		const struct xt_value *values, const struct xt_value *end)
{
	struct xt_trace_event event = event_of(category, name, start, ns, values, end);

	xt_live_summarizer.add(&event);
}

static unsigned disorder;

/* Work comes late and perhaps out of order, and memory is freed long after it was allocated. */
static void add_step(unsigned step, unsigned random, unsigned name_count)
{
	int64_t start = 1000 * (int64_t)step;
	struct xt_value values[8], *at = xt_put(values, XT_PLAIN("correlation"), XT_VALUE_UNSIGNED, step);
	char name[512];

	snprintf(name, sizeof name, "%0*u", name_count > 100 ? 500 : 1, random % name_count);
	add("xpu_driver", "zeCommandListAppendLaunchKernel", start, 100, values, at);
	add("user_annotation", name, start, 900, NULL, NULL);
	at = xt_put(values, XT_PLAIN("correlation"), XT_VALUE_UNSIGNED, step ^ disorder);
	at = xt_put(at, XT_PLAIN("device"), XT_VALUE_UNSIGNED, random % 3);
	add("kernel", name, 1000 * (int64_t)(step ^ disorder) + 200, random % 5000, values, at);
	if (step % 100 == 0) { /* an older kernel, whose call never comes */
		at = xt_put(values, XT_PLAIN("correlation"), XT_VALUE_UNSIGNED, 2 * STEPS + step);
		at = xt_put(at, XT_PLAIN("device"), XT_VALUE_UNSIGNED, 3);
		add("kernel", name, start - 50000, 300, values, at);
	}
	at = xt_put(values, XT_PLAIN("ptr"), XT_VALUE_ADDRESS, 1 + random % 1000);
	at = xt_put(at, XT_PLAIN("size"), XT_VALUE_UNSIGNED, random);
	add("xpu_driver", random % 4 ? "zeMemAllocDevice" : "zeMemFree", start + 200, 100, values, at);
}

/* Returns room for its text, which the caller frees. */
static char *begin_summary(void)
{
	struct xt_value format;

	ck_assert_int_eq(xt_live_summarizer.begin(), 0);
	add("", "xputrace", 0, 0, &format, xt_put(&format, XT_PLAIN("format"), XT_VALUE_UNSIGNED, 1));
	return malloc(XT_SUMMARIZER_ROOM);
}

static char *summarize(const unsigned *randoms, unsigned name_count, unsigned period)
{
	char *text = begin_summary(), *end = text;

	for (unsigned step = 1; step <= STEPS; step++) {
		add_step(step, randoms[step - 1], name_count);
		if (step % period == 0)
			ck_assert_int_eq(xt_live_summarizer.write(text, &end), 0);
	}
	xt_heap_use(NULL);
	*end = '\0';
	return text;
}

TEST_LOOP(updates_do_not_change_the_result, 3)
{
	unsigned randoms[STEPS], name_count = _i == 1 ? 5000 : 5;

	disorder = _i == 2 ? 0 : 7;
	for (int i = 0; i < STEPS; i++)
		randoms[i] = xt_test_random(1 << 20);

	char *once = summarize(randoms, name_count, STEPS),
	     *often = summarize(randoms, name_count, _i == 1 ? 2000 : 250);

	ck_assert(strcmp(once, often) == 0);
	ck_assert_uint_lt(strlen(once), 1000000);
	ck_assert_int_eq(strstr(once, "\"is_folded\":true") != NULL, _i == 1);
	ck_assert_ptr_nonnull(strstr(once, "\"peak_bytes\":"));
	free(once);
	free(often);
}

/* As the writer does with `notes`: a call with a note is only its times, and a kernel lacks its description.
 */
static void add_alike(unsigned step, unsigned random, const void *notes[2][8])
{
	static const char *const calls[] = {"zeKernelSetArgumentValue", "zeCommandListHostSynchronize"};
	unsigned kind = random % 8;
	int64_t start = 1000 * (int64_t)step;
	struct xt_value values[16], *at = values;
	struct xt_trace_event event =
		event_of("xpu_driver", calls[kind % 2], start, random % 900, NULL, NULL);

	event.tid = 1 + kind / 2;
	event.rows = notes ? &notes[0][kind] : NULL;
	if (notes && *event.rows)
		xt_live_summarizer.add_call_again(*event.rows, event.start, event.end);
	else
		xt_live_summarizer.add(&event);

	if (!notes || !notes[1][kind]) {
		at = xt_put(at, XT_PLAIN("device"), XT_VALUE_UNSIGNED, kind / 4);
		at = xt_put(at, XT_PLAIN("simd"), XT_VALUE_UNSIGNED, 8 + kind);
		at = xt_put(at, XT_PLAIN("spill_bytes"), XT_VALUE_UNSIGNED, kind & 2);
		at = xt_put(at, XT_PLAIN("aot"), XT_VALUE_BOOL, kind == 3);
		at = xt_put(at, XT_PLAIN("stream"), XT_VALUE_UNSIGNED, kind / 4);
	}
	at = xt_put(at, XT_PLAIN("kernel_id"), XT_VALUE_UNSIGNED, step);
	at = xt_put(at, XT_PLAIN("since_submit"), XT_VALUE_DURATION, 2000);
	if (step % 4) {
		at = xt_put(at, XT_PLAIN("waited_for"), XT_VALUE_ARRAY, 0);
		at = xt_put_end(xt_put(at, XT_NO_KEY, XT_VALUE_UNSIGNED, step - 1), XT_VALUE_ARRAY);
	}
	at = xt_put(at, XT_PLAIN("correlation"), XT_VALUE_UNSIGNED, step);
	event = event_of("kernel", kind % 2 ? "odd" : "even", start + 200, random % 700, values, at);
	event.rows = notes ? &notes[1][kind] : NULL;
	xt_live_summarizer.add(&event);
}

TEST(noted_rows_do_not_change_the_result)
{
	const void *notes[2][8] = {0};
	unsigned randoms[STEPS];
	char *texts[2];

	for (int i = 0; i < STEPS; i++)
		randoms[i] = xt_test_random(1 << 20);
	for (int has_notes = 0; has_notes < 2; has_notes++) {
		char *end = texts[has_notes] = begin_summary();

		for (unsigned step = 1; step <= STEPS; step++) {
			add_alike(step, randoms[step - 1], has_notes ? notes : NULL);
			if (step % 1000 == 0)
				ck_assert_int_eq(xt_live_summarizer.write(texts[has_notes], &end), 0);
		}
		xt_heap_use(NULL);
		*end = '\0';
	}
	ck_assert(notes[0][7] && notes[1][7]);
	ck_assert_ptr_nonnull(strstr(texts[0], "\"odd\""));
	ck_assert(strcmp(texts[0], texts[1]) == 0);
	free(texts[0]);
	free(texts[1]);
}
