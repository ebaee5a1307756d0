/* Names, quantities and lists as people read and write them. */
#include "common/number_list.h"
#include "common/text.h"
#include "tests/unit/harness.h"
#include "tools/analysis/support/short_names.h"
#include "tools/analysis/support/shorten.h"
#include "tools/analysis/support/units.h"

TEST(a_name_loses_its_least_telling_parts_first)
{
	static const char name[] =
		"void ns::(anonymous namespace)::gemm<ns::tile<float, 16, 16>, true>(float*, int)";
	static const char *const steps[] = {
		name,
		"ns::(anonymous namespace)::gemm<ns::tile<float, 16, 16>, true>",
		"ns::(anonymous namespace)::gemm<ns::tile<...>, true>",
		"gemm<tile<...>, true>",
		"gemm<...>",
		"gem....>",
	};

	for (size_t i = 0; i < XT_COUNT(steps); i++) {
		char *shortened = xt_shorten(name, strlen(steps[i]));

		ck_assert_str_eq(shortened, steps[i]);
		free(shortened);
	}
}

TEST(a_sycl_kernel_loses_the_lambda_that_submits_it)
{
	char *shortened = xt_shorten(
		"solve(float*, int)::{lambda(sycl::_V1::handler&)#2}::operator()(sycl::_V1::handler&) "
		"const::fan",
		30);

	ck_assert_str_eq(shortened, "solve()::fan");
	free(shortened);
}

TEST(a_lambda_behind_a_wrapper_keeps_its_function_and_number)
{
	char *shortened = xt_shorten("run<Mesh::step(Grid<int>) const::{lambda(int, int)#12}>(queue&, "
				     "Mesh::step(Grid<int>) const::{lambda(int, int)#12})::{lambda(id<2>)#1}",
				     30);

	ck_assert_str_eq(shortened, "run<Mesh::step#12>#1");
	free(shortened);
}

TEST(any_name_fits_and_stays_valid_text)
{
	static const char *const pieces[] = {
		"<",         ">",    "(",        ")",        "::",         "void ", "name",    "漢字", "é",
		"e\xcc\x81", "\x1b", "\xc2\x9b", "<abcdef>", "::{lambda(", ")#1}",  ") const", NULL};

	for (int round = 0; round < 20000; round++) {
		char name[256];
		size_t width = 4 + xt_test_random(20);

		xt_test_random_text(name, sizeof name, pieces);

		char *shortened = xt_shorten(name, width);
		json_t *text = json_string(shortened);

		if (!text || xt_text_width(shortened) > width || strchr(shortened, '\x1b') ||
		    strstr(shortened, "\xc2\x9b"))
			ck_abort_msg("%s became %s for %zu columns", name, shortened, width);
		json_decref(text);
		free(shortened);
	}
}

TEST(different_names_stay_different_and_fit)
{
	static const char *const pieces[] = {"<float, float, float>",
					     "<",
					     ">",
					     "::",
					     "void ",
					     "Add",
					     "Mul",
					     ", ",
					     "漢字",
					     "\x1b",
					     "\x1c",
					     "1",
					     NULL};

	for (int round = 0; round < 2000; round++) {
		json_t *rows = json_array(), *seen = json_object(), *shown;
		size_t width = 8 + xt_test_random(50);
		char start[128], middle[32], end[128];
		const char *whole;

		xt_test_random_text(start, sizeof start, pieces);
		xt_test_random_text(end, sizeof end, pieces);
		for (int i = 0; i < 12; i++) {
			xt_test_random_text(middle, sizeof middle, pieces);

			char *name = xt_sprintf("%s%s%s%s%s", start, start, middle, end, end);

			xt_add_row(rows, "name", name);
			free(name);
		}

		json_t *names = xt_short_names(rows, "name", width);

		for (XT_EACH_MEMBER(whole, shown, names)) {
			if (json_object_get(seen, json_string_value(shown)) ||
			    xt_text_width(json_string_value(shown)) > width)
				ck_abort_msg("%s became %s for %zu columns", whole, json_string_value(shown),
					     width);
			xt_set(seen, json_string_value(shown), json_null());
		}
		json_decref(names);
		json_decref(seen);
		json_decref(rows);
	}
}

TEST(quantities_have_three_digits_and_a_unit)
{
	ck_assert_int_eq(strcmp(xt_show_ns(999).text, "999 ns"), 0);
	ck_assert_int_eq(strcmp(xt_show_ns(9996).text, "10.0 us"), 0);
	ck_assert_int_eq(strcmp(xt_show_ns(999600).text, "1.00 ms"), 0);
	ck_assert_int_eq(strcmp(xt_show_ns(INT64_C(7200000000000)).text, "7200 s"), 0);
	ck_assert_int_eq(strcmp(xt_show_bytes(3 << 19).text, "1.50 MiB"), 0);
}

TEST(percentages)
{
	static const char *const bad[] = {"", "%", "-1", "2,5", "5%%", "nan", "inf", "five"};
	double percent;

	for (size_t i = 0; i < XT_COUNT(bad); i++)
		ck_assert_msg(!xt_parse_percent(bad[i], &percent), "%s", bad[i]);
	ck_assert(xt_parse_percent("2.5%", &percent) && percent == 2.5);
}

TEST(number_lists)
{
	static const char *const bad[] = {"",    ",",     "3-1", "1-",  "-1",         "1 2",
					  "1;2", "1-2-3", "x",   "1,x", "99999999999"};

	for (size_t i = 0; i < XT_COUNT(bad); i++)
		ck_assert_msg(!xt_number_list_is_valid(bad[i]), "%s", bad[i]);
	ck_assert(xt_number_list_is_valid(" 8 ,, 0 - 3,2,"));
	for (int number = 0; number < 12; number++)
		ck_assert(xt_number_list_has(" 8 ,, 0 - 3,2,", number) == (number <= 3 || number == 8));
}
