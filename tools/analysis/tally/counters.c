#include "tools/analysis/tally/counters.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/text.h"
#include "tools/analysis/tally/meter.h"

enum { SOURCE_LIMIT = 1024, VALUE_LIMIT = 256, NAME_SIZE = 256 };
enum { SAMPLED_TRACK_LIMIT = 24, TRACK_LIMIT = SAMPLED_TRACK_LIMIT + 16 };

/* A reading that is not renewed for this many of its usual periods is out of date, as in a pause. */
enum { MOST_PERIODS = 4 };

enum source_kind { ALLOCATED, SENSOR, CARD_SENSOR, SAMPLED };

/* One track of one device. */
struct reading {
	struct xt_series *series; /* NULL if it is not plotted */
	struct xt_meter *meter;   /* NULL unless it is power */
	double value;
	int64_t since;
	int64_t period_ns; /* the longest time so far from one value to the next */
	bool is_open;
};

/* The counter events with one pid and name. */
struct source {
	enum source_kind kind;
	char name[NAME_SIZE]; /* without the tile */
	char meter_name[64];
	int64_t realtime_base;
	struct xt_table readings;        /* by the value's name */
	struct xt_sample_stream *stream; /* NULL unless it is sampled */
	int64_t sample_start, sample_ns; /* of its latest sample; the length is 0 if that does not say */
};

static const struct xt_trace_event *description_of(const struct xt_process *process, uint32_t pid)
{
	for (size_t i = 0; i < process->devices.count; i++) {
		const struct xt_device_use *device = process->devices.records[i];

		if (device->description && device->description->pid == pid)
			return device->description;
	}
	return NULL;
}

/* Takes "Tile N " from the front of the name. */
static int64_t take_tile(const char **name)
{
	char *rest = NULL;
	long tile = xt_starts_with(*name, "Tile ") ? strtol(*name + strlen("Tile "), &rest, 10) : -1;

	if (tile < 0 || *rest != ' ')
		return XT_ALL_TILES;
	*name = rest + 1;
	return tile;
}

static void name_meter(struct source *source, const struct xt_trace_event *device, uint32_t pid, int64_t tile)
{
	const char *pci = XT_COPIED_STRING(device, "pci");

	if (*pci)
		xt_append(source->meter_name, sizeof source->meter_name, "%.32s", pci);
	else
		xt_append(source->meter_name, sizeof source->meter_name, "pid %u", pid);
	tile = tile < 0 ? xt_as_count(XT_ARG(device, "tile"), -1) : tile;
	if (tile >= 0 && source->kind != CARD_SENSOR)
		xt_append(source->meter_name, sizeof source->meter_name, XT_METER_TILE "%" PRId64, tile);
}

static void set_up_source(struct xt_tally *tally, struct source *source, uint32_t pid)
{
	const struct xt_trace_event *device = description_of(&tally->process, pid);
	const char *name = xt_table_key(source) + sizeof pid;
	int64_t tile = take_tile(&name);

	snprintf(source->name, sizeof source->name, "%s", name);
	source->kind = strcmp(name, XT_ALLOCATED_TRACKS) == 0 ? ALLOCATED
		       : strcmp(name, XT_SENSOR_TRACKS) == 0  ? SENSOR
		       : strcmp(name, XT_CARD_TRACKS) == 0    ? CARD_SENSOR
							      : SAMPLED;
	name_meter(source, device, pid, tile);
	if (tally->process.origin.header)
		source->realtime_base = xt_origin_realtime_base(&tally->process.origin);
	if (source->kind == SAMPLED &&
	    (source->stream =
		     xt_profile_record(&tally->profile, &tally->samples.streams, xt_table_key(source),
				       xt_table_key_length(source), sizeof *source->stream))) {
		source->stream->pid = pid;
		source->stream->tile = tile;
	}
}

static struct source *source_of(struct xt_tally *tally, const struct xt_trace_event *event)
{
	char key[sizeof event->pid + NAME_SIZE];
	size_t length = sizeof event->pid + (size_t)xt_min(event->name.length, NAME_SIZE - 1);

	memcpy(mempcpy(key, &event->pid, sizeof event->pid), event->name.bytes, length - sizeof event->pid);

	struct source *source = xt_table_find(&tally->counters, key, length);

	if (!source && tally->counters.count < SOURCE_LIMIT &&
	    (source = xt_profile_record(&tally->profile, &tally->counters, key, length, sizeof *source)))
		set_up_source(tally, source, event->pid);
	return source;
}

static struct xt_series *series_of(struct xt_profile *profile, const struct source *source,
				   struct xt_text value_name)
{
	char key[3 * NAME_SIZE], *end = stpcpy(stpcpy(key, source->name), XT_TRACK_SEPARATOR);
	size_t length = (size_t)((char *)mempcpy(end, value_name.bytes, value_name.length) - key);

	if (profile->tracks.count >= (source->kind == SAMPLED ? SAMPLED_TRACK_LIMIT : TRACK_LIMIT))
		return xt_table_find(&profile->tracks, key, length);
	return xt_profile_record(profile, &profile->tracks, key, length, sizeof(struct xt_series));
}

static struct reading *reading_of(struct xt_tally *tally, struct source *source, struct xt_text name)
{
	struct xt_profile *profile = &tally->profile;
	struct reading *reading = xt_table_find(&source->readings, name.bytes, name.length);

	if (reading || source->readings.count >= VALUE_LIMIT ||
	    !(reading = xt_profile_record(profile, &source->readings, name.bytes, name.length,
					  sizeof *reading)))
		return reading;
	if (!XT_IS(name, "GpuTime"))
		reading->series = series_of(profile, source, name);
	if (source->kind != SAMPLED && XT_IS(name, "power (W)"))
		reading->meter = xt_profile_record(profile, &tally->process.meters, source->meter_name,
						   strlen(source->meter_name), sizeof *reading->meter);
	return reading;
}

/* The value is replaced, or known to be missing, at `now`. */
static void close_reading(struct xt_tally *tally, const struct source *source, struct reading *reading,
			  int64_t now, bool is_renewed)
{
	int64_t start = reading->since, ns = xt_max(now - start, 0);

	if (!reading->is_open)
		return;
	if (source->sample_ns)
		ns = is_renewed ? xt_min(ns, source->sample_ns) : source->sample_ns;
	else if (source->kind != ALLOCATED && reading->period_ns &&
		 (!is_renewed || ns / MOST_PERIODS > reading->period_ns))
		ns = xt_min(ns, reading->period_ns);
	reading->period_ns = xt_max(reading->period_ns, ns);
	reading->is_open = false;

	int64_t end = xt_sum(start, ns);

	if (reading->series)
		xt_series_add(reading->series, xt_sum(source->realtime_base, start),
			      xt_sum(source->realtime_base, end), reading->value);
	if (reading->meter && ns && reading->value >= 0)
		tally->profile.lacks_memory |= !xt_meter_add(reading->meter, start, end, reading->value);
	if (source->stream)
		xt_sample_end(source->stream, end);
}

/* Closes the readings whose names start with the text. */
static void close_readings(struct xt_tally *tally, const struct source *source, struct xt_text start,
			   int64_t now, bool is_renewed)
{
	for (size_t i = 0; i < source->readings.count; i++)
		if (strncmp(xt_table_key(source->readings.records[i]), start.bytes, start.length) == 0)
			close_reading(tally, source, source->readings.records[i], now, is_renewed);
}

/* A mark is "samples dropped" or "NAME missing", and is 1 from where values are missing. */
static bool take_gap_mark(struct xt_tally *tally, const struct source *source, const struct xt_value *value,
			  int64_t now)
{
	const struct xt_text missing = XT_PLAIN(" missing");
	struct xt_text name = xt_value_key(value);

	if (XT_IS(name, "samples dropped"))
		name.length = 0;
	else if (name.length > missing.length &&
		 memcmp(name.bytes + name.length - missing.length, missing.bytes, missing.length) == 0)
		name.length -= missing.length;
	else
		return false;
	if (xt_as_count(value, 0))
		close_readings(tally, source, name, now, true);
	return true;
}

/* In Perfetto's format each value of a sample is an event of its own. */
static void continue_sample(struct xt_tally *tally, struct source *source, const struct xt_trace_event *event)
{
	if (!source->stream->sample_count || event->start != source->sample_start) {
		close_readings(tally, source, XT_PLAIN(""), event->start, true);
		xt_sample_begin(&tally->samples, &tally->profile, source->stream, event->start);
		source->sample_start = event->start;
		source->sample_ns = 0;
	}
	source->sample_ns = xt_as_count(XT_ARG(event, "GpuTime"), source->sample_ns);
}

void xt_tally_counter(struct xt_tally *tally, const struct xt_trace_event *event)
{
	bool is_ours = XT_IS(event->category, "gpu_counter") && event->values != event->values_end;
	struct source *source = is_ours ? source_of(tally, event) : NULL;

	if (!source || !event->values->key || take_gap_mark(tally, source, event->values, event->start))
		return;
	if (source->stream)
		continue_sample(tally, source, event);
	for (XT_EACH_VALUE(value, event->values, event->values_end)) {
		struct reading *reading = value->key ? reading_of(tally, source, xt_value_key(value)) : NULL;

		if (!reading)
			continue;
		close_reading(tally, source, reading, event->start, true);
		reading->is_open = xt_as_real(value, &reading->value);
		reading->since = xt_max(reading->since, event->start);
		if (source->stream && reading->is_open)
			xt_sample_set(&tally->samples, &tally->profile, source->stream, xt_value_key(value),
				      reading->value);
	}
}

static void free_source(void *source)
{
	xt_table_free(&((struct source *)source)->readings, NULL);
}

void xt_tally_finish_counters(struct xt_tally *tally)
{
	for (size_t i = 0; i < tally->counters.count; i++)
		close_readings(tally, tally->counters.records[i], XT_PLAIN(""), tally->process.last, false);
	xt_table_free(&tally->counters, free_source);
	xt_samples_finish(&tally->samples, &tally->profile);
	xt_energy_finish(&tally->metered_ranges, &tally->profile, &tally->process.meters);
}
