#include "common/patterns.h"

#include <fnmatch.h>
#include <stdio.h>

#include "common/text.h"
#include "tests/unit/harness.h"

static struct xt_words *list(const char *text)
{
	static struct xt_words words;

	xt_words_free(&words);
	ck_assert_int_eq(xt_words_split(&words, text), 0);
	return &words;
}

TEST(calls_go_by_whole_name_pattern_or_family)
{
	static const struct {
		const char *list, *name;
		bool passes;
	} cases[] = {
		{"", "zeInit", true},
		{" ZEINIT ", "zeInit", true},
		{"zeInit", "zeInitDrivers", false},
		{"zeMem*", "zeMemFree", true},
		{"zeMem*,-*Free", "zeMemFree", false},
		{"- *Free,zeMem*", "zeMemFree", false},
		{"-zeMem*", "zeInit", true},
		{"Core", "zexMemGetIpcHandles", true},
		{"core", "zesInit", false},
		{"sysman,tools", "zetMetricGet", true},
		{"-sysman", "zesInit", false},
	};

	for (size_t i = 0; i < XT_COUNT(cases); i++)
		ck_assert_msg(xt_call_passes(list(cases[i].list), cases[i].name) == cases[i].passes,
			      "%s and %s", cases[i].list, cases[i].name);
}

TEST(a_kernel_goes_by_either_of_its_names)
{
	ck_assert(xt_kernel_passes(list("ns::gemm"), "_ZN2ns4gemmE", "ns::gemm<float>"));
	ck_assert(xt_kernel_passes(list("_ZN2ns*"), "_ZN2ns4gemmE", "ns::gemm<float>"));
	ck_assert(!xt_kernel_passes(list("4gemm,-<float>"), "_ZN2ns4gemmE", "ns::gemm<float>"));
	ck_assert(!xt_kernel_passes(list("gemm*"), "_ZN2ns4gemmE", NULL));
	ck_assert(xt_kernel_passes(list("-"), "gemm", NULL));
}

TEST(an_item_that_matches_no_function_is_named)
{
	ck_assert_ptr_null(xt_calls_find_unmatched(list("zeInit,-sysman,*Append*")));
	ck_assert_str_eq(xt_calls_find_unmatched(list("zeInit,-zeMemm*")), "-zeMemm*");
	ck_assert_str_eq(xt_calls_find_unmatched(list("-")), "-");
}

TEST(random_patterns_agree_with_fnmatch)
{
	static const char *const pattern_pieces[] = {"a", "B", "ab", "*", "*", "@", "`", NULL};
	static const char *const name_pieces[] = {"a", "A", "b", "ab", "@", "`", NULL};
	unsigned matches = 0;

	for (int i = 0; i < 50000; i++) {
		char pattern[8], name[12], loose[12];

		xt_test_random_text(pattern, sizeof pattern, pattern_pieces);
		xt_test_random_text(name, sizeof name, name_pieces);
		snprintf(loose, sizeof loose, strchr(pattern, '*') ? "%s" : "*%s*", pattern);
		if (!*pattern)
			continue;

		struct xt_words words = {&(char *){pattern}, 1};
		bool is_match = !fnmatch(pattern, name, FNM_CASEFOLD);

		if (xt_call_passes(&words, name) != is_match ||
		    xt_kernel_passes(&words, name, NULL) != !fnmatch(loose, name, FNM_CASEFOLD))
			ck_abort_msg("\"%s\" and \"%s\"", pattern, name);
		matches += is_match;
	}
	ck_assert_uint_gt(matches, 1000);
}
