#include "common/quantity.h"

#include <stdio.h>

#include "common/text.h"
#include "tests/unit/harness.h"

enum { REFUSED = -1 };

static int64_t duration(const char *text, bool needs_unit)
{
	int64_t ns = REFUSED;

	ck_assert(xt_parse_duration(text, needs_unit, &ns) == (ns != REFUSED));
	return ns;
}

static int64_t size(const char *text)
{
	int64_t bytes = REFUSED;

	ck_assert(xt_parse_size(text, &bytes) == (bytes != REFUSED));
	return bytes;
}

TEST(durations_and_sizes_are_read_as_typed)
{
	ck_assert_int_eq(duration("1.5 MIN", true), 90000000000);
	ck_assert_int_eq(duration(".25ms", true), 250000);
	ck_assert_int_eq(duration("2.", false), 2000000000);
	ck_assert_int_eq(duration("0", false), 0);
	ck_assert_int_eq(duration("2", true), REFUSED);
	ck_assert_int_eq(size("1.5gib"), 3 << 29);
	ck_assert_int_eq(size("10 MB"), 10000000);
	ck_assert_int_eq(size("10"), REFUSED);
}

TEST(what_is_no_duration_is_refused)
{
	static const char *const texts[] = {"",    ".",   "s",    "-1s", "1e3", "1,5s",
					    "1..", "1 m", "1s 2", "nan", "1MB", "999999999h"};
	char digits[800] = "";

	for (size_t i = 0; i < XT_COUNT(texts); i++)
		ck_assert_msg(duration(texts[i], false) == REFUSED, "\"%s\"", texts[i]);
	ck_assert_int_eq(duration(memset(digits, '9', sizeof digits - 1), false), REFUSED);
}

TEST(random_durations_are_exact)
{
	static const struct {
		const char *name;
		int64_t thousandth;
	} units[] = {{"us", 1}, {"Ms", 1000}, {" s", 1000000}, {"minutes", 60000000}, {"H", 3600000000}};

	for (int i = 0; i < 5000; i++) {
		unsigned thousandths = xt_test_random(200000), unit = xt_test_random(XT_COUNT(units));
		char text[32];

		snprintf(text, sizeof text, "%u.%03u%s", thousandths / 1000, thousandths % 1000,
			 units[unit].name);
		ck_assert_int_eq(duration(text, true), thousandths * units[unit].thousandth);
	}
}

TEST(random_text_is_never_both_a_duration_and_a_size_nor_negative)
{
	static const char *const pieces[] = {"0", "7", "99999", ".", " ",    "-",
					     "s", "m", "MB",    "h", "\xff", NULL};

	for (int i = 0; i < 5000; i++) {
		char text[10];

		xt_test_random_text(text, sizeof text, pieces);

		int64_t ns = duration(text, false), bytes = size(text);

		ck_assert_msg(ns >= REFUSED && bytes >= REFUSED && (ns == REFUSED || bytes == REFUSED), "%s",
			      text);
	}
}

TEST(switches_ignore_case_and_spaces)
{
	static const char *const texts[] = {"OFF", " on\t", "No", "yes", "false", "True", "0", "1"};
	static const char *const others[] = {"", "o n", "on off", "2", "falsehood"};
	bool is_on = true;

	for (size_t i = 0; i < XT_COUNT(texts); i++)
		ck_assert(xt_parse_switch(texts[i], &is_on) && is_on == i % 2);
	for (size_t i = 0; i < XT_COUNT(others); i++)
		ck_assert(!xt_parse_switch(others[i], &is_on) && is_on);
}
