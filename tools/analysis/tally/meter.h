/* The energy that a process saw on one power sensor. Several processes may see a sensor, so each keeps enough
 * of its course to tell what only it saw. */
#pragma once

#include "tools/analysis/tally/fields.h"

enum { XT_ENERGY_MARKS = 24 };

/* A meter's name is its card's PCI address, and for a tile goes on with this and the tile's number. */
#define XT_METER_TILE " tile "

struct xt_energy {
	double joules, measured_ns;
};

struct xt_energy_mark {
	int64_t time;
	struct xt_energy so_far;
};

struct xt_meter {
	double peak_watts;
	struct xt_energy_mark marks[XT_ENERGY_MARKS]; /* evenly from its first reading to its last */
	struct xt_table ranges; /* of xt_energy, by name. Empty for a tile whose card has a meter */

	/* Until the tally ends: */
	struct xt_energy_mark *readings;
	size_t reading_count, reading_capacity;
};

extern const struct xt_fields xt_meter_fields;

/* How much of a meter's name is its card's. */
static inline size_t xt_meter_card_length(const char *name)
{
	const char *tile = strstr(name, XT_METER_TILE);

	return tile ? (size_t)(tile - name) : strlen(name);
}

/* Intervals come in order. Returns false without memory. */
bool xt_meter_add(struct xt_meter *meter, int64_t start, int64_t end, double watts);

/* Takes the power between two readings, or once they are gone between two marks, as even. */
struct xt_energy xt_meter_between(const struct xt_meter *meter, int64_t from, int64_t to);

/* Replaces the readings by the marks. */
void xt_meter_finish(struct xt_meter *meter);
