#include "common/placement.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/sysinfo.h>

#include "common/process_state.h"
#include "common/processors.h"
#include "common/stamp.h"

enum {
	LIGHT_SHARE = 50, /* a thread that works for less than one part in this stays at home */
	HEAVY_LOAD = 300 * XT_MICROSECOND,
	MOST_LOAD = 4 * XT_MILLISECOND,
	REVIEW_PERIOD = 5 * XT_MILLISECOND,
	READING_PERIOD = 25 * XT_MILLISECOND,
	SHARE_FOR_READING = 200, /* /proc/stat takes long on a large machine */
};

static struct {
	_Atomic(struct xt_processors *) processors; /* NULL while threads have to stay */
	int count;
	pthread_mutex_t lock;
	int64_t next_reading;
} machine XT_PROCESS_STATE;

void xt_placement_allow(void)
{
	machine.count = get_nprocs();
	machine.processors = calloc(1, sizeof *machine.processors);
}

/* Under the lock. The second reading comes as soon as it can tell anything. */
static void read_if_due(int64_t now)
{
	if (now < machine.next_reading)
		return;

	int64_t before = xt_clock_read(CLOCK_THREAD_CPUTIME_ID);
	int64_t least = machine.next_reading ? READING_PERIOD : XT_PROCESSOR_STEP_NS + XT_MILLISECOND;

	xt_processors_read(machine.processors, now);

	int64_t period = SHARE_FOR_READING * (xt_clock_read(CLOCK_THREAD_CPUTIME_ID) - before);

	machine.next_reading = now + (machine.next_reading && period > least ? period : least);
}

static void count_own_time(struct xt_placement *placement, int64_t now)
{
	int64_t used = xt_clock_read(CLOCK_THREAD_CPUTIME_ID);
	int processor = sched_getcpu();

	pthread_mutex_lock(&machine.lock);
	if (!machine.next_reading)
		read_if_due(now);
	if (processor >= 0 && processor < CPU_SETSIZE)
		machine.processors->of[processor].own += used - placement->used;
	pthread_mutex_unlock(&machine.lock);
	placement->used = used;
}

static void choose(const cpu_set_t *home, cpu_set_t *idle, int64_t now)
{
	pthread_mutex_lock(&machine.lock);
	read_if_due(now);
	xt_processors_choose(machine.processors, home, idle);
	pthread_mutex_unlock(&machine.lock);
}

/* The kernel leaves out what the process's cpuset forbids, and prefers an idle processor each time that the
 * thread wakes. It moves a running thread only if it has to. */
static void review(struct xt_placement *placement, int64_t now)
{
	cpu_set_t current, idle, wanted;

	placement->reviewed_at = now;
	if (sched_getaffinity(0, sizeof current, &current))
		return;
	if (!placement->is_away ||
	    !CPU_EQUAL(&current, &placement->given)) /* the program has bound it anew */
		placement->home = current;
	if (!placement->is_bound)
		placement->used = xt_clock_read(CLOCK_THREAD_CPUTIME_ID);
	placement->is_bound = CPU_COUNT(&placement->home) < machine.count;
	CPU_ZERO(&idle);
	if (placement->is_bound && placement->load >= HEAVY_LOAD)
		choose(&placement->home, &idle, now);
	CPU_OR(&wanted, &placement->home, &idle);
	if (!CPU_EQUAL(&wanted, &current)) {
		if (!placement->is_away)
			sched_setaffinity(0, sizeof idle, &idle);
		sched_setaffinity(0, sizeof wanted, &wanted);
		sched_getaffinity(0, sizeof current, &current);
	}
	placement->given = current;
	placement->is_away = !CPU_EQUAL(&current, &placement->home);
}

int64_t xt_placement_note_work(struct xt_placement *placement, int64_t since)
{
	int64_t now = xt_clock_read(CLOCK_MONOTONIC);

	if (!machine.processors)
		return now;

	int64_t before = placement->load - (since - placement->noted_at) / LIGHT_SHARE;
	int64_t load = (before > 0 ? before : 0) + now - since;

	placement->load = load < MOST_LOAD ? load : MOST_LOAD;
	placement->noted_at = now;
	if (placement->is_bound)
		count_own_time(placement, now);
	if (!placement->reviewed_at || ((placement->is_away || placement->load >= HEAVY_LOAD) &&
					now - placement->reviewed_at >= REVIEW_PERIOD))
		review(placement, now);
	return now;
}
