#include "common/metrics/gpu.h"

#include <string.h>

#include "common/text.h"

const char *const xt_peak_names[XT_PEAKS] = {"fp16",        "fp32",        "fp64",   "matrix_fp16",
					     "matrix_bf16", "matrix_int8", "memory", "l3"};

/* Intel's sources, of which docs/bottlenecks.md says more:
 * - Operations per clock: OpenVINO, src/plugins/intel_gpu/src/runtime/device.cpp.
 * - Operations per slot: on Max, pti-gpu, tools/unitrace/scripts/roofline/roofline_libs.py. Elsewhere they
 *   follow from the equations of the *_UTILIZATION metrics in Metrics Discovery's codegen folder: a slot
 *   takes one clock, or two on Battlemage's matrix engines. None says how long a slot of the slow FP64 units
 *   takes.
 * - Reachable bandwidth: that roofline has 1,055 GB/s for a tile whose memory's pins carry 1,638. */
// clang-format off
const struct xt_family xt_families[XT_FAMILIES] = {
	[XT_FAMILY_UNKNOWN] = {"unknown", {0}, {0}, 1, 0, 0, "ComputeBasic", NULL, NULL},
	[XT_FAMILY_MAX] = {"max",
		{64, 32, 32, 512, 512, 1024},
		{64, 32, 32, 512, 512, 1024},
		0.644, 8, 8, "ComputeBasic", "VectorEngine138", "L1ProfileSlmBankConflicts"},
	[XT_FAMILY_BATTLEMAGE] = {"battlemage",
		{64, 32, 2, 256, 256, 512},
		{64, 32, 0, 512, 512, 1024},
		1, 8, 8, "ComputeBasic", "VectorEngineProfile", "ComputeBasic"},
	[XT_FAMILY_ALCHEMIST] = {"alchemist",
		{32, 16, 0, 128, 128, 256},
		{32, 16, 0, 128, 128, 256},
		1, 16, 8, "ComputeOverview", "Ext1005 (VectorEngine39 on some models)", "L1ProfileSlmBankConflicts"},
	[XT_FAMILY_METEOR_LAKE] = {"meteor_lake",
		{32, 16, 0.5},
		{32, 16},
		1, 16, 8, "ComputeOverview", "Ext1005", "L1ProfileSlmBankConflicts"},
	[XT_FAMILY_TIGER_LAKE] = {"tiger_lake",
		{32, 16},
		{0},
		1, 16, 7, "ComputeBasic", NULL, NULL},
};

/* The first whose name is part of the device's applies. Battlemage's bandwidths are those of the driver's
 * product_helper_bmg.cpp, and Alchemist's figures those of the products' specifications. The Max 1550 is made
 * with 448 or 512 engines a tile, and its peaks are the measured ones of Intel's roofline. */
static const struct known_model {
	const char *name;
	struct xt_gpu gpu;
} known_models[] = {
	{"Max 1550", {XT_FAMILY_MAX, 2, .peaks = {39e12, 32e12, 32e12, 314e12, 314e12, 0, 1055e9, 2043e9}}},
	{"GPU Max 1", {.family = XT_FAMILY_MAX}},
	{"B580 Graphics", {XT_FAMILY_BATTLEMAGE, 1, 160, .clock_mhz = 2850, .peaks[XT_PEAK_MEMORY] = 456e9}},
	{"B570 Graphics", {XT_FAMILY_BATTLEMAGE, 1, .peaks[XT_PEAK_MEMORY] = 380e9}},
	{"Pro B50 Graphics", {XT_FAMILY_BATTLEMAGE, 1, .peaks[XT_PEAK_MEMORY] = 224e9}},
	{"Pro B60 Graphics", {XT_FAMILY_BATTLEMAGE, 1, 160, .clock_mhz = 2400, .peaks[XT_PEAK_MEMORY] = 456e9}},
	{"Pro B70 Graphics", {XT_FAMILY_BATTLEMAGE, 1, .peaks[XT_PEAK_MEMORY] = 608e9}},
	{"A770 Graphics", {XT_FAMILY_ALCHEMIST, 1, 512, .clock_mhz = 2100, .peaks[XT_PEAK_MEMORY] = 560e9}},
	{"A750 Graphics", {XT_FAMILY_ALCHEMIST, 1, 448, .clock_mhz = 2050, .peaks[XT_PEAK_MEMORY] = 512e9}},
	{"A580 Graphics", {XT_FAMILY_ALCHEMIST, 1, 384, .clock_mhz = 1700, .peaks[XT_PEAK_MEMORY] = 512e9}},
	{"A380 Graphics", {XT_FAMILY_ALCHEMIST, 1, 128, .clock_mhz = 2000, .peaks[XT_PEAK_MEMORY] = 186e9}},
	{"GPU Flex 1", {.family = XT_FAMILY_ALCHEMIST}},
	{"", {.family = XT_FAMILY_UNKNOWN}},
};
// clang-format on

/* Lunar Lake and Panther Lake have Battlemage's engines, and the larger Arrow Lake has Alchemist's. */
enum xt_family_id xt_family_of_ip_version(uint32_t ip_version)
{
	static const struct {
		uint32_t architecture, first_release, last_release;
		enum xt_family_id family;
	} versions[] = {
		{12, 0, 10, XT_FAMILY_TIGER_LAKE}, {12, 55, 57, XT_FAMILY_ALCHEMIST},
		{12, 60, 61, XT_FAMILY_MAX},       {12, 70, 71, XT_FAMILY_METEOR_LAKE},
		{12, 74, 74, XT_FAMILY_ALCHEMIST}, {20, 1, 4, XT_FAMILY_BATTLEMAGE},
		{30, 0, 1, XT_FAMILY_BATTLEMAGE},
	};
	uint32_t architecture = ip_version >> 22, release = ip_version >> 14 & 0xff;

	for (size_t i = 0; i < XT_COUNT(versions); i++)
		if (versions[i].architecture == architecture && versions[i].first_release <= release &&
		    release <= versions[i].last_release)
			return versions[i].family;
	return XT_FAMILY_UNKNOWN;
}

void xt_gpu_complete(struct xt_gpu *gpu, const char *model, double driver_bandwidth)
{
	const struct known_model *known = known_models;

	while (!strstr(model, known->name))
		known++;
	gpu->family = gpu->family ?: known->gpu.family;
	gpu->tiles = gpu->tiles ?: known->gpu.tiles;
	gpu->engines = gpu->engines ?: known->gpu.engines;
	gpu->clock_mhz = gpu->clock_mhz ?: known->gpu.clock_mhz;

	const struct xt_family *family = &xt_families[gpu->family];

	/* Every Max tile has three stacks of HBM or four, so a lower figure is not that of its whole memory.
	 */
	if (gpu->family == XT_FAMILY_MAX && driver_bandwidth < 1000e9)
		driver_bandwidth = 0;
	gpu->engines_per_core = gpu->engines_per_core ?: family->engines_per_core;
	gpu->threads_per_engine = gpu->threads_per_engine ?: family->threads_per_engine;
	for (int peak = 0; peak < XT_PEAKS; peak++) {
		double stated = 0;

		if (peak < XT_PRECISIONS)
			stated = family->operations_per_clock[peak] * gpu->engines * gpu->clock_mhz * 1e6;
		else if (peak == XT_PEAK_MEMORY)
			stated = driver_bandwidth * family->reachable_bandwidth;
		gpu->peaks[peak] = gpu->peaks[peak] ?: stated ?: known->gpu.peaks[peak];
	}
}
