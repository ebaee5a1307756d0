/* Tables and prose for a terminal. */
#include <math.h>
#include <sys/ioctl.h>

#include "common/text.h"
#include "tools/analysis/present/render.h"
#include "tools/analysis/support/short_names.h"
#include "tools/analysis/support/shorten.h"

enum {
	DEFAULT_WIDTH = 120,
	LEAST_WIDTH = 40,
	PROSE_WIDTH = 100,
	GAP = 2,
	BREAKDOWN_WIDTH = 39,
	COMFORTABLE_NAME_WIDTH = 36,
	LEAST_NAME_WIDTH = 8,
};

size_t xt_page_width(FILE *stream)
{
	const char *variable = getenv("COLUMNS");
	struct winsize terminal;
	int width = DEFAULT_WIDTH;

	if (ioctl(fileno(stream), TIOCGWINSZ, &terminal) == 0 && terminal.ws_col)
		width = terminal.ws_col;
	else if (variable)
		xt_scan_number(&variable, 10, &width);
	return (size_t)xt_max(width, LEAST_WIDTH);
}

void xt_print_paragraph(const struct xt_page *page, const char *lead, const char *text)
{
	size_t width = page->width < PROSE_WIDTH ? page->width : PROSE_WIDTH, indent = strlen(lead),
	       column = indent;
	char *words = xt_shorten(text, SIZE_MAX / 2), *rest = words;

	fputs(lead, page->stream);
	for (const char *word; (word = strsep(&rest, " "));) {
		size_t word_width = xt_text_width(word);

		if (column > indent && column + 1 + word_width > width) {
			fprintf(page->stream, "\n%*s", (int)indent, "");
			column = indent;
		}
		fprintf(page->stream, "%s%s", column > indent ? " " : "", word);
		column += (column > indent) + word_width;
	}
	fputc('\n', page->stream);
	free(words);
}

/* A width of 0 hides a column. */
struct layout {
	const struct xt_column *columns;
	size_t count, widths[XT_COLUMN_LIMIT];
	json_t *short_names[XT_COLUMN_LIMIT]; /* of the columns that are too narrow */
};

static size_t capped_width(const struct layout *layout, size_t column, size_t name_limit)
{
	size_t width = layout->widths[column];

	return layout->columns[column].kind == XT_COLUMN_NAME && width > name_limit ? name_limit : width;
}

static size_t total_width(const struct layout *layout, size_t name_limit)
{
	size_t total = 0;

	for (size_t i = 0; i < layout->count; i++)
		if (layout->widths[i])
			total += capped_width(layout, i, name_limit) + (i ? GAP : 0);
	return total;
}

static bool hide_most_dispensable(struct layout *layout)
{
	int highest = 0;

	for (size_t i = 0; i < layout->count; i++)
		if (layout->widths[i] && layout->columns[i].dispensability > highest)
			highest = layout->columns[i].dispensability;
	for (size_t i = 0; i < layout->count && highest; i++)
		if (layout->columns[i].dispensability == highest)
			layout->widths[i] = 0;
	return highest;
}

static struct layout lay_out(const struct xt_section *section, const json_t *rows, size_t page_width)
{
	struct layout layout = {.columns = section->columns};
	size_t name_limit = page_width;
	struct xt_shown shown;
	const json_t *row;

	for (const struct xt_column *column = section->columns; column->key; column++) {
		int64_t width = (int64_t)strlen(column->heading);

		for (XT_EACH_ROW(row, rows))
			width = xt_max(width, (int64_t)xt_text_width(xt_cell_text(column, row, &shown)));
		layout.widths[layout.count++] = (size_t)width;
	}
	while (total_width(&layout, COMFORTABLE_NAME_WIDTH) > page_width && hide_most_dispensable(&layout))
		;
	while (name_limit > LEAST_NAME_WIDTH && total_width(&layout, name_limit) > page_width)
		name_limit -= 1 + name_limit / DEFAULT_WIDTH;
	for (size_t i = 0; i < layout.count; i++) {
		size_t width = capped_width(&layout, i, name_limit);

		if (width < layout.widths[i])
			layout.short_names[i] = xt_short_names(rows, section->columns[i].key, width);
		layout.widths[i] = width;
	}
	return layout;
}

/* A NULL row gives the headings. */
static void print_row(FILE *stream, const struct layout *layout, const json_t *row)
{
	size_t owed_spaces = 0;

	for (size_t i = 0; i < layout->count; i++) {
		const struct xt_column *column = &layout->columns[i];
		struct xt_shown shown;

		if (!layout->widths[i])
			continue;

		char *text = xt_shorten(
			row ? xt_short_name(layout->short_names[i], xt_cell_text(column, row, &shown))
			    : column->heading,
			layout->widths[i]);
		size_t padding = layout->widths[i] - xt_text_width(text);

		fprintf(stream, "%*s%s", (int)(owed_spaces + (xt_column_is_text(column) ? 0 : padding)), "",
			text);
		owed_spaces = GAP + (xt_column_is_text(column) ? padding : 0);
		free(text);
	}
	fputc('\n', stream);
}

/* Whether an earlier row is another shape of the same kernel, with the same bound. */
static bool repeats_verdict(json_t *told, const json_t *row)
{
	if (!json_object_get(row, "bound"))
		return false;

	char *key = xt_sprintf("%s %s", xt_get_text(row, "bound"), xt_get_text(row, "name"));
	bool was_told = json_object_get(told, key);

	xt_set(told, key, json_true());
	free(key);
	return was_told;
}

/* The members of a row that are sentences go below it. */
static void print_sentences(const struct xt_page *page, const json_t *row)
{
	static const struct {
		const char *key, *lead;
	} sentences[] = {{"evidence", "  Why:  "},
			 {"next_step", "  Try:  "},
			 {"figures", "  Also: "},
			 {"because", "  Because "}};

	for (size_t i = 0; i < XT_COUNT(sentences); i++)
		if (*xt_get_text(row, sentences[i].key))
			xt_print_paragraph(page, sentences[i].lead, xt_get_text(row, sentences[i].key));
}

void xt_print_section(const struct xt_page *page, const struct xt_section *section, const json_t *document)
{
	json_t *rows = xt_section_rows(section, document, page->row_limit), *row;
	size_t shown = json_array_size(rows), all = json_array_size(json_object_get(document, section->key));
	struct layout layout = lay_out(section, rows, page->width);
	json_t *told = xt_must(json_object());

	if (shown) {
		fprintf(page->stream, shown < all ? "\n%s (top %zu of %zu)\n" : "\n%s\n", section->title,
			shown, all);
		print_row(page->stream, &layout, NULL);
	}
	for (XT_EACH_ROW(row, rows)) {
		print_row(page->stream, &layout, row);
		if (!repeats_verdict(told, row))
			print_sentences(page, row);
	}
	json_decref(told);
	for (size_t i = 0; i < layout.count; i++)
		json_decref(layout.short_names[i]);
	json_decref(rows);
}

static void print_notice(const struct xt_page *page, const json_t *document)
{
	if (json_is_true(json_object_get(document, "simulated")))
		xt_print_paragraph(page, "", XT_SIMULATED_NOTICE);
}

static void print_remarks(const struct xt_page *page, const json_t *document)
{
	const json_t *note;

	for (XT_EACH_ROW(note, json_object_get(document, "notes")))
		xt_print_paragraph(page, "Note: ", json_string_value(note));
}

void xt_print_notes(const struct xt_page *page, const json_t *document)
{
	print_notice(page, document);
	print_remarks(page, document);
}

static void print_breakdown(const struct xt_page *page, const json_t *report)
{
	static const char bar[] = "########################################";
	int64_t room = xt_min((int64_t)page->width - BREAKDOWN_WIDTH - GAP, sizeof bar - 1);
	const json_t *part;

	for (XT_EACH_ROW(part, json_object_get(report, "breakdown"))) {
		double percent = fmin(xt_get_number(part, "percent"), 100);
		int length = (int)xt_max((int64_t)(percent * (double)room / 100 + 0.5), 0);

		if (xt_get_integer(part, "total_ns"))
			fprintf(page->stream, "  %-21s %8s %5.1f%%%s%.*s\n", xt_get_text(part, "title"),
				xt_show_ns(xt_get_integer(part, "total_ns")).text, percent,
				length ? "  " : "", length, bar);
	}
	if (*xt_get_text(report, "paced_by")) {
		char *text = xt_sprintf("This is the time of %s, which sets the pace.",
					xt_get_text(report, "paced_by"));

		xt_print_paragraph(page, "  ", text);
		free(text);
	}
}

static void print_finding(const struct xt_page *page, size_t number, const json_t *finding)
{
	char *lead = xt_sprintf("%zu. ", number);
	char *title = xt_sprintf("%s (up to %s, %.0f%%)", xt_get_text(finding, "title"),
				 xt_show_ns(xt_get_integer(finding, "at_stake_ns")).text,
				 xt_get_number(finding, "percent"));

	xt_print_paragraph(page, lead, title);
	xt_print_paragraph(page, "   ", xt_get_text(finding, "evidence"));
	if (*xt_get_text(finding, "where"))
		xt_print_paragraph(page, "   Where: ", xt_get_text(finding, "where"));
	xt_print_paragraph(page, "   Next: ", xt_get_text(finding, "next_step"));
	free(title);
	free(lead);
}

void xt_print_overview(const struct xt_page *page, const json_t *report)
{
	char *headline = xt_report_headline(report);
	const json_t *finding;

	xt_print_paragraph(page, "Verdict: ", xt_get_text(report, "verdict"));
	print_notice(page, report);
	fputc('\n', page->stream);
	xt_print_paragraph(page, "", headline);
	free(headline);
	print_breakdown(page, report);
	print_remarks(page, report);
	for (XT_EACH_ROW(finding, json_object_get(report, "findings"))) {
		fputs(finding_index ? "" : "\nFindings\n", page->stream);
		print_finding(page, finding_index + 1, finding);
	}
}

bool xt_section_is_routine(const struct xt_section *section, const json_t *report)
{
	size_t count = json_array_size(json_object_get(report, section->key));

	if (strcmp(section->key, "bottlenecks") == 0)
		return xt_sum_rows(json_object_get(report, section->key), "measured");
	if (strcmp(section->key, "groups") == 0)
		return (int64_t)count < xt_sum_rows(json_object_get(report, "groups"), "count");
	if (strcmp(section->key, "shapes") == 0)
		return count > json_array_size(json_object_get(report, "kernels"));
	return count && strcmp(section->key, "breakdown") != 0;
}
