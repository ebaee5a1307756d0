#include "tools/analysis/present/charts.h"

#include <math.h>

#include "tools/analysis/judge/process_tables.h"
#include "tools/analysis/present/html_text.h"
#include "tools/analysis/support/short_names.h"

enum {
	CHART_WIDTH = 1140,
	PLOT_LEFT = 350,
	PLOT_WIDTH = 680,
	LABEL_WIDTH = 48, /* in characters */
	ROW_HEIGHT = 20,
	BAR_HEIGHT = 16,
	TIME_STEPS = 340,
	TIME_TICKS = 4,
	ACTIVITY_ROWS = 32,
	BAR_ROWS = 10,
	BALANCE_HEIGHT = 110,
};

static void begin_chart(FILE *stream, const char *id, const char *title, const char *subtitle, size_t height)
{
	fprintf(stream,
		"<section id=\"%s\"><h2>%s <small>%s</small></h2>\n"
		"<svg viewBox=\"0 0 %d %zu\" role=\"img\" aria-label=\"%s\">\n",
		id, title, subtitle, CHART_WIDTH, height, title);
}

static void end_chart(FILE *stream)
{
	fputs("</svg></section>\n", stream);
}

static void draw_label(FILE *stream, size_t top, const char *label, const json_t *short_names)
{
	fprintf(stream, "<text x=\"%d\" y=\"%zu\" text-anchor=\"end\">", PLOT_LEFT - 10,
		top + BAR_HEIGHT - 4);
	xt_html_text(stream, xt_short_name(short_names, label), LABEL_WIDTH);
	fputs("<title>", stream);
	xt_html_text(stream, label, 0);
	fputs("</title></text>", stream);
}

static void draw_bar(FILE *stream, const char *class, size_t top, double fraction)
{
	fprintf(stream, "<rect class=\"%s\" x=\"%d\" y=\"%zu\" width=\"%.1f\" height=\"%d\" rx=\"2\"/>",
		class, PLOT_LEFT, top, fraction * PLOT_WIDTH, BAR_HEIGHT);
}

static void draw_value(FILE *stream, size_t top, int64_t ns, double percent)
{
	fprintf(stream, "<text class=\"soft\" x=\"%d\" y=\"%zu\">%s, %.0f%%</text>\n",
		PLOT_LEFT + PLOT_WIDTH + 8, top + BAR_HEIGHT - 4, xt_show_ns(ns).text, percent);
}

struct lane {
	const struct xt_process *process;
	const struct xt_device_use *device;
	double start; /* of the chart, in this process's time */
};

static void draw_activity_row(FILE *stream, size_t top, const struct lane *lanes, size_t count, double span)
{
	struct xt_label process = xt_origin_label(&lanes->process->origin);
	char *device = xt_device_label(lanes->process, lanes->device);
	char *label = count > 1 ? xt_sprintf("%s and %zu more devices", process.text, count - 1)
		      : lanes->process->origin.rank >= 0 ? xt_sprintf("%s, %s", process.text, device)
							 : xt_sprintf("%s", device);
	double step = span / TIME_STEPS, busy_ns = 0;

	draw_label(stream, top, label, NULL);
	draw_bar(stream, "track", top, 1);
	fprintf(stream, "<path class=\"bar\" d=\"M%d %zu", PLOT_LEFT, top + BAR_HEIGHT);
	for (int i = 0; i < TIME_STEPS; i++) {
		double busy = 0;

		for (const struct lane *lane = lanes; lane < lanes + count; lane++)
			busy += xt_activity_between(&lane->device->activity, lane->start + i * step,
						    lane->start + (i + 1) * step) /
				(double)count;
		fprintf(stream, "V%.1fh%d", (double)top + BAR_HEIGHT * (1 - fmin(busy / step, 1)),
			PLOT_WIDTH / TIME_STEPS);
		busy_ns += busy;
	}
	fprintf(stream, "V%zuZ\"/>", top + BAR_HEIGHT);
	draw_value(stream, top, llround(fmin(busy_ns, span)), 100 * busy_ns / span);
	free(label);
	free(device);
}

/* Clocks that count from boot say nothing about the order of two hosts. */
static bool share_a_clock(const struct xt_profile *profile)
{
	for (size_t i = 1; i < profile->process_count; i++)
		if (!xt_origins_share_clock(&profile->processes[0]->origin, &profile->processes[i]->origin))
			return false;
	return true;
}

static int64_t start_of(const struct xt_process *process)
{
	return process->origin.base_ns + process->first;
}

void xt_chart_activity(FILE *stream, const struct xt_profile *profile)
{
	struct lane *lanes = NULL;
	size_t count = 0, capacity = 0;
	int64_t earliest = INT64_MAX;
	double span = 0;
	bool is_aligned = share_a_clock(profile);

	for (size_t i = 0; i < profile->process_count; i++)
		if (xt_process_span(profile->processes[i]))
			earliest = xt_min(earliest, start_of(profile->processes[i]));
	for (size_t i = 0; i < profile->process_count; i++) {
		const struct xt_process *process = profile->processes[i];
		int64_t delay = is_aligned ? start_of(process) - earliest : 0;

		for (size_t k = 0; k < process->devices.count && xt_process_span(process); k++) {
			XT_RESERVE(lanes, capacity, count + 1);
			lanes[count++] = (struct lane){process, process->devices.records[k],
						       (double)(process->first - delay)};
			span = fmax(span, (double)delay + (double)xt_process_span(process));
		}
	}
	if (!count)
		return;

	size_t per_row = (count + ACTIVITY_ROWS - 1) / ACTIVITY_ROWS, rows = (count + per_row - 1) / per_row;

	span = fmin(span, (double)XT_VALUE_LIMIT);
	begin_chart(stream, "activity", "Device activity",
		    is_aligned ? "over the whole run, with each device's busy share of it"
			       : "from each process's own start, with each device's busy share",
		    (rows + 1) * ROW_HEIGHT);
	for (size_t first = 0; first < count; first += per_row)
		draw_activity_row(stream, first / per_row * ROW_HEIGHT, lanes + first,
				  count - first < per_row ? count - first : per_row, span);
	for (int tick = 0; tick <= TIME_TICKS; tick++)
		fprintf(stream, "<text class=\"soft\" x=\"%d\" y=\"%zu\" text-anchor=\"middle\">%s</text>\n",
			PLOT_LEFT + tick * PLOT_WIDTH / TIME_TICKS, rows * ROW_HEIGHT + BAR_HEIGHT - 2,
			xt_show_ns(llround(span * tick / TIME_TICKS)).text);
	end_chart(stream);
	free(lanes);
}

void xt_chart_kernels(FILE *stream, const json_t *report)
{
	json_t *kernels = xt_section_rows(xt_section_find(xt_report_sections, "kernels"), report, BAR_ROWS),
	       *kernel;
	json_t *names = xt_short_names(kernels, "name", LABEL_WIDTH);
	double longest = xt_get_number(json_array_get(kernels, 0), "total_ns");

	if (longest) {
		begin_chart(stream, "top-kernels", "Top kernels", "total time",
			    json_array_size(kernels) * ROW_HEIGHT);
		for (XT_EACH_ROW(kernel, kernels)) {
			size_t top = kernel_index * ROW_HEIGHT;

			draw_label(stream, top, xt_get_text(kernel, "name"), names);
			draw_bar(stream, "bar", top, xt_get_number(kernel, "total_ns") / longest);
			draw_value(stream, top, xt_get_integer(kernel, "total_ns"),
				   xt_get_number(kernel, "percent"));
		}
		end_chart(stream);
	}
	json_decref(names);
	json_decref(kernels);
}

static void draw_axis_label(FILE *stream, int x, const char *anchor, const json_t *process)
{
	fprintf(stream, "<text class=\"soft\" x=\"%d\" y=\"%d\" text-anchor=\"%s\">", x,
		BALANCE_HEIGHT + BAR_HEIGHT, anchor);
	xt_html_text(stream, xt_get_text(process, "process"), LABEL_WIDTH);
	fputs("</text>\n", stream);
}

void xt_chart_balance(FILE *stream, const json_t *report)
{
	const json_t *processes = json_object_get(report, "processes"), *process, *busiest = NULL;
	size_t count = json_array_size(processes);

	for (XT_EACH_ROW(process, processes))
		if (xt_get_integer(process, "working_ns") > xt_get_integer(busiest, "working_ns"))
			busiest = process;
	if (count < 2 || !busiest)
		return;

	int64_t most = xt_get_integer(busiest, "working_ns"),
		mean = xt_sum_rows(processes, "working_ns") / (int64_t)count;
	char *label = xt_sprintf("most: %s, %s", xt_get_text(busiest, "process"), xt_show_ns(most).text);
	double pitch = (double)PLOT_WIDTH / (double)count;

	begin_chart(stream, "balance", "Rank balance",
		    "busy time of each process's busiest device, without collectives",
		    BALANCE_HEIGHT + ROW_HEIGHT);
	draw_label(stream, 0, label, NULL);
	free(label);
	label = xt_sprintf("mean: %s", xt_show_ns(mean).text);
	draw_label(stream, ROW_HEIGHT, label, NULL);
	free(label);
	for (XT_EACH_ROW(process, processes)) {
		double height = BALANCE_HEIGHT * xt_get_number(process, "working_ns") / (double)most;

		fprintf(stream,
			"<rect class=\"%s\" x=\"%.2f\" y=\"%.1f\" width=\"%.2f\" height=\"%.1f\"><title>",
			process == busiest ? "worst" : "bar", PLOT_LEFT + pitch * (double)process_index,
			BALANCE_HEIGHT - height, fmax(0.85 * pitch, 1), height);
		xt_html_text(stream, xt_get_text(process, "process"), 0);
		fprintf(stream, ": %s</title></rect>\n",
			xt_show_ns(xt_get_integer(process, "working_ns")).text);
	}
	draw_axis_label(stream, PLOT_LEFT, "start", json_array_get(processes, 0));
	draw_axis_label(stream, PLOT_LEFT + PLOT_WIDTH, "end", json_array_get(processes, count - 1));
	end_chart(stream);
}
