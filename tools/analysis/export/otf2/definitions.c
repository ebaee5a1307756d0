#include "tools/analysis/export/otf2/definitions.h"

#include <inttypes.h>

#include "tools/analysis/support/alloc.h"

/* A definition has to fit a chunk of the archive. */
enum { LONGEST_STRING = 64 << 10 };

struct region {
	OTF2_StringRef name;
	uint32_t paradigm, role;
};

struct communicator {
	OTF2_StringRef name;
	OTF2_CommRef id;
	struct xt_table ranks;
};

static uint32_t number_of(struct xt_table *table, const void *key, size_t length)
{
	size_t known = table->count;
	uint32_t *number = xt_must(xt_table_get(table, length ? key : "", length, sizeof *number));

	if (table->count > known)
		*number = (uint32_t)known;
	return *number;
}

OTF2_StringRef xt_otf2_string(struct xt_otf2_definitions *definitions, struct xt_text text)
{
	return number_of(&definitions->strings, text.bytes, (size_t)xt_min(text.length, LONGEST_STRING));
}

OTF2_RegionRef xt_otf2_region(struct xt_otf2_definitions *definitions, struct xt_text name,
			      OTF2_Paradigm paradigm, OTF2_RegionRole role)
{
	struct region region = {xt_otf2_string(definitions, name), paradigm, role};

	return number_of(&definitions->regions, &region, sizeof region);
}

OTF2_CommRef xt_otf2_communicator(struct xt_otf2_definitions *definitions, int64_t number, int rank)
{
	size_t known = definitions->communicators.count;
	struct communicator *found =
		xt_must(xt_table_get(&definitions->communicators, &number, sizeof number, sizeof *found));

	if (definitions->communicators.count > known) {
		char *name =
			number ? xt_sprintf("communicator %" PRId64, number) : xt_sprintf("MPI_COMM_WORLD");

		found->id = (OTF2_CommRef)known;
		found->name = xt_otf2_string(definitions, xt_text_of_string(name));
		free(name);
	}
	number_of(&found->ranks, &rank, sizeof rank);
	definitions->rank_count = (uint32_t)xt_max(definitions->rank_count, rank + 1);
	return found->id;
}

OTF2_LocationGroupRef xt_otf2_add_group(struct xt_otf2_definitions *definitions, const char *name,
					const char *host, OTF2_LocationGroupRef creator)
{
	OTF2_StringRef host_name = xt_otf2_string(definitions, xt_text_of_string(*host ? host : "unknown"));

	XT_RESERVE(definitions->groups, definitions->group_capacity, definitions->group_count + 1);
	/* The first node is the one above the hosts. */
	definitions->groups[definitions->group_count] = (struct xt_otf2_group){
		xt_otf2_string(definitions, xt_text_of_string(name)),
		1 + number_of(&definitions->nodes, &host_name, sizeof host_name), creator};
	return (OTF2_LocationGroupRef)definitions->group_count++;
}

void xt_otf2_add_location(struct xt_otf2_definitions *definitions, const struct xt_otf2_location *location)
{
	XT_RESERVE(definitions->locations, definitions->location_capacity, definitions->location_count + 1);
	definitions->locations[definitions->location_count++] = *location;
}

static void write_places(const struct xt_otf2_definitions *definitions, OTF2_GlobalDefWriter *writer,
			 OTF2_StringRef machine, OTF2_StringRef node)
{
	OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, machine, machine,
						 OTF2_UNDEFINED_SYSTEM_TREE_NODE);
	for (uint32_t i = 0; i < definitions->nodes.count; i++) {
		OTF2_StringRef name;

		memcpy(&name, xt_table_key(definitions->nodes.records[i]), sizeof name);
		OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, i + 1, name, node, 0);
	}
	for (uint32_t i = 0; i < definitions->group_count; i++) {
		const struct xt_otf2_group *group = &definitions->groups[i];

		OTF2_GlobalDefWriter_WriteLocationGroup(writer, i, group->name,
							group->creator == OTF2_UNDEFINED_LOCATION_GROUP
								? OTF2_LOCATION_GROUP_TYPE_PROCESS
								: OTF2_LOCATION_GROUP_TYPE_ACCELERATOR,
							group->node, group->creator);
	}
	for (size_t i = 0; i < definitions->location_count; i++) {
		const struct xt_otf2_location *location = &definitions->locations[i];
		bool is_host = definitions->groups[location->group].creator == OTF2_UNDEFINED_LOCATION_GROUP;

		OTF2_GlobalDefWriter_WriteLocation(writer, location->id, location->name,
						   is_host ? OTF2_LOCATION_TYPE_CPU_THREAD
							   : OTF2_LOCATION_TYPE_ACCELERATOR_STREAM,
						   location->event_count, location->group);
	}
}

static int ascending(const void *a, const void *b)
{
	return XT_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* A trace does not list a communicator's ranks, so its group is those that were seen to use it. */
static void write_communicators(const struct xt_otf2_definitions *definitions, OTF2_GlobalDefWriter *writer,
				OTF2_StringRef empty)
{
	uint64_t *ranks = xt_must(calloc(definitions->rank_count, sizeof *ranks));

	for (uint32_t rank = 0; rank < definitions->rank_count; rank++)
		ranks[rank] = rank;
	OTF2_GlobalDefWriter_WriteGroup(writer, 0, empty, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
					OTF2_GROUP_FLAG_NONE, definitions->rank_count, ranks);
	for (uint32_t i = 0; i < definitions->communicators.count; i++) {
		const struct communicator *communicator = definitions->communicators.records[i];
		bool is_world = !memcmp(xt_table_key(communicator), &(int64_t){0}, sizeof(int64_t));
		uint32_t count = is_world ? definitions->rank_count : (uint32_t)communicator->ranks.count;

		for (uint32_t k = 0; k < count; k++) {
			uint32_t rank = k;

			if (!is_world)
				memcpy(&rank, xt_table_key(communicator->ranks.records[k]), sizeof rank);
			ranks[k] = rank;
		}
		qsort(ranks, count, sizeof *ranks, ascending);
		OTF2_GlobalDefWriter_WriteGroup(writer, i + 1, empty, OTF2_GROUP_TYPE_COMM_GROUP,
						OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_GLOBAL_MEMBERS, count,
						ranks);
		OTF2_GlobalDefWriter_WriteComm(writer, i, communicator->name, i + 1, OTF2_UNDEFINED_COMM,
					       OTF2_COMM_FLAG_NONE);
	}
	free(ranks);
}

void xt_otf2_write_definitions(struct xt_otf2_definitions *definitions, OTF2_GlobalDefWriter *writer)
{
	enum { TICKS_PER_SECOND = 1000000000 };
	OTF2_StringRef empty = xt_otf2_string(definitions, XT_PLAIN("")),
		       mpi = xt_otf2_string(definitions, XT_PLAIN("MPI"));
	OTF2_StringRef machine = xt_otf2_string(definitions, XT_PLAIN("machine")),
		       node = xt_otf2_string(definitions, XT_PLAIN("node"));

	OTF2_GlobalDefWriter_WriteClockProperties(
		writer, TICKS_PER_SECOND, (uint64_t)definitions->first,
		(uint64_t)(definitions->last - definitions->first),
		definitions->realtime_base_ns ? (uint64_t)(definitions->realtime_base_ns + definitions->first)
					      : OTF2_UNDEFINED_TIMESTAMP);
	for (uint32_t i = 0; i < definitions->strings.count; i++)
		OTF2_GlobalDefWriter_WriteString(writer, i, xt_table_key(definitions->strings.records[i]));
	if (definitions->rank_count)
		OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_MPI, mpi,
						   OTF2_PARADIGM_CLASS_PROCESS);
	write_places(definitions, writer, machine, node);
	for (uint32_t i = 0; i < definitions->regions.count; i++) {
		struct region region;

		memcpy(&region, xt_table_key(definitions->regions.records[i]), sizeof region);
		OTF2_GlobalDefWriter_WriteRegion(writer, i, region.name, region.name, empty,
						 (OTF2_RegionRole)region.role, (OTF2_Paradigm)region.paradigm,
						 OTF2_REGION_FLAG_NONE, OTF2_UNDEFINED_STRING, 0, 0);
	}
	if (definitions->rank_count)
		write_communicators(definitions, writer, empty);
}

static void free_communicator(void *communicator)
{
	xt_table_free(&((struct communicator *)communicator)->ranks, NULL);
}

void xt_otf2_definitions_free(struct xt_otf2_definitions *definitions)
{
	xt_table_free(&definitions->strings, NULL);
	xt_table_free(&definitions->regions, NULL);
	xt_table_free(&definitions->nodes, NULL);
	xt_table_free(&definitions->communicators, free_communicator);
	free(definitions->groups);
	free(definitions->locations);
}
