/* The JSON file that describes a custom group. docs/metrics.md gives its form. */
#pragma once

#include "common/level_zero.h"

enum { XT_RECIPE_NAME_SIZE = ZET_MAX_METRIC_GROUP_NAME_PREFIX_EXP * 2, XT_MAX_RECIPE_PARAMETERS = 16 };

/* Each part keeps the line that it was read from. */
struct xt_recipe_parameter {
	char name[XT_RECIPE_NAME_SIZE];
	double value; /* 0 and 1 for false and true */
	int line;
};

struct xt_recipe_metric {
	char name[XT_RECIPE_NAME_SIZE], programmable[XT_RECIPE_NAME_SIZE];
	char description[ZET_MAX_METRIC_DESCRIPTION];
	int line;
	size_t parameter_count;
	struct xt_recipe_parameter parameters[XT_MAX_RECIPE_PARAMETERS];
};

struct xt_recipe {
	char name[ZET_MAX_METRIC_GROUP_NAME_PREFIX_EXP];
	char description[ZET_MAX_METRIC_GROUP_DESCRIPTION];
	size_t count;
	struct xt_recipe_metric *metrics;
};

/* Both load Jansson, and so take the dynamic linker's lock. They return false after saying in `fault` what is
 * wrong, and on which line. The caller frees recipe->metrics in any case. */
bool xt_recipe_parse(struct xt_recipe *recipe, const char *text, size_t size, char *fault, size_t fault_size);
bool xt_recipe_read(struct xt_recipe *recipe, const char *path, char *fault, size_t fault_size);
