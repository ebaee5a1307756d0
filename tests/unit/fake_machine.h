/* A loader's device queries for a machine that the test describes, with faults that no real driver shows on
 * demand. */
#pragma once

#include "common/devices.h"

/* The cards are at 0000:18:00.0, 0000:3a:00.0, 0001:18:00.0 and so on. Their driver comes after one with an
 * NPU. */
struct xt_fake_machine {
	unsigned cards;
	unsigned tiles; /* per card; 0 for none */
	enum { XT_FAKE_FLAT, XT_FAKE_COMPOSITE, XT_FAKE_COMBINED } hierarchy;
	uint8_t intel_uuid_end; /* if not 0, the devices are Intel's and their UUIDs end with this */
	bool no_pci;
	bool nonsense_counts;
	unsigned failing_call; /* this query, counted from 1, reports a lost device; those for PCI do not
				  count */
	unsigned calls;
	unsigned init_drivers_calls;
};

extern struct xt_fake_machine xt_fake_machine;

xt_ze_lookup_fn xt_fake_lookup;
