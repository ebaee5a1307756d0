/* What an OTF2 archive's records refer to by number. They are gathered as the records are written, and
 * written after them. */
#pragma once

#include <otf2/otf2.h>

#include "tools/analysis/base/table.h"
#include "tools/analysis/base/values.h"

/* A rank's thread that calls MPI is the location of that number, and ranks are always the world's. */
enum { XT_OTF2_RANK_LIMIT = 1 << 20 };

struct xt_otf2_group {
	OTF2_StringRef name;
	OTF2_SystemTreeNodeRef node;
	OTF2_LocationGroupRef creator; /* of a device: the process that used it */
};

struct xt_otf2_location {
	OTF2_LocationRef id;
	OTF2_StringRef name;
	OTF2_LocationGroupRef group;
	uint64_t event_count;
};

/* All zero is empty. */
struct xt_otf2_definitions {
	struct xt_table strings, regions, nodes, communicators;
	struct xt_otf2_group *groups;
	struct xt_otf2_location *locations;
	size_t group_count, group_capacity, location_count, location_capacity;
	uint32_t rank_count;
	int64_t first, last, realtime_base_ns; /* the last is 0 if the clock is another */
};

/* Each finds or adds one. */
OTF2_StringRef xt_otf2_string(struct xt_otf2_definitions *definitions, struct xt_text text);
OTF2_RegionRef xt_otf2_region(struct xt_otf2_definitions *definitions, struct xt_text name,
			      OTF2_Paradigm paradigm, OTF2_RegionRole role);

/* Also notes that the rank is in it. */
OTF2_CommRef xt_otf2_communicator(struct xt_otf2_definitions *definitions, int64_t number, int rank);

OTF2_LocationGroupRef xt_otf2_add_group(struct xt_otf2_definitions *definitions, const char *name,
					const char *host, OTF2_LocationGroupRef creator);
void xt_otf2_add_location(struct xt_otf2_definitions *definitions, const struct xt_otf2_location *location);

void xt_otf2_write_definitions(struct xt_otf2_definitions *definitions, OTF2_GlobalDefWriter *writer);
void xt_otf2_definitions_free(struct xt_otf2_definitions *definitions);
