/* What bounds each kernel, and for the top ones the way of their data from memory to the engines. */
#include "common/text.h"
#include "tools/analysis/present/page/pictures.h"

enum { DRAWN_KERNELS = 3, NAME_WIDTH = 60 };
enum { BOX_WIDTH = 78, LINK_WIDTH = 72, WIDTH = 4 * BOX_WIDTH + 3 * LINK_WIDTH, HEIGHT = 84, MIDDLE = 38 };

/* A box of the diagram, and the link to the next one. The keys are members of a kernel's row. */
static const struct level {
	const char *name, *bound;
	const char *figure_key, *figure_name;
	const char *rate_key, *share_key;
} levels[] = {
	{"Engines", "compute", "flop_percent", "of peak", "l1_bytes_per_s", ""},
	{"L1 cache", "", "l1_hit_percent", "hits", "l3_bytes_per_s", "l3_percent"},
	{"L3 cache", "cache", "l3_hit_percent", "hits", "bytes_per_s", "bytes_percent"},
	{"Memory", "memory", "bytes_percent", "of peak", NULL, NULL},
};

static void draw_box(const struct xt_canvas *canvas, const json_t *kernel, const struct level *level,
		     int left)
{
	const char *bound = xt_get_text(kernel, "bound");
	int middle = left + BOX_WIDTH / 2;

	xt_html(canvas, "<rect class=\"box\" x=\"%d\" y=\"2\" width=\"%d\" height=\"72\" rx=\"6\"/>",
		left + 1, BOX_WIDTH - 2);
	if (*bound && strcmp(bound, level->bound) == 0)
		xt_html(canvas, "<rect class=\"line\" x=\"%d\" y=\"2\" width=\"%d\" height=\"72\" rx=\"6\"/>",
			left + 1, BOX_WIDTH - 2);
	xt_html(canvas, "<text class=\"middle\" x=\"%d\" y=\"24\">%s</text>", middle, level->name);
	if (xt_has_number(kernel, level->figure_key))
		xt_html(canvas,
			"<text class=\"middle\" font-weight=\"600\" x=\"%d\" y=\"46\">%.0f%%</text>"
			"<text class=\"soft middle\" x=\"%d\" y=\"61\">%s</text>",
			middle, xt_get_number(kernel, level->figure_key), middle, level->figure_name);
}

/* A link is as thick as its share of the peak. */
static void draw_link(const struct xt_canvas *canvas, const json_t *kernel, const struct level *level,
		      int left)
{
	double thickness = 1.5 + 14 * xt_fraction(xt_get_number(kernel, level->share_key), 100);
	bool is_known = xt_has_number(kernel, level->rate_key);
	int middle = left + LINK_WIDTH / 2;

	xt_html(canvas, "<rect class=\"%s\" x=\"%d\" y=\"%.1f\" width=\"%d\" height=\"%.1f\"/>",
		is_known ? "fill" : "track", left, MIDDLE - thickness / 2, LINK_WIDTH, thickness);
	if (is_known)
		xt_html(canvas, "<text class=\"middle\" x=\"%d\" y=\"%d\">%s</text>", middle, MIDDLE - 14,
			xt_show_amount(xt_get_number(kernel, level->rate_key), "B/s").text);
	if (xt_has_number(kernel, level->share_key))
		xt_html(canvas, "<text class=\"soft middle\" x=\"%d\" y=\"%d\">%.0f%%</text>", middle,
			MIDDLE + 23, xt_get_number(kernel, level->share_key));
}

static void draw_memory(const struct xt_canvas *canvas, const json_t *kernel)
{
	xt_html(canvas, "<div class=\"diagram\">");
	xt_html_drawing(canvas, "Traffic between memory, the caches and the engines", WIDTH, HEIGHT);
	for (size_t i = 0; i < XT_COUNT(levels); i++) {
		int left = (int)i * (BOX_WIDTH + LINK_WIDTH);

		draw_box(canvas, kernel, &levels[i], left);
		if (levels[i].rate_key)
			draw_link(canvas, kernel, &levels[i], left + BOX_WIDTH);
	}
	xt_html(canvas, "</svg></div>");
}

static void write_kernel(const struct xt_canvas *canvas, const json_t *kernel, bool may_draw)
{
	static const struct xt_column grid = {"grid", "", XT_COLUMN_SHAPE, 0};
	const char *name = xt_get_text(kernel, "name"), *bound = xt_get_text(kernel, "bound");
	struct xt_shown shown;

	xt_html(canvas,
		"<article class=\"pair part %s\"><div><h3 title=\"%s\">%.*s<span class=\"tag\">bound: "
		"%s</span></h3>"
		"<p class=\"soft\">%s, %.0f%% of the kernels' time; grid %s",
		bound, name, NAME_WIDTH, name, bound, xt_show_time(kernel, "total_ns").text,
		xt_get_number(kernel, "percent"), xt_cell_text(&grid, kernel, &shown));
	if (xt_get_integer(kernel, "at_stake_ns"))
		xt_html(canvas, "; up to %s to gain", xt_show_time(kernel, "at_stake_ns").text);
	xt_html(canvas, "</p><p>");
	xt_html_sentence(canvas, xt_get_text(kernel, "evidence"));
	xt_html(canvas, "</p><p><b>Next:</b> ");
	xt_html_sentence(canvas, xt_get_text(kernel, "next_step"));
	xt_html(canvas, "</p><p class=\"soft\">%s</p></div>", xt_get_text(kernel, "figures"));
	if (may_draw && (xt_has_number(kernel, "bytes_per_s") || xt_has_number(kernel, "l3_bytes_per_s")))
		draw_memory(canvas, kernel);
	xt_html(canvas, "</article>\n");
}

void xt_draw_bottlenecks(const struct xt_canvas *canvas)
{
	const json_t *kernels = json_object_get(canvas->report, "bottlenecks");
	size_t all = json_array_size(kernels), count = all < canvas->row_limit ? all : canvas->row_limit;

	if (!xt_sum_rows(kernels, "measured"))
		return;
	xt_html_section(canvas, "bounds", "What bounds each kernel",
			"a link is as thick as its share of the peak");
	for (size_t i = 0; i < count; i++) {
		if (i == DRAWN_KERNELS)
			xt_html(canvas, "<details><summary class=\"soft\">%zu more</summary>", count - i);
		write_kernel(canvas, json_array_get(kernels, i), i < DRAWN_KERNELS);
	}
	xt_html(canvas, count > DRAWN_KERNELS ? "</details></section>" : "</section>");
}
