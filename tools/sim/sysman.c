/* Sysman: a card's power, frequency, temperature, memory and engines. docs/metrics.md lists the formulas. */
#include <fcntl.h>
#include <level_zero/zes_api.h>
#include <stdlib.h>
#include <string.h>

#include "activity.h"
#include "settings.h"

#define IDLE_WATTS 100
#define BUSY_WATTS 200 /* on top */
#define BOARD_WATTS 50
#define IDLE_MHZ 300
#define KERNELS_OWN_BYTES (64 << 20)
#define DESCRIPTORS_PER_TILE 48

/* A tile's engines. Kernels run on the first, and a group gives the mean of its engines. */
static const struct {
	zes_engine_group_t type;
	unsigned busy_percent; /* while a kernel runs */
} engines[] = {
	{ZES_ENGINE_GROUP_COMPUTE_SINGLE, 100}, {ZES_ENGINE_GROUP_COMPUTE_SINGLE, 0},
	{ZES_ENGINE_GROUP_COPY_SINGLE, 0},      {ZES_ENGINE_GROUP_COPY_SINGLE, 0},
	{ZES_ENGINE_GROUP_COMPUTE_ALL, 50},     {ZES_ENGINE_GROUP_ALL, 25},
};

/* One handle stands for one engine, for all the other sensors of a tile, or for the power of a card. */
struct sim_sensor {
	struct sim_object object;
	const struct sim_tile *tile; /* the first, for a card */
	bool is_card;
	size_t engine;
};

struct sim_sysman_card {
	struct sim_object object;
	uint32_t tile_count;
	struct sim_sensor *sensors[SIM_MAX_TILES + 1];                  /* the tiles', then the card's own */
	struct sim_sensor *engines[SIM_MAX_TILES * SIM_COUNT(engines)]; /* made when first listed */
};

static struct sim_sysman_card *cards[SIM_MAX_DEVICES];
static uint32_t card_count;
static struct sim_object *driver; /* set by zesInit */

static bool is_legacy(void)
{
	return !driver && sim_machine.driver_count && strcmp(getenv("ZES_ENABLE_SYSMAN") ?: "", "1") == 0;
}

/* A card shows all its tiles, whatever the affinity mask. */
static struct sim_sysman_card *card_of(const struct sim_device *device)
{
	const struct sim_tile *first = device->tiles[0] - device->tiles[0]->index;

	for (uint32_t i = 0; i < card_count; i++) {
		if (cards[i]->sensors[0]->tile == first)
			return cards[i];
	}
	struct sim_sysman_card *card = cards[card_count++] = SIM_NEW(sysman_card, NULL);

	card->tile_count = device->model->tiles;
	for (uint32_t i = 0; i <= card->tile_count; i++) {
		card->sensors[i] = SIM_NEW(sensor, NULL);
		card->sensors[i]->is_card = i == card->tile_count;
		card->sensors[i]->tile = i == card->tile_count ? first : first + i;
	}
	return card;
}

/* In the legacy mode, a device's own handle serves. */
static ze_result_t find_card(zes_device_handle_t handle, struct sim_sysman_card **found)
{
	if (handle && ((struct sim_object *)handle)->kind == sim_kind_device) {
		*found = card_of((struct sim_device *)handle);
		return is_legacy() ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
	}
	SIM_GET(sysman_card, card, handle);
	*found = card;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zesInit(zes_init_flags_t flags)
{
	SIM_ENTER();
	if (is_legacy())
		return ZE_RESULT_ERROR_UNINITIALIZED;
	SIM_TRY(sim_machine_power_on());
	driver = driver ?: sim_object_create(sim_kind_sysman_driver, sizeof(*driver), NULL);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zesDriverGet(uint32_t *count, zes_driver_handle_t *drivers)
{
	SIM_ENTER();
	return driver ? sim_enumerate(count, drivers, &driver, 1) : ZE_RESULT_ERROR_UNINITIALIZED;
}

ze_result_t zesDeviceGet(zes_driver_handle_t handle, uint32_t *count, zes_device_handle_t *devices)
{
	SIM_ENTER();
	if (!sim_object_find(sim_kind_sysman_driver, "sysman driver", handle))
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	for (uint32_t i = 0; i < sim_machine.driver_count; i++) {
		for (uint32_t j = 0; j < sim_machine.drivers[i]->device_count; j++)
			card_of(sim_machine.drivers[i]->devices[j]);
	}
	return sim_enumerate(count, devices, cards, card_count);
}

ze_result_t zesDevicePciGetProperties(zes_device_handle_t handle, zes_pci_properties_t *properties)
{
	SIM_ENTER();
	struct sim_sysman_card *card;

	SIM_TRY(find_card(handle, &card));
	properties->address = (zes_pci_address_t){.bus = sim_pci_bus(card->sensors[0]->tile)};
	return ZE_RESULT_SUCCESS;
}

static ze_result_t list_sensors(zes_device_handle_t handle, bool with_card, uint32_t *count, void *sensors)
{
	struct sim_sysman_card *card;

	SIM_TRY(find_card(handle, &card));
	return sim_enumerate(count, sensors, card->sensors,
			     card->tile_count + (with_card && card->tile_count > 1));
}

/* Defines the functions that list one kind of sensor and describe it. `extra` fills in further properties. */
#define SENSOR_KIND(list, describe, handle_type, properties_type, with_card, extra)                          \
	ze_result_t list(zes_device_handle_t handle, uint32_t *count, handle_type sensors[])                 \
	{                                                                                                    \
		SIM_ENTER();                                                                                 \
		return list_sensors(handle, with_card, count, sensors);                                      \
	}                                                                                                    \
	ze_result_t describe(handle_type handle, __typeof__(properties_type) *properties)                    \
	{                                                                                                    \
		SIM_ENTER();                                                                                 \
		SIM_GET(sensor, sensor, handle);                                                             \
		properties->onSubdevice = !sensor->is_card && sensor->tile->model->tiles > 1;                \
		properties->subdeviceId = sensor->tile->index;                                               \
		(extra);                                                                                     \
		return ZE_RESULT_SUCCESS;                                                                    \
	}

/* clang-format off */
SENSOR_KIND(zesDeviceEnumPowerDomains, zesPowerGetProperties, zes_pwr_handle_t, zes_power_properties_t, true,
	properties->canControl = false)
SENSOR_KIND(zesDeviceEnumFrequencyDomains, zesFrequencyGetProperties, zes_freq_handle_t, zes_freq_properties_t, false,
	properties->type = ZES_FREQ_DOMAIN_GPU)
SENSOR_KIND(zesDeviceEnumTemperatureSensors, zesTemperatureGetProperties, zes_temp_handle_t, zes_temp_properties_t, false,
	properties->type = ZES_TEMP_SENSORS_GPU)
SENSOR_KIND(zesDeviceEnumMemoryModules, zesMemoryGetProperties, zes_mem_handle_t, zes_mem_properties_t, false,
	(properties->location = sim_settings.host_memory ? ZES_MEM_LOC_SYSTEM : ZES_MEM_LOC_DEVICE,
	 properties->physicalSize = sensor->tile->model->memory_bytes))
/* clang-format on */

/* Like Intel's driver, this opens descriptors for the whole card and keeps them. */
static void open_engines(struct sim_sysman_card *card)
{
	for (size_t i = 0; i < card->tile_count * SIM_COUNT(engines); i++) {
		card->engines[i] = SIM_NEW(sensor, NULL);
		card->engines[i]->tile = card->sensors[i / SIM_COUNT(engines)]->tile;
		card->engines[i]->engine = i % SIM_COUNT(engines);
	}
	for (uint32_t i = 0; i < card->tile_count * DESCRIPTORS_PER_TILE; i++)
		if (open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
			return;
}

ze_result_t zesDeviceEnumEngineGroups(zes_device_handle_t handle, uint32_t *count,
				      zes_engine_handle_t *listed)
{
	SIM_ENTER();
	struct sim_sysman_card *card;

	SIM_TRY(find_card(handle, &card));
	if (sim_settings.unprivileged)
		return ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS;
	if (!card->engines[0])
		open_engines(card);
	return sim_enumerate(count, listed, card->engines, card->tile_count * SIM_COUNT(engines));
}

ze_result_t zesEngineGetProperties(zes_engine_handle_t handle, zes_engine_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(sensor, sensor, handle);
	properties->onSubdevice = sensor->tile->model->tiles > 1;
	properties->subdeviceId = sensor->tile->index;
	properties->type = engines[sensor->engine].type;
	return ZE_RESULT_SUCCESS;
}

/* Each kind of counter has a time base of its own. */
ze_result_t zesPowerGetEnergyCounter(zes_pwr_handle_t handle, zes_power_energy_counter_t *counter)
{
	SIM_ENTER();
	SIM_GET(sensor, sensor, handle);
	bool is_card = sensor->is_card || (sim_settings.card_power && sensor->tile->model->tiles > 1);
	const struct sim_tile *first = sensor->tile - (is_card ? sensor->tile->index : 0);
	const struct sim_tile *end = first + (is_card ? first->model->tiles : 1);
	uint64_t now = sim_now();

	*counter =
		(zes_power_energy_counter_t){is_card ? BOARD_WATTS * (now / 1000) : 0, now / 1000 + 7000000};
	for (const struct sim_tile *tile = first; tile < end; tile++)
		counter->energy += (IDLE_WATTS + tile->number) * (now / 1000) +
				   BUSY_WATTS * (sim_activity_busy_ns(tile, now) / 1000);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zesEngineGetActivity(zes_engine_handle_t handle, zes_engine_stats_t *stats)
{
	SIM_ENTER();
	SIM_GET(sensor, sensor, handle);
	uint64_t now = sim_now();

	*stats = (zes_engine_stats_t){sim_activity_busy_ns(sensor->tile, now) / 1000 *
					      engines[sensor->engine].busy_percent / 100,
				      now / 1000};
	return ZE_RESULT_SUCCESS;
}

ze_result_t zesFrequencyGetState(zes_freq_handle_t handle, zes_freq_state_t *state)
{
	SIM_ENTER();
	SIM_GET(sensor, sensor, handle);
	state->actual =
		sim_activity_is_busy(sensor->tile, sim_now()) ? 1000 + 10 * sensor->tile->number : IDLE_MHZ;
	state->request = state->currentVoltage = state->tdp = state->efficient = -1;
	state->throttleReasons = 0;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zesTemperatureGetState(zes_temp_handle_t handle, double *celsius)
{
	SIM_ENTER();
	SIM_GET(sensor, sensor, handle);
	if (sim_settings.unprivileged)
		return ZE_RESULT_ERROR_NOT_AVAILABLE;
	*celsius = 30 + sensor->tile->number + (sim_activity_is_busy(sensor->tile, sim_now()) ? 25 : 0);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zesMemoryGetState(zes_mem_handle_t handle, zes_mem_state_t *state)
{
	SIM_ENTER();
	SIM_GET(sensor, sensor, handle);
	uint64_t used = sim_settings.unprivileged ? 0 : KERNELS_OWN_BYTES + sim_activity_memory(sensor->tile);

	state->health = ZES_MEM_HEALTH_OK;
	state->size = sensor->tile->model->memory_bytes;
	state->free = used < state->size ? state->size - used : 0;
	return ZE_RESULT_SUCCESS;
}
