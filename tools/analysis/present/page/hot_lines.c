/* The source lines on which kernels stall most, among their neighbours if the file is at hand. */
#include "tools/analysis/present/page/pictures.h"
#include "tools/analysis/present/page/source_file.h"
#include "tools/analysis/present/page/time_axis.h"
#include "tools/analysis/support/shorten.h"

enum { HOT_LINES = 12, LEAST_PERCENT = 1, CONTEXT = 2, LINE_WIDTH = 200, SHOWN_REASONS = 2 };

/* Adds a stall to its row of `rows`, which `known` has by key. */
static json_t *add_up(json_t *rows, json_t *known, char *key, const json_t *stall)
{
	json_t *row = json_object_get(known, key);

	if (!row) {
		row = xt_set(known, key, json_copy((json_t *)stall));
		xt_set(row, "percent", json_real(0));
		xt_set(row, "reasons", json_array());
		json_array_append(rows, row);
	}
	xt_set(row, "percent", json_real(xt_get_number(row, "percent") + xt_get_number(stall, "percent")));
	free(key);
	return row;
}

/* A row for each hot line, with `file`, `line`, `percent` and its `reasons`; the hottest first. */
static json_t *find_hot_lines(const json_t *stalls)
{
	json_t *lines = xt_must(json_array()), *known = xt_must(json_object()), *stall;

	for (XT_EACH_ROW(stall, stalls)) {
		const char *file = xt_get_text(stall, "file");
		long long number = xt_get_integer(stall, "line");

		if (*file && number > 0)
			add_up(json_object_get(
				       add_up(lines, known, xt_sprintf("%lld:%s", number, file), stall),
				       "reasons"),
			       known,
			       xt_sprintf("for %s %lld:%s", xt_get_text(stall, "reason"), number, file),
			       stall);
	}
	xt_sort_rows(lines, "percent");
	for (size_t count = json_array_size(lines);
	     count > HOT_LINES ||
	     (count > 1 && xt_get_number(json_array_get(lines, count - 1), "percent") < LEAST_PERCENT);)
		json_array_remove(lines, --count);
	json_decref(known);
	return lines;
}

static void write_reasons(const struct xt_canvas *canvas, const json_t *line)
{
	json_t *reasons = json_object_get(line, "reasons"), *reason;

	xt_sort_rows(reasons, "percent");
	for (XT_EACH_ROW(reason, reasons))
		if (reason_index < SHOWN_REASONS)
			xt_html(canvas, "<div title=\"%s\">%s <small>%.0f%%</small></div>",
				xt_get_text(reason, "reason"),
				xt_get_text(reason, *xt_get_text(reason, "meaning") ? "meaning" : "reason"),
				xt_get_number(reason, "percent"));
}

/* `hot` is NULL for a neighbour. */
static void write_line(const struct xt_canvas *canvas, const struct xt_source_file *file, size_t number,
		       const json_t *hot)
{
	char *code = xt_cut_to_width(number <= file->line_count ? file->lines[number - 1] : "", LINE_WIDTH);

	xt_html(canvas, hot ? "<tr class=\"hot\"><td>" : "<tr><td>");
	if (hot) {
		xt_html_gauge(canvas, xt_get_number(hot, "percent"));
		xt_html(canvas, "<u><b>%.0f%%</b></u>", xt_get_number(hot, "percent"));
	}
	xt_html(canvas, "<td class=\"soft\">%zu", number);
	if (file->line_count)
		xt_html(canvas, "<td class=\"code\">%s", code);
	xt_html(canvas, file->line_count ? "<td class=\"prose\">" : "<td class=\"text\" width=\"100%%\">");
	if (hot)
		write_reasons(canvas, hot);
	xt_html(canvas, "\n");
	free(code);
}

/* A compiler keeps a relative name as it was given. It is looked for here, and then beside the trace. */
static struct xt_source_file find_source(const struct xt_canvas *canvas, const char *path)
{
	struct xt_source_file file = xt_source_file_read(path);
	const char *trace = canvas->profile->processes[0]->path ?: "", *slash = strrchr(trace, '/');

	if (file.line_count || *path == '/' || !slash)
		return file;

	char *beside = xt_sprintf("%.*s/%s", (int)(slash - trace), trace, path);

	file = xt_source_file_read(beside);
	free(beside);
	return file;
}

/* `lines` are those of one file, the last first. */
static void write_file(const struct xt_canvas *canvas, const char *path, const json_t *lines)
{
	struct xt_source_file file = find_source(canvas, path);
	struct xt_time_axis run = xt_time_axis_of(canvas->profile);
	size_t written = 0;

	xt_html(canvas, "<article><h3>%s <small>%s</small></h3><table class=\"source\">\n", path,
		!file.line_count ? "no source; make the report where the program was compiled"
		: run.is_shared && file.changed_ns > run.start
			? "changed since the run, so lines may have moved"
			: "");
	for (size_t i = json_array_size(lines); i-- > 0;) {
		const json_t *hot = json_array_get(lines, i);
		size_t number = (size_t)xt_get_integer(hot, "line");
		size_t next = i ? (size_t)xt_get_integer(json_array_get(lines, i - 1), "line") : SIZE_MAX;
		size_t context = number <= file.line_count ? CONTEXT : 0;
		size_t first = number > written + context ? number - context : written + 1;

		if (written && first > written + 1 && context)
			xt_html(canvas, "<tr><td><td class=\"soft\">&#8942;\n");
		for (size_t at = first;
		     at == number || (at <= number + context && at < next && at <= file.line_count); at++)
			write_line(canvas, &file, written = at, at == number ? hot : NULL);
	}
	xt_html(canvas, "</table></article>");
	xt_source_file_free(&file);
}

void xt_draw_hot_lines(const struct xt_canvas *canvas)
{
	json_t *hot = find_hot_lines(json_object_get(canvas->report, "stalls")),
	       *files = xt_must(json_object());
	json_t *lines, *line;
	const char *path;

	for (XT_EACH_ROW(line, hot)) {
		path = xt_get_text(line, "file");
		json_array_append(json_object_get(files, path) ?: xt_set(files, path, json_array()), line);
	}
	if (json_array_size(hot))
		xt_html_section(canvas, "hot-lines", "Hot lines", "each line's share of all stalls, and why");
	for (XT_EACH_MEMBER(path, lines, files)) {
		xt_sort_rows(lines, "line");
		write_file(canvas, path, lines);
	}
	if (json_array_size(hot))
		xt_html(canvas, "</section>");
	json_decref(files);
	json_decref(hot);
}
