/* Once sysman has listed a card's engines, it holds descriptors for every engine and every group of them.
 * With the xe kernel driver that is 200 for a card of two tiles, so there the few counters that matter are
 * read from the kernel. Sysman's groups are of no use either way: they are means over idle engines and tiles.
 */
#include "common/metrics/engines.h"

#include <dirent.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/descriptor.h"
#include "common/simulated.h"
#include "common/text.h"

/* With i915, sysman holds two descriptors for each engine and group, and a Max tile has up to 24 of those. */
enum { SYSMAN_DESCRIPTORS_PER_TILE = 48, MAX_CARDS = 64 };

/* From xe's interface: the classes of engines, and its events with the places of their fields. */
enum { XE_RENDER = 0, XE_COMPUTE = 4 };
enum { XE_ACTIVE_TICKS = 2, XE_TOTAL_TICKS = 3, XE_INSTANCE_AT = 12, XE_CLASS_AT = 20, XE_TILE_AT = 60 };

double xt_rate_update(struct xt_rate *rate, uint64_t counted, uint64_t time)
{
	struct xt_rate last = *rate;

	*rate = (struct xt_rate){counted, time};
	return last.time && time > last.time && counted >= last.counted
		       ? (double)(counted - last.counted) / (double)(time - last.time)
		       : NAN;
}

static int64_t count_free_descriptors(void)
{
	struct rlimit limit;
	DIR *folder = getrlimit(RLIMIT_NOFILE, &limit) ? NULL : opendir("/proc/self/fd");

	if (!folder)
		return 0;

	int64_t count = limit.rlim_cur < INT32_MAX ? (int64_t)limit.rlim_cur : INT32_MAX;

	while (readdir(folder))
		count--;
	closedir(folder);
	return count;
}

static bool reserve_descriptors(int count)
{
	static int64_t reserved;
	bool fits = reserved + count <= (reserved + count_free_descriptors()) / 4;

	reserved += fits ? count : 0;
	return fits;
}

/* The type that perf_event_open knows this card's events by, or 0 if xe has none. */
static uint32_t xe_event_type(const char *pci)
{
	char path[64] = "", text[16];

	xt_append(path, sizeof path, "/sys/devices/xe_%s/type", pci);
	for (char *colon; (colon = strchr(path, ':'));)
		*colon = '_';
	if (xt_driver_is_simulated() || !xt_read_file_start(path, text, sizeof text))
		return 0;
	return (uint32_t)strtoul(text, NULL, 10);
}

static int open_event(uint32_t type, uint64_t config, int group)
{
	struct perf_event_attr event = {.type = type,
					.size = sizeof event,
					.config = config,
					.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED};
	int opened = (int)syscall(SYS_perf_event_open, &event, -1L, 0L, (long)group, PERF_FLAG_FD_CLOEXEC);

	return opened < 0 ? opened : xt_move_aside(opened);
}

/* The group is the tile's clock, then each engine's busy time. The kernel refuses engines that it lacks. */
static ze_result_t open_xe_class(struct xt_engines *engines, uint32_t type, uint64_t tile, uint64_t class)
{
	for (uint64_t instance = 0; instance < XT_MAX_ENGINES; instance++) {
		uint64_t engine = tile << XE_TILE_AT | class << XE_CLASS_AT | instance << XE_INSTANCE_AT;

		if (engines->events < 0)
			engines->events = open_event(type, engine | XE_TOTAL_TICKS, -1);
		if (engines->events >= 0 && open_event(type, engine | XE_ACTIVE_TICKS, engines->events) >= 0)
			engines->count++;
		else if (errno != ENOENT)
			return errno == EACCES || errno == EPERM ? ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS
								 : ZE_RESULT_ERROR_UNKNOWN;
	}
	return ZE_RESULT_SUCCESS;
}

static ze_result_t open_from_xe(struct xt_engines *engines, uint32_t type, int tile)
{
	if (!reserve_descriptors(1 + XT_MAX_ENGINES))
		return XT_ERROR_NO_DESCRIPTORS;

	ze_result_t result = open_xe_class(engines, type, (uint64_t)tile, XE_COMPUTE);

	return result || engines->count ? result : open_xe_class(engines, type, (uint64_t)tile, XE_RENDER);
}

static bool may_list_engines(zes_device_handle_t card, int tile_count)
{
	static zes_device_handle_t listed[MAX_CARDS];
	size_t i = 0;

	while (i < MAX_CARDS - 1 && listed[i] && listed[i] != card)
		i++;
	if (listed[i] != card && reserve_descriptors(tile_count * SYSMAN_DESCRIPTORS_PER_TILE))
		listed[i] = card;
	return listed[i] == card;
}

static ze_result_t open_from_sysman(struct xt_engines *engines, zes_device_handle_t card, int tile)
{
	static const zes_engine_group_t types[] = {ZES_ENGINE_GROUP_COMPUTE_SINGLE,
						   ZES_ENGINE_GROUP_RENDER_SINGLE};
	void **handles;
	uint32_t count;
	ze_result_t result = XT_ZET_LIST(zesDeviceEnumEngineGroups, card, &handles, &count);

	for (size_t type = 0; type < XT_COUNT(types) && !engines->count; type++) {
		for (uint32_t i = 0; i < count && engines->count < XT_MAX_ENGINES; i++) {
			zes_engine_properties_t engine = {.stype = ZES_STRUCTURE_TYPE_ENGINE_PROPERTIES};

			if (!xt_zet.zesEngineGetProperties(handles[i], &engine) &&
			    engine.type == types[type] &&
			    (!engine.onSubdevice || (int)engine.subdeviceId == tile))
				engines->handles[engines->count++] = handles[i];
		}
	}
	free(handles);
	return result;
}

ze_result_t xt_engines_open(struct xt_engines *engines, zes_device_handle_t card, const char *pci, int tile,
			    int tile_count)
{
	uint32_t type = xe_event_type(pci);

	*engines = (struct xt_engines){.events = -1};

	ze_result_t result = type                                 ? open_from_xe(engines, type, tile)
			     : may_list_engines(card, tile_count) ? open_from_sysman(engines, card, tile)
								  : XT_ERROR_NO_DESCRIPTORS;

	return result || engines->count ? result : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

static ze_result_t read_counters(const struct xt_engines *engines, zes_engine_stats_t *counters)
{
	struct {
		uint64_t count, enabled_ns, ticks, busy_ticks[XT_MAX_ENGINES];
	} group;
	ze_result_t result = ZE_RESULT_SUCCESS;

	if (engines->events < 0) {
		for (size_t i = 0; !result && i < engines->count; i++)
			result = xt_zet.zesEngineGetActivity(engines->handles[i], &counters[i]);
		return result;
	}
	if (read(engines->events, &group, sizeof group) != (ssize_t)((3 + engines->count) * sizeof(uint64_t)))
		return ZE_RESULT_ERROR_UNKNOWN;
	for (size_t i = 0; i < engines->count; i++)
		counters[i] = (zes_engine_stats_t){group.busy_ticks[i], group.ticks};
	return result;
}

ze_result_t xt_engines_read(struct xt_engines *engines, double *percent)
{
	zes_engine_stats_t counters[XT_MAX_ENGINES] = {0};
	ze_result_t result = read_counters(engines, counters);
	double busiest = result ? NAN : 0;

	/* After a failure the rates start anew, so that none spans more than one interval. */
	for (size_t i = 0; i < engines->count; i++) {
		double share =
			xt_rate_update(&engines->rates[i], counters[i].activeTime, counters[i].timestamp);

		busiest = isnan(share) || share > busiest ? share : busiest;
	}
	*percent = busiest > 1 ? 100 : 100 * busiest;
	return result;
}
