#include "common/placement.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "common/processors.h"
#include "common/stamp.h"
#include "common/worker.h"
#include "tests/unit/harness.h"

enum { COUNT = 8, PERIOD = 25 * XT_MILLISECOND };

static struct xt_processors processors;
static int64_t now = XT_SECOND, idle_ns[COUNT];

static void add_line(char *stat, size_t size, int processor, int64_t idle)
{
	int64_t steps = idle / XT_PROCESSOR_STEP_NS;

	xt_append(stat, size, "cpu%d 11 12 13 %ld %ld 0 0 0 0 0\n", processor, steps - steps / 3, steps / 3);
}

/* Each character is a processor that others use for that many tenths of the time, or `*` for all of it. `o`
 * is one that only the caller uses. Processors N and N + 4 share a core. */
static void pass(const char *use, int64_t ns)
{
	for (int64_t end = now + ns; now < end;) {
		char stat[1024] = "cpu  1 2 3 4 5 6 7 8 9 10\n";

		now += PERIOD;
		for (int i = 0; i < COUNT; i++) {
			idle_ns[i] += use[i] <= '9' && use[i] != '*' ? PERIOD * (10 - use[i] + '0') / 10 : 0;
			processors.of[i].own += use[i] == 'o' ? PERIOD : 0;
			processors.of[i].core_plus_one = 1 + i % 4;
			add_line(stat, sizeof stat, i, idle_ns[i]);
		}
		xt_append(stat, sizeof stat, "intr 5 6\n");
		xt_processors_update(&processors, stat, now);
	}
}

static const char *chosen_from(const char *home)
{
	static char text[COUNT + 1];
	cpu_set_t set, chosen;
	char *out = text;

	CPU_ZERO(&set);
	for (; *home; home++)
		CPU_SET(*home - '0', &set);
	xt_processors_choose(&processors, &set, &chosen);
	for (int i = 0; i < COUNT; i++)
		if (CPU_ISSET(i, &chosen))
			*out++ = (char)('0' + i);
	*out = '\0';
	return text;
}

TEST(nothing_is_chosen_after_one_reading)
{
	pass("*0000000", PERIOD);
	ck_assert_str_eq(chosen_from("0"), "");
}

TEST(a_busy_core_is_left_alone_with_all_its_hardware_threads)
{
	pass("**000030", XT_SECOND);
	ck_assert_str_eq(chosen_from("0"), "347");
}

TEST(a_process_with_an_idle_processor_of_its_own_stays)
{
	pass("*0000000", XT_SECOND);
	ck_assert_str_eq(chosen_from("01"), "");
}

TEST(the_callers_own_use_does_not_count)
{
	pass("*o***0**", XT_SECOND);
	ck_assert_str_eq(chosen_from("0"), "15");
}

TEST(a_processor_is_given_up_as_soon_as_another_uses_it)
{
	pass("*0***0**", XT_SECOND);
	pass("*****0**", PERIOD);
	ck_assert_str_eq(chosen_from("0"), "");
}

TEST(a_rank_that_sleeps_keeps_its_core_for_ten_seconds)
{
	pass("********", INT64_C(60) * XT_SECOND);
	pass("*0***0**", INT64_C(9) * XT_SECOND);
	ck_assert_str_eq(chosen_from("0"), "");
	pass("*0***0**", INT64_C(2) * XT_SECOND);
	ck_assert_str_eq(chosen_from("0"), "15");
}

TEST(any_text_is_taken_without_harm)
{
	static const char *const pieces[] = {
		"cpu", "cpu", "cpu1", " ", " ", "\n", "7", "1023", "1024", "-1", "99999999999999999999",
		"x",   NULL};
	char stat[200];

	for (int round = 0; round < 20000; round++) {
		xt_test_random_text(stat, sizeof stat, pieces);
		xt_processors_update(&processors, stat, now += PERIOD);
	}
	ck_assert(processors.of[7].is_online && processors.of[1023].is_online);
	ck_assert(!processors.of[2].is_online);
}

/* The rest move a real thread, on a machine whose load is made up. */

static int home;
static cpu_set_t allowed;
static bool others_are_idle;
static int readings;

int fake_open(const char *path, int flags) __asm__("open") __attribute__((used));

int fake_open(const char *path, int flags)
{
	if (strcmp(path, "/proc/stat") != 0)
		return strstr(path, "/topology/") ? -1 : (int)syscall(SYS_open, path, flags, 0600);

	static char stat[64 * CPU_SETSIZE];
	int fd = memfd_create("stat", 0);

	readings++;
	*stat = '\0';
	for (int i = 0; i < CPU_SETSIZE; i++)
		if (CPU_ISSET(i, &allowed))
			add_line(stat, sizeof stat, i,
				 i != home && others_are_idle ? xt_clock_read(CLOCK_MONOTONIC) : 0);
	ck_assert_int_eq(pwrite(fd, stat, strlen(stat), 0), (ssize_t)strlen(stat));
	return fd;
}

/* Returns on how many processors the thread may run after some rounds of that much work and rest. */
static int count_after(struct xt_placement *placement, int rounds, int64_t work_ns, int64_t rest_ns)
{
	cpu_set_t set;

	for (int round = 0; round < rounds; round++) {
		xt_nap(work_ns + rest_ns);
		xt_placement_note_work(placement, xt_clock_read(CLOCK_MONOTONIC) - work_ns);
	}
	ck_assert_int_eq(sched_getaffinity(0, sizeof set, &set), 0);
	ck_assert(CPU_ISSET(home, &set));
	return CPU_COUNT(&set);
}

static void bind_to_one(void)
{
	cpu_set_t one;

	ck_assert_int_eq(sched_getaffinity(0, sizeof allowed, &allowed), 0);
	home = sched_getcpu();
	CPU_ZERO(&one);
	CPU_SET(home, &one);
	ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
}

TEST(a_thread_leaves_only_while_it_has_much_to_do_and_others_are_idle)
{
	struct xt_placement placement = {0};

	bind_to_one();
	others_are_idle = true;
	ck_assert_int_eq(count_after(&placement, 3, 20 * XT_MILLISECOND, 0), 1);
	xt_placement_allow();
	ck_assert_int_eq(count_after(&placement, 3, 0, 20 * XT_MILLISECOND), 1);
	ck_assert_int_eq(count_after(&placement, 5, 20 * XT_MILLISECOND, 0), CPU_COUNT(&allowed));
	ck_assert_int_eq(count_after(&placement, 2, 0, 150 * XT_MILLISECOND), 1);
	ck_assert_int_eq(count_after(&placement, 5, 20 * XT_MILLISECOND, 0), CPU_COUNT(&allowed));
	others_are_idle = false;
	ck_assert_int_eq(count_after(&placement, 15, 20 * XT_MILLISECOND, 0), 1);
}

TEST(the_load_is_not_read_for_a_thread_that_may_run_anywhere)
{
	struct xt_placement placement = {0};

	ck_assert_int_eq(sched_getaffinity(0, sizeof allowed, &allowed), 0);
	home = sched_getcpu();
	xt_placement_allow();
	count_after(&placement, 3, 20 * XT_MILLISECOND, 0);
	ck_assert_int_eq(readings > 0, CPU_COUNT(&allowed) < get_nprocs());
	bind_to_one();
	others_are_idle = true;
	ck_assert_int_eq(count_after(&placement, 7, 20 * XT_MILLISECOND, 0), CPU_COUNT(&allowed));
}
