#include "writer/events/repeats.h"

void xt_repeat_keep(struct xt_repeat *repeat, const struct xt_trace_event *event, bool with_opening,
		    char *room)
{
	if (!repeat)
		return;

	char *members = with_opening ? xt_json_write_opening(&(struct xt_json){0}, room, event, false) : room;
	char *end = xt_json_write_members(members, event->values, event->values_end);

	if (end - room > XT_JSON_PARTS_ROOM)
		return;
	memcpy(repeat->parts.text, room, (size_t)(end - room));
	repeat->parts.opening_length = (uint16_t)(members - room);
	repeat->parts.members_length = (uint16_t)(end - members);
}
