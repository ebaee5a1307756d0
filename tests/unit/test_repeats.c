#include "writer/events/repeats.h"

#include <stdio.h>

#include "tests/unit/harness.h"
#include "writer/formats/format.h"

static struct xt_repeats repeats;
static char room[1 << 16], plain_text[1 << 16], repeated_text[1 << 16];

/* Small numbers of few kinds come again and again, and there are more of them than places. Every other event
 * has a text of its own, so that Perfetto's format runs out of ids. Returns how often it did. */
static uint64_t compare_with_and_without(enum xt_format_kind format)
{
	struct xt_format plain, repeated;
	int64_t start = 0, used = 0;

	memset(&repeats, 0, sizeof repeats);
	ck_assert_int_eq(xt_format_open(&plain, format, "", 1), 0);
	ck_assert_int_eq(xt_format_open(&repeated, format, "", 1), 0);
	for (int round = 0; round < 300000; round++) {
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
		struct xt_repeat *repeat = xt_repeat_find(
			&repeats, (struct xt_repeat_key){repeated.restarts, kind, words, count});
		const struct xt_encoded_parts *written = xt_repeat_text(repeat);
		char own[16];

		snprintf(own, sizeof own, "%d", round);
		if (repeat && !written)
			xt_format_encode_parts(&repeated, &repeat->parts, &event, kind >= 2, room);
		if (round % 2)
			event.values_end = xt_put_text(at, XT_PLAIN("own"), xt_text_of_string(own));

		char *plain_end = xt_format_encode(&plain, plain_text, &event, false);

		event.written = written;
		event.values = written ? at : values;

		char *repeated_end = xt_format_encode(&repeated, repeated_text, &event, false);

		if (plain_end - plain_text != repeated_end - repeated_text ||
		    memcmp(plain_text, repeated_text, (size_t)(plain_end - plain_text)) != 0)
			ck_abort_msg("event %d differs", round);
		used += written != NULL;
	}
	ck_assert_int_gt(used, 50000);
	xt_format_close(&plain);
	xt_format_close(&repeated);
	return repeated.restarts;
}

TEST(kept_json_is_what_the_encoder_would_write)
{
	ck_assert_uint_eq(compare_with_and_without(XT_FORMAT_JSON), 0);
}

TEST(kept_protobuf_is_what_the_encoder_would_write_also_after_a_restart)
{
	ck_assert_uint_eq(compare_with_and_without(XT_FORMAT_PERFETTO), 2);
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
