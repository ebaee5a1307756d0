#include "tools/analysis/units.h"

#include <math.h>
#include <stdio.h>

#include "common/text.h"
#include "tools/analysis/token.h"

static struct xt_shown show(int64_t amount, double step, const char *const *units)
{
	const char *const *unit = units;
	double value = (double)amount;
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
	return show(ns, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

struct xt_shown xt_show_bytes(int64_t bytes)
{
	return show(bytes, 1024, (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

/* Reads digits with a point among them, and leaves the trimmed rest, which the caller frees. */
static bool parse_number(const char *text, int decimals, int64_t *number, char **rest)
{
	text += strspn(text, " \t");

	size_t length = strspn(text, "0123456789.");
	char *digits = xt_sprintf("0%.*s", (int)length, text);
	bool is_number = length > strspn(text, ".") &&
			 xt_token_scaled((struct xt_token){digits, length + 1}, decimals, number);

	free(digits);
	if (rest)
		*rest = xt_must(xt_trimmed_copy(text + length, strlen(text + length)));
	return is_number;
}

bool xt_parse_time(const char *text, int64_t *ns)
{
	static const struct {
		const char *name;
		int decimals, factor;
	} units[] = {{"ns", 0, 1}, {"us", 3, 1}, {"µs", 3, 1}, {"ms", 6, 1}, {"s", 9, 1}, {"min", 9, 60}};
	char *unit;
	bool is_time = parse_number(text, 9, ns, &unit) && !*ns && !*unit;

	for (size_t i = 0; i < XT_COUNT(units); i++) {
		if (xt_equal_ignoring_case(unit, units[i].name) &&
		    parse_number(text, units[i].decimals, ns, NULL) &&
		    *ns < XT_VALUE_LIMIT / units[i].factor) {
			*ns *= units[i].factor;
			is_time = true;
		}
	}
	free(unit);
	return is_time;
}

bool xt_parse_percent(const char *text, double *percent)
{
	int64_t millionths = 0;
	char *unit;
	bool is_percent = parse_number(text, 6, &millionths, &unit) && (!*unit || strcmp(unit, "%") == 0);

	free(unit);
	*percent = (double)millionths / 1e6;
	return is_percent;
}
