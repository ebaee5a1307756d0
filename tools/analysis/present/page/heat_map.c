/* How busy each device of each process was over time. In a large job neighbours share a row, which would hide
 * a single odd one, so those most unlike the rest are shown again below. */
#include <math.h>

#include "common/text.h"
#include "tools/analysis/judge/process_tables.h"
#include "tools/analysis/present/page/pictures.h"
#include "tools/analysis/present/page/time_axis.h"

enum { COLUMNS = 195, SHADES = 8, MOST_ROWS = 64, ODD_ROWS = 4 };
enum { ROW_HEIGHT = 20, MAP_HEIGHT = 320, LEAST_LABEL_PITCH = 15, LABEL_WIDTH = 32, GAUGE_WIDTH = 48 };

/* A lane is odd if it is this far from the mean, as a share of the time, and twice as far as the median lane.
 */
static const double least_oddity = 0.05;

/* One device of one process. */
struct lane {
	const struct xt_process *process;
	const struct xt_device_use *device;
	double origin, oddity;
};

struct map {
	const struct xt_canvas *canvas;
	struct xt_time_axis axis;
	struct lane *lanes;
	size_t count;
};

/* Fills in the lanes' mean share of each column, and returns that of the whole time. */
static double measure(const struct map *map, const struct lane *lanes, size_t count, double busy[COLUMNS])
{
	double step = (double)map->axis.ns / COLUMNS, all = 0;

	for (int i = 0; i < COLUMNS; i++) {
		double ns = 0;

		for (const struct lane *lane = lanes; lane < lanes + count; lane++)
			ns += xt_activity_between(&lane->device->activity, lane->origin + i * step,
						  lane->origin + (i + 1) * step);
		busy[i] = xt_fraction(ns, step * (double)count);
	}
	for (const struct lane *lane = lanes; lane < lanes + count; lane++)
		all += (double)lane->device->working.covered_ns;
	return xt_fraction(all, (double)map->axis.ns * (double)count);
}

/* Any work at all shows. */
static int shade_of(double busy)
{
	return busy > 0 ? (int)fmax(1, round(busy * SHADES)) : 0;
}

/* One path for each shade, of strokes that are one unit high. */
static void draw_cells(const struct xt_canvas *canvas, const double busy[COLUMNS], double top, double height)
{
	xt_html(canvas,
		"<rect class=\"track\" x=\"%d\" y=\"%.0f\" width=\"%d\" height=\"%.0f\"/>"
		"<g class=\"heat\" transform=\"matrix(%d 0 0 %.0f %d %.1f)\">",
		XT_PLOT_LEFT, top, XT_PLOT_WIDTH, height, XT_PLOT_WIDTH / COLUMNS, height, XT_PLOT_LEFT,
		top + height / 2);
	for (int shade = 1; shade <= SHADES; shade++) {
		int pen = 0;

		for (int first = 0, end = 0; first < COLUMNS; first = ++end) {
			while (end < COLUMNS && shade_of(busy[end]) == shade)
				end++;
			if (end == first)
				continue;
			if (!pen)
				xt_html(canvas, "<path opacity=\"%.2g\" d=\"", (double)shade / SHADES);
			xt_html(canvas, "m%d 0h%d", first - pen, end - first);
			pen = end;
		}
		if (pen)
			xt_html(canvas, "\"/>");
	}
	xt_html(canvas, "</g>");
}

/* The caller frees it. */
static char *label_of(const struct map *map, const struct lane *lane)
{
	struct xt_label process = xt_origin_label(&lane->process->origin);

	if (map->canvas->profile->process_count == 1)
		return xt_device_label(lane->process, lane->device);
	return lane->process->devices.count > 1
		       ? xt_sprintf("%s, device %d", process.text, (int)lane->device->index)
		       : xt_sprintf("%s", process.text);
}

static void draw_row(const struct map *map, const struct lane *lanes, size_t count, double top, double pitch,
		     bool has_label)
{
	const struct xt_canvas *canvas = map->canvas;
	double busy[COLUMNS], share = measure(map, lanes, count, busy);
	double height = pitch - (pitch >= LEAST_LABEL_PITCH ? 3 : 0), baseline = top + height / 2 + 4;
	char *label = label_of(map, lanes), *device = xt_device_label(lanes->process, lanes->device);
	char *last = label_of(map, &lanes[count - 1]);

	xt_html(canvas, "<g><title>%s%s%s: %.0f%% busy</title>", label, count > 1 ? " to " : " on ",
		count > 1 ? last : device, 100 * share);
	draw_cells(canvas, busy, top, height);
	xt_html(canvas,
		"<rect class=\"fill\" opacity=\".5\" x=\"%d\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>",
		XT_PLOT_LEFT + XT_PLOT_WIDTH + 10, top + height / 2 - fmin(height / 2, 3),
		GAUGE_WIDTH * share, fmin(height, 6));
	if (has_label)
		xt_html(canvas,
			"<text class=\"end\" x=\"%d\" y=\"%.0f\">%.*s</text>"
			"<text class=\"soft end\" x=\"%d\" y=\"%.0f\">%.0f%%</text>",
			XT_PLOT_LEFT - 10, baseline, LABEL_WIDTH, label, XT_DRAWING_WIDTH, baseline,
			100 * share);
	xt_html(canvas, "</g>\n");
	free(label);
	free(device);
	free(last);
}

static int by_oddity(const void *a, const void *b)
{
	const struct lane *x = a, *y = b;

	return XT_ORDER(y->oddity, x->oddity) ?: XT_ORDER(x->process->origin.rank, y->process->origin.rank);
}

static void draw_odd_lanes(struct map *map)
{
	double mean[COLUMNS], busy[COLUMNS];
	size_t count = 0;

	measure(map, map->lanes, map->count, mean);
	for (struct lane *lane = map->lanes; lane < map->lanes + map->count; lane++) {
		measure(map, lane, 1, busy);
		for (int i = 0; i < COLUMNS; i++)
			lane->oddity += fabs(busy[i] - mean[i]) / COLUMNS;
	}
	qsort(map->lanes, map->count, sizeof *map->lanes, by_oddity);

	const struct lane *typical = &map->lanes[map->count / 2];

	while (count < ODD_ROWS && map->lanes[count].oddity >= fmax(least_oddity, 2 * typical->oddity))
		count++;
	if (!count)
		return;
	xt_html(map->canvas,
		"<p class=\"soft\" id=\"odd-ranks\">Those most unlike the rest, and then a typical one:</p>");
	xt_html_drawing(map->canvas, "The most unusual ranks", XT_DRAWING_WIDTH,
			(double)(count + 1) * ROW_HEIGHT + 6);
	for (size_t i = 0; i < count; i++)
		draw_row(map, &map->lanes[i], 1, (double)i * ROW_HEIGHT, ROW_HEIGHT, true);
	draw_row(map, typical, 1, (double)count * ROW_HEIGHT + 6, ROW_HEIGHT, true);
	xt_html(map->canvas, "</svg>");
}

static void list_lanes(struct map *map)
{
	const struct xt_profile *profile = map->canvas->profile;
	size_t capacity = 0;

	for (size_t i = 0; i < profile->process_count; i++) {
		const struct xt_process *process = profile->processes[i];

		for (size_t k = 0; k < process->devices.count && xt_process_span(process); k++) {
			XT_RESERVE(map->lanes, capacity, map->count + 1);
			map->lanes[map->count++] = (struct lane){process, process->devices.records[k],
								 xt_time_axis_origin(&map->axis, process), 0};
		}
	}
}

void xt_draw_heat_map(const struct xt_canvas *canvas)
{
	struct map map = {.canvas = canvas, .axis = xt_time_axis_of(canvas->profile)};

	list_lanes(&map);
	if (!map.count)
		return;

	size_t per_row = (map.count + MOST_ROWS - 1) / MOST_ROWS, rows = (map.count + per_row - 1) / per_row;
	double pitch = fmin(floor(MAP_HEIGHT / (double)rows), ROW_HEIGHT), bottom = (double)rows * pitch;
	size_t rows_per_label = pitch >= LEAST_LABEL_PITCH ? 1 : (size_t)ceil(2 * ROW_HEIGHT / pitch);
	char subtitle[256] = "a stronger colour is a busier device";
	double margin = rows_per_label > 1 ? 6 : 0;

	if (xt_sum_rows(json_object_get(canvas->report, "processes"), "collective_ns"))
		xt_append(subtitle, sizeof subtitle, "; collectives count as idle");
	if (per_row > 1)
		xt_append(subtitle, sizeof subtitle, "; each row is the mean of %zu", per_row);
	if (!map.axis.is_shared)
		xt_append(subtitle, sizeof subtitle, "; from each process's own start");
	xt_html_section(canvas, "activity", "Devices over time", subtitle);
	xt_html_drawing(canvas, "How busy each device was", XT_DRAWING_WIDTH,
			margin + bottom + XT_AXIS_HEIGHT);
	for (size_t row = 0, first = 0; row < rows; row++, first += per_row)
		draw_row(&map, map.lanes + first, map.count - first < per_row ? map.count - first : per_row,
			 margin + (double)row * pitch, pitch, row % rows_per_label == 0);
	xt_draw_time_axis(canvas, &map.axis, margin + bottom);
	xt_html(canvas, "</svg>");
	if (per_row > 1)
		draw_odd_lanes(&map);
	xt_html(canvas, "</section>");
	free(map.lanes);
}
