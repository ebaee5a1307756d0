#include "tools/analysis/tally/energy.h"

#include "common/grow.h"
#include "tools/analysis/tally/meter.h"

enum { HELD_RANGES = 1 << 15 };

struct xt_metered_range {
	int64_t start, end;
	const void *row; /* of the profile's ranges */
};

static bool is_within_metered_card(const struct xt_table *meters, const struct xt_meter *meter)
{
	const char *name = xt_table_key(meter);
	const struct xt_meter *card = xt_table_find(meters, name, xt_meter_card_length(name));

	return card && card != meter;
}

static void charge_range(struct xt_profile *profile, struct xt_meter *meter,
			 const struct xt_metered_range *range)
{
	struct xt_energy part = xt_meter_between(meter, range->start, range->end);
	struct xt_energy *sum = part.measured_ns > 0
					? xt_profile_record(profile, &meter->ranges, xt_table_key(range->row),
							    xt_table_key_length(range->row), sizeof *sum)
					: NULL;

	if (sum)
		*sum = (struct xt_energy){sum->joules + part.joules, sum->measured_ns + part.measured_ns};
}

static void settle_oldest(struct xt_metered_ranges *held, struct xt_profile *profile,
			  const struct xt_table *meters, size_t count)
{
	for (size_t i = 0; i < meters->count; i++)
		if (!is_within_metered_card(meters, meters->records[i]))
			for (size_t k = 0; k < count; k++)
				charge_range(profile, meters->records[i], &held->items[k]);
	held->count -= count;
	if (held->count)
		memmove(held->items, held->items + count, held->count * sizeof *held->items);
}

void xt_energy_add_range(struct xt_metered_ranges *held, struct xt_profile *profile,
			 const struct xt_table *meters, const struct xt_trace_event *range, const void *row)
{
	if (held->count == 2 * HELD_RANGES)
		settle_oldest(held, profile, meters, HELD_RANGES);
	if (XT_GROW(held->items, held->capacity, held->count + 1))
		held->items[held->count++] = (struct xt_metered_range){range->start, range->end, row};
	else
		profile->lacks_memory = true;
}

void xt_energy_finish(struct xt_metered_ranges *held, struct xt_profile *profile,
		      const struct xt_table *meters)
{
	settle_oldest(held, profile, meters, held->count);
	free(held->items);
	for (size_t i = 0; i < meters->count; i++)
		xt_meter_finish(meters->records[i]);
}
