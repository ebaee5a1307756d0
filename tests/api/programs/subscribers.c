/* Subscribers inside the program, and calls for the log. */
#include <errno.h>
#include <inttypes.h>
#include <xputrace.h>

#include "common/libc.h"
#include "route.h"

static void note_begin(void *user, const struct xputrace_call *call)
{
	ze_api_version_t version;

	REQUIRE(!call->has_ended && !*call->scratch && call->thread == (uint32_t)xt_thread_id());
	REQUIRE(call->id == xputrace_function_id(call->name));
	*call->scratch = (uintptr_t)user;
	ZE(zeDriverGetApiVersion(gpu.driver, &version));
	xputrace_flush();
	errno = ENOTTY;
}

static void note_end(void *user, const struct xputrace_call *call)
{
	REQUIRE(call->has_ended && *call->scratch == (uintptr_t)user);
	fact("call",
	     "\"by\":\"%s\",\"name\":\"%s\",\"id\":%u,\"result\":%u,\"correlation\":%" PRIu64
	     ",\"time\":%" PRIu64,
	     (char *)user, call->name, call->id, call->result, call->correlation, call->time);
}

static void note_records(void *user, const struct xputrace_record *records, size_t count)
{
	ze_api_version_t version;

	ZE(zeDriverGetApiVersion(gpu.driver, &version));
	xputrace_flush();
	for (const struct xputrace_record *record = records; record < records + count; record++) {
		fact("record",
		     "\"by\":\"%s\",\"kind\":%d,\"name\":\"%s\",\"id\":%" PRIu64 ",\"correlation\":%" PRIu64
		     ",\"device\":%d,\"stream\":%u,\"groups\":%u,\"bytes\":%" PRIu64 ",\"start\":%" PRIu64
		     ",\"end\":%" PRIu64,
		     (char *)user, record->kind, record->name, record->id, record->correlation,
		     record->device, record->stream, record->grid[0], record->bytes, record->start,
		     record->end);
		for (size_t i = 0; i < record->metric_count; i++)
			fact("metric", "\"groups\":%u,\"name\":\"%s\",\"tile\":%d,\"value\":%f",
			     record->grid[0], record->metrics[i].name, record->metrics[i].tile,
			     record->metrics[i].value);
	}
}

static void note_finish(void *user)
{
	fact("finish", "\"by\":\"%s\"", (char *)user);
}

static int subscribe(char *name, const char *calls, uint32_t version)
{
	return xputrace_subscribe(&(struct xputrace_subscriber){version, name, calls, NULL, note_begin,
								note_end, note_records, note_finish});
}

static void fail_to_allocate(void)
{
	ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
	void *memory;

	REQUIRE(zeMemAllocDevice(gpu.context, &desc, 0, 64, gpu.device, &memory) ==
		ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
}

SCENARIO(subscribers)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);
	ze_event_handle_t never = plain_event();
	char *host = host_memory(1 << 20);

	subscribe("launches", "*LaunchKernel", XPUTRACE_API_VERSION);
	subscribe("others", "zeMem*, zeEventQueryStatus, -zeMemFree", XPUTRACE_API_VERSION);
	for (uint32_t i = 0; i < 600; i++)
		launch(&route, 2 + i % 20, NULL, NULL);
	ZE(zeCommandListAppendMemoryCopy(route.list, gpu.buffer, host, 1 << 20, NULL, 0, NULL));
	route_wait(&route);
	fail_to_allocate();
	errno = EDOM;
	REQUIRE(zeEventQueryStatus(never) == ZE_RESULT_NOT_READY && errno != ENOTTY);
	ZE(zeMemFree(gpu.context, host));
}

static void push_or_pop(void *user, const struct xputrace_call *call)
{
	(void)user;
	if (call->has_ended)
		xputrace_range_pop();
	else
		xputrace_range_push("by a subscriber");
}

SCENARIO(annotating_subscriber)
{
	xputrace_subscribe(&(struct xputrace_subscriber){.version = XPUTRACE_API_VERSION,
							 .calls = "*LaunchKernel",
							 .on_begin = push_or_pop,
							 .on_end = push_or_pop});
	burst(&gpu, 5);
}

SCENARIO(refused_subscribers)
{
	int accepted = 0;

	REQUIRE(xputrace_subscribe(NULL) == -1);
	REQUIRE(subscribe("newer", NULL, XPUTRACE_API_VERSION + 1) == -1);
	REQUIRE(subscribe("misspelt", "zeMemAlock*", XPUTRACE_API_VERSION) == -1);
	for (int i = 0; i < 40; i++)
		accepted +=
			!xputrace_subscribe(&(struct xputrace_subscriber){.version = XPUTRACE_API_VERSION});
	fact("accepted", "\"count\":%d", accepted);
	burst(&gpu, 1);
}

static void write_value(void *file, const struct xputrace_value *value)
{
	fprintf(file, "[\"%s\",%d,%" PRIu64 ",%f,\"%.*s\"],", value->name ? value->name : "", value->kind,
		value->number, value->real, (int)value->text_length, value->text ? value->text : "");
}

static void write_arguments(void *file, const struct xputrace_call *call)
{
	fprintf(file, "{\"name\":\"%s\",\"has_ended\":%u,\"values\":[", call->name, call->has_ended);
	xputrace_walk_arguments(call, write_value, file);
	fputs("null]}\n", file);
}

static void check_typed_arguments(void *user, const struct xputrace_call *call)
{
	const struct {
		ze_command_list_handle_t list;
		ze_kernel_handle_t kernel;
		const ze_group_count_t *groups;
	} *arguments = call->arguments;

	(void)user;
	fact("typed", "\"groups\":%u,\"is_its_kernel\":%d", arguments->groups->groupCountX,
	     arguments->kernel == kernel_for(&gpu, arguments->groups->groupCountX));
}

BARE_SCENARIO(walked_arguments)
{
	xputrace_subscribe(&(struct xputrace_subscriber){.version = XPUTRACE_API_VERSION,
							 .user = fopen("walked", "w"),
							 .on_begin = write_arguments,
							 .on_end = write_arguments});
	xputrace_subscribe(&(struct xputrace_subscriber){.version = XPUTRACE_API_VERSION,
							 .calls = "zeCommandListAppendLaunchKernel",
							 .on_begin = check_typed_arguments});
	find_devices();
	gpu = gpu_open(devices[0], NULL);
	burst(&gpu, 2);
	fail_to_allocate();
}

SCENARIO(failures_and_polls)
{
	ze_event_handle_t never = plain_event();

	for (int i = 0; i < 50; i++)
		REQUIRE(zeEventQueryStatus(never) == ZE_RESULT_NOT_READY);
	fail_to_allocate();
	burst(&gpu, 3);
}
