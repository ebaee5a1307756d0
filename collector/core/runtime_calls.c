#include "collector/core/runtime_calls.h"

#include <string.h>

#include "collector/core/session.h"
#include "collector/core/thread.h"
#include "common/stamp.h"

enum { MAX_NAME = 128 };

void xt_runtime_call_record(const char *name, int64_t start, xt_describe_fn *describe, const void *data)
{
	int64_t now = xt_stamp();
	struct xt_thread *thread = xt_self || !xt_session_is_running() ? xt_self : xt_thread_attach();
	struct xt_runtime_call_record *record =
		thread ? xt_buffer_reserve(&thread->buffer,
					   xt_pad(sizeof *record + MAX_NAME + 1 + XT_MAX_RUNTIME_ARGUMENTS))
		       : NULL;

	if (!record)
		return;
	*record = (struct xt_runtime_call_record){{.type = XT_RECORD_RUNTIME_CALL, .start = start}, now};

	char *end = mempcpy(record->texts, name, strnlen(name, MAX_NAME));

	*end = '\0';
	end = describe(end + 1, data);
	*end++ = '\0';
	xt_buffer_commit(&thread->buffer, xt_pad((size_t)(end - (char *)record)));
}
