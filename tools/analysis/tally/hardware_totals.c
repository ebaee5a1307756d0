#include "tools/analysis/tally/hardware_totals.h"

// clang-format off
#define XT_RECORD struct xt_counted
static const struct xt_fields counter_fields = XT_FIELDS(
	XT_FIELD(ns, XT_SUM),
	XT_FIELD(count, XT_SUM),
	XT_FIELD(query_ns, XT_SUM),
	XT_FIELD(total, XT_SUM),
	XT_FIELD(weighted_total, XT_SUM),
);
#undef XT_RECORD

#define XT_RECORD struct xt_launch_totals
const struct xt_fields xt_launch_fields = XT_FIELDS(
	XT_FIELD(total_ns, XT_SUM),
	XT_FIELD(count, XT_SUM),
	XT_FIELD(measured, XT_SUM),
	XT_FIELD(too_short, XT_SUM),
	XT_FIELD(simd, XT_MOST),
	XT_FIELD(slm_bytes, XT_MOST),
	XT_FIELD(spill_bytes, XT_MOST),
	XT_FIELD(registers, XT_MOST),
	XT_TABLE(counters, counter_fields),
);
#undef XT_RECORD

#define XT_RECORD struct xt_gpu_kind
const struct xt_fields xt_gpu_kind_fields = XT_FIELDS(
	XT_FIELD(description, XT_KEEP),
);
#undef XT_RECORD

#define XT_RECORD struct xt_stall_totals
static const struct xt_fields stall_fields = XT_FIELDS(
	XT_FIELD(samples, XT_SUM),
	XT_FIELD(place, XT_KEEP),
	XT_FIELD(line, XT_KEEP),
	XT_FIELD(is_address, XT_MOST),
	XT_FIELD(reason, XT_KEEP),
	XT_FIELD(file, XT_KEEP),
);
#undef XT_RECORD

#define XT_RECORD struct xt_kernel_stalls
const struct xt_fields xt_kernel_stall_fields = XT_FIELDS(
	XT_FIELD(samples, XT_SUM),
	XT_TABLE(places, stall_fields),
);
#undef XT_RECORD
// clang-format on
