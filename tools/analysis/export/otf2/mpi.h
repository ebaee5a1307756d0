/* OTF2's records for what MPI calls start and finish. */
#pragma once

#include "tools/analysis/export/otf2/definitions.h"
#include "tools/analysis/ranks/exchange.h"

/* The sides of one party's calls. */
struct xt_otf2_calls {
	const struct xt_party *party;
	struct xt_otf2_definitions *definitions;
	struct xt_otf2_call_sides {
		uint32_t first_begun, first_ended;
	} * of_call;
	uint32_t *next_ended; /* for each side */
};

void xt_otf2_calls_init(struct xt_otf2_calls *calls, const struct xt_party *party,
			struct xt_otf2_definitions *definitions);

/* These follow a call's Enter, and precede its Leave. */
void xt_otf2_begin_call(const struct xt_otf2_calls *calls, uint32_t call, OTF2_EvtWriter *writer,
			OTF2_TimeStamp time);
void xt_otf2_end_call(const struct xt_otf2_calls *calls, uint32_t call, OTF2_EvtWriter *writer,
		      OTF2_TimeStamp time);

void xt_otf2_calls_free(struct xt_otf2_calls *calls);

OTF2_RegionRole xt_otf2_role_of_call(const struct xt_trace_event *call);
