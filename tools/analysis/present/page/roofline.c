/* Each kernel's operations a second against its operations for each byte of memory traffic, under the roofs
 * that its GPU sets. Both axes are logarithmic. */
#include <math.h>

#include "tools/analysis/present/page/pictures.h"

enum { WIDTH = 1100, LEFT = 90, RIGHT = 900, TOP = 14, BOTTOM = 334, HEIGHT = BOTTOM + 42 };
enum {
	MOST_MODELS = 4,
	MOST_ROOFS = 6,
	NAMED_KERNELS = 8,
	NAME_WIDTH = 28,
	LINE_HEIGHT = 14,
	CHARACTER_WIDTH = 7
};

struct roof {
	const char *precision;
	double flop_per_s, bytes_per_s;
};

/* Where a label lies, so that others keep off it. */
struct label {
	double left, right, baseline;
};

struct roofline {
	const struct xt_canvas *canvas;
	json_t *kernels;
	struct roof roofs[MOST_ROOFS];
	size_t roof_count;
	double least_x, most_x, least_y, most_y; /* powers of ten */
	struct label labels[NAMED_KERNELS + MOST_ROOFS];
	size_t label_count;
};

static bool is_plausible(double number)
{
	return number > 1e-9 && number < 1e21;
}

static bool has_place(const json_t *kernel)
{
	return is_plausible(xt_get_number(kernel, "flop_per_s")) &&
	       is_plausible(xt_get_number(kernel, "flop_per_byte"));
}

static double x_of(const struct roofline *chart, double flop_per_byte)
{
	return LEFT + (RIGHT - LEFT) * xt_fraction(log10(flop_per_byte) - chart->least_x,
						   chart->most_x - chart->least_x);
}

static double y_of(const struct roofline *chart, double flop_per_s)
{
	return BOTTOM - (BOTTOM - TOP) * xt_fraction(log10(flop_per_s) - chart->least_y,
						     chart->most_y - chart->least_y);
}

/* Leaves a factor of two around the point. */
static void include(struct roofline *chart, double flop_per_byte, double flop_per_s)
{
	chart->least_x = fmin(chart->least_x, floor(log10(flop_per_byte / 2)));
	chart->most_x = fmax(chart->most_x, ceil(log10(flop_per_byte * 2)));
	chart->least_y = fmin(chart->least_y, floor(log10(flop_per_s / 2)));
	chart->most_y = fmax(chart->most_y, log10(flop_per_s * 2));
}

static void add_roof(struct roofline *chart, const json_t *kernel)
{
	struct roof roof = {xt_get_text(kernel, "precision"), xt_get_number(kernel, "peak_flop_per_s"),
			    xt_get_number(kernel, "peak_bytes_per_s")};

	for (const struct roof *known = chart->roofs; known < chart->roofs + chart->roof_count; known++)
		if (strcmp(known->precision, roof.precision) == 0 &&
		    fabs(known->flop_per_s - roof.flop_per_s) < 0.02 * roof.flop_per_s)
			return;
	if (chart->roof_count < MOST_ROOFS && is_plausible(roof.flop_per_s) &&
	    is_plausible(roof.bytes_per_s)) {
		chart->roofs[chart->roof_count++] = roof;
		include(chart, roof.flop_per_s / roof.bytes_per_s, roof.flop_per_s);
		/* Some of its slope shows too. */
		include(chart, roof.flop_per_s / roof.bytes_per_s / 10, roof.flop_per_s / 10);
	}
}

/* False if a label is there already. */
static bool claim(struct roofline *chart, struct label label)
{
	for (const struct label *other = chart->labels; other < chart->labels + chart->label_count; other++)
		if (label.left < other->right && other->left < label.right &&
		    fabs(label.baseline - other->baseline) < LINE_HEIGHT)
			return false;
	chart->labels[chart->label_count++] = label;
	return true;
}

static void draw_axes(const struct roofline *chart)
{
	for (int power = (int)chart->least_x; power <= chart->most_x; power++) {
		double x = x_of(chart, pow(10, power));

		xt_html(chart->canvas,
			"<path class=\"grid\" d=\"M%.0f %dV%d\"/><text class=\"soft middle\" x=\"%.0f\" "
			"y=\"%d\">%g</text>\n",
			x, TOP, BOTTOM, x, BOTTOM + 17, pow(10, power));
	}
	for (int power = (int)chart->least_y; power <= chart->most_y; power++) {
		double y = y_of(chart, pow(10, power));

		xt_html(chart->canvas,
			"<path class=\"grid\" d=\"M%d %.0fH%d\"/><text class=\"soft end\" x=\"%d\" "
			"y=\"%.0f\">%s</text>\n",
			LEFT, y, RIGHT, LEFT - 8, y + 4, xt_show_amount(pow(10, power), "FLOP/s").text);
	}
	xt_html(chart->canvas,
		"<text class=\"soft middle\" x=\"%d\" y=\"%d\">operations for each byte of memory "
		"traffic</text>\n",
		(LEFT + RIGHT) / 2, HEIGHT - 5);
}

static void draw_roof(struct roofline *chart, const struct roof *roof)
{
	double first = fmax(pow(10, chart->least_x), pow(10, chart->least_y) / roof->bytes_per_s);
	double x = x_of(chart, first), y = y_of(chart, first * roof->bytes_per_s);
	double ridge = x_of(chart, roof->flop_per_s / roof->bytes_per_s), top = y_of(chart, roof->flop_per_s);
	struct label label = {RIGHT + 8, WIDTH, top + 4};

	while (!claim(chart, label))
		label.baseline += LINE_HEIGHT;
	xt_html(chart->canvas,
		"<path class=\"roof\" d=\"M%.1f %.1fL%.1f %.1fH%d\"/><text class=\"soft\" x=\"%.0f\" "
		"y=\"%.0f\">%s, %s</text>\n",
		x, y, ridge, top, RIGHT, label.left, label.baseline, roof->precision,
		xt_show_amount(roof->flop_per_s, "FLOP/s").text);
	if (roof == chart->roofs || roof->bytes_per_s != chart->roofs->bytes_per_s)
		xt_html(chart->canvas,
			"<text class=\"soft middle\" y=\"-7\" transform=\"translate(%.0f %.0f) "
			"rotate(%.1f)\">memory, %s</text>\n",
			(x + ridge) / 2, (y + top) / 2, atan2(top - y, ridge - x) * 180 / M_PI,
			xt_show_amount(roof->bytes_per_s, "B/s").text);
}

static void draw_kernel(struct roofline *chart, const json_t *kernel, bool is_named)
{
	const char *name = xt_get_text(kernel, "name");
	double flop_per_s = xt_get_number(kernel, "flop_per_s"),
	       flop_per_byte = xt_get_number(kernel, "flop_per_byte");
	double x = x_of(chart, flop_per_byte), y = y_of(chart, flop_per_s);
	double radius = 3 + 8 * sqrt(xt_fraction(xt_get_number(kernel, "percent"), 100));
	double half = CHARACTER_WIDTH * fmin((double)strlen(name), NAME_WIDTH) / 2;
	double middle = fmin(fmax(x, LEFT + half), RIGHT - half);

	xt_html(chart->canvas,
		"<circle class=\"dot part %s\" cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"><title>%.*s: %s, %.3g for "
		"each byte, "
		"%.0f%% of the kernels' time</title></circle>\n",
		xt_get_text(kernel, "bound"), x, y, radius, 4 * NAME_WIDTH, name,
		xt_show_amount(flop_per_s, "FLOP/s").text, flop_per_byte, xt_get_number(kernel, "percent"));
	if (is_named && claim(chart, (struct label){middle - half, middle + half, y + radius + 13}))
		xt_html(chart->canvas, "<text class=\"middle\" x=\"%.0f\" y=\"%.0f\">%.*s</text>\n", middle,
			y + radius + 13, NAME_WIDTH, name);
}

static void write_key(const struct roofline *chart, size_t left_out)
{
	json_t *bounds = xt_must(json_object()), *kernel;

	xt_html(chart->canvas, "<p class=\"key\">");
	for (XT_EACH_ROW(kernel, chart->kernels)) {
		const char *bound = xt_get_text(kernel, "bound");

		if (!json_object_get(bounds, bound))
			xt_html(chart->canvas, "<span class=\"part %s\"><i></i>bound: %s</span>", bound,
				bound);
		xt_set(bounds, bound, json_true());
	}
	if (left_out)
		xt_html(chart->canvas,
			"<small>Not shown, for lack of floating-point work, memory traffic or counters: "
			"%zu</small>",
			left_out);
	xt_html(chart->canvas, "</p>");
	json_decref(bounds);
}

static void draw_model(const struct xt_canvas *canvas, const json_t *all, const char *model)
{
	struct roofline chart = {canvas,
				 xt_must(json_array()),
				 .least_x = INFINITY,
				 .most_x = -INFINITY,
				 .least_y = INFINITY,
				 .most_y = -INFINITY};
	size_t left_out = 0;
	json_t *kernel;

	for (XT_EACH_ROW(kernel, all)) {
		if (strcmp(xt_get_text(kernel, "model"), model) != 0)
			continue;
		left_out += !has_place(kernel);
		if (has_place(kernel)) {
			json_array_append(chart.kernels, kernel);
			include(&chart, xt_get_number(kernel, "flop_per_byte"),
				xt_get_number(kernel, "flop_per_s"));
			add_roof(&chart, kernel);
		}
	}
	xt_html(canvas, "<p class=\"soft\">%s</p>", model);
	xt_html_drawing(canvas, "Roofline", WIDTH, HEIGHT);
	draw_axes(&chart);
	for (size_t i = 0; i < chart.roof_count; i++)
		draw_roof(&chart, &chart.roofs[i]);
	for (XT_EACH_ROW(kernel, chart.kernels))
		draw_kernel(&chart, kernel, kernel_index < NAMED_KERNELS);
	xt_html(canvas, "</svg>");
	write_key(&chart, left_out);
	json_decref(chart.kernels);
}

void xt_draw_roofline(const struct xt_canvas *canvas)
{
	const json_t *kernels = json_object_get(canvas->report, "bottlenecks"), *kernel;
	json_t *models = xt_must(json_object());

	for (XT_EACH_ROW(kernel, kernels)) {
		const char *model = xt_get_text(kernel, "model");

		if (!has_place(kernel) || json_object_get(models, model) ||
		    json_object_size(models) == MOST_MODELS)
			continue;
		if (!json_object_size(models))
			xt_html_section(
				canvas, "roofline", "Roofline",
				"a kernel far below its roof could run faster; a larger dot took more time");
		xt_set(models, model, json_true());
		draw_model(canvas, kernels, model);
	}
	if (json_object_size(models))
		xt_html(canvas, "</section>");
	json_decref(models);
}
