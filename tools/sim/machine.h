/* The simulated hardware: cards, tiles and their clocks, and the devices and drivers that expose them. */
#pragma once

#include "core.h"

#define SIM_MAX_TILES 2    /* on one card */
#define SIM_MAX_DEVICES 32 /* under one driver handle */
#define SIM_MAX_GROUP_SIZE 1024
#define SIM_MAX_PATTERN_SIZE 128

enum { SIM_COMPUTE_ORDINAL, SIM_COPY_ORDINAL, SIM_ORDINAL_COUNT };

struct sim_model {
	const char *name;
	uint32_t device_id, ip_version;
	uint32_t tiles;
	uint32_t slices, subslices_per_slice; /* of one tile */
	uint64_t memory_bytes;                /* of one tile */
	uint64_t memory_bytes_per_ns;         /* likewise */
	uint32_t clocks_per_matrix_slot;
	uint64_t ticks_per_second;
	uint32_t timestamp_bits, kernel_timestamp_bits, metric_timestamp_bits;
};

/* The work that a tile's compute engine has finished. All metrics derive from these. */
union sim_counters {
	struct {
		uint64_t busy_ns, kernels, groups, work_items, threads, bytes_read, bytes_written;
		uint64_t l3_bytes_read, slm_bytes, slm_conflicts;
		uint64_t active, stalled, occupied, fp32, int32, xmx,
			sends; /* in clocks of one vector engine */
	};
	uint64_t all[17];
};

struct sim_tile {
	const struct sim_model *model;
	uint32_t card, index; /* on the whole machine, and on the card, whatever the affinity mask */
	uint32_t number;      /* counts all tiles of the machine */
	uint64_t tick_rate;   /* for each nanosecond, times 2^64 */
	uint64_t epoch;       /* ticks at the clock's origin */
	union sim_counters counters;
};

struct sim_device {
	struct sim_object object;
	const struct sim_model *model;
	struct sim_tile *tiles[SIM_MAX_TILES];
	uint32_t tile_count;       /* above 1, kernels spread over the tiles */
	struct sim_device *parent; /* set where a tile shows as a sub-device */
	struct sim_device *children[SIM_MAX_TILES];
	uint32_t child_count;
	struct sim_metric_group **metric_groups; /* made when first asked for */
	struct sim_programmable **programmables; /* likewise */
};

struct sim_driver {
	struct sim_object object;
	const struct sim_model *model;
	struct sim_device *devices[SIM_MAX_DEVICES];
	uint32_t device_count;
	struct sim_context *default_context;
};

struct sim_context {
	struct sim_object object;
	uint32_t pool_count; /* of events and of queries */
};

struct sim_machine {
	struct sim_driver *drivers[2];
	uint32_t driver_count;
	bool metrics_enabled;
};

extern struct sim_machine sim_machine;

/* Builds sim_machine from the preset and Level Zero's variables. Later calls repeat the first one's result.
 */
ze_result_t sim_machine_power_on(void);

static inline uint8_t sim_pci_bus(const struct sim_tile *tile)
{
	return (uint8_t)(0x18 + 0x0e * tile->card);
}

/* What a tile's clock reads at a host time, cut to `bits` bits. */
uint64_t sim_tile_ticks(const struct sim_tile *tile, uint64_t host_ns, uint32_t bits);
