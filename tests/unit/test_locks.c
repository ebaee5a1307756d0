/* How long a thread that leaves the program waits for a worker that is held up by a lock. */
#include <linux/futex.h>
#include <pthread.h>

#include "common/libc.h"
#include "common/stamp.h"
#include "common/worker.h"
#include "tests/unit/harness.h"

#define FOR_EVER (INT64_MAX / 2)

static struct xt_worker worker;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_held;

static bool take_mutex(void)
{
	pthread_mutex_lock(&mutex);
	pthread_mutex_unlock(&mutex);
	return false;
}

/* As malloc does. */
static bool wait_for_nameless_lock(void)
{
	static int lock[16] = {2};

	return syscall(SYS_futex, lock, FUTEX_WAIT_PRIVATE, 2, NULL);
}

static bool spin(void)
{
	while (!is_held)
		xt_spin();
	return false;
}

static bool is_served(xt_pass_fn *pass)
{
	ck_assert_int_eq(xt_worker_start(&worker, "worker", pass), 0);
	xt_is_leaving = true;
	return xt_worker_await(&worker, FOR_EVER);
}

TEST_LOOP(a_lock_that_may_be_its_own_is_not_waited_for, 3)
{
	xt_pass_fn *const passes[] = {take_mutex, wait_for_nameless_lock, spin};

	pthread_mutex_lock(&mutex);
	ck_assert(!is_served(passes[_i]));
}

static void *hold_for_a_while(void *unused)
{
	pthread_mutex_lock(&mutex);
	is_held = true;
	xt_nap(XT_SECOND);
	pthread_mutex_unlock(&mutex);
	return unused;
}

TEST(another_threads_lock_is_waited_for)
{
	ck_assert_int_eq(xt_background_thread_start("holder", hold_for_a_while, NULL), 0);
	while (!is_held)
		xt_nap(XT_MILLISECOND);
	ck_assert(is_served(take_mutex));
}
