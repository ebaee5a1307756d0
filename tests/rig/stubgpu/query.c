/* What xe tells the user-space driver about a card. */
#include "stubgpu.h"

#include <errno.h>
#include <string.h>

/* The header comes with the rig. Without it a linter still reads this file, but the stub does not link. */
#if __has_include(<drm/xe_drm.h>)
#include <drm/xe_drm.h>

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

static size_t describe_memory(struct drm_xe_query_mem_regions *out)
{
	out->num_mem_regions = model->tiles + 1;
	for (uint16_t i = 0; i <= model->tiles; i++)
		out->mem_regions[i] = (struct drm_xe_mem_region){
			.mem_class = i ? DRM_XE_MEM_REGION_CLASS_VRAM : DRM_XE_MEM_REGION_CLASS_SYSMEM,
			.instance = i,
			.min_page_size = i ? 65536 : 4096,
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

static size_t describe_topology(char *out)
{
	size_t size = 0;
	for (uint16_t gt = 0; gt < model->tiles; gt++)
		for (int eus = 0; eus < 2; eus++) {
			struct drm_xe_query_topology_mask head = {
				gt, eus ? DRM_XE_TOPO_SIMD16_EU_PER_DSS : DRM_XE_TOPO_DSS_COMPUTE, 8};
			uint64_t mask = eus ? 0xff : ~0ull >> (64 - model->subslices);
			memcpy(out + size, &head, sizeof head);
			memcpy(out + size + sizeof head, &mask, 8);
			size += sizeof head + 8;
		}
	return size;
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
		size = describe_memory((void *)reply);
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
