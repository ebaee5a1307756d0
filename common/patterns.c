#include "common/patterns.h"

#include "common/api.h"
#include "common/text.h"

typedef bool matcher_fn(const char *pattern, const char *name);

/* With `is_loose`, as if the pattern began and ended with a star. Only the last star is ever tried again. */
static bool glob(const char *pattern, const char *name, bool is_loose)
{
	const char *after_star = is_loose ? pattern : NULL, *resume = name;

	while (*pattern || (*name && !is_loose)) {
		if (*pattern == '*') {
			after_star = ++pattern;
			resume = name;
		} else if (*name && xt_lower_case(*pattern) == xt_lower_case(*name)) {
			pattern++;
			name++;
		} else if (after_star && *resume) {
			pattern = after_star;
			name = ++resume;
		} else {
			return false;
		}
	}
	return true;
}

static bool matches_kernel(const char *pattern, const char *name)
{
	return glob(pattern, name, !strchr(pattern, '*'));
}

static bool matches_call(const char *pattern, const char *name)
{
	static const char families[][2][8] = {
		{"zet", "tools"}, {"zes", "sysman"}, {"ze", "core"}, {"cl", "opencl"}, {"MPI_", "mpi"}};
	const char *family = "";

	for (size_t i = 0; i < XT_COUNT(families) && !*family; i++)
		if (xt_starts_with(name, families[i][0]))
			family = families[i][1];
	return xt_equal_ignoring_case(pattern, family) || glob(pattern, name, false);
}

static const char *without_sign(const char *item)
{
	if (*item == '-')
		for (item++; xt_is_space(*item);)
			item++;
	return item;
}

static bool passes(const struct xt_words *patterns, matcher_fn *matches, const char *name,
		   const char *other_name)
{
	bool has_inclusion = false, is_included = false;

	for (size_t i = 0; i < patterns->count; i++) {
		const char *pattern = without_sign(patterns->items[i]);
		bool excludes = pattern != patterns->items[i];
		bool is_match =
			*pattern && (matches(pattern, name) || (other_name && matches(pattern, other_name)));

		if (excludes && is_match)
			return false;
		has_inclusion |= !excludes;
		is_included |= is_match;
	}
	return is_included || !has_inclusion;
}

bool xt_kernel_passes(const struct xt_words *patterns, const char *name, const char *readable_name)
{
	return passes(patterns, matches_kernel, name, readable_name);
}

bool xt_call_passes(const struct xt_words *patterns, const char *name)
{
	return passes(patterns, matches_call, name, NULL);
}

const char *xt_calls_find_unmatched(const struct xt_words *patterns)
{
	for (size_t i = 0; i < patterns->count; i++) {
		int function = 0;

		while (function < XT_FUNCTION_COUNT &&
		       !matches_call(without_sign(patterns->items[i]), xt_function_name(function)))
			function++;
		if (function == XT_FUNCTION_COUNT)
			return patterns->items[i];
	}
	return NULL;
}
