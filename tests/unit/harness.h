/* What the unit tests share. A test program is a file of TESTs; the harness has main. Check forks for
 * each test, which starts with an empty environment, in an empty working folder, and with stderr going to a
 * file. */
#pragma once

#include <check.h>
#include <string.h>

#include "common/text.h"

TCase *xt_test_case(void);

/* Defines a test and gives it to Check before main, so that none can be written and never run. */
#define DEFINE_TEST(name, add)                                                                               \
	static void name##_body(int _i);                                                                     \
	START_TEST(name)                                                                                     \
	{                                                                                                    \
		name##_body(_i);                                                                             \
	}                                                                                                    \
	END_TEST                                                                                             \
	__attribute__((constructor)) static void name##_add(void)                                            \
	{                                                                                                    \
		add;                                                                                         \
	}                                                                                                    \
	static void name##_body(__attribute__((unused)) int _i)

#define TEST(name) TEST_LOOP(name, 1)
/* The runs have `_i` from 0. */
#define TEST_LOOP(name, runs) DEFINE_TEST(name, tcase_add_loop_test(xt_test_case(), name, 0, runs))
#define TEST_RAISES(name, signal) DEFINE_TEST(name, tcase_add_test_raise_signal(xt_test_case(), name, signal))

/* All that the test has written to stderr. Valid until the next call. */
const char *xt_test_stderr(void);

/* The test's working folder. */
const char *xt_test_folder(void);

/* A number below `bound`, from a sequence that is the same in every run. */
unsigned xt_test_random(unsigned bound);

/* Fills the buffer with a string of randomly chosen pieces; the list of them ends with NULL. */
void xt_test_random_text(char *text, size_t size, const char *const *pieces);

#define assert_contains(text, part) ck_assert_msg(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)
