/* OTF2 wants each location's records in the order of time, so a process's slices are held until it ends. */
#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <signal.h>

#include "common/message.h"
#include "tools/analysis/base/sort.h"
#include "tools/analysis/export/messages.h"
#include "tools/analysis/export/otf2/folder.h"
#include "tools/analysis/export/otf2/mpi.h"
#include "tools/analysis/support/progress.h"

enum { EVENT_CHUNK_BYTES = 256 << 10, DEFINITION_CHUNK_BYTES = 4 << 20, DEPTH_LIMIT = 512 };

struct slice {
	uint32_t pid, tid;
	int64_t start, end;
	OTF2_RegionRef region;
	uint32_t call; /* of the exchange, or XT_NO_CALL */
};

/* A process, with tid 0, or a thread. */
struct track {
	uint32_t pid, tid;
};

struct writer {
	OTF2_Archive *archive;
	OTF2_ErrorCode failure; /* the library's first */
	struct xt_otf2_definitions definitions;
	struct xt_table written_ranks;
	uint64_t slice_count, left_out_count;
	bool is_simulated;

	/* Of the process being merged: */
	struct xt_origin origin;
	struct xt_exchange exchange;
	struct xt_table names; /* of strings, by track */
	struct slice *slices;
	size_t count, capacity;
	struct track mpi_thread;
	bool uses_mpi;
};

static OTF2_ErrorCode note_failure(void *context, const char *file, uint64_t line, const char *function,
				   OTF2_ErrorCode code, const char *format, va_list arguments)
{
	struct writer *writer = context;

	(void)file, (void)line, (void)function, (void)format, (void)arguments;
	if (code > OTF2_SUCCESS && !writer->failure)
		writer->failure = code;
	return code;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location, void *caller,
				   bool is_final)
{
	(void)context, (void)type, (void)location, (void)caller, (void)is_final;
	return OTF2_FLUSH;
}

/* The caller frees it. */
static char *name_of(const struct writer *writer, struct track track)
{
	char *const *name = xt_table_find(&writer->names, &track, sizeof track);

	if (name)
		return xt_sprintf("%s", *name);
	return track.tid ? xt_sprintf("thread %" PRIu32, track.tid)
			 : xt_sprintf("%s", xt_origin_label(&writer->origin).text);
}

/* Slices of one track nest. One that outlasts its parent is cut there. */
static void write_slices(OTF2_EvtWriter *events, const struct xt_otf2_calls *calls, const struct slice *first,
			 const struct slice *end)
{
	struct slice open[DEPTH_LIMIT];
	size_t depth = 0;

	for (const struct slice *slice = first;; slice++) {
		while (depth &&
		       (slice == end || open[depth - 1].end <= slice->start || depth == DEPTH_LIMIT)) {
			const struct slice *left = &open[--depth];
			OTF2_TimeStamp time =
				(OTF2_TimeStamp)(slice == end ? left->end : xt_min(left->end, slice->start));

			if (left->call != XT_NO_CALL)
				xt_otf2_end_call(calls, left->call, events, time);
			OTF2_EvtWriter_Leave(events, NULL, time, left->region);
		}
		if (slice == end)
			return;
		open[depth] = *slice;
		open[depth].end = xt_min(slice->end, depth ? open[depth - 1].end : slice->end);
		depth++;
		OTF2_EvtWriter_Enter(events, NULL, (OTF2_TimeStamp)slice->start, slice->region);
		if (slice->call != XT_NO_CALL)
			xt_otf2_begin_call(calls, slice->call, events, (OTF2_TimeStamp)slice->start);
	}
}

static void write_location(struct writer *writer, struct xt_otf2_location location,
			   const struct xt_otf2_calls *calls, const struct slice *first,
			   const struct slice *end)
{
	OTF2_EvtWriter *events =
		writer->failure ? NULL : OTF2_Archive_GetEvtWriter(writer->archive, location.id);

	if (!events)
		return;
	write_slices(events, calls, first, end);
	OTF2_EvtWriter_GetNumberOfEvents(events, &location.event_count);
	OTF2_Archive_CloseEvtWriter(writer->archive, events);
	OTF2_Archive_CloseDefWriter(writer->archive, OTF2_Archive_GetDefWriter(writer->archive, location.id));
	xt_otf2_add_location(&writer->definitions, &location);
}

static int outer_first(const void *a, const void *b)
{
	const struct slice *x = a, *y = b;

	return XT_ORDER(x->pid, y->pid) ?: XT_ORDER(x->tid, y->tid) ?: XT_ORDER(x->start, y->start) ?: XT_ORDER(y->end, x->end);
}

static OTF2_LocationGroupRef add_group(struct writer *writer, uint32_t pid, OTF2_LocationGroupRef creator)
{
	char *name = name_of(writer, (struct track){pid, 0});
	OTF2_LocationGroupRef group =
		xt_otf2_add_group(&writer->definitions, name, writer->origin.host, creator);

	free(name);
	return group;
}

/* A rank is one location, so a second process of that rank gets no MPI records. */
static bool claim_rank(struct writer *writer, int rank)
{
	if (!writer->uses_mpi || rank < 0 || rank >= XT_OTF2_RANK_LIMIT ||
	    xt_table_find(&writer->written_ranks, &rank, sizeof rank))
		return false;
	xt_must(xt_table_get(&writer->written_ranks, &rank, sizeof rank, 0));
	xt_otf2_communicator(&writer->definitions, 0, rank);
	if (writer->exchange.world_size > 0 && writer->exchange.world_size <= XT_OTF2_RANK_LIMIT)
		xt_otf2_communicator(&writer->definitions, 0, writer->exchange.world_size - 1);
	return true;
}

static void write_process(struct writer *writer)
{
	const struct xt_party *party = writer->exchange.parties;
	uint32_t own_pid = writer->origin.header->pid;
	OTF2_LocationGroupRef process = add_group(writer, own_pid, OTF2_UNDEFINED_LOCATION_GROUP),
			      group = process;
	struct slice *end = writer->slices + writer->count;
	bool is_rank = claim_rank(writer, party->rank);
	struct xt_otf2_calls calls;

	xt_exchange_end(&writer->exchange);
	xt_otf2_calls_init(&calls, party, &writer->definitions);
	xt_sort(writer->slices, writer->count, sizeof *writer->slices, outer_first);
	for (struct slice *first = writer->slices, *next = first; first < end; first = next) {
		bool is_of_rank = is_rank && first->pid == writer->mpi_thread.pid &&
				  first->tid == writer->mpi_thread.tid;
		char *name = name_of(writer, (struct track){first->pid, first->tid});

		for (; next < end && next->pid == first->pid && next->tid == first->tid; next++)
			next->call = is_rank ? next->call : XT_NO_CALL;
		if (first == writer->slices || first[-1].pid != first->pid)
			group = first->pid == own_pid ? process : add_group(writer, first->pid, process);
		write_location(writer,
			       (struct xt_otf2_location){
				       is_of_rank ? (uint64_t)party->rank
						  : XT_OTF2_RANK_LIMIT + writer->definitions.location_count,
				       xt_otf2_string(&writer->definitions, xt_text_of_string(name)), group,
				       0},
			       &calls, first, next);
		free(name);
	}
	xt_otf2_calls_free(&calls);
}

static void free_name(void *name)
{
	free(*(char **)name);
}

static void end_process(struct writer *writer)
{
	if (writer->count)
		write_process(writer);
	writer->count = 0;
	writer->uses_mpi = false;
	xt_exchange_free(&writer->exchange);
	xt_table_free(&writer->names, free_name);
	xt_origin_free(&writer->origin);
}

static void add_metadata(struct writer *writer, const struct xt_trace_event *event)
{
	bool is_process = XT_IS(event->name, "process_name");

	if (xt_event_is_header(event)) {
		end_process(writer);
		if (xt_origin_set(&writer->origin, event))
			xt_out_of_memory();
		xt_exchange_begin(&writer->exchange, &writer->origin, 0);
		writer->is_simulated |= writer->origin.is_simulated;
		writer->definitions.realtime_base_ns =
			strcmp(writer->origin.clock, "realtime") == 0 ? writer->origin.base_ns : 0;
	} else if (is_process || XT_IS(event->name, "thread_name")) {
		struct track track = {event->pid, is_process ? 0 : event->tid};
		struct xt_text text = xt_as_text(XT_ARG(event, "name"));
		char **name = xt_must(xt_table_get(&writer->names, &track, sizeof track, sizeof *name));

		free(*name);
		*name = xt_sprintf("%.*s", (int)text.length, text.bytes);
	}
}

/* OTF2 has no paradigm for Level Zero. */
static OTF2_RegionRef region_of(struct writer *writer, const struct xt_trace_event *event)
{
	struct xt_text category = event->category;
	OTF2_Paradigm paradigm = OTF2_PARADIGM_NONE;
	OTF2_RegionRole role = OTF2_REGION_ROLE_FUNCTION;

	if (XT_IS(category, "mpi")) {
		paradigm = OTF2_PARADIGM_MPI;
		role = xt_otf2_role_of_call(event);
	} else if (XT_IS(category, "user_annotation") || XT_IS(category, "gpu_user_annotation")) {
		paradigm = OTF2_PARADIGM_USER;
		role = OTF2_REGION_ROLE_CODE;
	} else if (XT_IS(category, "overhead") || XT_IS(category, "xputrace_gap")) {
		paradigm = OTF2_PARADIGM_MEASUREMENT_SYSTEM;
		role = OTF2_REGION_ROLE_ARTIFICIAL;
	} else if (XT_IS(category, "gpu_memcpy") || XT_IS(category, "gpu_memset")) {
		role = OTF2_REGION_ROLE_DATA_TRANSFER;
	}
	return xt_otf2_region(&writer->definitions, event->name, paradigm, role);
}

static void add_slice(struct writer *writer, const struct xt_trace_event *event)
{
	struct xt_otf2_definitions *definitions = &writer->definitions;
	const struct xt_mpi_call *call = xt_exchange_add(&writer->exchange, event);

	if (XT_IS(event->category, "mpi") && (!writer->uses_mpi || XT_ARG(event, "rank"))) {
		writer->uses_mpi = true;
		writer->mpi_thread = (struct track){event->pid, event->tid};
	}
	XT_RESERVE(writer->slices, writer->capacity, writer->count + 1);
	writer->slices[writer->count++] =
		(struct slice){event->pid,
			       event->tid,
			       event->start,
			       event->end,
			       region_of(writer, event),
			       call ? (uint32_t)(call - writer->exchange.parties->calls) : XT_NO_CALL};
	definitions->first = writer->slice_count++ ? xt_min(definitions->first, event->start) : event->start;
	definitions->last = xt_max(definitions->last, event->end);
}

static int add(void *context, const struct xt_trace_event *event, const struct xt_value_list *others)
{
	struct writer *writer = context;

	(void)others;
	if (event->phase == XT_PHASE_METADATA)
		add_metadata(writer, event);
	else if (event->phase == XT_PHASE_INSTANT && XT_IS(event->category, "mpi"))
		xt_exchange_add(&writer->exchange, event);
	else if (event->phase != XT_PHASE_SLICE)
		writer->left_out_count++;
	else if (!XT_IS(event->category, XT_MESSAGE_CATEGORY))
		add_slice(writer, event);
	return writer->failure ? -EIO : 0;
}

/* Records refer to ranks by their place in a list, so each needs a location. */
static void add_missing_ranks(struct writer *writer)
{
	struct xt_otf2_definitions *definitions = &writer->definitions;

	for (int rank = 0; rank < (int)definitions->rank_count && !writer->failure; rank++) {
		if (xt_table_find(&writer->written_ranks, &rank, sizeof rank))
			continue;

		char *name = xt_sprintf("rank %d, not traced", rank);
		OTF2_LocationGroupRef group =
			xt_otf2_add_group(definitions, name, "", OTF2_UNDEFINED_LOCATION_GROUP);

		write_location(
			writer,
			(struct xt_otf2_location){(uint64_t)rank, definitions->groups[group].name, group, 0},
			NULL, NULL, NULL);
		free(name);
	}
}

static int write_archive(struct writer *writer, const struct xt_plan *plan, struct xt_merge_result *result)
{
	static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
	OTF2_Archive *archive = writer->archive;

	OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
	OTF2_Archive_SetSerialCollectiveCallbacks(archive);
	OTF2_Archive_SetCreator(archive, "xputrace");
	OTF2_Archive_OpenEvtFiles(archive);
	OTF2_Archive_OpenDefFiles(archive);

	int error = xt_merge(plan, (struct xt_sink){add, writer}, false, result);

	end_process(writer);
	if (!error && !writer->slice_count) {
		xt_say("the traces hold no call, range or device work, and an OTF2 archive cannot be empty");
		error = -ENODATA;
	}
	if (error)
		return error;
	add_missing_ranks(writer);
	OTF2_Archive_CloseEvtFiles(archive);
	OTF2_Archive_CloseDefFiles(archive);
	if (writer->is_simulated)
		OTF2_Archive_SetDescription(archive, "Simulated data: these times do not come from a GPU.");
	xt_otf2_write_definitions(&writer->definitions, OTF2_Archive_GetGlobalDefWriter(archive));
	result->event_count = writer->slice_count;
	if (writer->left_out_count)
		xt_say("left out %" PRIu64 " events that are no slice, such as counters and marks",
		       writer->left_out_count);
	return 0;
}

int xt_export_otf2(const struct xt_plan *plan, const struct xt_destination *to,
		   struct xt_merge_result *result)
{
	struct writer writer = {0};
	char *draft = xt_otf2_folder_open(to);

	if (!draft)
		return -EIO;
	signal(SIGXFSZ, SIG_IGN);
	/* OTF2 allocates, clears and frees a chunk for each location. New pages for each would take 3 ms. */
	mallopt(M_MMAP_THRESHOLD, 2 * DEFINITION_CHUNK_BYTES);
	mallopt(M_TRIM_THRESHOLD, 4 * DEFINITION_CHUNK_BYTES);
	OTF2_Error_RegisterCallback(note_failure, &writer);
	writer.archive =
		OTF2_Archive_Open(draft, XT_OTF2_ARCHIVE, OTF2_FILEMODE_WRITE, EVENT_CHUNK_BYTES,
				  DEFINITION_CHUNK_BYTES, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);

	int error = writer.archive ? write_archive(&writer, plan, result) : -EIO;

	OTF2_Archive_Close(writer.archive);
	OTF2_Error_RegisterCallback(NULL, NULL);
	if (writer.failure) {
		xt_progress_clear();
		xt_say("cannot write %s: %s", to->path, OTF2_Error_GetDescription(writer.failure));
		error = -EIO;
	}
	xt_otf2_definitions_free(&writer.definitions);
	xt_table_free(&writer.written_ranks, NULL);
	free(writer.slices);
	return xt_otf2_folder_close(to, draft, error);
}
