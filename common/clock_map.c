#include "common/clock_map.h"

#include <stdlib.h>

enum {
	BASELINE_MS = 2000, /* the rate is measured over one to two of these */
	HORIZON_MS = 50,    /* the furthest that the map reaches past its latest pair */
	STEP_MS = 10,       /* a larger error is a step of one clock, and says nothing of the rate */
};

static double least(double a, double b)
{
	return a < b ? a : b;
}

static double greatest(double a, double b)
{
	return a > b ? a : b;
}

void xt_clock_map_init(struct xt_clock_map *map, struct xt_clock_pair first, double slope, double millisecond,
		       int64_t tolerance)
{
	map->frontier = first.x;
	map->slope = slope;
	map->millisecond = millisecond;
	map->tolerance = tolerance;
	map->latest = map->anchor = map->next_anchor = first;
	map->knots[0] = (struct xt_clock_knot){first.x, first.y, slope};
	map->knot_count = 1;
}

const struct xt_clock_knot *xt_clock_map_search(const struct xt_clock_map *map, int64_t x)
{
	unsigned low = 0, high = map->knot_count;

	while (high - low > 1) {
		unsigned middle = (low + high) / 2;

		if (map->knots[middle].x <= x)
			low = middle;
		else
			high = middle;
	}
	return &map->knots[low];
}

static void aim(struct xt_clock_knot *from, const struct xt_clock_knot *to)
{
	from->slope = (double)(to->y - from->y) / (double)(to->x - from->x);
}

/* Drops every other knot of the older half, so the distant past keeps a coarser map. */
static void thin(struct xt_clock_map *map)
{
	unsigned kept = 1;

	for (unsigned i = 1; i < map->knot_count; i++) {
		if (i < XT_CLOCK_KNOTS / 2 && i % 2)
			aim(&map->knots[kept - 1], &map->knots[i + 1]);
		else
			map->knots[kept++] = map->knots[i];
	}
	map->knot_count = kept;
}

/* Bends the map at its frontier to meet the line through `pair`, gently enough to keep durations right. */
static void bend(struct xt_clock_map *map, struct xt_clock_pair pair, double error)
{
	struct xt_clock_knot pivot = {map->frontier, xt_clock_map_peek(map, map->frontier), 0};
	double span = greatest(least(1000 * error, map->millisecond), 2 * error) / map->slope;
	struct xt_clock_knot target = {pivot.x + (int64_t)span + 1, 0, map->slope};

	if (target.x < pair.x)
		target.x = pair.x;
	target.y = pair.y + (int64_t)((double)(target.x - pair.x) * map->slope);
	if (target.y < pivot.y)
		target.y = pivot.y;
	aim(&pivot, &target);
	while (map->knot_count && map->knots[map->knot_count - 1].x >= pivot.x)
		map->knot_count--;
	if (map->knot_count > XT_CLOCK_KNOTS - 2)
		thin(map);
	map->knots[map->knot_count++] = pivot;
	map->knots[map->knot_count++] = target;
}

void xt_clock_map_add(struct xt_clock_map *map, struct xt_clock_pair pair)
{
	if (pair.x <= map->latest.x)
		return;

	int64_t error = llabs(pair.y - xt_clock_map_peek(map, pair.x));
	double elapsed = (double)(pair.x - map->latest.x) * map->slope;

	if ((double)error > STEP_MS * map->millisecond + elapsed / 100)
		map->anchor = map->next_anchor = pair;
	else if (pair.y > map->anchor.y)
		map->slope = (double)(pair.y - map->anchor.y) / (double)(pair.x - map->anchor.x);
	if ((double)(pair.y - map->next_anchor.y) > BASELINE_MS * map->millisecond) {
		map->anchor = map->next_anchor;
		map->next_anchor = pair;
	}
	if (error > map->tolerance)
		bend(map, pair, (double)error);
	map->latest = pair;
	if (map->frontier < pair.x)
		map->frontier = pair.x;
}

bool xt_clock_map_covers(const struct xt_clock_map *map, int64_t x)
{
	double horizon = least((double)(map->latest.x - map->anchor.x) / 4,
			       HORIZON_MS * map->millisecond / map->slope);

	return (double)(x - map->latest.x) <= horizon;
}

int64_t xt_clock_map_invert(const struct xt_clock_map *map, int64_t y)
{
	const struct xt_clock_knot *knot = &map->knots[map->knot_count - 1];

	while (knot > map->knots && knot->y > y)
		knot--;

	double distance = ((double)y - (double)knot->y) / (knot->slope > 0 ? knot->slope : map->slope);

	return knot->x + (int64_t)greatest(-4e18, least(distance + 0.5, 4e18));
}
