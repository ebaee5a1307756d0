#include "tools/analysis/ranks/clocks.h"

#include <math.h>
#include <stdlib.h>

#include "tools/analysis/base/numbers.h"
#include "tools/analysis/base/sort.h"
#include "tools/analysis/ranks/clock_line.h"
#include "tools/analysis/support/alloc.h"

#define NO_TIME INT64_MIN

struct meeting {
	int64_t last_departure, first_arrival, prompt; /* corrected, of the hosts that are done so far */
	size_t first;                                  /* of its sightings */
	uint32_t departures_to_come;
	bool is_reached;
};

struct host {
	const struct xt_sighting *first, *next, *end; /* in the order of time */
	bool is_queued;
};

struct fit {
	struct xt_host_clock *clocks;
	const struct xt_sighting *sightings;
	struct meeting *meetings;
	struct host *hosts;
	size_t count, meeting_count, host_count;
	size_t *queue, queued; /* of hosts, each at most once */
};

static int64_t bounded(__int128 time)
{
	return time >= XT_VALUE_LIMIT    ? XT_VALUE_LIMIT - 1
	       : time <= -XT_VALUE_LIMIT ? 1 - XT_VALUE_LIMIT
					 : (int64_t)time;
}

int64_t xt_clock_correct(const struct xt_host_clock *clock, int64_t time)
{
	size_t taken = 0;

	for (size_t end = clock->step_count; taken < end;) {
		size_t middle = (taken + end) / 2;

		if (clock->steps[middle].from <= time)
			taken = middle + 1;
		else
			end = middle;
	}
	return bounded((__int128)time + clock->offset_ns +
		       llround(clock->drift * (double)(time - clock->pivot)) +
		       (taken ? clock->steps[taken - 1].ns : 0));
}

/* A step at an arrival moves the departures of that moment too, so it comes first. */
static int by_host_and_time(const void *a, const void *b)
{
	const struct xt_sighting *x = a, *y = b;

	return XT_ORDER(x->host, y->host) ?: XT_ORDER(x->time, y->time) ?: y->is_arrival - x->is_arrival;
}

static void enqueue(struct fit *fit, size_t host)
{
	if (!fit->hosts[host].is_queued)
		fit->queue[fit->queued++] = host;
	fit->hosts[host].is_queued = true;
}

static void enqueue_hosts_of(struct fit *fit, uint32_t meeting)
{
	for (size_t i = fit->meetings[meeting].first; i < fit->count && fit->sightings[i].meeting == meeting;
	     i++)
		enqueue(fit, fit->sightings[i].host);
}

static void add_offset(struct xt_offsets *offsets, int64_t time, int64_t corrected)
{
	if (corrected == NO_TIME)
		return;
	XT_RESERVE(offsets->items, offsets->capacity, offsets->count + 1);
	offsets->items[offsets->count++] = (struct xt_offset){time, bounded(corrected - time)};
}

static void fit_line(struct fit *fit, size_t index, struct xt_clock_evidence *evidence)
{
	const struct host *host = &fit->hosts[index];

	evidence->least.count = evidence->most.count = evidence->likely.count = 0;
	for (const struct xt_sighting *seen = host->first; seen < host->end; seen++) {
		const struct meeting *meeting = &fit->meetings[seen->meeting];

		if (seen->is_arrival)
			add_offset(&evidence->least, seen->time, meeting->last_departure);
		else
			add_offset(&evidence->most, seen->time, meeting->first_arrival);
		if (seen->is_prompt)
			add_offset(&evidence->likely, seen->time, meeting->prompt);
	}
	xt_clock_fit_line(&fit->clocks[index], evidence);
	for (const struct xt_sighting *seen = host->first; seen < host->end; seen++) {
		struct meeting *meeting = &fit->meetings[seen->meeting];
		int64_t time = xt_clock_correct(&fit->clocks[index], seen->time);

		if (!seen->is_arrival)
			meeting->last_departure = xt_max(meeting->last_departure, time);
		else if (meeting->first_arrival == NO_TIME || time < meeting->first_arrival)
			meeting->first_arrival = time;
		if (seen->is_prompt && meeting->prompt == NO_TIME)
			meeting->prompt = time;
		if (!meeting->is_reached)
			enqueue_hosts_of(fit, seen->meeting);
		meeting->is_reached = true;
	}
}

/* Outwards from the first host, each against all that came before it. */
static void fit_lines(struct fit *fit)
{
	struct xt_clock_evidence evidence = {0};

	for (size_t host = 0, done = 0; host < fit->host_count; host++)
		for (enqueue(fit, host); done < fit->queued; done++)
			fit_line(fit, fit->queue[done], &evidence);
	free(evidence.least.items);
	free(evidence.most.items);
	free(evidence.likely.items);
}

/* Goes through a host's time up to an arrival whose departures are not all known yet. */
static void advance(struct fit *fit, size_t index)
{
	struct xt_host_clock *clock = &fit->clocks[index];

	for (struct host *host = &fit->hosts[index]; host->next < host->end; host->next++) {
		struct meeting *meeting = &fit->meetings[host->next->meeting];
		int64_t time = xt_clock_correct(clock, host->next->time);

		if (!host->next->is_arrival) {
			meeting->last_departure = xt_max(meeting->last_departure, time);
			if (!--meeting->departures_to_come)
				enqueue_hosts_of(fit, host->next->meeting);
		} else if (meeting->departures_to_come) {
			return;
		} else if (time < meeting->last_departure + XT_LEAST_LATENCY_NS) {
			__int128 ns = (__int128)meeting->last_departure + XT_LEAST_LATENCY_NS - time +
				      (clock->step_count ? clock->steps[clock->step_count - 1].ns : 0);

			XT_RESERVE(clock->steps, clock->step_capacity, clock->step_count + 1);
			clock->steps[clock->step_count++] =
				(struct xt_clock_step){host->next->time, bounded(ns)};
		}
	}
}

/* Replays the job in an order in which it can have happened. Returns how many arrivals had none. */
static size_t add_steps(struct fit *fit)
{
	size_t ignored = 0;

	for (size_t i = 0; i < fit->meeting_count; i++)
		fit->meetings[i].last_departure = NO_TIME;
	for (size_t stuck = 0;; ignored++) {
		while (fit->queued) {
			size_t host = fit->queue[--fit->queued];

			fit->hosts[host].is_queued = false;
			advance(fit, host);
		}
		while (stuck < fit->host_count && fit->hosts[stuck].next == fit->hosts[stuck].end)
			stuck++;
		if (stuck == fit->host_count)
			return ignored;
		fit->hosts[stuck].next++;
		enqueue(fit, stuck);
	}
}

size_t xt_clocks_fit(struct xt_host_clock *clocks, size_t host_count, const struct xt_sighting *sightings,
		     size_t count)
{
	for (size_t i = 0; i < host_count; i++)
		clocks[i] = (struct xt_host_clock){.steps = clocks[i].steps,
						   .step_capacity = clocks[i].step_capacity};
	if (!count || !host_count)
		return 0;

	size_t meeting_count = sightings[count - 1].meeting + (size_t)1;
	struct fit fit = {
		.clocks = clocks,
		.sightings = sightings,
		.meetings = xt_must(calloc(meeting_count, sizeof *fit.meetings)),
		.hosts = xt_must(calloc(host_count, sizeof *fit.hosts)),
		.count = count,
		.meeting_count = meeting_count,
		.host_count = host_count,
		.queue = xt_must(calloc(host_count, sizeof *fit.queue)),
	};
	struct xt_sighting *sorted =
		memcpy(xt_must(calloc(count, sizeof *sorted)), sightings, count * sizeof *sorted);

	xt_sort(sorted, count, sizeof *sorted, by_host_and_time);
	for (size_t i = count; i--;) {
		struct meeting *meeting = &fit.meetings[sightings[i].meeting];
		struct host *host = &fit.hosts[sorted[i].host];

		*meeting = (struct meeting){
			NO_TIME, NO_TIME, NO_TIME, i, meeting->departures_to_come + !sightings[i].is_arrival,
			false};
		host->first = host->next = &sorted[i];
		host->end = host->end ?: &sorted[i + 1];
	}
	/* This leaves every host in the queue. */
	fit_lines(&fit);

	size_t ignored = add_steps(&fit);

	free(sorted);
	free(fit.meetings);
	free(fit.hosts);
	free(fit.queue);
	return ignored;
}
