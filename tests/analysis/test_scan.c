/* The JSON reader, held against Jansson. */
#include <inttypes.h>
#include <jansson.h>

#include "common/text.h"
#include "tests/unit/harness.h"
#include "tools/analysis/read/json_text.h"
#include "tools/analysis/read/json_values.h"
#include "tools/analysis/read/reader.h"
#include "writer/formats/json.h"

enum { TEXT_SIZE = 4096, ROUNDS = 20000 };

/* Negative if it is refused. */
static int64_t ns_of(const char *text)
{
	int64_t ns;

	return xt_parse_microseconds(text, text + strlen(text), &ns) && ns >= 0 ? ns : -1;
}

static void add_random_value(char *text, int depth)
{
	static const char *const scalars[] = {"0",
					      "-12",
					      "1.5e-3",
					      "12.345",
					      "-0.125",
					      "9223372036854775807",
					      "-9223372036854775807",
					      "2.5E-1",
					      "true",
					      "false",
					      "null",
					      "\"\"",
					      "\"a\\\"b\\\\\"",
					      "\"\\u00e9\\n\"",
					      "\"é😀\"",
					      "\"\\ud83d\\ude00\"",
					      "\"seventeen letters, } and ] more\""};
	static const char *const spaces[] = {"", "", "", " ", "\r\n\t"};
	unsigned kind = xt_test_random(depth < 3 ? 4 : 2);

	if (kind < 2) {
		xt_append(text, TEXT_SIZE, "%s", scalars[xt_test_random(XT_COUNT(scalars))]);
		return;
	}
	xt_append(text, TEXT_SIZE, "%c", kind == 2 ? '[' : '{');
	for (unsigned i = 0, count = xt_test_random(4); i < count; i++) {
		xt_append(text, TEXT_SIZE, "%s%s", i ? "," : "", spaces[xt_test_random(XT_COUNT(spaces))]);
		if (kind == 3)
			xt_append(text, TEXT_SIZE, "\"k%u\"%s:", i, spaces[xt_test_random(XT_COUNT(spaces))]);
		add_random_value(text, depth + 1);
	}
	xt_append(text, TEXT_SIZE, "%c", kind == 2 ? ']' : '}');
}

/* The value as the tracer's encoder writes it again, or NULL if it is refused. */
static const char *written_again(char *text)
{
	static char out[8 * TEXT_SIZE];
	struct xt_parser parser = {0};
	struct xt_value_list list = {0};
	const char *end = xt_parse_value(&parser, xt_parse_space(&parser, text), XT_PLAIN("v"), &list);
	bool is_accepted = end && !*xt_parse_space(&parser, end);

	if (is_accepted) {
		xt_unescape(&list);
		*xt_json_write_object(out, list.items, list.items + list.count) = '\0';
	}
	free(list.items);
	return is_accepted ? out : NULL;
}

TEST(valid_json_is_written_again_as_the_same_value)
{
	for (int round = 0; round < ROUNDS; round++) {
		char text[TEXT_SIZE + XT_WINDOW_PADDING] = "";

		add_random_value(text, 0);

		json_t *expected = json_loads(text, JSON_DECODE_ANY, NULL);
		const char *again = written_again(text) ?: "";
		json_t *loaded = json_loads(again, 0, NULL);

		if (!json_equal(expected, json_object_get(loaded, "v")))
			ck_abort_msg("%s became %s", json_dumps(expected, JSON_ENCODE_ANY), again);
		json_decref(expected);
		json_decref(loaded);
	}
}

TEST(a_zero_or_half_a_pair_is_replaced)
{
	char text[TEXT_SIZE] = "\"a\\u0000\\ud83d\\u0041\\ude00\"";

	ck_assert_str_eq(written_again(text), "{\"v\":\"a\ufffd\ufffdA\ufffd\"}");
}

/* The parser leaves the meaning of text and the size of numbers to those who read them. */
TEST(damaged_json_is_judged_as_jansson_judges_it)
{
	static const char damage[] = "{}[]\",:\\ 0-.eux\n";

	for (int round = 0; round < ROUNDS; round++) {
		char text[TEXT_SIZE + XT_WINDOW_PADDING] = "";
		json_error_t error;

		add_random_value(text, 0);
		text[xt_test_random((unsigned)strlen(text))] = damage[xt_test_random(sizeof damage - 1)];

		json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
		bool is_about_meaning = !value && (json_error_code(&error) == json_error_invalid_utf8 ||
						   json_error_code(&error) == json_error_numeric_overflow ||
						   strstr(error.text, "Unicode"));

		if (!is_about_meaning && !written_again(text) != !value)
			ck_abort_msg("%s", text);
		json_decref(value);
	}
}

TEST(microseconds_are_read_to_the_nanosecond)
{
	for (int round = 0; round < ROUNDS; round++) {
		int64_t ns = ((int64_t)xt_test_random(1u << 31) << 31 | xt_test_random(1u << 31)) >>
			     xt_test_random(62);
		char plain[64], scientific[64];

		snprintf(plain, sizeof plain, "%" PRId64 ".%03" PRId64, ns / 1000, ns % 1000);
		snprintf(scientific, sizeof scientific, "0.%019" PRId64 "4999e16", ns);
		if (ns_of(plain) != ns || ns_of(scientific) != ns)
			ck_abort_msg("%s or %s", plain, scientific);
	}
	ck_assert_int_eq(ns_of("0.0015"), 2);
	ck_assert_int_eq(ns_of("1e-99999999999999999999"), 0);
}

TEST(what_is_no_time_is_refused)
{
	static const char *const texts[] = {"-1",     "5e15", "1e99999999999999999999", "null", "\"\"",
					    "\"1x\"", "[1]"};

	for (size_t i = 0; i < XT_COUNT(texts); i++)
		ck_assert_msg(ns_of(texts[i]) == -1, "%s", texts[i]);
}

static int count_events(const char *text, size_t size, size_t padding, bool *is_cut)
{
	FILE *file = fopen("trace", "w");
	struct xt_reader reader;
	int count = 0, status;

	fprintf(file, "%*s%.*s", (int)padding, "", (int)size, text);
	fclose(file);
	ck_assert_int_eq(xt_reader_open(&reader, "trace"), 0);
	while ((status = xt_reader_next(&reader)) > 0)
		count++;
	*is_cut = reader.file.is_cut;
	xt_reader_close(&reader);
	return status < 0 ? -1 : count;
}

static const char sample[] =
	"{\"n\":125,\"traceEvents\":[{\"ph\":\"M\"},\n"
	"{\"ph\":\"X\",\"ts\":-0.0,\"dur\":1e1,\"args\":{\"a\":[true,null,\"\\u00e9é\"]}} ], \"z\": false}";

TEST(a_trace_cut_anywhere_gives_the_events_before_the_cut)
{
	size_t first_end = (size_t)(strstr(sample, ",\n") - sample),
	       second_end = (size_t)(strstr(sample, " ]") - sample);
	bool is_cut;

	for (size_t size = first_end; size < sizeof sample; size++) {
		ck_assert_int_eq(count_events(sample, size, 0, &is_cut), 1 + (size >= second_end));
		ck_assert(is_cut == (size < sizeof sample - 1));
	}
}

TEST(a_read_may_end_anywhere_in_a_trace)
{
	bool is_cut;

	for (size_t inside = 0; inside < sizeof sample; inside++) {
		ck_assert_int_eq(count_events(sample, sizeof sample - 1, XT_READ_SIZE - inside, &is_cut), 2);
		ck_assert(!is_cut);
	}
}
