/* Intervals, nearest names and the custom group's file. */
#include <stdlib.h>

#include "common/metrics/group_file.h"
#include "common/metrics/nearest.h"
#include "common/metrics/request.h"
#include "common/quantity.h"
#include "common/text.h"
#include "tests/unit/harness.h"

enum { ROUNDS = 2000 };

static char fault[1024];

static int64_t interval(const char *text)
{
	int64_t ns = -1;

	*fault = '\0';

	int status = xt_parse_interval(text, true, "10us", "1s", &ns, fault, sizeof fault);

	ck_assert_int_eq(!status, !*fault);
	return ns;
}

TEST(an_interval_has_a_unit_and_lies_within_its_bounds)
{
	ck_assert_int_eq(interval("0.5"), -1);
	assert_contains(fault, "from 10us to 1s");
	for (int round = 0; round < ROUNDS; round++) {
		unsigned us = (round % 2 ? 0 : 999990) + xt_test_random(20);
		char text[32] = "";

		xt_append(text, sizeof text, "%u.%03u MS", us / 1000, us % 1000);
		ck_assert_int_eq(interval(text), us >= 10 && us <= 1000000 ? us * INT64_C(1000) : -1);
	}
}

TEST(edit_distance_is_a_metric)
{
	ck_assert_uint_eq(xt_edit_distance("kitten", "SITTING"), 3);
	for (int round = 0; round < ROUNDS; round++) {
		char a[32], b[32], c[32];
		const char *pieces[] = {"x", "X", "y", "_", NULL};

		xt_test_random_text(a, sizeof a, pieces);
		xt_test_random_text(b, sizeof b, pieces);
		xt_test_random_text(c, sizeof c, pieces);
		ck_assert_uint_eq(xt_edit_distance(a, b), xt_edit_distance(b, a));
		ck_assert_int_eq(!xt_edit_distance(a, b), xt_equal_ignoring_case(a, b));
		ck_assert_uint_eq(xt_edit_distance(a, ""), strlen(a));
		ck_assert_uint_le(xt_edit_distance(a, c), xt_edit_distance(a, b) + xt_edit_distance(b, c));
	}
}

TEST(the_nearest_names_come_first_and_once)
{
	static const char *const names[] = {"GpuTime",           "L3_HIT", "L3_MISS", "L3_HIT",
					    "SLM_BANK_CONFLICT", "L3_HITS"};
	struct xt_nearest nearest = {.wanted = "l3hit"};
	char text[128] = "";

	for (size_t i = 0; i < XT_COUNT(names); i++)
		xt_nearest_offer(&nearest, names[i]);
	xt_nearest_append(&nearest, text, sizeof text);
	ck_assert_str_eq(text, " (nearest: L3_HIT, L3_HITS)");
}

static struct xt_recipe recipe;

static bool parse_bytes(const char *text, size_t size)
{
	free(recipe.metrics);
	*fault = '\0';

	bool is_valid = xt_recipe_parse(&recipe, text, size, fault, sizeof fault);

	ck_assert_int_eq(is_valid, !*fault);
	return is_valid;
}

static bool parse(const char *text)
{
	return parse_bytes(text, strlen(text));
}

TEST(a_file_as_windows_saves_it)
{
	ck_assert(
		parse("\xef\xbb\xbf{\r\n\"Metrics \": [{\"PROGRAMMABLE\": \" A \", \"description\": null,\r\n"
		      "\"parameters\": {\"p\": \"3\", \"q\": 2.0, \"r\": true, \"s\": null}}]}\r\n"));
	ck_assert_str_eq(recipe.name, "Custom");
	ck_assert_str_eq(recipe.metrics->name, "A");
	ck_assert_uint_eq(recipe.metrics->parameter_count, 3);
	for (int i = 0; i < 3; i++) {
		ck_assert_double_eq(recipe.metrics->parameters[i].value, 3 - i);
		ck_assert_int_eq(recipe.metrics->parameters[i].line, 3);
	}
	ck_assert(!parse_bytes("\xff\xfe{\0}\0", 6));
	assert_contains(fault, "save it as UTF-8");
}

TEST(faults_name_their_line_and_cause)
{
	static const char *const cases[][2] = {
		{"", "line 1: "},
		{"[]", "line 1: the file must hold one object"},
		{"{\n\"name\": \"a\"\n}", "line 3: the group lacks \"metrics\""},
		{"{\n\"name\": 5}", "line 2: \"name\" must be text"},
		{"{\"name\": \"a\",\n\"NAME\": \"b\"}", "line 2: \"NAME\" is given twice"},
		{"{\n\n\"metric\": []}", "line 3: a group has no \"metric\""},
		{"{\"metrics\": []}", "an array of 1 to"},
		{"{\"metrics\": [\n{\"programmable\": \"A\"},\n]}", "line 3: "},
		{"{\"metrics\": [{\"programmable\": \"A\"},\n\n \"B\"]}",
		 "line 3: a metric must be an object"},
		{"{\"metrics\": [\n{\n\"name\": \"A\"}]}", "line 2: the metric lacks \"programmable\""},
		{"{\"metrics\": [{\"parameters\": {\"a\": 1,\n\"b\": \"x\"}}]}",
		 "line 2: parameter \"b\" must be a number"},
		{"{\"name\": \"caf\xe9\"}", "save the file as UTF-8"},
	};

	for (size_t i = 0; i < XT_COUNT(cases); i++) {
		ck_assert(!parse(cases[i][0]));
		assert_contains(fault, cases[i][1]);
	}
}

struct document {
	char text[8192];
	int line;
};

/* Adds the token behind random white space. */
static void add(struct document *document, const char *token)
{
	for (unsigned spaces = xt_test_random(3); spaces; spaces--) {
		bool breaks = xt_test_random(2);

		xt_append(document->text, sizeof document->text, "%s", breaks ? "\r\n" : "\t");
		document->line += breaks;
	}
	xt_append(document->text, sizeof document->text, "%s", token);
}

static void add_description(struct document *document)
{
	char noise[64], member[128] = "";

	xt_test_random_text(noise, sizeof noise,
			    (const char *[]){":", ",", "{", "}", "[", "\\\"", "\\\\", "\\n", NULL});
	xt_append(member, sizeof member, "\"description\": \"%s\",", noise);
	add(document, member);
}

TEST(lines_are_right_whatever_the_layout_and_the_texts)
{
	for (int round = 0; round < ROUNDS / 10; round++) {
		struct document document = {.line = 1};
		int metric_lines[5], parameter_lines[5];
		size_t count = 1 + xt_test_random(5);

		add(&document, "{");
		add_description(&document);
		add(&document, "\"metrics\":");
		for (size_t i = 0; i < count; i++) {
			add(&document, i ? "," : "[");
			add(&document, "{");
			metric_lines[i] = document.line;
			add_description(&document);
			add(&document, "\"parameters\": {\"a\": 1,");
			add(&document, "\"b\": 2");
			parameter_lines[i] = document.line;
			add(&document, "},");
			xt_append(document.text, sizeof document.text, "\"programmable\": \"P%zu\"", i);
			add(&document, "}");
		}
		add(&document, "]}");
		ck_assert_msg(parse(document.text), "%s", fault);
		ck_assert_uint_eq(recipe.count, count);
		for (size_t i = 0; i < count; i++) {
			ck_assert_int_eq(recipe.metrics[i].line, metric_lines[i]);
			ck_assert_int_eq(recipe.metrics[i].parameters[1].line, parameter_lines[i]);
		}
		ck_assert(!parse_bytes(document.text, xt_test_random((unsigned)strlen(document.text))));
	}
}
