/* Maps readings of one clock (x) to another (y), learning from pairs of readings as the two drift.
 * The map is continuous and never decreases, and a new pair bends only the part beyond what has been
 * converted, so times converted at different moments keep their order. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { XT_CLOCK_KNOTS = 512 };

struct xt_clock_pair {
	int64_t x, y;
};

struct xt_clock_knot {
	int64_t x, y;
	double slope; /* from here to the next knot */
};

struct xt_clock_map {
	int64_t frontier; /* the map is fixed up to this x */
	unsigned knot_count;
	double slope;       /* the long-run rate */
	double millisecond; /* in units of y */
	int64_t tolerance;  /* a pair this close to the map, in y, leaves it as it is */
	struct xt_clock_pair latest, anchor, next_anchor;
	struct xt_clock_knot knots[XT_CLOCK_KNOTS];
};

/* `slope` is the nominal rate, which holds until the second pair. */
void xt_clock_map_init(struct xt_clock_map *map, struct xt_clock_pair first, double slope, double millisecond,
		       int64_t tolerance);

/* Pairs come in the order of x. */
void xt_clock_map_add(struct xt_clock_map *map, struct xt_clock_pair pair);

/* Whether x is near enough to the pairs so far to be converted about as exactly as they were read. */
bool xt_clock_map_covers(const struct xt_clock_map *map, int64_t x);

/* From y back to x. */
int64_t xt_clock_map_invert(const struct xt_clock_map *map, int64_t y);

const struct xt_clock_knot *xt_clock_map_search(const struct xt_clock_map *map, int64_t x);

static inline int64_t xt_clock_map_peek(const struct xt_clock_map *map, int64_t x)
{
	const struct xt_clock_knot *knot = &map->knots[map->knot_count - 1];

	if (x < knot->x) /* as it is after a bend, whose last knot lies ahead */
		knot = knot > map->knots && x >= knot[-1].x ? knot - 1 : xt_clock_map_search(map, x);
	return knot->y + (int64_t)((double)(x - knot->x) * knot->slope);
}

/* As xt_clock_map_peek, and fixes the map up to x. */
static inline int64_t xt_clock_map_convert(struct xt_clock_map *map, int64_t x)
{
	if (x > map->frontier)
		map->frontier = x;
	return xt_clock_map_peek(map, x);
}
