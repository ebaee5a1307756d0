/* What the unit tests share. Each test program defines xt_add_tests; the harness has main. Check forks for
 * each test, which starts with an empty environment, in an empty working folder, and with stderr going to a
 * file. */
#pragma once

#include <check.h>
#include <string.h>

void xt_add_tests(TCase *tests);

/* All that the test has written to stderr. Valid until the next call. */
const char *xt_test_stderr(void);

/* The test's working folder. */
const char *xt_test_folder(void);

/* A number below `bound`, from a sequence that is the same in every run. */
unsigned xt_test_random(unsigned bound);

/* Fills the buffer with a string of randomly chosen pieces; the list of them ends with NULL. */
void xt_test_random_text(char *text, size_t size, const char *const *pieces);

#define assert_contains(text, part) ck_assert_msg(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)
