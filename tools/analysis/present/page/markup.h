/* Writing HTML and SVG so that users' text stays text. */
#pragma once

#include "tools/analysis/present/render.h"
#include "tools/analysis/tally/profile.h"

/* What a picture is drawn from, and on. */
struct xt_canvas {
	FILE *stream;
	size_t row_limit; /* of a table or list */
	const json_t *report;
	const struct xt_profile *profile;
};

/* As fprintf, with the format as markup and every string as text, for an element or a quoted attribute.
 * "%.*s" shortens a name to that many characters. Otherwise it takes "%s", "%d", "%zu", "%%" and doubles. */
void xt_html(const struct xt_canvas *canvas, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Text in which `backquotes` mark code. */
void xt_html_sentence(const struct xt_canvas *canvas, const char *text);

/* Opens a section with its heading. The caller closes it with "</section>". */
void xt_html_section(const struct xt_canvas *canvas, const char *id, const char *title, const char *subtitle);

/* Opens an SVG of that size, which shrinks or grows with the page. The caller closes it with "</svg>". */
void xt_html_drawing(const struct xt_canvas *canvas, const char *description, int width, double height);

/* A small bar that is filled to this percentage. */
void xt_html_gauge(const struct xt_canvas *canvas, double percent);

/* Three significant digits and a decimal prefix, as in "1.25 GB/s". */
struct xt_shown xt_show_amount(double amount, const char *unit);

/* A time that a member holds. */
static inline struct xt_shown xt_show_time(const json_t *row, const char *key)
{
	return xt_show_ns(xt_get_integer(row, key));
}

static inline bool xt_has_number(const json_t *row, const char *key)
{
	return json_is_number(json_object_get(row, key));
}

/* From 0 to 1, and 0 if it is no number. */
static inline double xt_fraction(double part, double whole)
{
	double fraction = whole > 0 ? part / whole : 0;

	return fraction > 1 ? 1 : fraction > 0 ? fraction : 0;
}

/* The least of 1, 2 or 5 times a power of ten that is no less than the number, which is positive. */
double xt_round_up(double number);
