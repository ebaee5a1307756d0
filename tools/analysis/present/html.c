#include "tools/analysis/present/html.h"

#include "common/text.h"
#include "tools/analysis/present/page/pictures.h"

/* From the top of the page down. */
static void (*const pictures[])(const struct xt_canvas *) = {
	xt_draw_verdict,     xt_draw_heat_map, xt_draw_traffic,     xt_draw_steps_and_gaps, xt_draw_tracks,
	xt_draw_flame_graph, xt_draw_roofline, xt_draw_bottlenecks, xt_draw_hot_lines,      xt_draw_tables,
};

void xt_print_html(const struct xt_page *page, const json_t *report, const struct xt_profile *profile)
{
	const struct xt_canvas canvas = {page->stream, page->row_limit, report, profile};
	char *headline = xt_report_headline(report);

	fprintf(page->stream,
		"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
		"<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';style-src "
		"'unsafe-inline'\">\n"
		"<style>%s</style>\n",
		xt_page_style);
	xt_html(&canvas, "<title>%s</title></head>\n<body><h1><b>xputrace</b> &#183; %s</h1>\n", headline,
		headline);
	free(headline);
	for (size_t i = 0; i < XT_COUNT(pictures); i++)
		pictures[i](&canvas);
	xt_html(&canvas, "\n</body></html>\n");
}
