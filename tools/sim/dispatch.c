/* The tables that the loader asks for. scripts/generator/simulator.py lists each function that the driver
 * defines, and a getter for every table: older loaders drop a driver that lacks those of empty tables. */
#include "dispatch.h"

#include <string.h>

#include "core.h"
#include "intel.h"

static const struct slot {
	const char *name;
	void *function;
	const char *getter; /* of its table; NULL for a function that is found by name only */
	size_t index;
	unsigned since; /* the minor API version from which the table is known to have the slot */
} slots[] = {
#define GETTER(name)
#define SLOT(name, getter, index, since) {#name, (void *)(name), getter, index, since},
#include "slots.inc"
#undef SLOT
#undef GETTER
};

void *sim_dispatch_find(const char *name)
{
	for (size_t i = 0; i < SIM_COUNT(slots); i++) {
		if (strcmp(slots[i].name, name) == 0)
			return slots[i].function;
	}
	return NULL;
}

/* An older loader's tables are shorter, so slots that are newer than its version must not be written. */
static ze_result_t fill_table(const char *getter, ze_api_version_t version, void **table)
{
	if (!table)
		return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
	if (ZE_MAJOR_VERSION(version) != 1)
		return ZE_RESULT_ERROR_UNSUPPORTED_VERSION;
	for (const struct slot *slot = slots; slot < slots + SIM_COUNT(slots); slot++) {
		if (slot->getter && strcmp(slot->getter, getter) == 0 &&
		    slot->since <= ZE_MINOR_VERSION(version))
			table[slot->index] = slot->function;
	}
	return ZE_RESULT_SUCCESS;
}

#define SLOT(name, getter, index, since)
#define GETTER(name)                                                                                         \
	ZE_DLLEXPORT ze_result_t name(ze_api_version_t version, void **table)                                \
	{                                                                                                    \
		return fill_table(#name, version, table);                                                    \
	}
#include "slots.inc"
