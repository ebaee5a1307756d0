#include "tools/analysis/tally/stacks.h"

enum { KEY_SIZE = 16 << 10 };

#define CUT "..."

bool xt_frame_is_python(struct xt_text frame)
{
	size_t at = frame.length;

	if (!at || frame.bytes[--at] != ')')
		return false;
	while (at && frame.bytes[at - 1] >= '0' && frame.bytes[at - 1] <= '9')
		at--;
	return at && frame.bytes[at - 1] == ':';
}

static bool starts_with(struct xt_text text, struct xt_text start)
{
	return text.length >= start.length && !memcmp(text.bytes, start.bytes, start.length);
}

/* Every thread begins in these. */
static bool is_start_up(struct xt_text frame)
{
	return starts_with(frame, XT_PLAIN("_start (")) || starts_with(frame, XT_PLAIN("libc.so.6+")) ||
	       memmem(frame.bytes, frame.length, " (libc.so.6+", strlen(" (libc.so.6+"));
}

/* Puts the frame and a line end before `at`, and returns its start. It loses its offset, so that all the
 * calls in one native function share a frame. */
static char *prepend(char *at, struct xt_text frame)
{
	const char *end = frame.bytes + frame.length, *offset = memrchr(frame.bytes, '+', frame.length);

	*--at = '\n';
	if (offset && end - offset > 3 && !memcmp(offset, "+0x", 3) && !xt_frame_is_python(frame)) {
		if (end[-1] == ')')
			*--at = ')';
		end = offset;
	}

	size_t length = (size_t)(end - frame.bytes);

	at = memcpy(at - length, frame.bytes, length);
	for (char *line_end; !frame.is_plain && (line_end = memchr(at, '\n', length));)
		*line_end = ' ';
	return at;
}

/* The native frames inside the call site are the runtime's or a framework's, and are left out. */
struct xt_place_totals *xt_stack_of_call(struct xt_profile *profile, const struct xt_trace_event *call)
{
	const struct xt_value *stack = XT_ARG(call, "stack");
	struct xt_text site = xt_as_text(XT_ARG(call, "call_site"));
	char key[KEY_SIZE], *end = key + sizeof key, *at = end, *outermost = end;
	bool has_reached_site = false;

	for (XT_EACH_PART(value, stack)) {
		struct xt_text frame = xt_as_text(value);
		bool is_site = !has_reached_site && xt_text_equals(frame, site);

		has_reached_site |= is_site;
		if (!frame.length || !(has_reached_site || xt_frame_is_python(frame)))
			continue;
		if (frame.length + 1 + sizeof CUT > (size_t)(at - key)) {
			outermost = prepend(at, XT_PLAIN(CUT));
			break;
		}
		at = prepend(at, frame);
		if (is_site || !is_start_up(frame))
			outermost = at;
	}
	if (outermost == end)
		return NULL;
	return xt_profile_stack(profile, (struct xt_text){outermost, (uint32_t)(end - outermost - 1), false});
}
