/* The correction of hosts' clocks, on made-up jobs whose true times are known. */
#include <math.h>
#include <stdlib.h>

#include "tests/unit/harness.h"
#include "tools/analysis/base/numbers.h"
#include "tools/analysis/ranks/clocks.h"

enum { MOST_HOSTS = 12, STEPS = 200, MOST_SIGHTINGS = 4 * STEPS * MOST_HOSTS };
enum { US = 1000, MS = 1000 * US, LATENCY = 5 * US, ROUNDS = 60 };

#define EPOCH INT64_C(1790000000000000000)

struct job {
	unsigned host_count;
	int64_t now[MOST_HOSTS]; /* true */
	double offset[MOST_HOSTS], drift[MOST_HOSTS], wander[MOST_HOSTS];
	struct xt_sighting sightings[MOST_SIGHTINGS];
	int64_t true_times[MOST_SIGHTINGS];
	size_t count;
	uint32_t meeting;
	struct xt_host_clock clocks[MOST_HOSTS];
};

static struct job job;

static double up_to(double most)
{
	return most * ((double)xt_test_random(2001) / 1000 - 1);
}

/* The first host's clock is right. A job lasts about a second, so a drift of 0.005 is 5 ms. */
static void begin_job(double offset, double drift, double wander)
{
	for (unsigned host = 0; host < MOST_HOSTS; host++)
		free(job.clocks[host].steps);
	memset(&job, 0, sizeof job);
	job.host_count = 2 + xt_test_random(MOST_HOSTS - 1);
	for (unsigned host = 1; host < job.host_count; host++) {
		job.offset[host] = up_to(offset);
		job.drift[host] = up_to(drift);
		job.wander[host] = up_to(wander);
	}
}

static void sight(unsigned host, int64_t time, bool is_arrival, bool is_prompt)
{
	double error = job.offset[host] + job.drift[host] * (double)time +
		       job.wander[host] * sin((double)time / (100 * MS));

	job.true_times[job.count] = EPOCH + time;
	job.sightings[job.count++] =
		(struct xt_sighting){EPOCH + time + llround(error), job.meeting, host, is_arrival, is_prompt};
}

static void send_message(unsigned from, unsigned to)
{
	int64_t arrival = job.now[from] + LATENCY + xt_test_random(LATENCY);
	bool has_waited = arrival > job.now[to] + 100 * US;

	sight(from, job.now[from], false, has_waited);
	job.now[from] += US;
	job.now[to] = xt_max(job.now[to] + US, arrival);
	sight(to, job.now[to]++, true, has_waited);
	job.meeting++;
}

static void meet_in_barrier(void)
{
	int64_t last = 0;

	for (unsigned host = 0; host < job.host_count; host++)
		last = xt_max(last, job.now[host]);
	for (unsigned host = 0; host < job.host_count; host++) {
		sight(host, job.now[host], false, false);
		job.now[host] = last + LATENCY + xt_test_random(LATENCY);
		sight(host, job.now[host]++, true, true);
	}
	job.meeting++;
}

enum pattern { RING, BARRIERS, LATE_HOST, AT_RANDOM, ONE_WAY, PATTERNS };

static void run_job(enum pattern pattern)
{
	unsigned count = job.host_count, late = xt_test_random(count);

	for (int step = 0; step < STEPS; step++) {
		for (unsigned host = 0; host < count; host++)
			job.now[host] +=
				xt_test_random(MS) + (pattern == LATE_HOST && host == late ? 8 * MS : 4 * MS);
		for (unsigned host = 0; host < count && pattern == RING; host++) {
			send_message(host, (host + 1) % count);
			send_message((host + 1) % count, host);
		}
		for (unsigned host = 0; host < count && pattern == AT_RANDOM; host++)
			send_message(host, (host + 1 + xt_test_random(count - 1)) % count);
		for (unsigned host = 1; host < count && pattern == ONE_WAY; host++)
			send_message(host - 1, host);
		if (pattern == BARRIERS || pattern == LATE_HOST)
			meet_in_barrier();
	}
	ck_assert_uint_eq(xt_clocks_fit(job.clocks, count, job.sightings, job.count), 0);
}

static int64_t corrected(size_t index)
{
	return xt_clock_correct(&job.clocks[job.sightings[index].host], job.sightings[index].time);
}

static void assert_causes_come_first(void)
{
	int64_t least = INT64_MAX;

	for (size_t first = 0, end = 0; first < job.count; first = end) {
		int64_t last_departure = 0, first_arrival = INT64_MAX;

		for (; end < job.count && job.sightings[end].meeting == job.sightings[first].meeting; end++) {
			if (job.sightings[end].is_arrival)
				first_arrival = xt_min(first_arrival, corrected(end));
			else
				last_departure = xt_max(last_departure, corrected(end));
		}
		least = xt_min(least, first_arrival - last_departure);
	}
	ck_assert_int_ge(least, XT_LEAST_LATENCY_NS);
}

static int64_t largest_error(void)
{
	int64_t largest = 0;

	for (size_t i = 0; i < job.count; i++)
		largest = xt_max(largest, llabs(corrected(i) - job.true_times[i]));
	return largest;
}

TEST_LOOP(clocks_that_agree_are_left_alone, PATTERNS)
{
	for (int round = 0; round < ROUNDS / 4; round++) {
		begin_job(0, 0, 0);
		run_job(_i);
		ck_assert_int_eq(largest_error(), 0);
	}
}

TEST_LOOP(no_message_arrives_before_it_left_whatever_the_clocks_do, PATTERNS)
{
	for (int round = 0; round < ROUNDS; round++) {
		int64_t last_times[MOST_HOSTS] = {0};
		bool is_in_order = true;

		begin_job(round % 2 ? 50 * MS : 3600e9, 0.005, round % 3 * MS);
		run_job(_i);
		assert_causes_come_first();
		for (size_t i = 0; i < job.count; i++) {
			is_in_order &= corrected(i) >= last_times[job.sightings[i].host];
			last_times[job.sightings[i].host] = corrected(i);
		}
		ck_assert(is_in_order);
	}
}

/* An error that a late host's lateness hides, and that is below half a millisecond, may stay. */
TEST_LOOP(offsets_and_drifts_of_milliseconds_are_found, ONE_WAY)
{
	for (int round = 0; round < ROUNDS; round++) {
		begin_job(_i == LATE_HOST ? 3 * MS : 50 * MS, _i == LATE_HOST ? 0.001 : 0.005, 0);
		run_job(_i);
		ck_assert_int_le(largest_error(), _i == LATE_HOST ? MS : 100 * US);
	}
}

TEST(meetings_that_contradict_each_other_are_counted)
{
	/* Each host receives before it sends what the other receives. */
	static const struct xt_sighting sightings[] = {{20, 0, 0, false, false},
						       {10, 0, 1, true, false},
						       {20, 1, 1, false, false},
						       {10, 1, 0, true, false}};
	struct xt_host_clock clocks[2] = {0};

	ck_assert_uint_eq(xt_clocks_fit(clocks, 2, sightings, XT_COUNT(sightings)), 1);
	free(clocks[0].steps);
	free(clocks[1].steps);
}

TEST(any_times_at_all_stay_within_the_limit)
{
	for (int round = 0; round < 2000; round++) {
		begin_job(0, 0, 0);
		for (; job.count < 40; job.count++) {
			int64_t time = (XT_VALUE_LIMIT - 1 - xt_test_random(9)) >>
				       xt_test_random(2) * xt_test_random(63);

			job.sightings[job.count] = (struct xt_sighting){time, (uint32_t)job.count / 3,
									xt_test_random(job.host_count),
									xt_test_random(2), xt_test_random(2)};
		}
		xt_clocks_fit(job.clocks, job.host_count, job.sightings, job.count);
		ck_assert_int_lt(llabs(corrected(xt_test_random(40))), XT_VALUE_LIMIT);
	}
}
