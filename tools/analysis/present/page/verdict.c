/* The top of the page: the verdict, where the time went, the findings and the notes. */
#include "tools/analysis/present/page/pictures.h"

static void draw_breakdown(const struct xt_canvas *canvas)
{
	const json_t *parts = json_object_get(canvas->report, "breakdown"), *part;
	const char *pacer = xt_get_text(canvas->report, "paced_by");

	if (!xt_sum_rows(parts, "total_ns"))
		return;
	xt_html(canvas, "<div id=\"parts\"><p class=\"soft\">Where the %s went%s%s</p><div class=\"stack\">",
		xt_show_time(canvas->report, "elapsed_ns").text, *pacer ? ", on " : "", pacer);
	for (XT_EACH_ROW(part, parts))
		if (xt_get_integer(part, "total_ns"))
			xt_html(canvas, "<i class=\"part %s\" style=\"flex:%.2f\" title=\"%s: %s\"></i>",
				xt_get_text(part, "name"), xt_get_number(part, "percent"),
				xt_get_text(part, "title"), xt_show_time(part, "total_ns").text);
	xt_html(canvas, "</div>\n<div class=\"key\">");
	for (XT_EACH_ROW(part, parts)) {
		double percent = xt_get_number(part, "percent");

		if (xt_get_integer(part, "total_ns"))
			xt_html(canvas,
				"<span class=\"part %s\"><i></i>%s <b>%s%.0f%%</b> "
				"<small>%s</small></span>\n",
				xt_get_text(part, "name"), xt_get_text(part, "title"), percent < 1 ? "<" : "",
				percent < 1 ? 1 : percent, xt_show_time(part, "total_ns").text);
	}
	xt_html(canvas, "</div></div>\n");
}

/* Its first sentence is the page's headline. */
static void write_verdict(const struct xt_canvas *canvas)
{
	char *verdict = xt_must(strdup(xt_get_text(canvas->report, "verdict"))),
	     *stop = strstr(verdict, ". ");

	if (stop)
		stop[1] = '\0';
	xt_html(canvas, "<p class=\"verdict\"><b>%s</b> %s</p>\n", verdict, stop ? stop + 2 : "");
	free(verdict);
}

static void write_finding(const struct xt_canvas *canvas, const json_t *finding, bool is_open)
{
	xt_html(canvas,
		"<article><details%s><summary><h3>%s</h3><span class=\"tag part\">up to %s, %.0f%% of the "
		"run</span></summary><p>",
		is_open ? " open" : "", xt_get_text(finding, "title"),
		xt_show_time(finding, "at_stake_ns").text, xt_get_number(finding, "percent"));
	xt_html_sentence(canvas, xt_get_text(finding, "evidence"));
	if (*xt_get_text(finding, "where"))
		xt_html(canvas, "</p><p><b>Where:</b> %s", xt_get_text(finding, "where"));
	xt_html(canvas, "</p><p><b>Next:</b> ");
	xt_html_sentence(canvas, xt_get_text(finding, "next_step"));
	xt_html(canvas, "</p></details></article>\n");
}

void xt_draw_verdict(const struct xt_canvas *canvas)
{
	const json_t *row;

	if (json_is_true(json_object_get(canvas->report, "simulated")))
		xt_html(canvas, "<p class=\"notice\">%s</p>\n", XT_SIMULATED_NOTICE);
	xt_html(canvas, "<section id=\"findings\">");
	write_verdict(canvas);
	draw_breakdown(canvas);
	for (XT_EACH_ROW(row, json_object_get(canvas->report, "findings")))
		write_finding(canvas, row, row_index == 0);
	for (XT_EACH_ROW(row, json_object_get(canvas->report, "notes"))) {
		xt_html(canvas, "<p class=\"notice\">");
		xt_html_sentence(canvas, json_string_value(row));
		xt_html(canvas, "</p>\n");
	}
	xt_html(canvas, "</section>");
}
