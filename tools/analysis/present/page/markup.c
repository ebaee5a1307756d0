#include "tools/analysis/present/page/markup.h"

#include <math.h>
#include <stdarg.h>

#include "tools/analysis/support/shorten.h"

static void put_text(FILE *stream, const char *text, size_t width)
{
	char *printable = xt_shorten(text ?: "", width);

	for (const char *at = printable; *at; at++) {
		if (strchr("<>&\"'", *at))
			fprintf(stream, "&#%d;", *at);
		else
			fputc(*at, stream);
	}
	free(printable);
}

void xt_html(const struct xt_canvas *canvas, const char *format, ...)
{
	FILE *stream = canvas->stream;
	va_list values;

	va_start(values, format);
	for (const char *at = format; *at; at++) {
		if (*at != '%' || *++at == '%') {
			fputc(*at, stream);
			continue;
		}

		bool has_width = strncmp(at, ".*", 2) == 0;
		int precision = has_width ? va_arg(values, int) : *at == '.' ? at[1] - '0' : -1;

		at += strcspn(at, "sdufg");
		// NOLINTBEGIN(bugprone-branch-clone): the types differ
		if (*at == 's')
			put_text(stream, va_arg(values, const char *),
				 has_width ? (size_t)precision : SIZE_MAX / 2);
		else if (*at == 'd')
			fprintf(stream, "%d", va_arg(values, int));
		else if (*at == 'u')
			fprintf(stream, "%zu", va_arg(values, size_t));
		else
			fprintf(stream, *at == 'f' ? "%.*f" : "%.*g", precision, va_arg(values, double));
		// NOLINTEND(bugprone-branch-clone)
	}
	va_end(values);
}

void xt_html_sentence(const struct xt_canvas *canvas, const char *text)
{
	char *copy = xt_must(strdup(text)), *rest = copy;

	for (char *open, *close; (open = strchr(rest, '`')) && (close = strchr(open + 1, '`'));
	     rest = close + 1) {
		*open = *close = '\0';
		xt_html(canvas, "%s<code>%s</code>", rest, open + 1);
	}
	xt_html(canvas, "%s", rest);
	free(copy);
}

void xt_html_section(const struct xt_canvas *canvas, const char *id, const char *title, const char *subtitle)
{
	xt_html(canvas, "\n<section id=\"%s\"><h2>%s <small>%s</small></h2>\n", id, title, subtitle);
}

void xt_html_drawing(const struct xt_canvas *canvas, const char *description, int width, double height)
{
	xt_html(canvas,
		"<svg viewBox=\"0 0 %d %.0f\" style=\"min-width:%dpx\" role=\"img\" aria-label=\"%s\">\n",
		width, height, width * 2 / 3, description);
}

void xt_html_gauge(const struct xt_canvas *canvas, double percent)
{
	xt_html(canvas, "<span class=\"gauge\"><i style=\"width:%.0f%%\"></i></span>",
		100 * xt_fraction(percent, 100));
}

struct xt_shown xt_show_amount(double amount, const char *unit)
{
	const char *prefixes = " kMGTPE";
	struct xt_shown shown;

	for (; fabs(amount) >= 999.5 && prefixes[1]; prefixes++)
		amount /= 1000;
	snprintf(shown.text, sizeof shown.text, "%.3g %.*s%s", amount, *prefixes != ' ', prefixes, unit);
	return shown;
}

double xt_round_up(double number)
{
	double power = pow(10, floor(log10(number))), digits = number / power;

	return power * (digits <= 1 ? 1 : digits <= 2 ? 2 : digits <= 5 ? 5 : 10);
}
