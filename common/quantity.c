#include "common/quantity.h"

#include <errno.h>

#include "common/text.h"

struct unit {
	const char *name;
	double factor;
};

/* strtod would go by the program's locale. */
static bool parse(const char *text, const struct unit *units, size_t unit_count, int64_t *result)
{
	double digits = 0, scale = 1;
	bool has_digit = false, in_fraction = false;

	for (; (*text >= '0' && *text <= '9') || (*text == '.' && !in_fraction); text++) {
		if (*text == '.') {
			in_fraction = true;
		} else {
			digits = 10 * digits + (*text - '0');
			scale *= in_fraction ? 10 : 1;
			has_digit = true;
		}
	}
	while (xt_is_space(*text))
		text++;
	for (size_t i = 0; has_digit && i < unit_count; i++) {
		double value = digits * units[i].factor / scale;

		if (xt_equal_ignoring_case(text, units[i].name) && value < 1e18) {
			*result = (int64_t)(value + 0.5);
			return true;
		}
	}
	return false;
}

bool xt_parse_duration(const char *text, bool needs_unit, int64_t *ns)
{
	static const struct unit units[] = {{"us", 1e3},       {"ms", 1e6},      {"s", 1e9},
					    {"sec", 1e9},      {"seconds", 1e9}, {"min", 60e9},
					    {"minutes", 60e9}, {"h", 3600e9},    {"", 1e9}};

	return parse(text, units, XT_COUNT(units) - needs_unit, ns);
}

bool xt_parse_size(const char *text, int64_t *bytes)
{
	static const struct unit units[] = {{"KB", 1e3},      {"MB", 1e6},      {"GB", 1e9},
					    {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}};

	return parse(text, units, XT_COUNT(units), bytes);
}

bool xt_parse_switch(const char *text, bool *is_on)
{
	static const char *const off_and_on[] = {"off", "on", "no", "yes", "false", "true", "0", "1"};
	char word[8] = "";
	size_t length = 0;

	while (xt_is_space(*text))
		text++;
	while (*text && !xt_is_space(*text) && length < sizeof word - 1)
		word[length++] = *text++;
	while (xt_is_space(*text))
		text++;
	for (size_t i = 0; !*text && i < XT_COUNT(off_and_on); i++) {
		if (xt_equal_ignoring_case(word, off_and_on[i])) {
			*is_on = i % 2;
			return true;
		}
	}
	return false;
}

int xt_parse_interval(const char *text, bool needs_unit, const char *least, const char *most, int64_t *ns,
		      char *fault, size_t fault_size)
{
	int64_t given, least_ns, most_ns;

	if (xt_parse_duration(text, needs_unit, &given) && xt_parse_duration(least, true, &least_ns) &&
	    xt_parse_duration(most, true, &most_ns) && given >= least_ns && given <= most_ns) {
		*ns = given;
		return 0;
	}
	xt_append(fault, fault_size,
		  "\"%.100s\" is not an interval from %s to %s; write a number such as 2.5, then us, ms or s",
		  text, least, most);
	return -EINVAL;
}
