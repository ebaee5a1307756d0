/* The repeated steps and the longest idle gaps, side by side. */
#include <math.h>

#include "tools/analysis/present/page/pictures.h"

enum { WIDTH = 504, HEIGHT = 130, LEFT = 62, MOST_PITCH = 28, SHOWN_GAPS = 4, NAME_WIDTH = 40 };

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

	xt_html(canvas,
		"\n<section id=\"step-times\"><h2>Steps <small>by the %s <code>%.*s</code></small></h2>\n",
		xt_get_text(first, "source"), NAME_WIDTH, xt_get_text(first, "name"));
	draw_step_times(canvas, has_warm_up ? (size_t)xt_get_integer(first, "count") : 0);
	for (XT_EACH_ROW(phase, phases))
		xt_html(canvas,
			"<p class=\"key\"><span class=\"%s\"><i></i>%s: %.0f &#215; <b>%s</b> "
			"<small>&#183; %s in all, device busy for %.0f%%</small></span></p>\n",
			xt_get_text(phase, "phase"), xt_get_text(phase, "phase"),
			xt_get_number(phase, "count"), xt_show_time(phase, "mean_ns").text,
			xt_show_time(phase, "total_ns").text, xt_get_number(phase, "busy_percent"));
	xt_html(canvas, "</section>");
}

/* The ranks of a job tend to have the same gaps. */
static bool is_same_gap(const json_t *a, const json_t *b)
{
	return fabs(xt_get_number(a, "at_ns") - xt_get_number(b, "at_ns")) <
		       xt_get_number(b, "duration_ns") / 2 &&
	       json_equal(json_object_get(a, "host_in"), json_object_get(b, "host_in"));
}

static void write_detail(const struct xt_canvas *canvas, const json_t *gap, const char *key, const char *lead)
{
	if (*xt_get_text(gap, key))
		xt_html(canvas, "%s%.*s", lead, NAME_WIDTH, xt_get_text(gap, key));
}

static void write_gap(const struct xt_canvas *canvas, const json_t *gap, double longest, bool is_shared)
{
	xt_html(canvas, "<tr><td class=\"text host\">");
	xt_html_gauge(canvas, 100 * xt_fraction(xt_get_number(gap, "duration_ns"), longest));
	xt_html(canvas, "<b>%s</b><td class=\"prose\">%s", xt_show_time(gap, "duration_ns").text,
		xt_get_text(gap, "host_in"));
	write_detail(canvas, gap, "range", ", in range ");
	write_detail(canvas, gap, "site", ", at ");
	xt_html(canvas, "<br><small>from %s", xt_show_time(gap, "at_ns").text);
	if (canvas->profile->process_count > 1)
		xt_html(canvas, " on %s%s", xt_get_text(gap, "process"), is_shared ? " and others" : "");
	write_detail(canvas, gap, "before", ", before ");
	xt_html(canvas, "</small>\n");
}

static void draw_gaps(const struct xt_canvas *canvas, const json_t *gaps)
{
	const json_t *gap, *shown[SHOWN_GAPS];
	bool is_shared[SHOWN_GAPS] = {0};
	size_t count = 0;

	for (XT_EACH_ROW(gap, gaps)) {
		size_t same = 0;

		while (same < count && !is_same_gap(shown[same], gap))
			same++;
		if (same < count)
			is_shared[same] = true;
		else if (count < SHOWN_GAPS)
			shown[count++] = gap;
	}
	xt_html_section(canvas, "longest-gaps", "Longest idle gaps", "and what the host was in");
	xt_html(canvas, "<table>");
	for (size_t i = 0; i < count; i++)
		write_gap(canvas, shown[i], xt_get_number(shown[0], "duration_ns"), is_shared[i]);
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
