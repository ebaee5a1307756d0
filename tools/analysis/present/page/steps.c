/* The repeated steps and the longest idle gaps, side by side. */
#include "tools/analysis/present/page/pictures.h"

enum { WIDTH = 504, HEIGHT = 130, LEFT = 62, MOST_PITCH = 28, SHOWN_GAPS = 5, NAME_WIDTH = 40 };

static void draw_step_times(const struct xt_canvas *canvas, size_t warm_up_count)
{
	const json_t *times = json_object_get(canvas->report, "step_times_ns"), *time;
	size_t count = json_array_size(times);
	int64_t longest = 0;

	for (XT_EACH_ROW(time, times))
		longest = xt_max(longest, json_integer_value(time));
	if (!longest)
		return;

	double pitch = count * MOST_PITCH > WIDTH - LEFT ? (WIDTH - LEFT) / (double)count : MOST_PITCH;

	xt_html_drawing(canvas, "How long each step took", WIDTH, HEIGHT + 24);
	xt_html(canvas,
		"<path class=\"grid\" d=\"M%d 6H%dM%d %dH%d\"/><text class=\"soft end\" x=\"%d\" "
		"y=\"10\">%s</text>"
		"<text class=\"soft end\" x=\"%d\" y=\"%d\">0</text>"
		"<text class=\"soft\" x=\"%d\" y=\"%d\">steps 1 to %zu</text>\n",
		LEFT, WIDTH, LEFT, HEIGHT, WIDTH, LEFT - 8, xt_show_ns(longest).text, LEFT - 8, HEIGHT + 4,
		LEFT, HEIGHT + 17, count);
	for (XT_EACH_ROW(time, times)) {
		double height = 1 + (HEIGHT - 7) * xt_fraction(json_number_value(time), (double)longest);

		xt_html(canvas,
			"<rect class=\"fill%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\">"
			"<title>step %zu: %s</title></rect>\n",
			time_index < warm_up_count ? " warm-up" : "", LEFT + pitch * (double)time_index,
			HEIGHT - height, 0.8 * pitch, height, time_index + 1,
			xt_show_ns(json_integer_value(time)).text);
	}
	xt_html(canvas, "</svg>");
}

static void draw_steps(const struct xt_canvas *canvas, const json_t *phases)
{
	const json_t *first = json_array_get(phases, 0), *phase;
	bool has_warm_up = strcmp(xt_get_text(first, "phase"), "warm-up") == 0;

	xt_html(canvas, "\n<section id=\"step-times\"><h2>Steps <small>by the %s %.*s</small></h2>\n",
		xt_get_text(first, "source"), NAME_WIDTH, xt_get_text(first, "name"));
	draw_step_times(canvas, has_warm_up ? (size_t)xt_get_integer(first, "count") : 0);
	for (XT_EACH_ROW(phase, phases))
		xt_html(canvas,
			"<p class=\"key\"><span class=\"%s\"><i></i>%s: %.0f &#215; <b>%s</b> "
			"<small>%s in all, device busy for %.0f%%</small></span></p>\n",
			xt_get_text(phase, "phase"), xt_get_text(phase, "phase"),
			xt_get_number(phase, "count"), xt_show_time(phase, "mean_ns").text,
			xt_show_time(phase, "total_ns").text, xt_get_number(phase, "busy_percent"));
	xt_html(canvas, "</section>");
}

static void write_gap(const struct xt_canvas *canvas, const json_t *gap, double longest)
{
	static const struct {
		const char *key, *lead;
	} details[] = {{"range", "in"}, {"site", "at"}, {"after", "after"}, {"before", "before"}};

	xt_html(canvas, "<tr><td class=\"text host\">");
	xt_html_gauge(canvas, 100 * xt_fraction(xt_get_number(gap, "duration_ns"), longest));
	xt_html(canvas, "<b>%s</b></td><td class=\"prose\">%s<br><small>",
		xt_show_time(gap, "duration_ns").text, xt_get_text(gap, "host_in"));
	if (canvas->profile->process_count > 1)
		xt_html(canvas, "%s, ", xt_get_text(gap, "process"));
	xt_html(canvas, "from %s", xt_show_time(gap, "at_ns").text);
	for (size_t i = 0; i < sizeof details / sizeof *details; i++)
		if (*xt_get_text(gap, details[i].key))
			xt_html(canvas, ", %s %.*s", details[i].lead, NAME_WIDTH,
				xt_get_text(gap, details[i].key));
	xt_html(canvas, "</small></td></tr>\n");
}

static void draw_gaps(const struct xt_canvas *canvas, const json_t *gaps)
{
	const json_t *gap;

	xt_html_section(canvas, "longest-gaps", "Longest idle gaps", "and what the host was in");
	xt_html(canvas, "<table>");
	for (XT_EACH_ROW(gap, gaps))
		if (gap_index < SHOWN_GAPS)
			write_gap(canvas, gap, xt_get_number(json_array_get(gaps, 0), "duration_ns"));
	xt_html(canvas, "</table></section>");
}

void xt_draw_steps_and_gaps(const struct xt_canvas *canvas)
{
	const json_t *steps = json_object_get(canvas->report, "steps");
	const json_t *gaps = json_object_get(canvas->report, "gaps");

	xt_html(canvas, "<div class=\"pair\">");
	if (json_array_size(steps))
		draw_steps(canvas, steps);
	if (json_array_size(gaps))
		draw_gaps(canvas, gaps);
	xt_html(canvas, "</div>");
}
