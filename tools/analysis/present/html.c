#include "tools/analysis/present/html.h"

#include "tools/analysis/present/charts.h"
#include "tools/analysis/present/html_text.h"
#include "tools/analysis/support/short_names.h"

enum { NAME_WIDTH = 56 };

static const char style[] =
	":root{color-scheme:light "
	"dark;--page:#f4f6f9;--card:#fff;--ink:#1c2430;--soft:#5d6878;--line:#e3e7ee;"
	"--accent:#1769c4;--warm:#b45309;--warm-back:#fdf3e1}"
	"@media(prefers-color-scheme:dark){:root{--page:#12161c;--card:#1b212a;--ink:#e6eaf0;--soft:#9aa5b5;"
	"--line:#2c3440;--accent:#5aa5f5;--warm:#f5b759;--warm-back:#33290f}}"
	"body{margin:0 auto;padding:20px;max-width:1180px;background:var(--page);color:var(--ink);"
	"font:14px/1.45 system-ui,sans-serif}"
	"h1{margin:0;font-size:22px}h2{margin:0 0 10px;font-size:15px}"
	"header p,small{color:var(--soft);font-weight:400}p{margin:4px 0;overflow-wrap:anywhere}"
	"section{margin-top:14px;padding:14px 18px;background:var(--card);border:1px solid var(--line);"
	"border-radius:8px;overflow-x:auto}"
	".notice{margin-top:10px;padding:7px "
	"12px;border-radius:6px;background:var(--warm-back);color:var(--warm)}"
	"ol{margin:0;padding-left:20px}li+li{margin-top:8px}li p{margin:0}"
	"table{width:100%;border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums}"
	"th,td{padding:4px 8px;text-align:right;white-space:nowrap}td{border-top:1px solid var(--line)}"
	"th{color:var(--soft);font-weight:500}.text{text-align:left}"
	"svg{display:block;width:100%;min-width:720px;font-size:12px}svg text{fill:var(--ink)}"
	"svg .soft{fill:var(--soft)}.track{fill:var(--line)}.bar{fill:var(--accent)}.worst{fill:var(--warm)}";

static void print_element(FILE *stream, const char *opening, const char *text, const char *closing)
{
	fputs(opening, stream);
	xt_html_text(stream, text, 0);
	fputs(closing, stream);
}

static void print_top(FILE *stream, const json_t *report)
{
	char *headline = xt_report_headline(report);
	const json_t *note;

	fprintf(stream,
		"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
		"<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';style-src "
		"'unsafe-inline'\">\n"
		"<style>%s</style>\n",
		style);
	print_element(stream, "<title>", headline, "</title></head>\n<body>");
	print_element(stream, "<header><h1>xputrace report</h1><p>", headline, "</p></header>\n");
	free(headline);
	if (json_is_true(json_object_get(report, "simulated")))
		print_element(stream, "<p class=\"notice\">", XT_SIMULATED_NOTICE, "</p>\n");
	for (XT_EACH_ROW(note, json_object_get(report, "notes")))
		print_element(stream, "<p class=\"notice\">", json_string_value(note), "</p>\n");
}

static void print_findings(FILE *stream, const json_t *findings)
{
	const json_t *finding;

	if (!json_array_size(findings))
		return;
	fputs("<section id=\"findings\"><h2>Findings</h2><ol>\n", stream);
	for (XT_EACH_ROW(finding, findings)) {
		print_element(stream, "<li><b>", xt_get_text(finding, "title"), "</b>");
		print_element(stream, " <small>up to ",
			      xt_show_ns(xt_get_integer(finding, "at_stake_ns")).text, "</small>");
		print_element(stream, "<p>", xt_get_text(finding, "evidence"), "</p>");
		print_element(stream, "<p><i>Next:</i> ", xt_get_text(finding, "next_step"), "</p></li>\n");
	}
	fputs("</ol></section>\n", stream);
}

static void print_cell(FILE *stream, const struct xt_column *column, const json_t *row,
		       const json_t *short_names)
{
	struct xt_shown shown;
	const char *text = xt_cell_text(column, row, &shown);

	fputs(xt_column_is_text(column) ? "<td class=\"text\"" : "<td", stream);
	if (xt_text_width(text) > NAME_WIDTH)
		print_element(stream, " title=\"", text, "\"");
	fputc('>', stream);
	xt_html_text(stream, xt_short_name(short_names, text), NAME_WIDTH);
	fputs("</td>", stream);
}

static void print_table(const struct xt_page *page, const struct xt_section *section, const json_t *report)
{
	json_t *rows = xt_section_rows(section, report, page->row_limit), *row;
	size_t all = json_array_size(json_object_get(report, section->key));
	json_t *names = xt_short_names(rows, "name", NAME_WIDTH);
	FILE *stream = page->stream;

	fprintf(stream, "<section id=\"%s\"><h2>%s", section->key, section->title);
	if (json_array_size(rows) < all)
		fprintf(stream, " <small>top %zu of %zu</small>", json_array_size(rows), all);
	fputs("</h2><table>\n<tr>", stream);
	for (const struct xt_column *column = section->columns; column->key; column++)
		print_element(stream, xt_column_is_text(column) ? "<th class=\"text\">" : "<th>",
			      column->heading, "</th>");
	for (XT_EACH_ROW(row, rows)) {
		fputs("</tr>\n<tr>", stream);
		for (const struct xt_column *column = section->columns; column->key; column++)
			print_cell(stream, column, row, names);
	}
	fputs("</tr></table></section>\n", stream);
	json_decref(names);
	json_decref(rows);
}

void xt_print_html(const struct xt_page *page, const json_t *report, const struct xt_profile *profile)
{
	print_top(page->stream, report);
	print_findings(page->stream, json_object_get(report, "findings"));
	xt_chart_activity(page->stream, profile);
	xt_chart_kernels(page->stream, report);
	xt_chart_balance(page->stream, report);
	for (const struct xt_section *section = xt_report_sections; section->key; section++)
		if (xt_section_is_routine(section, report))
			print_table(page, section, report);
	fputs("</body></html>\n", page->stream);
}
