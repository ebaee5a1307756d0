#include "writer/formats/json.h"

#include <jansson.h>
#include <math.h>

#include "tests/unit/harness.h"

static char out[4096];

static json_t *parse(const char *end)
{
	json_error_t error;
	json_t *value = json_loadb(out, (size_t)(end - out), JSON_DECODE_ANY, &error);

	ck_assert_msg(value, "%s in %.*s", error.text, (int)(end - out), out);
	return value;
}

TEST(valid_text_reads_back_unchanged)
{
	static const char *const pieces[] = {"a", "\"", "\\", "\x01",    "\n", "\x7f",
					     "é", "€",  "😀",  "\\u0041", NULL};
	char text[100];

	for (int i = 0; i < 2000; i++) {
		xt_test_random_text(text, sizeof text, pieces);

		char *end = xt_json_write_text(out, text, strlen(text));
		json_t *value = parse(end);

		ck_assert_ptr_null(memchr(out, 0x7f, (size_t)(end - out)));
		ck_assert_str_eq(json_string_value(value), text);
		json_decref(value);
	}
}

TEST(any_bytes_make_a_valid_string)
{
	static const char *const pieces[] = {"a",        "\xc0",     "\x80", "\xc3", "\xed\xa0",
					     "\xe0\x9f", "\xf4\x90", "\xbf", "\xff", "\xf0",
					     "\x9f",     "\xe2\x82", NULL};
	char text[40];

	for (int i = 0; i < 5000; i++) {
		xt_test_random_text(text, sizeof text, pieces);
		json_decref(parse(xt_json_write_text(out, text, strlen(text))));
	}

	json_t *value = parse(xt_json_write_text(out, "a\xff-\xc3", 4));

	ck_assert_str_eq(json_string_value(value), "a\uFFFD-\uFFFD");
	json_decref(value);
}

TEST(values_that_perfetto_would_corrupt_become_strings)
{
	struct xt_value values[8], *at = xt_put(values, XT_PLAIN("big"), XT_VALUE_UNSIGNED, UINT64_MAX);

	at = xt_put_real(at, xt_text_of_string("not \"a\" number"), NAN);
	at = xt_put_end(xt_put(at, XT_PLAIN("empty"), XT_VALUE_ARRAY, 0), XT_VALUE_ARRAY);

	struct xt_trace_event event = {.phase = XT_PHASE_SLICE,
				       .name = XT_PLAIN("k"),
				       .pid = 1,
				       .tid = 2,
				       .start = 1001,
				       .end = 1002,
				       .values = values,
				       .values_end = at};

	*xt_json_write(&(struct xt_json){0}, out, &event, true) = '\0';
	ck_assert_str_eq(
		out, "[{\"ph\":\"X\",\"name\":\"k\",\"pid\":1,\"tid\":2,\"ts\":1.001,\"dur\":0.001,\"args\":"
		     "{\"big\":\"0xffffffffffffffff\",\"not \\\"a\\\" number\":\"NaN\",\"empty\":[]}}");
}
