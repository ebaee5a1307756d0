/* Turns an event that was read into one that the tracer's encoders take. */
#pragma once

#include "tools/analysis/event.h"
#include "writer/event.h"

/* All zero to begin with. It owns what the latest converted event points to. */
struct xt_converter {
	struct xt_value *values;
	size_t count, capacity;
	struct xt_bytes texts, scratch;
	struct xt_members levels[XT_SCAN_DEPTH_LIMIT];
};

/* False if the encoders have no such phase. An arrow's count or index is left to the caller. */
bool xt_convert(struct xt_converter *converter, const struct xt_read_event *from, struct xt_trace_event *to);

/* The kind of the event's arrow, and its id. */
enum xt_flow xt_arrow_of(const struct xt_read_event *event, uint64_t *id);

void xt_converter_free(struct xt_converter *converter);
