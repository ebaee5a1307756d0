#include "collector/core/unwind.h"

#include <alloca.h>
#include <signal.h>
#include <stdlib.h>

#include "tests/unit/harness.h"

enum { ROOM = 48 };

static struct xt_known_frames known;
static size_t walks;
static volatile unsigned returns; /* counting them keeps each call from being a jump */

/* A thread that knows nothing walks with libgcc. */
static __attribute__((noinline)) void compare(void)
{
	struct xt_known_frames fresh = {0}, *both[] = {&known, &fresh};
	struct xt_native_frame frames[2][ROOM];
	size_t counts[2];

	for (int i = 0; i < 2; i++)
		counts[i] = xt_unwind(both[i], 0, frames[i], ROOM);
	free(fresh.table);
	if (counts[0] < 3 || counts[0] != counts[1] ||
	    memcmp(frames[0] + 1, frames[1] + 1, (counts[0] - 1) * sizeof **frames) != 0)
		ck_abort_msg("walk %zu has %zu frames, and other ones than libgcc's %zu", walks, counts[0],
			     counts[1]);
	walks++;
}

static void descend(unsigned depth, unsigned kinds);

static __attribute__((noinline)) void small(unsigned depth, unsigned kinds)
{
	descend(depth, kinds);
	returns++;
}

static __attribute__((noinline)) void large(unsigned depth, unsigned kinds)
{
	volatile char room[40];

	room[0] = 1;
	descend(depth, kinds);
	returns += room[0];
}

/* What it leaves untouched still holds the return addresses of earlier calls. */
static __attribute__((noinline)) void varying(unsigned depth, unsigned kinds)
{
	volatile char *room = alloca(1 + xt_test_random(200));

	room[0] = 1;
	descend(depth, kinds);
	returns += room[0];
}

static __attribute__((noinline)) void aligned(unsigned depth, unsigned kinds)
{
	_Alignas(128) volatile char room[8];

	room[0] = 1;
	descend(depth, kinds);
	returns += room[0];
}

static __attribute__((noinline)) void aligned_and_varying(unsigned depth, unsigned kinds)
{
	_Alignas(128) volatile char room[8];
	volatile char *more = alloca(1 + xt_test_random(20));

	room[0] = more[0] = 1;
	descend(depth, kinds);
	returns += room[0];
}

static __attribute__((noinline)) void descend(unsigned depth, unsigned kinds)
{
	static void (*const steps[])(unsigned, unsigned) = {small, large, aligned, varying,
							    aligned_and_varying};

	if (depth)
		steps[xt_test_random(kinds)](depth - 1, kinds);
	else
		compare();
	returns++;
}

TEST_LOOP(known_frames_give_what_libgcc_gives, 4)
{
	ck_assert(xt_unwind_start());
	for (int round = 0; round < 3000; round++)
		descend(xt_test_random(round % 10 ? 5 : 40), 2 + (unsigned)_i);
	ck_assert_uint_eq(walks, 3000);
	ck_assert_uint_gt(known.count, 0);
}

#ifndef __SANITIZE_THREAD__ /* which refuses the allocation of a table in a handler */
static void on_signal(int number)
{
	descend((unsigned)number % 2, 1);
}

TEST(a_walk_goes_through_a_signal_handler)
{
	ck_assert(xt_unwind_start());
	ck_assert_int_eq(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL), 0);
	for (int round = 0; round < 3; round++)
		raise(SIGUSR1);
	ck_assert_uint_eq(walks, 3);
}
#endif
