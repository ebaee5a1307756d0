#include "tools/command/self_test/evidence.h"

#include "common/grow.h"
#include "common/stamp.h"
#include "common/text.h"
#include "common/trace_format.h"
#include "tools/analysis/support/rows.h"

static bool is(const json_t *object, const char *key, const char *text)
{
	return !strcmp(xt_get_text(object, key), text);
}

static bool add_span(struct xt_kernel_spans *spans, struct xt_kernel_span span)
{
	if (!XT_GROW(spans->items, spans->capacity, spans->count + 1))
		return false;
	spans->items[spans->count++] = span;
	return true;
}

static bool take_fact(struct xt_account *account, const json_t *fact)
{
	int64_t groups = xt_get_integer(fact, "groups");

	if (is(fact, "fact", "ran"))
		return add_span(&account->runs,
				(struct xt_kernel_span){groups, xt_get_integer(fact, "after_ns"),
							xt_get_integer(fact, "before_ns"), NULL});
	if (is(fact, "fact", "own_timestamps"))
		return add_span(&account->readings,
				(struct xt_kernel_span){groups, 0, xt_get_integer(fact, "ns"), NULL});
	if (is(fact, "fact", "appended"))
		account->appends += xt_get_integer(fact, "count");
	return true;
}

bool xt_account_read(struct xt_account *account, const struct xt_trial *trial, char remark[XT_REMARK_SIZE])
{
	char *text = xt_trial_read(trial, "facts"), *rest = text;
	bool is_read = true;

	*account = (struct xt_account){0};
	while (is_read && rest && *rest) {
		json_t *fact = json_loads(strsep(&rest, "\n"), 0, NULL);

		is_read = fact && take_fact(account, fact);
		json_decref(fact);
	}
	free(text);
	if (!is_read)
		xt_append(remark, XT_REMARK_SIZE, "cannot read the program's account of what it ran");
	return is_read;
}

static int64_t nanoseconds_in(const json_t *event, const char *key)
{
	return (int64_t)(xt_get_number(event, key) * XT_MICROSECOND + 0.5);
}

static bool take_event(struct xt_trace_contents *trace, const json_t *event, int64_t base_ns)
{
	const json_t *args = json_object_get(event, "args");

	if (is(event, "name", "xputrace_summary"))
		trace->summary = args;
	if (is(event, "name", "xputrace_note") && !trace->note && !is(args, "text", XT_SERIALISED_NOTE))
		trace->note = xt_get_text(args, "text");
	if (!is(event, "ph", "X"))
		return true;
	trace->appends += is(event, "name", "zeCommandListAppendLaunchKernel");
	trace->transfers += is(event, "cat", "gpu_memcpy") || is(event, "cat", "gpu_memset");
	if (!is(event, "cat", "kernel"))
		return true;

	int64_t groups = json_integer_value(json_array_get(json_object_get(args, "grid"), 0));
	int64_t start_ns = base_ns + nanoseconds_in(event, "ts");

	return add_span(
		&trace->kernels,
		(struct xt_kernel_span){groups, start_ns, start_ns + nanoseconds_in(event, "dur"), args});
}

bool xt_trace_contents_read(struct xt_trace_contents *trace, const struct xt_trial *trial,
			    char remark[XT_REMARK_SIZE])
{
	FILE *file = xt_trial_open(trial, XT_TRIAL_TRACE);
	json_error_t error;

	*trace = (struct xt_trace_contents){0};
	if (!file) {
		xt_append(remark, XT_REMARK_SIZE, "there is no trace");
		return false;
	}
	trace->events = json_loadf(file, JSON_REJECT_DUPLICATES, &error);
	fclose(file);
	if (!trace->events) {
		xt_append(remark, XT_REMARK_SIZE, "the trace is not valid JSON at line %d", error.line);
		return false;
	}

	const json_t *header = json_object_get(json_array_get(trace->events, 0), "args");
	int64_t base_ns = strtoll(xt_get_text(header, "base_ns"), NULL, 10);

	for (size_t i = 0; i < json_array_size(trace->events); i++) {
		if (!take_event(trace, json_array_get(trace->events, i), base_ns)) {
			xt_append(remark, XT_REMARK_SIZE, "out of memory");
			return false;
		}
	}
	return true;
}

void xt_account_free(struct xt_account *account)
{
	free(account->runs.items);
	free(account->readings.items);
}

void xt_trace_contents_free(struct xt_trace_contents *trace)
{
	free(trace->kernels.items);
	json_decref(trace->events);
}
