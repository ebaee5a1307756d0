#include "tests/unit/harness.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/message.h"
#include "common/text.h"

#define TIMEOUT_SECONDS 30

static char suite_folder[PATH_MAX];
static char test_folder[PATH_MAX];

TCase *xt_test_case(void)
{
	static TCase *tests;

	if (!tests)
		tests = tcase_create("unit");
	return tests;
}

const char *xt_test_stderr(void)
{
	static char text[1 << 16];
	ssize_t length = pread(STDERR_FILENO, text, sizeof(text) - 1, 0);

	ck_assert_int_ge(length, 0);
	text[length] = '\0';
	return text;
}

const char *xt_test_folder(void)
{
	return test_folder;
}

unsigned xt_test_random(unsigned bound)
{
	static unsigned short state[3] = {1, 2, 3};

	return (unsigned)(erand48(state) * bound);
}

void xt_test_random_text(char *text, size_t size, const char *const *pieces)
{
	unsigned count = 0;

	while (pieces[count])
		count++;
	text[0] = '\0';
	for (unsigned left = xt_test_random(10); left; left--)
		xt_append(text, size, "%s", pieces[xt_test_random(count)]);
}

static void isolate_test(void)
{
	ck_assert(xt_append(test_folder, sizeof(test_folder), "%s/XXXXXX", suite_folder));
	ck_assert_ptr_nonnull(mkdtemp(test_folder));
	ck_assert_int_eq(chdir(test_folder), 0);
	ck_assert_int_eq(dup2(memfd_create("stderr", MFD_CLOEXEC), STDERR_FILENO), STDERR_FILENO);
	xt_message_init();
	clearenv();
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *position)
{
	(void)file, (void)type, (void)position;
	return remove(path);
}

int main(void)
{
	xt_append(suite_folder, sizeof(suite_folder), "%s/xputrace-test.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (!mkdtemp(suite_folder)) {
		perror(suite_folder);
		return EXIT_FAILURE;
	}

	Suite *suite = suite_create(program_invocation_short_name);
	TCase *tests = xt_test_case();

	tcase_add_checked_fixture(tests, isolate_test, NULL);
	tcase_set_timeout(tests, TIMEOUT_SECONDS);
	suite_add_tcase(suite, tests);

	SRunner *runner = srunner_create(suite);

	srunner_set_fork_status(runner, CK_FORK);
	srunner_run_all(runner, CK_ENV);

	bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;

	srunner_free(runner);
	nftw(suite_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
