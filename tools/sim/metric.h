/* Metrics. A report is what one tile counted over an interval, whoever asked for it; a group turns reports
 * into values. Queries and streamers make reports. */
#pragma once

#include <level_zero/zet_api.h>

#include "command.h"

#define SIM_L3_BYTES_PER_ENGINE_CLOCK 4

#define SIM_EVENT_BASED ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_EVENT_BASED
#define SIM_TIME_BASED ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_TIME_BASED
#define SIM_MAX_GROUP_METRICS 40
#define SIM_ALL_BANKS UINT64_MAX

/* Where a group's reports come from. Each source is a domain. */
enum sim_source { SIM_COUNTERS, SIM_STALLS, SIM_SOURCE_COUNT };

enum sim_models { SIM_ANY_MODEL, SIM_ONLY_PVC, SIM_ONLY_BMG };

struct sim_report {
	uint32_t magic;
	uint32_t tile_number, vector_engines;
	uint64_t begin_ns; /* on the metric clock; as on Intel's stack, a streamed report has its end here */
	uint64_t elapsed_ns;
	bool is_streamed;
	union sim_counters counted;
	const struct sim_group_type *counted_for; /* of a query */
	bool is_lost;
	uint32_t ip, quarter; /* of a stall sample: where the kernel was, and in which quarter of its run */
};

/* How hard the kernels of this name work each part of a tile. */
const struct sim_load *sim_load_of(const char *kernel_name);

/* Adds a tile's share of a kernel to the counters, all but its time. */
void sim_count_kernel(union sim_counters *counters, const struct sim_tile *tile,
		      const struct sim_launch *launch, uint64_t groups, uint64_t ns);

static inline uint64_t sim_frequency_mhz(uint32_t tile_number)
{
	return 1000 + 10 * (uint64_t)tile_number;
}

static inline uint32_t sim_vector_engines(const struct sim_model *model)
{
	return 8 * model->slices * model->subslices_per_slice;
}

struct sim_metric_type {
	const char *name, *description, *units;
	zet_metric_type_t type;
	uint64_t (*count)(const struct sim_report *report); /* exactly one of these two is set */
	float (*ratio)(const struct sim_report *report);
};

struct sim_group_type {
	const char *name, *description;
	zet_metric_group_sampling_type_flags_t sampling;
	enum sim_source source;
	enum sim_models models;
	const struct sim_metric_type *const *metrics; /* ends with NULL */
};

struct sim_programmable_type {
	const char *name;
	const struct sim_metric_type *counts;
	zet_metric_group_sampling_type_flags_t sampling;
	enum sim_models models;
	uint32_t parameter_count;
};

/* Each of these ends with a null name or pointer. */
extern const struct sim_group_type sim_group_types[];
extern const struct sim_programmable_type sim_programmable_types[];
/* What closing a created group puts before and behind the user's metrics. */
extern const struct sim_metric_type *const sim_leading_metrics[], *const sim_trailing_metrics[];

bool sim_model_is_among(const struct sim_model *model, enum sim_models models);

struct sim_metric {
	struct sim_object object;
	const struct sim_metric_type *type;
	char name[ZET_MAX_METRIC_NAME];

	/* Of one that was made from a programmable. */
	const struct sim_programmable_type *programmable;
	struct sim_device *device;
	uint64_t bank;
	bool in_bytes;
	uint32_t holders; /* groups */
};

struct sim_metric_group {
	struct sim_object object;
	const struct sim_group_type *type; /* which also identifies it to the tiles */
	struct sim_device *device;
	struct sim_metric *metrics[SIM_MAX_GROUP_METRICS];
	uint32_t metric_count;

	/* Of one that the program has created. */
	struct sim_group_type own_type;
	char name[ZET_MAX_METRIC_GROUP_NAME];
	uint32_t closed_count; /* metric_count as of the last close */
	bool is_open;
};

/* A tile's metric hardware. */
struct sim_unit {
	const struct sim_group_type *activated[SIM_SOURCE_COUNT];
	const struct sim_group_type *programmed; /* follows `activated` only when a query is submitted */
	struct sim_stream *streams[SIM_SOURCE_COUNT];
	uint32_t query_pools;
};

struct sim_unit *sim_unit_of(const struct sim_tile *tile);

struct sim_metric *sim_metric_create(const struct sim_metric_type *type);

uint32_t sim_source_domain(enum sim_source source);

/* Whether any tile of the group's device has it activated. */
bool sim_metric_group_is_active(const struct sim_metric_group *group);

/* The metric clock ticks this many times for each tick of the device clock. */
#define SIM_METRIC_CLOCK_RATIO 2

/* A report of this interval that has counted nothing yet. */
struct sim_report sim_report_of(const struct sim_tile *tile, uint64_t begin, uint64_t end);

/* Leads the raw data of a device with several tiles. Each tile's reports follow, one tile after another. */
struct sim_raw_header {
	uint32_t magic;
	uint32_t report_counts[SIM_MAX_TILES];
};

#define SIM_HEADER_MAGIC 0x78736d74
#define SIM_REPORT_MAGIC 0x78737270

static inline size_t sim_raw_header_size(const struct sim_device *device)
{
	return device->tile_count > 1 ? sizeof(struct sim_raw_header) : 0;
}

/* A query's Begin or End is submitted. A Begin programs the activated group into the device's tiles. */
void sim_query_submit(const struct sim_command *command);

/* The device reaches a query's Begin or End. A query that was destroyed meanwhile is reported. */
void sim_query_begin(struct sim_ref ref, uint64_t time);
void sim_query_end(struct sim_ref ref, uint64_t time);

/* Tells the tile's streamers of work whose times have just become known. `code` is 0 but for a kernel. */
void sim_streams_note_work(const struct sim_tile *tile, uint64_t start, uint64_t end,
			   const union sim_counters *counted, uint32_t code);
