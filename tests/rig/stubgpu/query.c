/* What xe tells the user-space driver about a card. */
#include "counters.h"
#include "sysfs.h"

#include <string.h>

#ifdef HAS_XE_HEADER
#define TILE_MEMORY (16ull << 30)

static size_t describe_engines(struct drm_xe_query_engines *out)
{
	for (uint16_t gt = 0; gt < model->tiles; gt++) {
		for (uint16_t i = 0; i < model->compute_engines; i++)
			out->engines[out->num_engines++].instance =
				(struct drm_xe_engine_class_instance){DRM_XE_ENGINE_CLASS_COMPUTE, i, gt, 0};
		for (uint16_t i = 0; i < model->copy_engines; i++)
			out->engines[out->num_engines++].instance =
				(struct drm_xe_engine_class_instance){DRM_XE_ENGINE_CLASS_COPY, i, gt, 0};
	}
	return sizeof *out + out->num_engines * sizeof *out->engines;
}

static size_t describe_memory(unsigned card, struct drm_xe_query_mem_regions *out)
{
	out->num_mem_regions = model->tiles + 1;
	for (uint16_t i = 0; i <= model->tiles; i++)
		out->mem_regions[i] = (struct drm_xe_mem_region){
			.mem_class = i ? DRM_XE_MEM_REGION_CLASS_VRAM : DRM_XE_MEM_REGION_CLASS_SYSMEM,
			.instance = i,
			.min_page_size = i ? 65536 : 4096,
			.used = i ? sensors_memory_used(card, i - 1) : 0,
			.total_size = TILE_MEMORY,
			.cpu_visible_size = i ? TILE_MEMORY : 0};
	return sizeof *out + out->num_mem_regions * sizeof *out->mem_regions;
}

static size_t describe_config(struct drm_xe_query_config *out)
{
	out->num_params = 5;
	out->info[DRM_XE_QUERY_CONFIG_REV_AND_DEVICE_ID] = model->device_id | model->revision << 16;
	out->info[DRM_XE_QUERY_CONFIG_FLAGS] = DRM_XE_QUERY_CONFIG_FLAG_HAS_VRAM;
	out->info[DRM_XE_QUERY_CONFIG_MIN_ALIGNMENT] = 65536;
	out->info[DRM_XE_QUERY_CONFIG_VA_BITS] = model->va_bits;
	out->info[DRM_XE_QUERY_CONFIG_MAX_EXEC_QUEUE_PRIORITY] = 2;
	return sizeof *out + 5 * sizeof *out->info;
}

static size_t describe_tiles(struct drm_xe_query_gt_list *out)
{
	out->num_gt = model->tiles;
	for (uint16_t i = 0; i < model->tiles; i++)
		out->gt_list[i] = (struct drm_xe_gt){.tile_id = i,
						     .gt_id = i,
						     .reference_clock = model->clock_hz,
						     .near_mem_regions = 2u << i,
						     .far_mem_regions = 1,
						     .ip_ver_major = model->ip_major,
						     .ip_ver_minor = model->ip_minor,
						     .ip_ver_rev = model->ip_rev};
	return sizeof *out + out->num_gt * sizeof *out->gt_list;
}

static char *put_mask(char *out, uint16_t gt, uint16_t type, uint64_t mask)
{
	struct drm_xe_query_topology_mask head = {gt, type, sizeof mask};
	return mempcpy(mempcpy(out, &head, sizeof head), &mask, sizeof mask);
}

static size_t describe_topology(char *out)
{
	char *end = out;
	for (uint16_t gt = 0; gt < model->tiles; gt++) {
		end = put_mask(end, gt, DRM_XE_TOPO_DSS_COMPUTE, ~0ull >> (64 - model->subslices));
		end = put_mask(end, gt, DRM_XE_TOPO_SIMD16_EU_PER_DSS, 0xff);
	}
	if (model->tiles == 1)
		end = put_mask(end, 0, DRM_XE_TOPO_L3_BANK, 0xfffff);
	return end - out;
}

static size_t describe_counters(struct drm_xe_query_oa_units *out)
{
	struct drm_xe_oa_unit *unit = (void *)out->oa_units;
	out->num_oa_units = 1;
	*unit = (struct drm_xe_oa_unit){.oa_unit_type = DRM_XE_OA_UNIT_TYPE_OAG,
					.oa_timestamp_freq = model->clock_hz,
					.num_engines = 1,
					.capabilities = DRM_XE_OA_CAPS_BASE | DRM_XE_OA_CAPS_OA_BUFFER_SIZE |
							DRM_XE_OA_CAPS_WAIT_NUM_REPORTS};
	unit->eci[0].engine_class = DRM_XE_ENGINE_CLASS_COMPUTE;
	return sizeof *out + sizeof *unit + sizeof *unit->eci;
}

static size_t describe_stalls(struct drm_xe_query_eu_stall *out)
{
	*out = (struct drm_xe_query_eu_stall){.capabilities = DRM_XE_EU_STALL_CAPS_BASE,
					      .record_size = STALL_RECORD_BYTES,
					      .per_xecore_buf_size = STALL_BYTES_PER_CORE,
					      .num_sampling_rates = 7};
	for (int i = 0; i < 7; i++)
		out->sampling_rates[i] = 251 * (i + 1);
	return sizeof *out + 7 * sizeof *out->sampling_rates;
}

static size_t describe_hardware(uint32_t *out)
{
	/* Key, length, value: slices, subslices, EUs, threads, context-save MiB, SLM KiB. */
	const uint32_t table[] = {1,  1, model->slices, 2, 1, model->subslices, 3, 1, 8, 15, 1, 8, 62, 1, 16,
				  65, 1, 128,           0};
	memcpy(out, table, sizeof table);
	return sizeof table;
}

int device_query(unsigned card, void *argument)
{
	struct drm_xe_device_query *request = argument;
	uint64_t reply[512] = {0};
	size_t size;
	switch (request->query) {
	case DRM_XE_DEVICE_QUERY_ENGINES:
		size = describe_engines((void *)reply);
		break;
	case DRM_XE_DEVICE_QUERY_MEM_REGIONS:
		size = describe_memory(card, (void *)reply);
		break;
	case DRM_XE_DEVICE_QUERY_CONFIG:
		size = describe_config((void *)reply);
		break;
	case DRM_XE_DEVICE_QUERY_GT_LIST:
		size = describe_tiles((void *)reply);
		break;
	case DRM_XE_DEVICE_QUERY_GT_TOPOLOGY:
		size = describe_topology((void *)reply);
		break;
	case DRM_XE_DEVICE_QUERY_HWCONFIG:
		size = describe_hardware((void *)reply);
		break;
	case DRM_XE_DEVICE_QUERY_OA_UNITS:
		size = describe_counters((void *)reply);
		break;
	case DRM_XE_DEVICE_QUERY_EU_STALL:
		size = describe_stalls((void *)reply);
		break;
	case DRM_XE_DEVICE_QUERY_ENGINE_CYCLES: {
		uint64_t now = host_ns();
		struct drm_xe_query_engine_cycles cycles = {.width = model->clock_bits,
							    .cpu_timestamp = now,
							    .engine_cycles = gpu_ticks(card, now)};
		memcpy(reply, &cycles, size = sizeof cycles);
		break;
	}
	default:
		return EINVAL;
	}
	if (request->size)
		memcpy((void *)request->data, reply, size);
	request->size = (uint32_t)size;
	return 0;
}

#endif
