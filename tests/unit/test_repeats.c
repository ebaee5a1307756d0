#include "writer/events/repeats.h"

#include <stdio.h>

#include "tests/unit/harness.h"

static struct xt_repeats repeats;
static char room[1 << 16], plain_text[1 << 16], repeated_text[1 << 16];

/* Small numbers of few kinds come again and again, and there are more of them than places. */
TEST(a_kept_text_is_what_the_encoder_would_write)
{
	struct xt_json plain = {0}, repeated = {0};
	int64_t start = 0, used = 0;

	for (int round = 0; round < 200000; round++) {
		uint64_t words[XT_REPEAT_WORDS + 1];
		size_t count = xt_test_random(8) ? xt_test_random(4) : xt_test_random(XT_COUNT(words) + 1);
		uint32_t kind = xt_test_random(4);
		struct xt_value values[XT_COUNT(words) + 1], *at = values;

		for (size_t i = 0; i < count; i++) {
			words[i] = (uint64_t)xt_test_random(count < 4 ? 10 : 2) << 13 * xt_test_random(2);
			at = xt_put(at, XT_PLAIN("a key that is long enough for many not to fit"),
				    kind % 2 ? XT_VALUE_ADDRESS : XT_VALUE_UNSIGNED, words[i]);
		}
		start += xt_test_random(100000);

		struct xt_trace_event event = {.phase = XT_PHASE_SLICE,
					       .name = XT_PLAIN("name"),
					       .tid = kind,
					       .start = start,
					       .end = start + 5,
					       .values = values,
					       .values_end = at};
		struct xt_repeat *repeat = xt_repeat_find(&repeats, kind, words, count);
		const struct xt_json_parts *written = xt_repeat_text(repeat);

		if (!written)
			xt_repeat_keep(repeat, &event, kind >= 2, room);
		if (round % 2)
			event.values_end = xt_put(at, XT_PLAIN("own"), XT_VALUE_UNSIGNED, (uint64_t)round);
		*xt_json_write(&plain, plain_text, &event, false) = '\0';
		event.written = written;
		event.values = written ? at : values;
		*xt_json_write(&repeated, repeated_text, &event, false) = '\0';
		if (strcmp(plain_text, repeated_text) != 0)
			ck_abort_msg("%s is not %s", repeated_text, plain_text);
		used += written != NULL;
	}
	ck_assert_int_gt(used, 50000);
}

TEST(times_share_their_first_digits_only_where_those_are_the_same)
{
	struct xt_json json = {0};

	for (int round = 0; round < 100000; round++) {
		int64_t period = (int64_t)xt_test_random(3) << xt_test_random(3) * 15;
		int64_t start =
			period * 10000000 + (round % 2 ? xt_test_random(2000) : 9999999 - xt_test_random(2));
		char expected[64];

		*xt_json_write(&json, room,
			       &(struct xt_trace_event){.phase = XT_PHASE_INSTANT, .start = start}, false) =
			'\0';
		snprintf(expected, sizeof expected, "\"ts\":%ld.%03ld,", start / 1000, start % 1000);
		if (!strstr(room, expected))
			ck_abort_msg("%s lacks %s", room, expected);
	}
}
