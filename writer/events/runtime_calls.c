#include "writer/events/runtime_calls.h"

#include <stdlib.h>

#include "writer/events/calls.h"

#define EQUALS " = "
#define SEPARATOR ", ."

enum { MAX_DIGITS = 18 };

/* Up to the next argument that is not inside brackets. */
static size_t value_length(const char *value)
{
	const char *at = value;

	for (int depth = 0; *at && (depth > 0 || strncmp(at, SEPARATOR, strlen(SEPARATOR)) != 0); at++)
		depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
	return (size_t)(at - value);
}

static struct xt_value *put_arguments(struct xt_value *at, const char *text)
{
	for (const char *equals;
	     *text == '.' && (equals = strstr(text, EQUALS)) && equals - text <= UINT8_MAX;) {
		struct xt_text key = xt_text_of(text + 1, (size_t)(equals - text - 1));
		const char *value = equals + strlen(EQUALS);
		size_t length = value_length(value);

		if (length && length <= MAX_DIGITS && strspn(value, "0123456789") == length)
			at = xt_put(at, key, XT_VALUE_UNSIGNED, strtoull(value, NULL, 10));
		else
			at = xt_put_text(at, key, xt_text_of(value, length));
		text = value + length + strspn(value + length, ", ");
	}
	return at;
}

void xt_add_runtime_call(struct xt_trace *trace, struct xt_thread_slot *thread,
			 const struct xt_record *record)
{
	const struct xt_runtime_call_record *call = (const struct xt_runtime_call_record *)record;
	struct xt_trace_event event =
		xt_thread_slice(trace, thread->tid, XT_PLAIN("xpu_runtime"), xt_text_of_string(call->texts),
				(struct xt_span){record->start, call->end});

	event.values_end = put_arguments(trace->values.items, call->texts + event.name.length + 1);
	xt_trace_add(trace, &event);
}
