/* MPI hands out the same few handles again and again, so a handle keeps its record for good, and no lock is
 * taken. Only the thread that holds a request touches its record. */
#include "collector/mpi/requests.h"

#include "collector/core/modes.h"
#include "collector/mpi/communicators.h"
#include "common/handle_map.h"
#include "common/inlining.h"
#include "common/process_state.h"

/* The most of a list that one record holds. The rest of a chunk is for its head and an overhead record. */
enum { PART_BYTES = 32000 };
_Static_assert(PART_BYTES + 256 <= XT_CHUNK_BYTES, "a part fits into a chunk");

/* One start of a request. */
struct run {
	int64_t id; /* 0 if there is none */
	const struct xt_mpi_group *peers;
	bool receives, may_be_cancelled;
};

struct request {
	struct xt_handle handle;
	struct run run;
	bool is_persistent;
	struct xt_mpi_facts next_start;
};

/* A finished request's handle may be another thread's before the call returns, so each run is taken out of
 * its record beforehand, and put back if it goes on. */
struct taken {
	struct request *request;
	xt_mpi_handle handle;
	struct run run;
};

static struct xt_handle_map requests XT_PROCESS_STATE;

static struct request *find(xt_mpi_handle handle)
{
	return handle == xt_mpi.no_request ? NULL : xt_handle_map_find(&requests, (const void *)handle);
}

static struct request *find_or_add(xt_mpi_handle handle)
{
	struct request *request = find(handle);

	if (!request && handle != xt_mpi.no_request &&
	    (request = xt_handle_map_claim(&requests, sizeof *request)))
		xt_handle_map_publish(&requests, request, (const void *)handle);
	return request;
}

/* A shared handle has a record too, which stays empty, because a search in vain takes a lock. */
void xt_mpi_request_add(struct xt_call *call)
{
	struct xt_mpi_call *mpi = call->args;
	struct xt_mpi_facts *facts = &mpi->facts;
	xt_mpi_handle handle = xt_mpi_handle_at(xt_mpi_pointer(mpi, XT_MPI_REQUEST), 0);
	struct request *request = find_or_add(handle);

	if (!xt_mpi_is(mpi, XT_MPI_PERSISTENT))
		facts->request = (int64_t)xt_thread_next_id(call->thread);
	if (!request || xt_mpi_is_shared_request(handle))
		return;
	request->is_persistent = xt_mpi_is(mpi, XT_MPI_PERSISTENT);
	request->run = (struct run){.id = request->is_persistent ? 0 : facts->request,
				    .peers = mpi->communicator ? mpi->communicator->peers : NULL,
				    .receives = facts->operation == XT_MPI_RECEIVE};
	if (!request->is_persistent)
		return;
	request->next_start = *facts;
	/* Ranks may start persistent collectives in any order, so each is counted by itself. */
	if (facts->sequence != XT_MPI_NONE) {
		request->next_start.communicator = facts->new_communicator = xt_mpi_derive_id(facts);
		request->next_start.sequence = 0;
	}
}

void xt_mpi_request_forget(const void *at)
{
	struct request *request = at ? find(xt_mpi_handle_at(at, 0)) : NULL;

	if (request && (request->is_persistent || request->run.id)) {
		request->is_persistent = false;
		request->run.id = 0;
	}
}

void xt_mpi_request_cancel(const void *at)
{
	struct request *request = at ? find(xt_mpi_handle_at(at, 0)) : NULL;

	if (request && request->run.id)
		request->run.may_be_cancelled = true;
}

static size_t count_of(const struct xt_mpi_call *mpi)
{
	int count = xt_mpi_has(mpi, XT_MPI_COUNT) ? xt_mpi_int(mpi, XT_MPI_COUNT) : 1;

	return count > 0 && xt_mpi_pointer(mpi, XT_MPI_REQUESTS) ? (size_t)count : 0;
}

/* Records a long list from its start on, until the call's own record has room for what is left of it. */
static XT_RARE void record_parts(struct xt_call *call, uint32_t item_size)
{
	struct xt_mpi_starts *list = &((struct xt_mpi_call *)call->args)->starts;
	struct xt_buffer *buffer = &call->thread->buffer;
	uint32_t most = PART_BYTES / item_size;
	size_t size = sizeof(struct xt_record) + sizeof *list + sizeof(struct xt_pointee) + PART_BYTES;

	if (call->mode & XT_MODE_UNRECORDED)
		return;
	for (uint32_t listed = most; list->length > most && xt_buffer_reserve(buffer, size); listed += most) {
		struct xt_record head = {
			.type = XT_RECORD_LIST_PART, .small = call->function, .start = xt_stamp()};
		struct xt_mpi_starts part = {most, XT_MPI_NONE, list->started};
		char *args = mempcpy(buffer->at, &head, sizeof head);
		struct xt_capture capture = {
			.at = mempcpy(args, &part, sizeof part), .end = buffer->end, .succeeded = true};

		xt_capture_call(&capture, call->function, args);
		xt_buffer_commit(buffer, (size_t)(capture.at - buffer->at));
		*list = (struct xt_mpi_starts){list->length - most, (int32_t)listed,
					       (void *)((char *)list->started + (size_t)most * item_size)};
	}
}

/* Open MPI may give a persistent send a new handle as it starts it, so each is taken out of its record too.
 */
uint32_t xt_mpi_requests_start(struct xt_call *call)
{
	struct xt_mpi_call *mpi = call->args;
	const void *handles = xt_mpi_pointer(mpi, XT_MPI_REQUESTS);
	size_t count = count_of(mpi);
	struct xt_mpi_facts *started =
		xt_thread_scratch(call->thread, count * (sizeof *started + sizeof(struct taken)));

	if (!started)
		return xt_call_forward(call);

	struct taken *taken = (struct taken *)(started + count);

	for (size_t i = 0; i < count; i++) {
		struct request *request = find(xt_mpi_handle_at(handles, i));

		taken[i].request = request && request->is_persistent ? request : NULL;
		if (taken[i].request) {
			taken[i].run = request->run;
			started[i] = request->next_start;
			request->is_persistent = false;
		}
	}

	uint32_t result = xt_call_forward(call);

	mpi->starts.started = started;
	for (size_t i = 0; i < count; i++) {
		struct request *request = taken[i].request ? find_or_add(xt_mpi_handle_at(handles, i)) : NULL;

		if (!request)
			continue;
		request->is_persistent = true;
		request->next_start = started[i];
		request->run = taken[i].run;
		if (result)
			continue;
		request->next_start.sequence += started[i].sequence != XT_MPI_NONE;
		request->run.id = started[i].request = (int64_t)xt_thread_next_id(call->thread);
		request->run.may_be_cancelled = false;
		started[mpi->starts.length++] = started[i];
	}
	if (XT_SELDOM(mpi->starts.length > PART_BYTES / sizeof *started))
		record_parts(call, sizeof *started);
	return result;
}

/* Returns whether any of them needs its status. */
static bool take(const void *handles, size_t count, struct taken *taken)
{
	bool needs_status = false;

	for (size_t i = 0; i < count; i++) {
		xt_mpi_handle handle = xt_mpi_handle_at(handles, i);
		struct request *request = find(handle);

		taken[i].run.id = 0;
		if (!request || !request->run.id)
			continue;
		taken[i] = (struct taken){request, handle, request->run};
		request->run.id = 0;
		needs_status |= taken[i].run.receives || taken[i].run.may_be_cancelled;
	}
	return needs_status;
}

static struct xt_mpi_completion complete(struct run *run, const void *statuses, size_t index)
{
	struct xt_mpi_completion completion = {run->id, XT_MPI_NONE, XT_MPI_NONE, XT_MPI_NONE, XT_MPI_NONE};

	run->id = 0;
	if (!run->receives && !run->may_be_cancelled)
		return completion;

	struct xt_mpi_message message = xt_mpi_read_status(statuses, index);

	if (message.is_cancelled) {
		completion.cancelled = true;
	} else if (run->receives) {
		completion.peer = xt_mpi_world_rank(run->peers, message.source);
		completion.tag = message.tag < 0 ? XT_MPI_NONE : message.tag;
		completion.bytes = message.bytes;
	}
	return completion;
}

static void list_finished(struct xt_call *call, struct taken *taken, size_t count)
{
	struct xt_mpi_call *mpi = call->args;
	const int *flag = xt_mpi_pointer(mpi, XT_MPI_FLAG), *indices = xt_mpi_pointer(mpi, XT_MPI_INDICES),
		  *how_many = xt_mpi_pointer(mpi, XT_MPI_FINISHED);
	int finished = flag && !*flag ? 0 : how_many ? *how_many : indices ? 1 : (int)count;

	call->is_in_vain = xt_mpi_is(mpi, XT_MPI_POLLS) && (flag ? !*flag : !finished);
	for (int i = 0; i < finished; i++) {
		size_t which = (size_t)(indices ? indices[i] : i);

		if (which < count && taken[which].run.id)
			mpi->completions.completed[mpi->completions.length++] =
				complete(&taken[which].run, xt_mpi_pointer(mpi, XT_MPI_STATUS), (size_t)i);
	}
}

uint32_t xt_mpi_requests_finish(struct xt_call *call)
{
	struct xt_mpi_call *mpi = call->args;
	const void *handles = xt_mpi_pointer(mpi, XT_MPI_REQUESTS);
	uintptr_t *statuses = &mpi->words[mpi->signature->places[XT_MPI_STATUS]];
	size_t count = count_of(mpi);
	struct xt_mpi_completion *completed =
		xt_thread_scratch(call->thread, count * (sizeof *completed + sizeof(struct taken) +
							 sizeof(struct xt_mpi_status)));

	if (!completed)
		return xt_call_forward(call);

	struct taken *taken = (struct taken *)(completed + count);

	if (take(handles, count, taken) && *statuses == xt_mpi.no_status)
		*statuses = (uintptr_t)(taken + count);

	uint32_t result = xt_call_forward(call);

	mpi->completions.completed = completed;
	if (!result)
		list_finished(call, taken, count);
	for (size_t i = 0; i < count; i++)
		if (taken[i].run.id && xt_mpi_handle_at(handles, i) == taken[i].handle)
			taken[i].request->run.id = taken[i].run.id;
	if (XT_SELDOM(mpi->completions.length > PART_BYTES / sizeof *completed))
		record_parts(call, sizeof *completed);
	return result;
}
