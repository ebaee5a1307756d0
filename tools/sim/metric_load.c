/* What a kernel does to the counters. Nothing is executed, so its name chooses among a few typical loads.
 * docs/simulator.md has this table; keep the two in step. */
#include <string.h>

#include "metric.h"

#define THREADS_PER_ENGINE 8

/* Each in percent of what the tile can do. */
struct sim_load {
	const char *word;
	uint8_t memory, l3, slm, active, stalled, fp32, xmx;
};

/* clang-format off */
static const struct sim_load loads[] = {
	/*        memory L3 SLM active stalled FP32 XMX */
	{"gemm",  13,    30, 20, 92,    4,      1,   89},
	{"damp",  5,     6,  0,  92,    5,      85,  0},
	{"relax", 15,    85, 0,  35,    60,     20,  0},
	{"scale", 6,     8,  5,  12,    80,     4,   0},
	{"",      80,    55, 0,  15,    80,     5,   0},
};
/* clang-format on */

const struct sim_load *sim_load_of(const char *kernel_name)
{
	const struct sim_load *load = loads;

	while (!strstr(kernel_name, load->word))
		load++;
	return load;
}

static double at_most_all(double share)
{
	return share < 1 ? share : 1;
}

void sim_count_kernel(union sim_counters *counters, const struct sim_tile *tile,
		      const struct sim_launch *launch, uint64_t groups, uint64_t ns)
{
	const struct sim_load *load = launch->load;
	const ze_group_size_t *size = &launch->group_size;
	uint64_t items_per_group = (uint64_t)size->groupSizeX * size->groupSizeY * size->groupSizeZ;
	uint64_t threads = groups * ((items_per_group + launch->simd - 1) / launch->simd);
	double engines = sim_vector_engines(tile->model);
	double clocks = engines * (double)ns * (double)sim_frequency_mhz(tile->number) / 1000;
	/* An engine without a thread does nothing. */
	double percent = at_most_all((double)threads / engines) / 100;
	double bytes = load->memory * percent * (double)ns * (double)tile->model->memory_bytes_per_ns;
	double slm_bytes = load->slm * percent * clocks * SIM_L3_BYTES_PER_ENGINE_CLOCK;

	counters->kernels++;
	counters->groups += groups;
	counters->work_items += groups * items_per_group;
	counters->threads += threads;
	counters->bytes_read += (uint64_t)(bytes * 2 / 3);
	counters->bytes_written += (uint64_t)(bytes / 3);
	counters->l3_bytes_read +=
		(uint64_t)(load->l3 * percent * clocks * SIM_L3_BYTES_PER_ENGINE_CLOCK - bytes / 3);
	counters->slm_bytes += (uint64_t)slm_bytes;
	counters->slm_conflicts += (uint64_t)(slm_bytes / 64 * load->stalled / 100);
	counters->active += (uint64_t)(load->active * percent * clocks);
	counters->stalled += (uint64_t)(load->stalled * percent * clocks);
	counters->occupied +=
		(uint64_t)(0.95 * at_most_all((double)threads / engines / THREADS_PER_ENGINE) * clocks);
	counters->fp32 += (uint64_t)(load->fp32 * percent * clocks);
	counters->int32 += (uint64_t)(4 * percent * clocks);
	counters->xmx += (uint64_t)(load->xmx * percent * clocks / tile->model->clocks_per_matrix_slot);
	counters->sends += (uint64_t)(load->l3 * percent * clocks / 16);
}
