#include <pthread.h>
#include <stdatomic.h>

#include "collector/core/pageable.h"
#include "common/stamp.h"
#include "common/worker.h"
#include "tests/unit/harness.h"

static atomic_int step;

static void *poll_once(void *unused)
{
	xt_polls_begin(true);
	step = 1;
	xt_polls_end();
	return unused;
}

static void *copy_once(void *unused)
{
	xt_pageable_begin();
	step = 1;
	xt_pageable_end();
	return unused;
}

TEST(a_copy_waits_for_the_polls_in_progress)
{
	pthread_t thread;

	xt_polls_begin(true);
	pthread_create(&thread, NULL, copy_once, NULL);
	xt_nap(20 * XT_MILLISECOND);
	ck_assert_int_eq(step, 0);
	xt_polls_end();
	pthread_join(thread, NULL);
	ck_assert_int_eq(step, 1);
}

TEST(polls_wait_for_a_copy_but_not_for_ever)
{
	int64_t start = xt_clock_read(CLOCK_MONOTONIC);
	pthread_t thread;

	for (int copy = 1; copy <= 2; copy++) {
		xt_pageable_begin();
		pthread_create(&thread, NULL, poll_once, NULL);
		pthread_join(thread, NULL);
		xt_pageable_end();
		ck_assert_int_gt(xt_clock_read(CLOCK_MONOTONIC) - start,
				 (int64_t)copy * 100 * XT_MILLISECOND);
	}
}

TEST(a_thread_that_reads_its_own_commands_and_a_copy_keep_apart)
{
	pthread_t thread;

	xt_pageable_begin();
	ck_assert(!xt_own_polls_begin());
	xt_pageable_end();
	ck_assert(xt_own_polls_begin());
	pthread_create(&thread, NULL, copy_once, NULL);
	xt_nap(20 * XT_MILLISECOND);
	ck_assert_int_eq(step, 0);
	xt_own_polls_end();
	pthread_join(thread, NULL);
	ck_assert_int_eq(step, 1);
}
