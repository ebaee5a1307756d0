#include "common/settings.h"

#include <stdlib.h>

#include "common/message.h"
#include "common/text.h"
#include "tests/unit/harness.h"

static struct xt_settings settings;

static int read_with(const char *variable, const char *value)
{
	xt_settings_free(&settings);
	setenv(variable, value, 1);
	return xt_settings_read(&settings);
}

static const char *joined(const struct xt_words *words)
{
	static char text[512];

	text[0] = '\0';
	for (size_t i = 0; i < words->count; i++)
		xt_append(text, sizeof(text), "%s%s", i ? "," : "", words->items[i]);
	return text;
}

TEST(unset_and_blank_variables_give_the_defaults)
{
	ck_assert_int_eq(xt_settings_read(&settings), 0);
	for (size_t i = 0; i <= xt_setting_count; i++) {
		ck_assert_ptr_null(settings.output);
		ck_assert_uint_eq(settings.devices.count + settings.metrics.count, 0);
		ck_assert_int_eq(settings.clock, XT_CLOCK_REALTIME);
		if (i < xt_setting_count)
			ck_assert_int_eq(read_with(xt_setting_table[i].variable, " \t"), 0);
	}
	ck_assert_str_eq(xt_test_stderr(), "");
}

TEST(every_clock_is_known_by_its_name_and_in_the_help)
{
	char help[2048] = "";

	for (size_t i = 0; i < xt_setting_count; i++)
		xt_append(help, sizeof(help), "%s", xt_setting_table[i].help);
	for (int clock = XT_CLOCK_REALTIME; clock <= XT_CLOCK_TAI; clock++) {
		ck_assert_int_eq(read_with("XPUTRACE_CLOCK", xt_clock_name(clock)), 0);
		ck_assert_int_eq(settings.clock, clock);
		assert_contains(help, xt_clock_name(clock));
	}
	read_with("XPUTRACE_CLOCK", " MONOTONIC_Raw\n");
	ck_assert_int_eq(settings.clock, XT_CLOCK_MONOTONIC_RAW);
}

TEST(a_bad_clock_is_named_with_the_choices_and_spoils_nothing_else)
{
	setenv("XPUTRACE_OUTPUT", " My Trace.%p.json ", 1);
	ck_assert_int_eq(read_with("XPUTRACE_CLOCK", "mono"), 1);
	ck_assert_str_eq(xt_note(0),
			 "XPUTRACE_CLOCK (--clock): \"mono\" is not a clock; choose from realtime, "
			 "monotonic, monotonic_raw, boottime, tai");
	ck_assert_int_eq(settings.clock, XT_CLOCK_REALTIME);
	ck_assert_str_eq(settings.output, "My Trace.%p.json");
}

TEST(a_bad_placeholder_gives_the_default_output)
{
	ck_assert_int_eq(read_with("XPUTRACE_OUTPUT", "%h.%z.json"), 1);
	ck_assert_ptr_null(settings.output);
	assert_contains(xt_note(0), "\"%z.json\"");
	assert_contains(xt_note(0), "%q{VAR}");
}

TEST(lists_skip_empty_items_and_repeats)
{
	static const char *const cases[][2] = {
		{"0, ,2,", "0,2"},
		{"0,0,2", "0,2"},
		{" AUTO ", ""},
		{",auto,Auto", ""},
		{",,", ""},
		{"auto,1", "auto,1"},
		{"3A:00.0,3a:00.0", "3A:00.0"},
	};

	for (size_t i = 0; i < XT_COUNT(cases); i++) {
		ck_assert_int_eq(read_with("XPUTRACE_DEVICES", cases[i][0]), 0);
		ck_assert_str_eq(joined(&settings.devices), cases[i][1]);
	}
}

TEST(paths_that_differ_in_case_are_no_repeats)
{
	read_with("XPUTRACE_SUBSCRIBERS", "a.so, A.so,a.so");
	ck_assert_str_eq(joined(&settings.subscribers), "a.so,A.so");
}

TEST(commas_in_closed_brackets_belong_to_the_name)
{
	read_with("XPUTRACE_KERNELS", "gemm<float, tile<4, 4>>(int, int) , a<1,2>::b<, -operator<, c");
	ck_assert_uint_eq(settings.kernels.count, 4);
	ck_assert_str_eq(joined(&settings.kernels),
			 "gemm<float, tile<4, 4>>(int, int),a<1,2>::b<,-operator<,c");
}

TEST(the_log_is_refused_when_records_are_only_kept)
{
	setenv("XPUTRACE_KEEP", "30s", 1);
	ck_assert_int_eq(read_with("XPUTRACE_LOG", "-"), 1);
	assert_contains(xt_note(0), "cannot go with XPUTRACE_KEEP");
	ck_assert_ptr_null(settings.log);
	ck_assert_int_eq(read_with("XPUTRACE_KEEP", "all"), 0);
}

TEST(only_unknown_names_are_reported)
{
	setenv("XPUTRACE_LAUNCHER", "1", 1);
	setenv("XPUTRACE_SIM", "pvc16", 1);
	setenv("XPUTRACE_SIM_ANYTHING", "1", 1);
	setenv("XPUTRACER", "1", 1);
	setenv("XPUTRACE_CLOCKS", "tai", 1);
	setenv("XPUTRACE_SIMULATE", "pvc16", 1);
	ck_assert_int_eq(read_with("XPUTRACE_DEVICE", "private value"), 3);
	assert_contains(xt_test_stderr(), "XPUTRACE_CLOCKS is not a setting");
	assert_contains(xt_test_stderr(), "XPUTRACE_DEVICE is not a setting; choose from XPUTRACE_OUTPUT, ");
	ck_assert_ptr_null(strstr(xt_test_stderr(), "private value"));
}

TEST(any_list_keeps_each_of_its_names_exactly_once)
{
	static const char *const pieces[] = {",", ", ", ",\t,", ",Alu,", ", ALU ,", ",b c,", ",\xff,", NULL};

	for (int round = 0; round < 2000; round++) {
		char list[128];

		xt_test_random_text(list, sizeof(list), pieces);
		ck_assert_int_eq(read_with("XPUTRACE_METRICS", list), 0);

		const char *parsed = joined(&settings.metrics);
		bool alu = strcasestr(list, "alu"), spaced = strstr(list, "b c"), high = strchr(list, '\xff');
		size_t count = alu + spaced + high;

		ck_assert_msg(settings.metrics.count == count, "\"%s\" gave \"%s\"", list, parsed);
		ck_assert_uint_eq(strlen(parsed), 3 * alu + 3 * spaced + high + (count ? count - 1 : 0));
	}
}
