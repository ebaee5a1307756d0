#include "tools/analysis/support/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

static struct xt_shown show(double amount, double step, const char *const *units)
{
	const char *const *unit = units;
	double value = amount;
	struct xt_shown shown;

	for (; fabs(value) >= step - 0.5 && unit[1]; unit++)
		value /= step;
	snprintf(shown.text, sizeof shown.text, "%.*f %s",
		 unit == units || fabs(value) >= 99.95 ? 0
		 : fabs(value) >= 9.995                ? 1
						       : 2,
		 value, *unit);
	return amount ? shown : (struct xt_shown){"0"};
}

struct xt_shown xt_show_ns(int64_t ns)
{
	return show((double)ns, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

struct xt_shown xt_show_bytes(int64_t bytes)
{
	return show((double)bytes, 1024, (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

struct xt_shown xt_show_rate(double rate, const char *unit)
{
	struct xt_shown shown = show(rate, 1000, (const char *const[]){"", "k", "M", "G", "T", "P", NULL});

	xt_append(shown.text, sizeof shown.text, "%s%s", rate ? "" : " ", unit);
	return shown;
}

bool xt_parse_percent(const char *text, double *percent)
{
	char *rest;

	*percent = strtod(text, &rest);
	return rest > text && isfinite(*percent) && *percent >= 0 && (!*rest || strcmp(rest, "%") == 0);
}
