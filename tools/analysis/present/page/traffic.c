/* How many bytes each rank sent to each other, beside who waited and who was waited for. */
#include <math.h>

#include "tools/analysis/present/page/pictures.h"

enum { WIDTH = 504, LEFT = 62, TOP = 34, SIDE = 288, MOST_PITCH = 36, LABEL_PITCH = 30 };
enum { MOST_BARS = 16, BAR_PITCH = 18, BAR_WIDTH = 190 };

static struct xt_shown ranks_of(const json_t *traffic, size_t cell)
{
	int64_t per_cell = xt_get_integer(traffic, "ranks_per_cell"), first = (int64_t)cell * per_cell;
	int64_t last = xt_min(first + per_cell, xt_get_integer(traffic, "ranks")) - 1;
	struct xt_shown shown;

	snprintf(shown.text, sizeof shown.text, first == last ? "rank %d" : "ranks %d-%d", (int)first,
		 (int)last);
	return shown;
}

static void draw_matrix(const struct xt_canvas *canvas, const json_t *traffic)
{
	const json_t *rows = json_object_get(traffic, "bytes"), *row, *cell;
	size_t count = json_array_size(rows);
	double pitch = fmin(SIDE / (double)count, MOST_PITCH), side = pitch * (double)count;
	int64_t most = 0, per_cell = xt_get_integer(traffic, "ranks_per_cell");

	for (XT_EACH_ROW(row, rows))
		for (XT_EACH_ROW(cell, row))
			most = xt_max(most, json_integer_value(cell));
	xt_html(canvas,
		"\n<section id=\"traffic\"><h2>Traffic <small>without collectives; the strongest colour is "
		"%s</small></h2>\n",
		xt_show_bytes(most).text);
	xt_html_drawing(canvas, "Bytes from each rank to each other", WIDTH, TOP + side + 4);
	xt_html(canvas,
		"<text class=\"soft\" x=\"%d\" y=\"11\">to rank</text><text class=\"soft\" x=\"0\" "
		"y=\"%d\">from rank</text>"
		"<rect class=\"box\" x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%.1f\"/>\n",
		LEFT, TOP - 6, LEFT, TOP, side, side);
	for (XT_EACH_ROW(row, rows)) {
		double at = pitch * (double)row_index;
		int first = (int)((int64_t)row_index * per_cell);

		if (row_index % (size_t)ceil(LABEL_PITCH / pitch) == 0)
			xt_html(canvas,
				"<text class=\"soft end\" x=\"%d\" y=\"%.0f\">%d</text><text class=\"soft "
				"middle\" x=\"%.0f\" y=\"%d\">%d</text>",
				LEFT - 6, TOP + at + pitch / 2 + 4, first, LEFT + at + pitch / 2, TOP - 6,
				first);
		for (XT_EACH_ROW(cell, row))
			if (json_integer_value(cell))
				xt_html(canvas,
					"<rect class=\"fill\" opacity=\"%.2f\" x=\"%.1f\" y=\"%.1f\" "
					"width=\"%.1f\" height=\"%.1f\"><title>%s to %s: %s</title></rect>\n",
					0.15 + 0.85 * xt_fraction(json_number_value(cell), (double)most),
					LEFT + pitch * (double)cell_index, TOP + at, pitch, pitch,
					ranks_of(traffic, row_index).text, ranks_of(traffic, cell_index).text,
					xt_show_bytes(json_integer_value(cell)).text);
	}
	xt_html(canvas, "</svg></section>");
}

static void draw_bar(const struct xt_canvas *canvas, const json_t *row, const char *key, const char *colour,
		     double scale, double *x, double y)
{
	double width = scale * xt_get_number(row, key);

	if (width > 0)
		xt_html(canvas,
			"<rect class=\"fill %s\" x=\"%.1f\" y=\"%.0f\" width=\"%.1f\" "
			"height=\"%d\"><title>%s</title></rect>",
			colour, *x, y, width, BAR_PITCH - 5, xt_show_time(row, key).text);
	*x += width;
}

static void draw_waits(const struct xt_canvas *canvas, const json_t *rows, size_t all)
{
	double most_total = 1, most_caused = 1;
	const json_t *row;

	for (XT_EACH_ROW(row, rows)) {
		most_total = fmax(most_total, xt_get_number(row, "total_ns"));
		most_caused = fmax(most_caused, xt_get_number(row, "caused_ns"));
	}
	xt_html_section(canvas, "waits", "Who waits for whom",
			json_array_size(rows) < all ? "the ranks that are waited for most" : "");
	xt_html_drawing(canvas, "Each rank's communication, and the waiting that it causes", WIDTH,
			(double)json_array_size(rows) * BAR_PITCH + 20);
	xt_html(canvas,
		"<text class=\"soft\" x=\"%d\" y=\"11\">communicates for up to %s</text><text class=\"soft\" "
		"x=\"%d\" y=\"11\">others wait for it, up to %s</text>\n",
		LEFT + 8, xt_show_ns((int64_t)most_total).text, WIDTH - BAR_WIDTH - 20,
		xt_show_ns((int64_t)most_caused).text);
	for (XT_EACH_ROW(row, rows)) {
		double x = LEFT + 8, y = 20 + (double)row_index * BAR_PITCH;

		xt_html(canvas, "<text class=\"end\" x=\"%d\" y=\"%.0f\">%.*s</text>", LEFT, y + 11, 10,
			xt_get_text(row, "process"));
		draw_bar(canvas, row, "waiting_ns", "waiting", BAR_WIDTH / most_total, &x, y);
		draw_bar(canvas, row, "transfer_ns", "communication", BAR_WIDTH / most_total, &x, y);
		draw_bar(canvas, row, "unknown_ns", "part", BAR_WIDTH / most_total, &x, y);
		x = WIDTH - BAR_WIDTH - 20;
		draw_bar(canvas, row, "caused_ns", "host", BAR_WIDTH / most_caused, &x, y);
	}
	xt_html(canvas, "</svg><div class=\"key\"><span class=\"waiting\"><i></i>waiting</span><span "
			"class=\"communication\"><i></i>transfer</span>"
			"<span class=\"part\"><i></i>unknown</span></div></section>");
}

void xt_draw_traffic(const struct xt_canvas *canvas)
{
	const json_t *traffic = json_object_get(canvas->report, "traffic"),
		     *all = json_object_get(canvas->report, "communication");
	json_t *rows = xt_section_rows(xt_section_find(xt_report_sections, "communication"), canvas->report,
				       MOST_BARS);
	bool has_waits = xt_sum_rows(all, "caused_ns") > 0;

	if (has_waits || json_is_object(traffic)) {
		xt_html(canvas, "<div class=\"pair\">");
		if (has_waits)
			draw_waits(canvas, rows, json_array_size(all));
		if (json_is_object(traffic))
			draw_matrix(canvas, traffic);
		xt_html(canvas, "</div>");
	}
	json_decref(rows);
}
