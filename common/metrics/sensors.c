#include "common/metrics/sensors.h"

#include <math.h>
#include <stdlib.h>

#include "common/message.h"
#include "common/text.h"

enum { MAX_DRIVERS = 16, NO_USE = 0, SECOND_BEST, BEST };

const char xt_power_is_per_card[] = "the driver measures only the whole card's";

/* Whether sysman takes this handle, and it is that card's. */
static bool is_card(zes_device_handle_t handle, const struct xt_device_info *device)
{
	zes_pci_properties_t pci = {.stype = ZES_STRUCTURE_TYPE_PCI_PROPERTIES};
	char address[XT_PCI_SIZE];

	return !xt_zet.zesDevicePciGetProperties(handle, &pci) &&
	       xt_pci_format(address, &(ze_pci_address_ext_t){pci.address.domain, pci.address.bus,
							      pci.address.device, pci.address.function}) &&
	       !strcmp(address, device->pci);
}

/* A program that has set the variable relies on core handles, which zesInit may take from it. */
static bool uses_core_handles(const struct xt_device_info *device)
{
	return !strcmp(getenv("ZES_ENABLE_SYSMAN") ?: "", "1") && is_card(device->handle, device);
}

ze_result_t xt_sensors_start(const struct xt_device_info *device)
{
	return uses_core_handles(device) ? ZE_RESULT_SUCCESS : xt_zet.zesInit(0);
}

static ze_result_t find_card(const struct xt_device_info *device, zes_device_handle_t *card)
{
	zes_driver_handle_t drivers[MAX_DRIVERS];
	uint32_t driver_count = MAX_DRIVERS;

	*card = device->handle;
	if (uses_core_handles(device))
		return ZE_RESULT_SUCCESS;
	*card = NULL;

	ze_result_t result = xt_zet.zesInit(0) ?: xt_zet.zesDriverGet(&driver_count, drivers);

	for (uint32_t i = 0; !result && !*card && i < driver_count && i < MAX_DRIVERS; i++) {
		void **cards;
		uint32_t count;

		XT_ZET_LIST(zesDeviceGet, drivers[i], &cards, &count);
		for (uint32_t j = 0; j < count && !*card; j++)
			*card = is_card(cards[j], device) ? cards[j] : NULL;
		free(cards);
	}
	return result || *card ? result : ZE_RESULT_ERROR_NOT_AVAILABLE;
}

/* NULL for success. */
static const char *trouble_of(ze_result_t result)
{
	switch (result) {
	case ZE_RESULT_SUCCESS:
		return NULL;
	case ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS:
		return "reading it needs root";
	case ZE_RESULT_ERROR_UNSUPPORTED_FEATURE:
	case ZE_RESULT_ERROR_NOT_AVAILABLE:
		return "the driver does not give it, which may be for lack of root";
	default:
		return xt_result_name(result);
	}
}

/* The kernel always holds some memory itself. To a user who may not know how much, it says that all is free.
 */
static ze_result_t read_memory(const struct xt_sensor_probe *probe, double *mebibytes)
{
	zes_mem_state_t state = {.stype = ZES_STRUCTURE_TYPE_MEM_STATE};
	ze_result_t result = xt_zet.zesMemoryGetState(probe->handle, &state);
	uint64_t size = state.size ?: probe->capacity;

	*mebibytes = (double)(size - state.free) / (1 << 20);
	if (result || !size || size < state.free)
		return result ?: ZE_RESULT_ERROR_NOT_AVAILABLE;
	return size == state.free ? ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS : ZE_RESULT_SUCCESS;
}

static ze_result_t read_probe(enum xt_sensor sensor, struct xt_sensor_probe *probe, double *value)
{
	zes_freq_state_t frequency = {.stype = ZES_STRUCTURE_TYPE_FREQ_STATE};
	zes_power_energy_counter_t energy = {0};
	ze_result_t result;

	switch (sensor) {
	case XT_POWER:
		result = xt_zet.zesPowerGetEnergyCounter(probe->handle, &energy);
		*value = xt_rate_update(&probe->energy, energy.energy, result ? 0 : energy.timestamp);
		return result;
	case XT_FREQUENCY:
		result = xt_zet.zesFrequencyGetState(probe->handle, &frequency);
		*value = frequency.actual;
		return !result && frequency.actual < 0 ? ZE_RESULT_ERROR_NOT_AVAILABLE : result;
	case XT_TEMPERATURE:
		return xt_zet.zesTemperatureGetState(probe->handle, value);
	case XT_MEMORY_USED:
		return read_memory(probe, value);
	default:
		return xt_engines_read(&probe->engines, value);
	}
}

static ze_result_t list_probes(enum xt_sensor sensor, zes_device_handle_t card, void ***handles,
			       uint32_t *count)
{
	switch (sensor) {
	case XT_POWER:
		return XT_ZET_LIST(zesDeviceEnumPowerDomains, card, handles, count);
	case XT_FREQUENCY:
		return XT_ZET_LIST(zesDeviceEnumFrequencyDomains, card, handles, count);
	case XT_TEMPERATURE:
		return XT_ZET_LIST(zesDeviceEnumTemperatureSensors, card, handles, count);
	default:
		return XT_ZET_LIST(zesDeviceEnumMemoryModules, card, handles, count);
	}
}

struct candidate {
	struct xt_sensor_probe probe;
	int tile; /* -1 for the card */
	int rank;
};

/* `rank` may use `p`, the probe's properties, and their `extension`. */
#define DESCRIBE(function, type, structure, extension, rank, ...)                                            \
	({                                                                                                   \
		type p = {.stype = ZES_STRUCTURE_TYPE_##structure, .pNext = (extension)};                    \
		xt_zet.function(handle, &p) ? (struct candidate){0}                                          \
					    : (struct candidate){{.handle = handle, __VA_ARGS__},            \
								 p.onSubdevice ? (int)p.subdeviceId : -1,    \
								 (rank)};                                    \
	})

static int rank_of(int type, int best, int second_best)
{
	return type == best ? BEST : type == second_best ? SECOND_BEST : NO_USE;
}

static struct candidate describe(enum xt_sensor sensor, void *handle)
{
	zes_power_ext_properties_t power = {.stype = ZES_STRUCTURE_TYPE_POWER_EXT_PROPERTIES};

	switch (sensor) {
	case XT_POWER: /* old drivers have only the package, and do not name it */
		return DESCRIBE(zesPowerGetProperties, zes_power_properties_t, POWER_PROPERTIES, &power,
				rank_of(power.domain ?: ZES_POWER_DOMAIN_PACKAGE, ZES_POWER_DOMAIN_CARD,
					ZES_POWER_DOMAIN_PACKAGE));
	case XT_FREQUENCY:
		return DESCRIBE(zesFrequencyGetProperties, zes_freq_properties_t, FREQ_PROPERTIES, NULL,
				p.type == ZES_FREQ_DOMAIN_GPU ? BEST : NO_USE);
	case XT_TEMPERATURE:
		return DESCRIBE(zesTemperatureGetProperties, zes_temp_properties_t, TEMP_PROPERTIES, NULL,
				rank_of(p.type, ZES_TEMP_SENSORS_GPU, ZES_TEMP_SENSORS_GLOBAL));
	default: /* for the host's memory, the driver gives the size of the page cache */
		return DESCRIBE(zesMemoryGetProperties, zes_mem_properties_t, MEM_PROPERTIES, NULL,
				p.location == ZES_MEM_LOC_DEVICE ? BEST : NO_USE, .capacity = p.physicalSize);
	}
}

/* Fills in the best probe that can be read for the card, and then for each tile. Power domains contain one
 * another, so only one of them may count. Returns the likeliest reason for a place that stays empty. */
static const char *survey(enum xt_sensor sensor, zes_device_handle_t card, struct candidate *places)
{
	void **handles;
	uint32_t count;
	ze_result_t failure = list_probes(sensor, card, &handles, &count);

	for (uint32_t i = 0; i < count; i++) {
		struct candidate candidate = describe(sensor, handles[i]), trial = candidate;

		if (candidate.tile < -1 || candidate.tile >= XT_MAX_PROBES ||
		    candidate.rank <= places[candidate.tile + 1].rank)
			continue;

		ze_result_t result = read_probe(sensor, &trial.probe, &(double){0});

		if (result)
			failure = result;
		else
			places[candidate.tile + 1] = candidate;
	}
	free(handles);
	return sensor == XT_MEMORY_USED && count && !failure
		       ? "it has no memory of its own"
		       : trouble_of(failure ?: ZE_RESULT_ERROR_NOT_AVAILABLE);
}

/* With the xe kernel driver, sysman lists power for each tile, and reads the card's counter for it. */
static bool is_same_counter(const struct candidate *card, const struct candidate *tile)
{
	zes_power_energy_counter_t before, between, after;

	return card->rank && tile->rank && !xt_zet.zesPowerGetEnergyCounter(card->probe.handle, &before) &&
	       !xt_zet.zesPowerGetEnergyCounter(tile->probe.handle, &between) &&
	       !xt_zet.zesPowerGetEnergyCounter(card->probe.handle, &after) &&
	       before.energy <= between.energy && between.energy <= after.energy;
}

/* A card has its own probe, or else those of its tiles. */
static const char *choose_probes(struct xt_sensors *sensors, enum xt_sensor sensor, zes_device_handle_t card,
				 int tile)
{
	struct candidate places[1 + XT_MAX_PROBES] = {0};
	const char *trouble = survey(sensor, card, places);

	if (sensor == XT_POWER && tile >= 0 && tile < XT_MAX_PROBES && places[0].rank &&
	    (!places[1 + tile].rank || is_same_counter(&places[0], &places[1 + tile])))
		return xt_power_is_per_card;
	for (int place = -1; place < XT_MAX_PROBES; place++)
		if (places[1 + place].rank && (place == tile || (tile < 0 && !places[0].rank)))
			sensors->probes[sensor][sensors->counts[sensor]++] = places[1 + place].probe;
	return sensors->counts[sensor] ? NULL : trouble;
}

/* The process may see only some of a card's tiles, but each has a frequency. */
static int count_tiles(zes_device_handle_t card)
{
	struct candidate places[1 + XT_MAX_PROBES] = {0};
	int count = XT_MAX_PROBES;

	survey(XT_FREQUENCY, card, places);
	while (count > 1 && !places[count].rank)
		count--;
	return count;
}

static const char *choose_engines(struct xt_sensors *sensors, zes_device_handle_t card, const char *pci,
				  int tile)
{
	int tile_count = count_tiles(card), wanted = tile < 0 ? tile_count : 1;
	ze_result_t result = ZE_RESULT_SUCCESS;

	for (int i = 0; !result && i < wanted; i++)
		result = xt_engines_open(&sensors->probes[XT_ACTIVITY][i].engines, card, pci,
					 tile < 0 ? i : tile, tile_count);
	sensors->counts[XT_ACTIVITY] = result ? 0 : (size_t)wanted;
	return result == XT_ERROR_NO_DESCRIPTORS ? "on further tiles it would take too many of the process's "
						   "descriptors; raise `ulimit -n`"
						 : trouble_of(result);
}

ze_result_t xt_sensors_open(struct xt_sensors *sensors, const struct xt_device_info *device, int tile,
			    unsigned mask)
{
	zes_device_handle_t card;
	ze_result_t result = find_card(device, &card);

	*sensors = (struct xt_sensors){0};
	for (int sensor = 0; !result && sensor < XT_SENSOR_COUNT; sensor++)
		if (mask >> sensor & 1)
			sensors->troubles[sensor] = sensor == XT_ACTIVITY
							    ? choose_engines(sensors, card, device->pci, tile)
							    : choose_probes(sensors, sensor, card, tile);
	return result;
}

/* A card without a sensor of its own has its tiles' sum, mean or hottest. */
static double read_sensor(struct xt_sensors *sensors, enum xt_sensor sensor)
{
	size_t count = sensors->counts[sensor];
	double sum = 0, greatest = -INFINITY;
	ze_result_t failure = ZE_RESULT_SUCCESS;

	if (!count)
		return NAN;
	for (size_t i = 0; i < count; i++) {
		double value = NAN;

		failure = read_probe(sensor, &sensors->probes[sensor][i], &value) ?: failure;
		sum += value;
		greatest = value > greatest ? value : greatest;
	}
	sensors->troubles[sensor] = trouble_of(failure);
	if (failure || !isfinite(sum))
		return NAN;
	if (sensor == XT_TEMPERATURE)
		return greatest;
	return sensor == XT_POWER || sensor == XT_MEMORY_USED ? sum : sum / (double)count;
}

void xt_sensors_read(struct xt_sensors *sensors, double values[XT_SENSOR_COUNT])
{
	for (int sensor = 0; sensor < XT_SENSOR_COUNT; sensor++)
		values[sensor] = read_sensor(sensors, sensor);
}

void xt_sensors_report(const struct xt_sensors *sensors, enum xt_sensor sensor,
		       const struct xt_device_info *device)
{
	if (sensors->troubles[sensor])
		xt_warn("%s %s readings on %s: %s", sensors->counts[sensor] ? "gaps in the" : "no",
			xt_sensor_names[sensor].word, device->properties.name, sensors->troubles[sensor]);
}
