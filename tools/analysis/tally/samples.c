#include "tools/analysis/tally/samples.h"

#include <math.h>

#include "common/grow.h"
#include "common/inlining.h"
#include "tools/analysis/base/sort.h"

enum { HELD_WORK = 1 << 15, HELD_CELLS = 1 << 19 };
enum { START, END, FIRST_VALUE }; /* the cells of a sample */
enum { NO_END = -1 };
enum owner_kind { KERNEL, RANGE, OWNER_KINDS };

/* Clocks differ by a little, so a neighbour may seem to reach into an interval. */
static const double least_share_alone = 0.99, least_share_filled = 0.9;

struct xt_held_work {
	int64_t start, end;
	const char *owners[OWNER_KINDS];
	uint32_t pid;
	int32_t tile;
};

/* The work that ran in one sample's interval, in the order of its starts. */
struct interval {
	const struct xt_sample_stream *stream;
	const union xt_sample_cell *cells;
	const struct xt_held_work **work;
	size_t count;
	double tile_count; /* of the streams with its pid */
};

static size_t width_of(const struct xt_sample_stream *stream)
{
	return FIRST_VALUE + stream->metrics.count;
}

static double overlap(const struct interval *interval, const struct xt_held_work *work, int64_t from)
{
	return (double)xt_max(xt_min(work->end, interval->cells[END].time) - xt_max(work->start, from), 0);
}

static bool is_filled(const struct interval *interval)
{
	int64_t start = interval->cells[START].time, covered_until = start;
	double busy_ns = 0;

	for (size_t i = 0; i < interval->count; i++) {
		busy_ns += overlap(interval, interval->work[i], covered_until);
		covered_until = xt_max(covered_until, interval->work[i]->end);
	}
	return busy_ns >= least_share_filled * (double)(interval->cells[END].time - start);
}

/* The name of the interval's row, or NULL if no one name has nearly all of its work. */
static const char *sole_owner(const struct interval *interval, enum owner_kind kind, double *work_ns)
{
	int64_t start = interval->cells[START].time;
	double longest = 0, all_ns = 0, own_ns = 0;
	const char *owner = NULL;

	for (size_t i = 0; i < interval->count; i++) {
		double ns = overlap(interval, interval->work[i], start);

		all_ns += ns;
		if (ns > longest) {
			longest = ns;
			owner = interval->work[i]->owners[kind];
		}
	}
	for (size_t i = 0; i < interval->count; i++) {
		const struct xt_held_work *work = interval->work[i];
		double ns = work->owners[kind] == owner ? overlap(interval, work, start) : 0;

		own_ns += ns;
		*work_ns += work->tile == XT_ALL_TILES ? ns / interval->tile_count : ns;
	}
	return own_ns >= least_share_alone * all_ns ? owner : NULL;
}

static void add_interval(struct xt_profile *profile, const struct interval *interval, enum owner_kind kind,
			 bool was_paused)
{
	const struct xt_table *metrics = &interval->stream->metrics;
	double work_ns = 0, ns = (double)(interval->cells[END].time - interval->cells[START].time);
	const char *name = sole_owner(interval, kind, &work_ns);
	bool is_unknown = was_paused && !is_filled(interval);

	name = is_unknown ? NULL : name;

	double weight = !name || is_filled(interval) ? ns : 0;
	const char *rest = is_unknown ? XT_UNRECORDED_NAME : interval->count ? XT_SEVERAL_NAME : XT_IDLE_NAME;
	struct xt_sampled *owner =
		xt_profile_row(profile, kind == KERNEL ? &profile->sampled_kernels : &profile->sampled_ranges,
			       xt_text_of_string(name ?: rest), sizeof *owner);

	if (!owner)
		return;
	owner->work_ns += name ? work_ns : 0;
	for (size_t i = 0; i < metrics->count; i++) {
		double value = interval->cells[FIRST_VALUE + i].value;
		bool is_whole = value >= 0 && (value >= 0x1p53 || value == (double)(int64_t)value);
		struct xt_metric_totals part = {1, value, value, value, value * weight, weight, !is_whole};
		struct xt_text metric = xt_table_key_text(metrics->records[i]);
		struct xt_metric_totals *sum =
			isnan(value) ? NULL : xt_profile_metric(profile, &owner->metrics, metric);

		if (sum)
			xt_fields_add(&xt_metric_fields, profile, sum, &part, !sum->count);
	}
}

/* Moves on to the interval's cells. `next` is the first work that no earlier interval has looked at. */
static void find_work(struct interval *interval, const struct xt_samples *samples, size_t *next)
{
	const struct xt_sample_stream *stream = interval->stream;
	size_t kept = 0;

	for (; *next < samples->work_count && samples->work[*next].start < interval->cells[END].time;
	     ++*next) {
		const struct xt_held_work *work = &samples->work[*next];

		if (work->pid == stream->pid && (work->tile == stream->tile || work->tile == XT_ALL_TILES ||
						 stream->tile == XT_ALL_TILES))
			interval->work[interval->count++] = work;
	}
	for (size_t i = 0; i < interval->count; i++)
		if (interval->work[i]->end > interval->cells[START].time)
			interval->work[kept++] = interval->work[i];
	interval->count = kept;
}

static void settle_stream(struct xt_samples *samples, struct xt_profile *profile,
			  struct xt_sample_stream *stream, int64_t until, const struct xt_held_work **room)
{
	struct interval interval = {.stream = stream, .work = room};
	size_t done = 0, next = 0;

	for (size_t i = 0; i < samples->streams.count; i++)
		interval.tile_count +=
			((const struct xt_sample_stream *)samples->streams.records[i])->pid == stream->pid;
	for (; done < stream->cell_count; done += width_of(stream)) {
		interval.cells = stream->cells + done;

		int64_t start = interval.cells[START].time, end = interval.cells[END].time;

		if (end == NO_END || start > until)
			break;
		if (start < xt_max(samples->forgotten_until, stream->settled_until) || start == end)
			continue;
		stream->settled_until = end;
		find_work(&interval, samples, &next);
		for (int kind = 0; kind < OWNER_KINDS; kind++)
			add_interval(profile, &interval, kind,
				     samples->was_paused && end > samples->first_pause);
	}
	stream->cell_count -= done;
	samples->cell_count -= done;
	if (done)
		memmove(stream->cells, stream->cells + done, stream->cell_count * sizeof *stream->cells);
}

static int by_start(const void *a, const void *b)
{
	return XT_ORDER(((const struct xt_held_work *)a)->start, ((const struct xt_held_work *)b)->start);
}

static void sort_work(struct xt_samples *samples)
{
	xt_sort(samples->work, samples->work_count, sizeof *samples->work, by_start);
}

/* Settles the samples that start by then. With a negative time, it settles the older half of each stream. */
static void settle(struct xt_samples *samples, struct xt_profile *profile, int64_t until)
{
	const struct xt_held_work **room = calloc(samples->work_count + 1, sizeof *room);

	profile->lacks_memory |= !room;
	for (size_t i = 0; i < samples->streams.count && room; i++) {
		struct xt_sample_stream *stream = samples->streams.records[i];
		size_t middle = stream->cell_count / width_of(stream) / 2 * width_of(stream);

		if (stream->cell_count)
			settle_stream(samples, profile, stream,
				      until < 0 ? stream->cells[middle].time : until, room);
	}
	free(room);
}

/* Forgets the older half, apart from a little that is still running when the newer half begins. */
static XT_APART void make_room_for_work(struct xt_samples *samples, struct xt_profile *profile)
{
	size_t kept = 0;

	sort_work(samples);

	int64_t until = samples->work[HELD_WORK].start;

	settle(samples, profile, until);
	for (size_t i = 0; i < samples->work_count; i++) {
		const struct xt_held_work *work = &samples->work[i];

		if (i >= HELD_WORK || (work->end > until && kept < HELD_WORK / 2))
			samples->work[kept++] = *work;
		else
			samples->forgotten_until = xt_max(samples->forgotten_until, work->end);
	}
	samples->work_count = kept;
}

void xt_samples_add_work(struct xt_samples *samples, struct xt_profile *profile,
			 const struct xt_trace_event *work, const void *row,
			 const struct xt_place_totals *range, int32_t tile)
{
	/* Most traces have no samples, and should not pay for them. */
	if (!samples->streams.count && samples->work_count >= HELD_WORK) {
		samples->forgotten_until = xt_max(samples->forgotten_until, work->end);
		return;
	}
	if (samples->work_count == 2 * HELD_WORK)
		make_room_for_work(samples, profile);
	if (!XT_GROW(samples->work, samples->work_capacity, samples->work_count + 1))
		profile->lacks_memory = true;
	else if (work->end > work->start)
		samples->work[samples->work_count++] = (struct xt_held_work){
			work->start,
			work->end,
			{xt_table_key(row), range ? xt_table_key(range) : XT_NO_RANGE_NAME},
			work->pid,
			tile};
}

/* The latest sample's cells, unless it has ended. */
static union xt_sample_cell *open_sample(const struct xt_sample_stream *stream)
{
	union xt_sample_cell *last =
		stream->cell_count ? stream->cells + stream->cell_count - width_of(stream) : NULL;

	return last && last[END].time == NO_END ? last : NULL;
}

void xt_sample_end(struct xt_sample_stream *stream, int64_t end)
{
	union xt_sample_cell *cells = open_sample(stream);

	if (cells)
		cells[END].time = xt_max(end, cells[START].time);
}

/* Returns the first of them, which have no values. NULL without memory. */
static union xt_sample_cell *add_cells(struct xt_samples *samples, struct xt_profile *profile,
				       struct xt_sample_stream *stream, size_t count)
{
	if (!XT_GROW(stream->cells, stream->cell_capacity, stream->cell_count + count) || !stream->cells) {
		profile->lacks_memory = true;
		return NULL;
	}
	for (size_t i = 0; i < count; i++)
		stream->cells[stream->cell_count++].value = NAN;
	samples->cell_count += count;
	return stream->cells + stream->cell_count - count;
}

void xt_sample_begin(struct xt_samples *samples, struct xt_profile *profile, struct xt_sample_stream *stream,
		     int64_t start)
{
	xt_sample_end(stream, 0);
	if (samples->cell_count >= 2 * HELD_CELLS) {
		sort_work(samples);
		settle(samples, profile, -1);
	}

	union xt_sample_cell *cells = add_cells(samples, profile, stream, width_of(stream));

	if (cells) {
		cells[START].time = start;
		cells[END].time = NO_END;
		stream->sample_count++;
	}
}

void xt_sample_set(struct xt_samples *samples, struct xt_profile *profile, struct xt_sample_stream *stream,
		   struct xt_text metric, double value)
{
	size_t *cell = xt_table_find(&stream->metrics, metric.bytes, metric.length);

	/* Room comes first, so that every metric has its cell. */
	if (!cell && stream->sample_count == 1 && open_sample(stream) &&
	    XT_GROW(stream->cells, stream->cell_capacity, stream->cell_count + 1) &&
	    (cell = xt_profile_record(profile, &stream->metrics, metric.bytes, metric.length,
				      sizeof *cell))) {
		*cell = width_of(stream) - 1;
		add_cells(samples, profile, stream, 1);
	}

	union xt_sample_cell *cells = open_sample(stream);

	if (cell && cells)
		cells[*cell].value = value;
}

static void free_stream(void *record)
{
	struct xt_sample_stream *stream = record;

	xt_table_free(&stream->metrics, NULL);
	free(stream->cells);
}

void xt_samples_finish(struct xt_samples *samples, struct xt_profile *profile)
{
	if (samples->streams.count) {
		sort_work(samples);
		settle(samples, profile, XT_VALUE_LIMIT);
	}
	xt_table_free(&samples->streams, free_stream);
	free(samples->work);
	*samples = (struct xt_samples){0};
}
