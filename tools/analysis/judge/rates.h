/* What the counters say of a kernel's launches of one shape: rates, and shares of what the GPU can do. */
#pragma once

#include "common/metrics/gpu.h"
#include "tools/analysis/tally/hardware_totals.h"

enum xt_pipe { XT_PIPE_FLOAT, XT_PIPE_INTEGER, XT_PIPE_MATRIX, XT_PIPES };

enum xt_occupancy_limit { XT_NO_LIMIT, XT_LIMIT_GRID, XT_LIMIT_REGISTERS, XT_LIMIT_LOCAL_MEMORY };

/* Rates are for each second, and shares in percent, of the kernel's own time. What is not known is NaN. */
struct xt_rates {
	double rates[XT_PEAKS], peaks[XT_PEAKS], shares[XT_PEAKS]; /* peaks are of all tiles that it ran on */
	double operations, operations_share;                       /* in all precisions */
	int precision;                                             /* with most operations, or -1 */
	double read_bytes, written_bytes, l1_bytes, slm_bytes, host_bytes;
	double operations_per_byte, operations_per_l3_byte;
	double busy[XT_PIPES], active, stalled, clock_mhz;
	double l1_hits, l3_hits, bank_conflicts; /* the last for each launch */
	double occupancy, possible_occupancy;
	enum xt_occupancy_limit occupancy_limit;
	double threads, thread_slots; /* that the grid has, and that the GPU has */
};

struct xt_rates xt_rates_of(const struct xt_launch_key *key, const struct xt_launch_totals *launches,
			    const struct xt_gpu *gpu);
