#include "collector/core/subscribers.h"

#include <dlfcn.h>

#include "collector/core/libraries.h"
#include "collector/core/modes.h"
#include "collector/core/settings.h"
#include "collector/core/thread.h"
#include "collector/core/tool_clocks.h"
#include "common/grow.h"
#include "common/message.h"
#include "common/patterns.h"
#include "common/process_state.h"
#include "writer/events/names.h"

struct subscriber {
	struct xputrace_subscriber tool;
	int64_t since;
};

atomic_bool xt_records_are_wanted XT_PROCESS_STATE;

static struct {
	pthread_mutex_t lock; /* for additions */
	atomic_uint count;
	struct subscriber items[XT_MAX_SUBSCRIBERS];
	_Atomic uint32_t of_function[XT_FUNCTION_COUNT];
} subscribers XT_PROCESS_STATE;

/* The harvester's own. */
static struct {
	struct xt_handle_map names;
	struct xputrace_record *records;
	struct xputrace_metric *metrics;
	size_t record_capacity, metric_capacity;
} batch XT_PROCESS_STATE;

static void enlist(const struct xputrace_subscriber *tool, const struct xt_words *calls)
{
	unsigned index = subscribers.count;

	subscribers.items[index] = (struct subscriber){*tool, xt_stamp()};
	subscribers.count++;
	if (tool->on_records)
		xt_records_are_wanted = true;
	for (int function = 0; (tool->on_begin || tool->on_end) && function < XT_FUNCTION_COUNT; function++) {
		if (xt_call_passes(calls, xt_function_name(function))) {
			subscribers.of_function[function] |= UINT32_C(1) << index;
			xt_modes_set_observed(function, true);
		}
	}
}

int xt_subscribers_add(const struct xputrace_subscriber *tool, const char *origin)
{
	struct xt_words calls = {0};
	const char *unmatched;
	int status = -1;

	pthread_mutex_lock(&subscribers.lock);
	if (tool->version != XPUTRACE_API_VERSION)
		xt_warn("%s is for version %u of xputrace.h, but this tracer has version %d; build it again",
			origin, tool->version, XPUTRACE_API_VERSION);
	else if (subscribers.count == XT_MAX_SUBSCRIBERS ||
		 xt_words_split(&calls, tool->calls ? tool->calls : ""))
		xt_warn("there is no room for %s; the most is %d", origin, XT_MAX_SUBSCRIBERS);
	else if ((unmatched = xt_calls_find_unmatched(&calls)))
		xt_warn("%s asks for \"%s\", which matches no Level Zero function", origin, unmatched);
	else
		status = 0;
	if (!status)
		enlist(tool, &calls);
	pthread_mutex_unlock(&subscribers.lock);
	xt_words_free(&calls);
	return status;
}

void xt_subscribers_load(void)
{
	for (size_t i = 0; i < xt_settings.subscribers.count; i++) {
		const char *path = xt_settings.subscribers.items[i];
		void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
		__typeof__(xputrace_subscriber_open) *open =
			library ? xt_next_dlsym()(library, "xputrace_subscriber_open") : NULL;
		const struct xputrace_subscriber *tool = open ? open() : NULL;

		if (!library)
			xt_warn("cannot load the subscriber %s: %s", path, dlerror());
		else if (!open)
			xt_warn("%s is no subscriber: it does not define xputrace_subscriber_open", path);
		else if (tool)
			xt_subscribers_add(tool, path);
	}
}

void xt_subscribers_finish(void)
{
	unsigned count = atomic_exchange(&subscribers.count, 0);

	if (!count)
		return;
	xt_records_are_wanted = false;
	for (int function = 0; function < XT_FUNCTION_COUNT; function++) {
		subscribers.of_function[function] = 0;
		xt_modes_set_observed(function, false);
	}
	xt_thread_step_aside();
	for (const struct subscriber *each = subscribers.items; each < subscribers.items + count; each++)
		if (each->tool.on_finish)
			each->tool.on_finish(each->tool.user);
	xt_thread_step_back();
}

uint32_t xt_subscribers_of(enum xt_function_id function)
{
	return subscribers.of_function[function];
}

const struct xputrace_subscriber *xt_subscriber_at(int index)
{
	return &subscribers.items[index].tool;
}

static struct xputrace_record describe(const struct xt_work_record *from, struct xputrace_metric *metrics)
{
	const struct xt_work *work = &from->work;
	const struct xt_metric_value *values = xt_work_record_metrics(from);
	struct xputrace_record record = {
		.kind = (enum xputrace_record_kind)work->kind,
		.device = ((const struct xt_device_label *)xt_region_at(xt_region, work->device))->index,
		.stream = work->stream,
		.name = xt_work_name(&batch.names, xt_region, work).bytes,
		.id = work->id,
		.correlation = work->correlation,
		.bytes = work->kind == XT_WORK_KERNEL ? 0 : work->transfer.bytes,
		.metrics = metrics,
	};

	for (size_t i = 0; i < 3 && work->kind == XT_WORK_KERNEL; i++) {
		record.grid[i] = work->launch.grid[i];
		record.block[i] = work->launch.block[i];
	}
	for (size_t i = 0; i < from->metric_count; i++)
		if (values[i].tile != XT_NAMES_GROUP)
			metrics[record.metric_count++] = (struct xputrace_metric){
				xt_region_at(xt_region, values[i].name), values[i].tile,
				values[i].is_real ? values[i].real : (double)values[i].whole};
	return record;
}

static void deliver_to(const struct subscriber *subscriber, const struct xt_work_record *const *records,
		       size_t count)
{
	struct xputrace_clock *clock = subscriber->tool.clock;
	struct xputrace_metric *metrics = batch.metrics;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		if (records[i]->work.submitted < subscriber->since)
			continue;

		struct xputrace_record *record = &batch.records[kept++];

		*record = describe(records[i], metrics);
		metrics += record->metric_count;
		xt_tool_clock_from_stamp(clock, records[i]->work.submitted, &record->submitted);
		xt_tool_clock_from_stamp(clock, records[i]->header.start, &record->start);
		xt_tool_clock_from_stamp(clock, records[i]->end, &record->end);
	}
	if (kept)
		subscriber->tool.on_records(subscriber->tool.user, batch.records, kept);
}

void xt_subscribers_deliver(const struct xt_work_record *const *records, size_t count)
{
	size_t metric_count = 1;

	for (size_t i = 0; i < count; i++)
		metric_count += records[i]->metric_count;
	if (!XT_GROW(batch.records, batch.record_capacity, count) ||
	    !XT_GROW(batch.metrics, batch.metric_capacity, metric_count)) {
		xt_warn("out of memory, so the subscribers miss some records");
		return;
	}
	for (unsigned i = 0; i < subscribers.count; i++)
		if (subscribers.items[i].tool.on_records)
			deliver_to(&subscribers.items[i], records, count);
}
