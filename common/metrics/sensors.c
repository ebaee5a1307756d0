#include "common/metrics/sensors.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "common/text.h"

enum { MAX_DRIVERS = 16, NO_USE = 0, SECOND_BEST, BEST };

const struct xt_sensor_name xt_sensor_names[] = {
	[XT_POWER] = {"power", "W"},
	[XT_FREQUENCY] = {"frequency", "MHz"},
	[XT_TEMPERATURE] = {"temperature", "C"},
	[XT_MEMORY_USED] = {"memory", "MiB"},
	[XT_ACTIVITY] = {"activity", "%"},
};

unsigned xt_sensor_list_mask(const struct xt_sensor_list *list)
{
	unsigned mask = 0;

	for (size_t i = 0; i < list->count; i++)
		mask |= 1u << list->items[i];
	return mask;
}

static bool add_sensors(struct xt_sensor_list *list, const char *word)
{
	bool is_known = false;

	for (int sensor = 0; sensor < XT_SENSOR_COUNT; sensor++) {
		if (!xt_equal_ignoring_case(word, "all") &&
		    !xt_equal_ignoring_case(word, xt_sensor_names[sensor].word))
			continue;
		is_known = true;
		if (!(xt_sensor_list_mask(list) >> sensor & 1))
			list->items[list->count++] = sensor;
	}
	return is_known;
}

int xt_sensor_list_parse(struct xt_sensor_list *list, const char *text, char *fault, size_t fault_size)
{
	struct xt_words words = {0};
	int status = xt_words_split(&words, text);

	list->count = 0;
	for (size_t i = 0; !status && i < words.count; i++) {
		if (add_sensors(list, words.items[i]))
			continue;
		xt_append(fault, fault_size, "\"%.100s\" is not a sensor; choose from all", words.items[i]);
		for (int sensor = 0; sensor < XT_SENSOR_COUNT; sensor++)
			xt_append(fault, fault_size, ", %s", xt_sensor_names[sensor].word);
		status = -EINVAL;
	}
	xt_words_free(&words);
	return status;
}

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
static ze_result_t find_card(const struct xt_device_info *device, zes_device_handle_t *card)
{
	zes_driver_handle_t drivers[MAX_DRIVERS];
	uint32_t driver_count = MAX_DRIVERS;

	*card = device->handle;
	if (!strcmp(getenv("ZES_ENABLE_SYSMAN") ?: "", "1") && is_card(*card, device))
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
	case XT_MEMORY_USED:
		return XT_ZET_LIST(zesDeviceEnumMemoryModules, card, handles, count);
	default:
		return XT_ZET_LIST(zesDeviceEnumEngineGroups, card, handles, count);
	}
}

struct candidate {
	struct xt_sensor_probe probe;
	int tile; /* -1 for the card */
	int rank;
};

/* `rank` may use `p`, the probe's properties. */
#define DESCRIBE(function, type, structure, rank, ...)                                                       \
	({                                                                                                   \
		type p = {.stype = ZES_STRUCTURE_TYPE_##structure};                                          \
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
	switch (sensor) {
	case XT_POWER:
		return DESCRIBE(zesPowerGetProperties, zes_power_properties_t, POWER_PROPERTIES, BEST);
	case XT_FREQUENCY:
		return DESCRIBE(zesFrequencyGetProperties, zes_freq_properties_t, FREQ_PROPERTIES,
				p.type == ZES_FREQ_DOMAIN_GPU ? BEST : NO_USE);
	case XT_TEMPERATURE:
		return DESCRIBE(zesTemperatureGetProperties, zes_temp_properties_t, TEMP_PROPERTIES,
				rank_of(p.type, ZES_TEMP_SENSORS_GPU, ZES_TEMP_SENSORS_GLOBAL));
	case XT_MEMORY_USED:
		return DESCRIBE(zesMemoryGetProperties, zes_mem_properties_t, MEM_PROPERTIES, BEST,
				.capacity = p.physicalSize);
	default:
		return DESCRIBE(zesEngineGetProperties, zes_engine_properties_t, ENGINE_PROPERTIES,
				rank_of(p.type, ZES_ENGINE_GROUP_ALL, ZES_ENGINE_GROUP_COMPUTE_ALL));
	}
}

/* Takes the best probe of each tile, or of the card itself if it has one. Power domains contain one another,
 * so only one of them may count. */
static void choose_probes(struct xt_sensors *sensors, enum xt_sensor sensor, zes_device_handle_t card,
			  int tile)
{
	struct candidate places[1 + XT_MAX_PROBES] = {0};
	void **handles;
	uint32_t count;

	list_probes(sensor, card, &handles, &count);
	for (uint32_t i = 0; i < count; i++) {
		struct candidate candidate = describe(sensor, handles[i]);

		if (candidate.tile >= -1 && candidate.tile < XT_MAX_PROBES &&
		    (tile < 0 || candidate.tile == tile) && candidate.rank > places[candidate.tile + 1].rank)
			places[candidate.tile + 1] = candidate;
	}
	free(handles);
	for (size_t i = 0; i < (places[0].rank ? 1 : XT_COUNT(places)); i++)
		if (places[i].rank)
			sensors->probes[sensor][sensors->counts[sensor]++] = places[i].probe;
}

ze_result_t xt_sensors_open(struct xt_sensors *sensors, const struct xt_device_info *device, int tile,
			    unsigned mask)
{
	zes_device_handle_t card;
	ze_result_t result = find_card(device, &card);

	*sensors = (struct xt_sensors){0};
	for (int sensor = 0; !result && sensor < XT_SENSOR_COUNT; sensor++)
		if (mask >> sensor & 1)
			choose_probes(sensors, sensor, card, tile);
	return result;
}

/* A counter that has gone back has wrapped or been reset, at a value that sysman does not tell. */
static double rate_of(struct xt_sensor_probe *probe, uint64_t counted, uint64_t time)
{
	bool is_known = probe->time && time > probe->time && counted >= probe->counted;
	double rate = is_known ? (double)(counted - probe->counted) / (double)(time - probe->time) : NAN;

	probe->counted = counted;
	probe->time = time;
	return rate;
}

static double read_memory(const struct xt_sensor_probe *probe)
{
	zes_mem_state_t state = {.stype = ZES_STRUCTURE_TYPE_MEM_STATE};

	if (xt_zet.zesMemoryGetState(probe->handle, &state))
		return NAN;

	uint64_t size = state.size ?: probe->capacity;

	return size && size >= state.free ? (double)(size - state.free) / (1 << 20) : NAN;
}

static double read_activity(struct xt_sensor_probe *probe)
{
	zes_engine_stats_t stats;
	double share = xt_zet.zesEngineGetActivity(probe->handle, &stats)
			       ? NAN
			       : rate_of(probe, stats.activeTime, stats.timestamp);

	return share > 1 ? 100 : 100 * share;
}

static double read_probe(enum xt_sensor sensor, struct xt_sensor_probe *probe)
{
	zes_freq_state_t frequency = {.stype = ZES_STRUCTURE_TYPE_FREQ_STATE};
	zes_power_energy_counter_t energy;
	double celsius;

	switch (sensor) {
	case XT_POWER:
		return xt_zet.zesPowerGetEnergyCounter(probe->handle, &energy)
			       ? NAN
			       : rate_of(probe, energy.energy, energy.timestamp);
	case XT_FREQUENCY:
		return xt_zet.zesFrequencyGetState(probe->handle, &frequency) || frequency.actual < 0
			       ? NAN
			       : frequency.actual;
	case XT_TEMPERATURE:
		return xt_zet.zesTemperatureGetState(probe->handle, &celsius) ? NAN : celsius;
	case XT_MEMORY_USED:
		return read_memory(probe);
	default:
		return read_activity(probe);
	}
}

/* A card without a sensor of its own has its tiles' sum, mean or hottest. */
static double read_sensor(struct xt_sensors *sensors, enum xt_sensor sensor)
{
	size_t count = sensors->counts[sensor];
	double sum = 0, greatest = -INFINITY;

	for (size_t i = 0; i < count; i++) {
		double value = read_probe(sensor, &sensors->probes[sensor][i]);

		sum += value;
		greatest = value > greatest ? value : greatest;
	}
	if (!count || !isfinite(sum))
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
