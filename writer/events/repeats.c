#include "writer/events/repeats.h"

void xt_repeat_keep(struct xt_repeat *repeat, const struct xt_value *values, const struct xt_value *end,
		    char *room)
{
	size_t length = repeat ? (size_t)(xt_json_write_members(room, values, end) - room) : SIZE_MAX;

	if (length > XT_REPEAT_TEXT)
		return;
	memcpy(repeat->text, room, length);
	repeat->length = (uint32_t)length;
}
