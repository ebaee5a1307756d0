#include "common/message.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "common/text.h"
#include "tests/unit/harness.h"

/* Returns the reading end. */
static int make_stderr_a_pipe(void)
{
	int ends[2];

	ck_assert_int_eq(pipe(ends), 0);
	dup2(ends[1], STDERR_FILENO);
	xt_message_init();
	return ends[0];
}

static size_t count_notes(void)
{
	size_t count = 0;

	while (xt_note(count))
		count++;
	return count;
}

TEST(only_a_warning_is_noted_and_only_once)
{
	xt_warn("fault %d", 1);
	xt_warn("fault 1");
	xt_say("done");
	ck_assert_str_eq(xt_test_stderr(), "xputrace: fault 1\nxputrace: done\n");
	ck_assert_str_eq(xt_note(0), "fault 1");
	ck_assert_ptr_null(xt_note(1));
}

TEST(a_message_is_one_bounded_line)
{
	xt_warn("a\nb\033%*s", 100000, "");
	ck_assert_uint_eq(strlen(xt_note(0)), XT_MESSAGE_SIZE - 1);
	assert_contains(xt_test_stderr(), "xputrace: a?b? ");
	assert_contains(xt_test_stderr(), " ...\n");
}

TEST(the_last_note_says_that_more_were_left_out)
{
	for (int i = 0; i < 2 * XT_NOTE_LIMIT; i++)
		xt_warn("fault %d", i);
	ck_assert_uint_eq(count_notes(), XT_NOTE_LIMIT);
	assert_contains(xt_note(XT_NOTE_LIMIT - 1), "left out");
}

TEST(a_broken_pipe_leaves_no_signal_and_errno_alone)
{
	signal(SIGPIPE, SIG_DFL);
	close(make_stderr_a_pipe());
	errno = EDOM;
	xt_warn("nobody reads this");
	xt_say("nor this");
	ck_assert_int_eq(errno, EDOM);
	ck_assert_uint_eq(count_notes(), 1);
}

TEST(a_sigpipe_of_the_program_stays_pending)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGPIPE);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	raise(SIGPIPE);
	close(make_stderr_a_pipe());
	xt_say("nobody reads this");
	sigpending(&signals);
	ck_assert(sigismember(&signals, SIGPIPE));
}

TEST(a_full_pipe_does_not_hang)
{
	make_stderr_a_pipe();
	fcntl(STDERR_FILENO, F_SETFL, O_NONBLOCK);
	while (write(STDERR_FILENO, "x", 1) == 1)
		;
	fcntl(STDERR_FILENO, F_SETFL, 0);
	xt_warn("no room");
	ck_assert_str_eq(xt_note(0), "no room");
}

TEST(a_file_that_took_over_descriptor_2_is_left_alone)
{
	close(STDERR_FILENO);
	ck_assert_int_eq(open("data", O_RDWR | O_CREAT, 0600), STDERR_FILENO);
	xt_warn("fault");
	ck_assert_str_eq(xt_test_stderr(), "");
	ck_assert_str_eq(xt_note(0), "fault");
}

TEST(a_forked_child_starts_without_notes)
{
	xt_warn("fault");
	xt_message_after_fork();
	ck_assert_uint_eq(count_notes(), 0);
	xt_warn("fault");
	ck_assert_str_eq(xt_test_stderr(), "xputrace: fault\nxputrace: fault\n");
}

static void *warn_often(void *unused)
{
	for (int i = 0; i < 2000; i++)
		xt_warn("fault %d", i % 20);
	return unused;
}

TEST(threads_share_the_notes)
{
	pthread_t threads[4];

	for (size_t i = 0; i < XT_COUNT(threads); i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL, warn_often, NULL), 0);
	for (size_t i = 0; i < XT_COUNT(threads); i++)
		pthread_join(threads[i], NULL);
	ck_assert_uint_eq(count_notes(), 20);
}
