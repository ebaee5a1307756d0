#include "tools/analysis/tally/meter.h"

#include "common/grow.h"

/* The latest EXACT_MARKS readings stay as they are, and older ones are thinned out to OLD_MARKS. */
enum { EXACT_MARKS = 1 << 12, OLD_MARKS = 1 << 11 };

static void thin_out(struct xt_meter *meter)
{
	struct xt_energy_mark *marks = meter->readings;
	size_t old = meter->reading_count - EXACT_MARKS, last = 0;
	int64_t first = marks[0].time, spacing = (marks[old].time - first) / OLD_MARKS + 1;

	for (size_t i = 1; i < meter->reading_count; i++)
		if (i >= old || (marks[i].time - first) / spacing > (marks[last].time - first) / spacing)
			marks[++last] = marks[i];
	meter->reading_count = last + 1;
}

bool xt_meter_add(struct xt_meter *meter, int64_t start, int64_t end, double watts)
{
	if (meter->reading_count >= 2 * EXACT_MARKS)
		thin_out(meter);
	if (!XT_GROW(meter->readings, meter->reading_capacity, meter->reading_count + 2))
		return false;
	if (!meter->reading_count)
		meter->readings[meter->reading_count++] = (struct xt_energy_mark){.time = start};

	struct xt_energy_mark last = meter->readings[meter->reading_count - 1];

	if (end <= last.time)
		return true;
	if (start > last.time) {
		last.time = start;
		meter->readings[meter->reading_count++] = last;
	}

	double ns = (double)(end - last.time);

	meter->readings[meter->reading_count++] = (struct xt_energy_mark){
		end, {last.so_far.joules + watts * ns / 1e9, last.so_far.measured_ns + ns}};
	meter->peak_watts = watts > meter->peak_watts ? watts : meter->peak_watts;
	return true;
}

static struct xt_energy energy_before(const struct xt_energy_mark *marks, size_t count, int64_t time)
{
	size_t next = 0;

	for (size_t limit = count; next < limit;) {
		size_t middle = (next + limit) / 2;

		if (marks[middle].time <= time)
			next = middle + 1;
		else
			limit = middle;
	}
	if (!next || next == count)
		return next ? marks[next - 1].so_far : (struct xt_energy){0};

	const struct xt_energy_mark *a = &marks[next - 1], *b = a + 1;
	double part = (double)(time - a->time) / (double)(b->time - a->time);

	return (struct xt_energy){a->so_far.joules + part * (b->so_far.joules - a->so_far.joules),
				  a->so_far.measured_ns +
					  part * (b->so_far.measured_ns - a->so_far.measured_ns)};
}

struct xt_energy xt_meter_between(const struct xt_meter *meter, int64_t from, int64_t to)
{
	const struct xt_energy_mark *marks = meter->reading_count ? meter->readings : meter->marks;
	size_t count = meter->reading_count ?: XT_ENERGY_MARKS;
	struct xt_energy a = energy_before(marks, count, from), b = energy_before(marks, count, to);

	return (struct xt_energy){b.joules - a.joules, b.measured_ns - a.measured_ns};
}

void xt_meter_finish(struct xt_meter *meter)
{
	if (!meter->reading_count)
		return;

	int64_t first = meter->readings[0].time, last = meter->readings[meter->reading_count - 1].time;

	for (int i = 0; i < XT_ENERGY_MARKS; i++) {
		int64_t time =
			i == XT_ENERGY_MARKS - 1 ? last : first + (last - first) / (XT_ENERGY_MARKS - 1) * i;

		meter->marks[i] = (struct xt_energy_mark){
			time, energy_before(meter->readings, meter->reading_count, time)};
	}
	free(meter->readings);
	meter->readings = NULL;
	meter->reading_count = meter->reading_capacity = 0;
}

static bool is_possible(void *mark)
{
	return ((const struct xt_energy_mark *)mark)->time >= 0;
}

// clang-format off
#define XT_RECORD struct xt_energy
static const struct xt_fields energy_fields = XT_FIELDS(
	XT_FIELD(joules, XT_SUM),
	XT_FIELD(measured_ns, XT_SUM),
);
#undef XT_RECORD

#define XT_RECORD struct xt_energy_mark
static const struct xt_fields mark_fields = {XT_FIELD_LIST(
	XT_FIELD(time, XT_KEEP),
	XT_PART(so_far, energy_fields),
), .restore = is_possible};
#undef XT_RECORD

#define XT_RECORD struct xt_meter
const struct xt_fields xt_meter_fields = XT_FIELDS(
	XT_FIELD(peak_watts, XT_MOST),
	XT_PARTS(marks, mark_fields),
	XT_TABLE(ranges, energy_fields),
);
#undef XT_RECORD
// clang-format on
