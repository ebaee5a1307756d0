/* Sensors, sampled counters and allocated memory over time: the mean of all devices, in a band from the least
 * value to the greatest. Nothing is drawn where there was no value. */
#include <math.h>

#include "common/text.h"
#include "tools/analysis/judge/metric_table.h"
#include "tools/analysis/present/page/pictures.h"
#include "tools/analysis/present/page/time_axis.h"
#include "tools/analysis/tally/counters.h"

enum { PLOT_HEIGHT = 44, PITCH = 60, MARGIN = 6, LABEL_WIDTH = 27, LEAST_ALLOCATED = 1 << 20 };

struct plot {
	const struct xt_series *series;
	char name[256];
	char unit[48];
	bool is_size, is_rate;
	double scale; /* from the series' values to that unit */
	double mean, max;
	double bottom;
};

/* Sensors and allocations name their unit, as in "power (W)". */
static void name_reading(struct plot *plot, const char *track, const char *value)
{
	const char *bracket = strstr(value, " ("), *unit = bracket ? bracket + 1 : "";

	xt_append(plot->name, sizeof plot->name, "%s%.*s",
		  xt_starts_with(track, XT_CARD_TRACKS)        ? "card "
		  : xt_starts_with(track, XT_ALLOCATED_TRACKS) ? "allocated "
							       : "",
		  (int)(strlen(value) - strlen(bracket ?: "")), value);
	plot->is_size = strcmp(unit, "(bytes)") == 0 || strcmp(unit, "(MiB)") == 0;
	plot->scale = strcmp(unit, "(MiB)") == 0 ? 1 << 20 : 1;
	if (*unit)
		xt_append(plot->unit, sizeof plot->unit, "%.*s", (int)strcspn(unit + 1, ")"), unit + 1);
}

/* What adds up is shown as a rate, which does not depend on the length of an interval. */
static void name_metric(struct plot *plot, const struct xt_profile *profile, const char *name, double ns)
{
	struct xt_metric_rule rule = xt_metric_rule_of(profile, name, false);

	xt_append(plot->name, sizeof plot->name, "%s", name);
	plot->is_rate = strcmp(rule.over_launches, "sum") == 0 && strcmp(rule.units, "ns") != 0;
	if (plot->is_rate) {
		plot->scale = 1e9 * (double)plot->series->interval_count / ns;
		xt_append(plot->unit, sizeof plot->unit, "%s/s",
			  xt_equal_ignoring_case(rule.units, "bytes") ? "B" : "");
	} else {
		xt_append(plot->unit, sizeof plot->unit, "%s",
			  strcmp(rule.units, "percent") == 0 ? "%" : rule.units);
	}
}

static bool is_sampled(const char *track)
{
	return !xt_starts_with(track, XT_SENSOR_TRACKS XT_TRACK_SEPARATOR) &&
	       !xt_starts_with(track, XT_CARD_TRACKS XT_TRACK_SEPARATOR) &&
	       !xt_starts_with(track, XT_ALLOCATED_TRACKS XT_TRACK_SEPARATOR);
}

/* False if there is nothing to see. */
static bool prepare(struct plot *plot, const struct xt_profile *profile, const struct xt_series *series)
{
	const char *track = xt_table_key(series), *value = strstr(track, XT_TRACK_SEPARATOR);
	double ns = 0, weighted_total = 0, min = INFINITY;

	*plot = (struct plot){.series = series, .scale = 1};
	for (int i = 0; i < XT_SERIES_BUCKETS; i++) {
		ns += series->ns[i];
		weighted_total += series->weighted_total[i];
		min = series->ns[i] ? fmin(min, series->min[i]) : min;
		plot->max = fmax(plot->max, series->max[i]);
	}
	if (!value || !(ns >= 1) || !(plot->max > 0) || series->end <= series->start ||
	    ((min == plot->max || plot->max < LEAST_ALLOCATED) && xt_starts_with(track, XT_ALLOCATED_TRACKS)))
		return false;
	plot->mean = weighted_total / ns;
	value += strlen(XT_TRACK_SEPARATOR);
	if (is_sampled(track))
		name_metric(plot, profile, value, ns);
	else
		name_reading(plot, track, value);
	return true;
}

static struct xt_shown show(const struct plot *plot, double value)
{
	struct xt_shown shown;

	value *= plot->scale;
	if (plot->is_size)
		return xt_show_bytes((int64_t)fmin(fmax(value, 0), (double)XT_VALUE_LIMIT));
	if (plot->is_rate)
		return xt_show_amount(value, plot->unit);
	snprintf(shown.text, sizeof shown.text, value >= 100 && value < 1e6 ? "%.0f%s%s" : "%.3g%s%s", value,
		 *plot->unit == '%' ? "" : " ", plot->unit);
	return shown;
}

static double x_of(const struct xt_time_axis *axis, const struct xt_series *series, int bucket)
{
	return XT_PLOT_LEFT +
	       XT_PLOT_WIDTH *
		       xt_fraction((double)(xt_series_edge(series, bucket) - axis->start), (double)axis->ns);
}

static double y_of(const struct plot *plot, double value)
{
	return plot->bottom - PLOT_HEIGHT * xt_fraction(value, plot->max);
}

/* Draws buckets that all have values. */
static void draw_stretch(const struct xt_canvas *canvas, const struct xt_time_axis *axis,
			 const struct plot *plot, int first, int end)
{
	const struct xt_series *series = plot->series;

	xt_html(canvas, "<path class=\"band\" d=\"M%.0f %.0f", x_of(axis, series, first),
		y_of(plot, series->min[first]));
	for (int i = first; i < end; i++)
		xt_html(canvas, "V%.0fH%.0f", y_of(plot, series->max[i]), x_of(axis, series, i + 1));
	for (int i = end - 1; i >= first; i--)
		xt_html(canvas, "V%.0fH%.0f", y_of(plot, series->min[i]), x_of(axis, series, i));
	xt_html(canvas, "\"/><path class=\"line\" d=\"M%.0f ", x_of(axis, series, first));
	for (int i = first; i < end; i++)
		xt_html(canvas, "%s%.0fH%.0f", i > first ? "V" : "",
			y_of(plot, series->weighted_total[i] / series->ns[i]), x_of(axis, series, i + 1));
	xt_html(canvas, "\"/>");
}

static void draw_plot(const struct xt_canvas *canvas, const struct xt_time_axis *axis,
		      const struct plot *plot)
{
	double top = plot->bottom - PLOT_HEIGHT;
	int right = XT_PLOT_LEFT + XT_PLOT_WIDTH + 10;

	xt_html(canvas,
		"<g><title>%s</title><text class=\"end\" x=\"%d\" y=\"%.0f\">%.*s</text>"
		"<text class=\"soft end\" x=\"%d\" y=\"%.0f\">mean %s</text>",
		xt_table_key(plot->series), XT_PLOT_LEFT - 10, top + 18, LABEL_WIDTH, plot->name,
		XT_PLOT_LEFT - 10, top + 34, show(plot, plot->mean).text);
	xt_html(canvas,
		"<text class=\"soft\" x=\"%d\" y=\"%.0f\">%s</text><text class=\"soft\" x=\"%d\" "
		"y=\"%.0f\">0</text>"
		"<path class=\"grid\" d=\"M%d %.0fh%d\"/>",
		right, top + 8, show(plot, plot->max).text, right, plot->bottom, XT_PLOT_LEFT, plot->bottom,
		XT_PLOT_WIDTH);
	for (int first = 0, end = 0; first < XT_SERIES_BUCKETS; first = ++end) {
		while (end < XT_SERIES_BUCKETS && plot->series->ns[end] > 0)
			end++;
		if (end > first)
			draw_stretch(canvas, axis, plot, first, end);
	}
	xt_html(canvas, "</g>\n");
}

static void write_energy(const struct xt_canvas *canvas)
{
	const json_t *run = json_array_get(json_object_get(canvas->report, "energy"), 0);

	if (run)
		xt_html(canvas,
			"<p>The GPUs used <b>%s</b> <small>at a mean of %s in all, in the %.0f%% of the run "
			"that had readings</small></p>",
			xt_show_amount(xt_get_number(run, "joules"), "J").text,
			xt_show_amount(xt_get_number(run, "mean_watts"), "W").text,
			xt_get_number(run, "measured_percent"));
}

/* Sensors come first, then sampled counters. The values of hosts without a common clock cannot be plotted. */
void xt_draw_tracks(const struct xt_canvas *canvas)
{
	const struct xt_table *tracks = &canvas->profile->tracks;
	struct xt_time_axis axis = xt_time_axis_of(canvas->profile);
	struct plot *plots = xt_must(calloc(tracks->count + 1, sizeof *plots));
	size_t count = 0;

	for (int sampled = 0; sampled < 2 && axis.is_shared; sampled++)
		for (size_t i = 0; i < tracks->count; i++)
			if (is_sampled(xt_table_key(tracks->records[i])) == sampled)
				count += prepare(&plots[count], canvas->profile, tracks->records[i]);
	if (count) {
		double bottom = MARGIN + PLOT_HEIGHT + (double)(count - 1) * PITCH;

		xt_html_section(canvas, "tracks", "Counters and sensors",
				"the mean for one device, in a band from the least value to the greatest");
		xt_html_drawing(canvas, "Counters and sensors over time", XT_DRAWING_WIDTH,
				bottom + XT_AXIS_HEIGHT);
		for (size_t i = 0; i < count; i++) {
			plots[i].bottom = MARGIN + PLOT_HEIGHT + (double)i * PITCH;
			draw_plot(canvas, &axis, &plots[i]);
		}
		xt_draw_time_axis(canvas, &axis, bottom);
		xt_html(canvas, "</svg>");
		write_energy(canvas);
		xt_html(canvas, "</section>");
	}
	free(plots);
}
