/* Trace format 1: Chrome's JSON in array form, one event to a line. */
#pragma once

#include "writer/formats/event.h"

/* What the next event is likely to share with the last: its track, and the first digits of its time. All zero
 * to begin with. */
struct xt_json {
	uint32_t pid, tid;
	uint32_t track_length, period_length;
	uint64_t period_start;
	char track[80], period[48];
};

/* Writes the event with what goes before it, and returns the end. The caller provides the room: a text grows
 * at most sixfold. */
char *xt_json_write(struct xt_json *json, char *out, const struct xt_trace_event *event, bool is_first);

/* The part of that before the times. */
char *xt_json_write_opening(struct xt_json *json, char *out, const struct xt_trace_event *event,
			    bool is_first);

char *xt_json_write_object(char *out, const struct xt_value *values, const struct xt_value *end);

/* The inside of that, with a comma after each member. */
char *xt_json_write_members(char *out, const struct xt_value *values, const struct xt_value *end);

/* A quoted string of valid UTF-8, whatever the bytes are. */
char *xt_json_write_text(char *out, const char *bytes, size_t length);
