/* How a metric's values add up: over a card's tiles, and over a kernel's launches. */
#pragma once

#include "common/level_zero.h"

enum xt_total { XT_TOTAL_NONE, XT_TOTAL_SUM, XT_TOTAL_MEAN, XT_TOTAL_LEAST, XT_TOTAL_GREATEST };

struct xt_number {
	bool is_real;
	union {
		uint64_t whole;
		double real;
	};
};

static inline struct xt_number xt_number_of(const zet_typed_value_t *value)
{
	switch (__builtin_expect(value->type, ZET_VALUE_TYPE_UINT64)) {
	case ZET_VALUE_TYPE_FLOAT32:
		return (struct xt_number){.is_real = true, .real = value->value.fp32};
	case ZET_VALUE_TYPE_FLOAT64:
		return (struct xt_number){.is_real = true, .real = value->value.fp64};
	case ZET_VALUE_TYPE_UINT32:
		return (struct xt_number){.whole = value->value.ui32};
	case ZET_VALUE_TYPE_BOOL8:
		return (struct xt_number){.whole = value->value.b8 != 0};
	case ZET_VALUE_TYPE_UINT64:
	default:
		return (struct xt_number){.whole = value->value.ui64};
	}
}

static inline double xt_number_as_real(struct xt_number number)
{
	return number.is_real ? number.real : (double)number.whole;
}

/* Tiles run side by side, and launches one after another. */
enum xt_total xt_total_rule(const zet_metric_properties_t *metric);
enum xt_total xt_total_rule_over_launches(const zet_metric_properties_t *metric);

/* NULL for XT_TOTAL_NONE. */
const char *xt_total_name(enum xt_total rule);

/* A mean is weighted by the times that the tiles ran, or evenly if those are all 0. Returns false if there is
 * no total: the rule gives none, or a sum does not fit. */
bool xt_total_of(enum xt_total rule, const struct xt_number *tiles, const double *times, size_t count,
		 struct xt_number *total);
