/* What a GPU's tile is made of, and the most that it can do. The tracer takes this from the device's
 * properties and stores it in the trace, and the report holds kernels against it. */
#pragma once

#include <stdint.h>

/* Operations a second, by the engine and precision, and then bytes a second. */
enum xt_peak {
	XT_PEAK_FP16,
	XT_PEAK_FP32,
	XT_PEAK_FP64,
	XT_PEAK_MATRIX_FP16,
	XT_PEAK_MATRIX_BF16,
	XT_PEAK_MATRIX_INT8,
	XT_PEAK_MEMORY,
	XT_PEAK_L3,
	XT_PEAKS,
	XT_PRECISIONS = XT_PEAK_MEMORY
};

extern const char *const xt_peak_names[XT_PEAKS];

enum xt_family_id {
	XT_FAMILY_UNKNOWN,
	XT_FAMILY_MAX,
	XT_FAMILY_BATTLEMAGE,
	XT_FAMILY_ALCHEMIST,
	XT_FAMILY_METEOR_LAKE,
	XT_FAMILY_TIGER_LAKE,
	XT_FAMILIES
};

/* A figure that is not known is 0. */
struct xt_family {
	const char *name;
	double operations_per_clock[XT_PRECISIONS]; /* of one vector engine and its matrix engine */
	double operations_per_slot[XT_PRECISIONS];  /* the counters count execution slots */
	double reachable_bandwidth;                 /* as a part of the driver's figure */
	uint32_t engines_per_core, threads_per_engine;
	const char *overview_group, *precision_group, *conflict_group; /* NULL if there is none */
};

extern const struct xt_family xt_families[XT_FAMILIES];

/* All but `tiles` is of one tile. A figure that is not known is 0. It holds no pointer. */
struct xt_gpu {
	enum xt_family_id family;
	uint32_t tiles; /* that a kernel spreads over, unless it runs on a sub-device */
	uint32_t engines, engines_per_core, threads_per_engine, clock_mhz;
	double peaks[XT_PEAKS];
};

enum xt_family_id xt_family_of_ip_version(uint32_t ip_version);

/* Fills in what is not known yet, from the table of known models and from the family's figures.
 * `driver_bandwidth` is the bytes a second that the driver gives for a tile's memory, or 0. */
void xt_gpu_complete(struct xt_gpu *gpu, const char *model, double driver_bandwidth);
