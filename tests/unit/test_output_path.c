#include "common/output_path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"
#include "tests/unit/harness.h"

static char *path;

static int create(const char *template)
{
	free(path);
	return xt_output_create(template, xt_test_folder(), ".json", &path);
}

/* Creates a trace and gives its path within the test's folder. */
static const char *created(const char *template)
{
	int descriptor = create(template);

	ck_assert_msg(descriptor >= 0, "%s: %s", path, strerror(-descriptor));
	close(descriptor);
	ck_assert_int_eq(access(path, W_OK), 0);
	ck_assert_ptr_eq(strstr(path, xt_test_folder()), path);
	return path + strlen(xt_test_folder()) + 1;
}

static const char *default_name(const char *folder, const char *rank)
{
	static char name[PATH_MAX];
	char host[HOST_NAME_MAX + 1];

	gethostname(host, sizeof(host));
	snprintf(name, sizeof(name), "%sxputrace.%s.%s%d.json", folder, host, rank, getpid());
	return name;
}

TEST(the_default_has_host_pid_and_any_rank)
{
	ck_assert_str_eq(created(NULL), default_name("", ""));
	setenv("PMI_RANK", "7", 1);
	ck_assert_str_eq(created(NULL), default_name("", "rank7."));
}

TEST(a_folder_gets_the_default_name)
{
	ck_assert_str_eq(created("new/"), default_name("new/", ""));
	mkdir("old", 0700);
	ck_assert_str_eq(created("old"), default_name("old/", ""));
}

TEST(placeholders_expand_once)
{
	ck_assert_str_eq(created("%r-%j-%q{NAME}-%%p"), "0-0-unset-%p");
	assert_contains(xt_test_stderr(), "NAME");
	setenv("RANK", "3", 1);
	setenv("SLURM_JOB_ID", "a/b", 1);
	setenv("NAME", "deep/er/%p", 1);
	ck_assert_str_eq(created("%q{NAME}/%r-%j"), "deep/er/%p/3-a_b");
}

TEST(a_relative_path_starts_from_the_given_folder_as_it_is)
{
	char folder[PATH_MAX] = "";

	xt_append(folder, sizeof(folder), "%s/100%%p", xt_test_folder());
	ck_assert_int_ge(xt_output_create("trace", folder, ".json", &path), 0);
	ck_assert_int_eq(access("100%p/trace", F_OK), 0);
}

TEST(a_taken_name_gives_the_next_free_one)
{
	struct stat first;

	ck_assert_int_eq(write(create("t.json"), "kept", 4), 4);
	ck_assert_str_eq(created("t.json"), "t.1.json");
	ck_assert_int_eq(symlink("nowhere", "t.2.json"), 0);
	ck_assert_str_eq(created("t.json"), "t.3.json");
	ck_assert_int_eq(stat("t.json", &first), 0);
	ck_assert_int_eq(first.st_size, 4);

	ck_assert_str_eq(created("a.b/.t"), "a.b/.t");
	ck_assert_str_eq(created("a.b/.t"), "a.b/.t.1");
	ck_assert_str_eq(created("run%n/t"), "run1/t");
	ck_assert_str_eq(created("run%n/t"), "run2/t");
}

TEST(the_descriptor_stays_out_of_the_way_of_the_program)
{
	close(STDIN_FILENO);

	int descriptor = create("trace");

	ck_assert_int_gt(descriptor, STDERR_FILENO);
	ck_assert(fcntl(descriptor, F_GETFD) & FD_CLOEXEC);
	ck_assert(fcntl(descriptor, F_GETFL) & O_NONBLOCK);
	ck_assert_int_eq(fcntl(STDIN_FILENO, F_GETFD), -1);
}

TEST(a_fifo_or_device_is_opened_as_it_is)
{
	ck_assert_int_eq(mkfifo("fifo", 0600), 0);
	ck_assert_int_eq(create("fifo"), -ENXIO);
	ck_assert_int_ge(open("fifo", O_RDONLY | O_NONBLOCK), 0);
	ck_assert_str_eq(created("fifo"), "fifo");
	ck_assert_int_ge(create("/dev/null"), 0);
	ck_assert_str_eq(path, "/dev/null");
}

TEST(a_failure_gives_its_cause_and_the_path)
{
	char long_name[2 * PATH_MAX] = "";

	created("file");
	ck_assert_int_eq(create("file/trace"), -ENOTDIR);
	assert_contains(path, "/file/trace");
	ck_assert_int_eq(symlink("nowhere", "link"), 0);
	ck_assert_int_eq(create("link/trace"), -ENOENT);
	memset(long_name, 'x', sizeof(long_name) - 1);
	ck_assert_int_eq(create(long_name), -ENAMETOOLONG);
}

TEST(bad_placeholders_are_found)
{
	static const char *const bad[] = {"%", "%z", "%H", "%q", "%q{", "%q{}", "%q{A", "%q{A=B}"};

	for (size_t i = 0; i < XT_COUNT(bad); i++) {
		char template[64];

		snprintf(template, sizeof(template), "%%%%%%q{OK}%s", bad[i]);
		ck_assert_pstr_eq(xt_output_find_bad_placeholder(template), bad[i]);
	}
}

TEST(any_template_is_refused_or_gives_a_new_file)
{
	static const char *const pieces[] = {"%", "%n", "%p", "%q{V}", "%q{", "}", "h", "x.", " ", NULL};

	setenv("V", "%", 1);
	for (int round = 0; round < 500; round++) {
		char template[128] = "t";

		xt_test_random_text(template + 1, sizeof(template) - 1, pieces);

		int descriptor = create(template);

		if (xt_output_find_bad_placeholder(template)) {
			ck_assert_int_eq(descriptor, -EINVAL);
			continue;
		}
		ck_assert_msg(lseek(descriptor, 0, SEEK_END) == 0, "\"%s\" gave %s", template, path);
		ck_assert_int_eq(write(descriptor, "x", 1), 1);
		close(descriptor);
	}
}
