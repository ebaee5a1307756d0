#include "tools/analysis/ranks/clock_line.h"

#include <math.h>
#include <stdlib.h>

#include "tools/analysis/base/numbers.h"

enum { SAMPLES_FOR_OFFSET = 3, SAMPLES_FOR_DRIFT = 8, BISECTIONS = 40 };

/* An offset below this may be a network's latency. */
enum { LATENCY_NS = 500000 };

static const double most_drift = 0.05;

static int by_ns(const void *a, const void *b)
{
	return XT_ORDER(((const struct xt_offset *)a)->ns, ((const struct xt_offset *)b)->ns);
}

/* The median time and the median offset of samples that are in the order of time. */
static struct xt_offset median(struct xt_offset *samples, size_t count)
{
	int64_t time = samples[count / 2].time;

	qsort(samples, count, sizeof *samples, by_ns);
	return (struct xt_offset){time, samples[count / 2].ns};
}

static double distance(const struct xt_host_clock *line, const struct xt_offset *offset)
{
	return (double)((__int128)offset->ns - line->offset_ns) -
	       line->drift * (double)(offset->time - line->pivot);
}

/* On a host with more threads than cores, calls end whenever theirs gets one. */
static bool is_borne_out(const struct xt_host_clock *line, const struct xt_offsets *likely)
{
	size_t near = 0;

	for (size_t i = 0; i < likely->count; i++)
		near += fabs(distance(line, &likely->items[i])) < LATENCY_NS / 2.0;
	return near >= SAMPLES_FOR_OFFSET && 3 * near >= 2 * likely->count;
}

/* Returns whether it found a line that is further from no offset than latency explains. */
static bool estimate(struct xt_host_clock *line, struct xt_offsets *likely)
{
	size_t count = likely->count, half = count / 2;

	if (count < SAMPLES_FOR_OFFSET)
		return false;

	struct xt_offset early = median(likely->items, count < SAMPLES_FOR_DRIFT ? count : half);
	struct xt_offset late =
		count < SAMPLES_FOR_DRIFT ? early : median(likely->items + half, count - half);
	double rise = (double)late.ns - (double)early.ns;
	struct xt_host_clock found = {.pivot = early.time, .offset_ns = early.ns};

	if (fabs(rise) > LATENCY_NS / 10.0 && fabs(rise) < most_drift * (double)(late.time - early.time))
		found.drift = rise / (double)(late.time - early.time);
	if (!is_borne_out(&found, likely))
		return false;
	*line = found;
	return llabs(early.ns) > LATENCY_NS || llabs(late.ns) > LATENCY_NS;
}

/* How far a line's offset may change, and the times of the bounds that decide it. */
struct room {
	double least, most;
	int64_t least_at, most_at;
};

static struct room room_of(const struct xt_host_clock *line, const struct xt_clock_evidence *evidence)
{
	struct room room = {-INFINITY, INFINITY, 0, 0};

	for (size_t i = 0; i < evidence->least.count; i++) {
		double ns = distance(line, &evidence->least.items[i]);

		if (ns > room.least) {
			room.least = ns;
			room.least_at = evidence->least.items[i].time;
		}
	}
	for (size_t i = 0; i < evidence->most.count; i++) {
		double ns = distance(line, &evidence->most.items[i]);

		if (ns < room.most) {
			room.most = ns;
			room.most_at = evidence->most.items[i].time;
		}
	}
	return room;
}

/* The room is concave in the drift. So this finds the nearest drift that has any, or else the best. */
static struct room turn_to_fit(struct xt_host_clock *line, const struct xt_clock_evidence *evidence)
{
	struct room room = room_of(line, evidence);
	bool rises = room.least_at > room.most_at;
	double too_near = line->drift, far_enough = rises ? most_drift : -most_drift;

	if (room.least <= room.most)
		return room;
	for (int i = 0; i < BISECTIONS; i++) {
		line->drift = (too_near + far_enough) / 2;
		room = room_of(line, evidence);
		*(room.least > room.most && (room.least_at > room.most_at) == rises ? &too_near
										    : &far_enough) =
			line->drift;
	}
	line->drift = far_enough;
	return room_of(line, evidence);
}

void xt_clock_fit_line(struct xt_host_clock *clock, struct xt_clock_evidence *evidence)
{
	const struct xt_offsets *any = evidence->least.count ? &evidence->least : &evidence->most;
	struct xt_host_clock line = {.pivot = any->count ? any->items->time : 0};
	struct room room = room_of(&line, evidence);

	if (!estimate(&line, &evidence->likely) && room.least <= 0 && room.most >= 0)
		return;
	room = turn_to_fit(&line, evidence);

	double change = room.most - room.least < LATENCY_NS ? (room.least + room.most) / 2
							    : fmax(room.least, fmin(room.most, 0));
	__int128 offset = line.offset_ns + (__int128)change;

	line.offset_ns = offset > XT_VALUE_LIMIT    ? XT_VALUE_LIMIT
			 : offset < -XT_VALUE_LIMIT ? -XT_VALUE_LIMIT
						    : (int64_t)offset;
	clock->pivot = line.pivot;
	clock->offset_ns = line.offset_ns;
	clock->drift = line.drift;
}
