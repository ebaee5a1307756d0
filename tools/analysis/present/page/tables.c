/* The report's tables, which are folded away apart from the kernels. */
#include "tools/analysis/present/page/pictures.h"
#include "tools/analysis/support/short_names.h"
#include "tools/analysis/support/shorten.h"

enum { NAME_WIDTH = 48 };

static void write_cell(const struct xt_canvas *canvas, const struct xt_column *column, const json_t *row,
		       const json_t *short_names)
{
	struct xt_shown shown;
	const char *text = xt_cell_text(column, row, &shown);

	if (column->kind == XT_COLUMN_PERCENT && strcmp(column->key, "percent") == 0) {
		xt_html(canvas, "<td>");
		xt_html_gauge(canvas, xt_get_number(row, column->key));
		xt_html(canvas, "<u>%s</u>", text);
	} else if (!xt_column_is_text(column)) {
		xt_html(canvas, "<td>%s", text);
	} else if (xt_text_width(text) > NAME_WIDTH) {
		xt_html(canvas, "<td class=\"text\" title=\"%s\">%.*s", text, NAME_WIDTH,
			xt_short_name(short_names, text));
	} else {
		xt_html(canvas, "<td class=\"text\">%s", text);
	}
}

static void write_table(const struct xt_canvas *canvas, const struct xt_section *section, bool is_open)
{
	json_t *rows = xt_section_rows(section, canvas->report, canvas->row_limit), *row;
	size_t all = json_array_size(json_object_get(canvas->report, section->key));
	json_t *names = xt_short_names(rows, "name", NAME_WIDTH);

	xt_html(canvas, "\n<details id=\"%s\"%s><summary><h2>%s <small>", section->key,
		is_open ? " open" : "", section->title);
	if (json_array_size(rows) < all)
		xt_html(canvas, "top %zu of ", json_array_size(rows));
	xt_html(canvas, "%zu</small></h2></summary><table>\n<tr>", all);
	for (const struct xt_column *column = section->columns; column->key; column++)
		xt_html(canvas, xt_column_is_text(column) ? "<th class=\"text\">%s" : "<th>%s",
			column->heading);
	for (XT_EACH_ROW(row, rows)) {
		xt_html(canvas, "\n<tr>");
		for (const struct xt_column *column = section->columns; column->key; column++)
			write_cell(canvas, column, row, names);
	}
	xt_html(canvas, "</table></details>");
	json_decref(names);
	json_decref(rows);
}

/* A picture has all that the table of steps does. */
void xt_draw_tables(const struct xt_canvas *canvas)
{
	const struct xt_section *kernels = xt_section_find(xt_report_sections, "kernels");

	if (xt_section_is_routine(kernels, canvas->report))
		write_table(canvas, kernels, true);
	for (const struct xt_section *section = xt_report_sections; section->key; section++)
		if (section != kernels && strcmp(section->key, "steps") != 0 &&
		    xt_section_is_routine(section, canvas->report))
			write_table(canvas, section, false);
}
