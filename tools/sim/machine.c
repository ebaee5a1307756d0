#include "machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "faults.h"
#include "settings.h"

#include "common/simulated.h"

#define MAX_CARDS (SIM_MAX_DEVICES / SIM_MAX_TILES)

enum hierarchy { FLAT, COMPOSITE, COMBINED };

struct card {
	const struct sim_model *model;
	struct sim_tile tiles[SIM_MAX_TILES];
};

static const struct sim_model pvc = {
	.name = "Intel(R) Data Center GPU Max 1550 " XT_SIMULATED_MARK,
	.device_id = 0x0bd5,
	.ip_version = 0x030f0007,
	.tiles = 2,
	.slices = 4,
	.subslices_per_slice = 16,
	.memory_bytes = 64ull << 30,
	.clocks_per_matrix_slot = 1,
	.memory_bytes_per_ns = 1055,
	.ticks_per_second = 12500000,
	.timestamp_bits = 36,
	.kernel_timestamp_bits = 32,
	.metric_timestamp_bits = 32,
};

static const struct sim_model bmg = {
	.name = "Intel(R) Arc(TM) B580 Graphics " XT_SIMULATED_MARK,
	.device_id = 0xe20b,
	.ip_version = 0x05004000,
	.tiles = 1,
	.slices = 5,
	.subslices_per_slice = 4,
	.memory_bytes = 12ull << 30,
	.clocks_per_matrix_slot = 2,
	.memory_bytes_per_ns = 456,
	.ticks_per_second = 19200000,
	.timestamp_bits = 64,
	.kernel_timestamp_bits = 64,
	.metric_timestamp_bits = 56,
};

struct sim_machine sim_machine;

static struct card cards[MAX_CARDS];
static uint32_t card_count, tile_count;
static enum hierarchy hierarchy;
static uint64_t clock_origin_ns; /* 0 unless a wrap is scheduled, so that processes agree on the ticks */

uint64_t sim_tile_ticks(const struct sim_tile *tile, uint64_t host_ns, uint32_t bits)
{
	uint64_t ticks = tile->epoch +
			 (uint64_t)((unsigned __int128)(host_ns - clock_origin_ns) * tile->tick_rate >> 64);

	return ticks & (UINT64_MAX >> (64 - bits));
}

/* Clocks lie minutes apart. With a scheduled wrap they roll over a millisecond after one another. */
static uint64_t choose_epoch(const struct sim_model *model, uint32_t clock)
{
	if (sim_settings.wrap_after_ms)
		return (1ull << 36) -
		       ((uint64_t)sim_settings.wrap_after_ms + clock) * model->ticks_per_second / 1000;
	return (clock + 1) * 2654435761ull;
}

static uint64_t tick_rate_of(const struct sim_model *model)
{
	unsigned __int128 per_million_seconds =
		model->ticks_per_second * (uint64_t)(1000000 + sim_settings.drift_ppm);

	return (uint64_t)((per_million_seconds << 64) / 1000000000000000) + 1;
}

static void add_cards(const struct sim_model *model, uint32_t count)
{
	for (; count > 0 && card_count < MAX_CARDS; count--, card_count++) {
		struct card *card = &cards[card_count];

		card->model = model;
		for (uint32_t i = 0; i < model->tiles; i++, tile_count++) {
			/* Tiles that can share a kernel must share a clock. */
			uint32_t clock = hierarchy == FLAT ? tile_count : card_count;

			card->tiles[i] = (struct sim_tile){.model = model,
							   .card = card_count,
							   .index = i,
							   .number = tile_count,
							   .tick_rate = tick_rate_of(model),
							   .epoch = choose_epoch(model, clock)};
		}
	}
}

static enum hierarchy read_hierarchy(void)
{
	const char *name = getenv("ZE_FLAT_DEVICE_HIERARCHY");

	if (name && strcmp(name, "COMPOSITE") == 0)
		return COMPOSITE;
	return name && strcmp(name, "COMBINED") == 0 ? COMBINED : FLAT;
}

static bool mask_entry_selects(const char *entry, const struct sim_tile *tile)
{
	unsigned first, second;
	int fields = sscanf(entry, "%u.%u", &first, &second);

	if (hierarchy != COMPOSITE)
		return fields == 1 && first == tile->number;
	return fields >= 1 && first == tile->card && (fields == 1 || second == tile->index);
}

static bool is_visible(const struct sim_tile *tile)
{
	const char *entry = getenv("ZE_AFFINITY_MASK");

	if (!entry || !*entry || strcmp(entry, "default") == 0)
		return true;
	while (!mask_entry_selects(entry, tile)) {
		entry = strchr(entry, ',');
		if (!entry++)
			return false;
	}
	return true;
}

static struct sim_device *create_device(struct sim_tile **tiles, uint32_t count)
{
	struct sim_device *device = SIM_NEW(device, NULL);

	device->model = tiles[0]->model;
	device->tile_count = count;
	memcpy(device->tiles, tiles, count * sizeof(*tiles));
	return device;
}

/* Cards of one model are adjacent, and each model has a driver handle of its own. */
static void list_device(struct sim_device *device)
{
	struct sim_driver *driver =
		sim_machine.driver_count ? sim_machine.drivers[sim_machine.driver_count - 1] : NULL;

	if (!driver || driver->model != device->model) {
		driver = SIM_NEW(driver, NULL);
		driver->model = device->model;
		driver->default_context = SIM_NEW(context, NULL);
		sim_machine.drivers[sim_machine.driver_count++] = driver;
	}
	driver->devices[driver->device_count++] = device;
}

static void expose(struct card *card)
{
	struct sim_tile *tiles[SIM_MAX_TILES];
	uint32_t count = 0;

	for (uint32_t i = 0; i < card->model->tiles; i++) {
		if (is_visible(&card->tiles[i]))
			tiles[count++] = &card->tiles[i];
	}
	struct sim_device *root = count > 1 && hierarchy != FLAT ? create_device(tiles, count) : NULL;

	for (uint32_t i = 0; i < count; i++) {
		struct sim_device *device = create_device(&tiles[i], 1);

		device->parent = root;
		if (root)
			root->children[root->child_count++] = device;
		if (!root || hierarchy == COMBINED)
			list_device(device);
	}
	if (root && hierarchy == COMPOSITE)
		list_device(root);
}

static ze_result_t build(void)
{
	const char *metrics = getenv("ZET_ENABLE_METRICS");

	sim_machine.metrics_enabled = metrics && strcmp(metrics, "1") == 0;
	if (sim_machine.metrics_enabled && sim_fault_metrics_missing())
		return ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE;
	hierarchy = read_hierarchy();
	clock_origin_ns = sim_settings.wrap_after_ms ? sim_now() : 0;
	add_cards(&pvc, sim_settings.preset->pvc_cards);
	add_cards(&bmg, sim_settings.preset->bmg_cards);
	for (uint32_t i = 0; i < card_count; i++)
		expose(&cards[i]);
	return sim_machine.driver_count ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
}

ze_result_t sim_machine_power_on(void)
{
	static bool built;
	static ze_result_t result;

	if (!built)
		result = build();
	built = true;
	return result;
}
