/* The raw records that threads hand to the writer. Times are stamps (common/stamp.h). Records hold no
 * pointers of the tracer's, so that another process can still read them after a crash. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/api.h"
#include "common/metrics/gpu.h"

enum { XT_MAX_TILES = 4 };

/* A place in the region's arena; 0 is none. */
typedef uint32_t xt_ref;

/* The type of a call's record is the function's id, perhaps with XT_RECORD_DETAILED. */
enum xt_record_type {
	XT_RECORD_WORK = XT_FUNCTION_COUNT,
	XT_RECORD_STREAM_END,
	XT_RECORD_OVERHEAD,
	XT_RECORD_COUNTERS, /* these two are in metric_record.h */
	XT_RECORD_STALLS,
	XT_RECORD_RANGE,
	XT_RECORD_RANGE_OPEN,
	XT_RECORD_RANGE_LOSS, /* a header whose `start` is the id of a range, one of whose commands is lost */
	XT_RECORD_MARK,
	XT_RECORD_SOURCE, /* these two are laid out as a range's */
	XT_RECORD_SOURCE_OPEN,
	XT_RECORD_RUNTIME_CALL,
	XT_RECORD_LIST_PART, /* of the thread's next call, and laid out as that; `small` is the function */
	XT_RECORD_POLLS,
	XT_RECORD_POLLS_END,          /* a header alone: the polls so far make a slice of their own */
	XT_RECORD_ANNOUNCED = 0x4000, /* with a function's id: the call is about to be made */
	XT_RECORD_DETAILED = 0x8000,
};

struct xt_record {
	uint16_t words; /* the whole record's size, in units of 8 bytes */
	uint16_t type;
	uint32_t small; /* a plain call's duration; else as the type says */
	int64_t start;
};

static inline const struct xt_record *xt_record_at(const char *at)
{
	return (const struct xt_record *)at;
}

/* Where the record that starts here ends. */
static inline const char *xt_record_after(const char *at)
{
	return at + (size_t)8 * xt_record_at(at)->words;
}

/* A call's record is the header, this if the type says so, the xt_NAME_args, and then one xt_pointee for each
 * followed pointer that is not null, depth first, for as long as there was room. */
struct xt_call_detail {
	int64_t end;
	uint64_t result;
	uint64_t correlation; /* 0 if the call led to no device work */
	union {
		uint32_t command_count; /* with a correlation */
		uint32_t enclosing;     /* of an unsuccessful poll: one more than the function of the recorded
					   call around it, or 0 */
	};
	xt_ref stack; /* an xt_stack, or 0 */
};

enum { XT_POLL_WORDS = 16 };

/* Unsuccessful polls with one function, as the writer folds them. */
struct xt_polls_record {
	struct xt_record header;
	int64_t length, in_calls; /* in stamps; the first has the time before each poll too */
	int64_t away;             /* of that time, what the thread seems to have spent on other work */
	uint64_t count;
	bool is_in_turn; /* with different ones, so their order is not known */
	bool arguments_differ;
	uint64_t first[XT_POLL_WORDS]; /* the record of the first */
};

/* Followed by the elements, padded to 8 bytes, and then by what each of them points to. */
struct xt_pointee {
	uint32_t count;
	uint16_t type; /* of a pNext structure */
	bool was_read;
	bool was_cut;
};

static inline size_t xt_pad(size_t size)
{
	return (size + 7) & ~(size_t)7;
}

/* The record of a range or a mark is the header, this if the type says so, and the terminated name. A range
 * has one when it ends, and an XT_RECORD_RANGE_OPEN before the first command inside it, which gives it an id.
 */
struct xt_range_detail {
	int64_t end;
	uint64_t id, parent;
	uint64_t commands; /* submitted inside it and its children */
	uint64_t tid;      /* 0 for the thread whose buffer this is */
};

/* A call of the runtime under SYCL. */
struct xt_runtime_call_record {
	struct xt_record header;
	int64_t end;
	char texts[]; /* the name, and then the arguments as ".a = 1, .b = {.c = 2}", each terminated */
};

/* In the arena, once for each device that is used. */
struct xt_device_label {
	int32_t index;
	int32_t tile;           /* -1 for a whole card */
	int32_t selected_count; /* of devices, if the user has chosen some; else 0 */
	bool is_sub_device;     /* it shares its index with the other tiles of its card */
	char pci[27];
	char model[256];
	uint8_t uuid[16];
	struct xt_gpu gpu;
};

/* In the arena, once for each distinct name. */
struct xt_kernel_name {
	uint32_t length;
	char text[]; /* as the program gave it, and terminated */
};

enum xt_work_kind { XT_WORK_KERNEL, XT_WORK_COPY, XT_WORK_FILL, XT_WORK_BARRIER };

enum xt_memory_kind {
	XT_MEMORY_PAGEABLE,
	XT_MEMORY_PINNED,
	XT_MEMORY_DEVICE,
	XT_MEMORY_SHARED,
	XT_MEMORY_IMAGE,
	XT_MEMORY_KINDS,
};

enum xt_stream_flag { XT_STREAM_IMMEDIATE = 1, XT_STREAM_IN_ORDER = 2, XT_STREAM_COPY_ENGINE = 4 };

enum xt_compiled { XT_COMPILED_UNKNOWN, XT_COMPILED_AT_RUN_TIME, XT_COMPILED_AHEAD };

struct xt_launch {
	xt_ref name;
	uint32_t grid[3]; /* all 0 if the device supplies it */
	uint16_t block[3];
	uint16_t simd : 7;
	uint16_t register_eights : 7; /* a thread's registers, divided by 8; 0 if not known */
	uint16_t compiled : 2;        /* an xt_compiled */
	uint32_t slm_bytes, private_bytes, spill_bytes;
	uint32_t batch; /* the most kernels that a launch of several holds; 0 for a launch of one */
};

enum xt_mapping { XT_NO_MAPPING, XT_MAP, XT_UNMAP };

struct xt_transfer {
	uint64_t bytes; /* 0 if not known */
	uint8_t from, to, mapping;
};

/* One run of one device command. */
struct xt_work {
	uint64_t id, correlation;
	uint64_t range; /* the innermost around its submission, or 0 */
	int64_t appended, submitted;
	xt_ref device;
	uint32_t stream;
	uint32_t index; /* among the commands of the call that submitted it */
	uint8_t kind, stream_flags;
	bool has_arrow; /* the call that submitted it is in the trace */
	uint8_t metric_outcome : 6;
	bool has_barrier_behind : 1; /* of the tracer's, on a list that would let later work overlap it */
	bool is_serialised : 1;      /* by its query, on a list that would let it overlap others */
	union {
		struct xt_launch launch;
		struct xt_transfer transfer;
	};
};

struct xt_span {
	int64_t start, end;
};

struct xt_metric_value {
	xt_ref name;  /* terminated text in the arena */
	int16_t tile; /* -1 for the value of the whole kernel */
	bool is_real;
	uint8_t plain_length; /* of the name, if that is known to need no escaping; else 0 */
	union {
		uint64_t whole;
		double real;
	};
};

/* Followed by `tile_count` xt_span, `wait_count` ids of the work it waited for, and `metric_count` values. */
struct xt_work_record {
	struct xt_record header;
	int64_t end;
	struct xt_work work;
	uint16_t tile_count, wait_count, metric_count;
};

static inline const struct xt_span *xt_work_record_tiles(const struct xt_work_record *record)
{
	return (const struct xt_span *)(record + 1);
}

static inline const uint64_t *xt_work_record_waits(const struct xt_work_record *record)
{
	return (const uint64_t *)(xt_work_record_tiles(record) + record->tile_count);
}

static inline const struct xt_metric_value *xt_work_record_metrics(const struct xt_work_record *record)
{
	return (const struct xt_metric_value *)(xt_work_record_waits(record) + record->wait_count);
}

/* XT_RECORD_STREAM_END is a header whose `small` is the stream. It follows the stream's last work. */

enum xt_overhead_cause {
	XT_WAITED_FOR_WRITER,
	XT_WAITED_FOR_HARVESTER,
	XT_SET_UP_METRICS,
	XT_RELEASED_EVENTS,
	XT_FLUSHED,
	XT_WAITED_FOR_LOG,
	XT_PAUSED, /* from here on they hold no thread, and tell of pauses */
	XT_PAUSING,
	XT_BEGINNING,
};

/* `small` is the cause. */
struct xt_overhead_record {
	struct xt_record header;
	int64_t end;
};

/* Why a command has no slice. docs/trace-format.md explains each. */
#define XT_LOSSES(X)                                                                                         \
	X(UNFINISHED, "unfinished")                                                                          \
	X(DRIVER_ERROR, "driver_error")                                                                      \
	X(DEVICE_LOST, "device_lost")                                                                        \
	X(BAD_TIMESTAMP, "bad_timestamp")                                                                    \
	X(NO_CLOCK, "no_clock")                                                                              \
	X(EVENT_REUSED, "event_reused")                                                                      \
	X(UNKNOWN_HANDLE, "unknown_handle")                                                                  \
	X(MUTABLE_EVENT, "mutable_event")                                                                    \
	X(REPLAY_OVERLAP, "replay_overlap")                                                                  \
	X(INSIDE_GRAPH, "inside_graph")                                                                      \
	X(OUT_OF_MEMORY, "out_of_memory")                                                                    \
	X(NOT_KEPT, "not_kept")                                                                              \
	X(OUTPUT_FAILED, "output_failed")                                                                    \
	X(AFTER_LAST_UPDATE, "after_last_update")

enum xt_loss {
	XT_NOT_LOST,
#define XT_LOSS_ENUMERATOR(name, text) XT_LOST_##name,
	XT_LOSSES(XT_LOSS_ENUMERATOR)
#undef XT_LOSS_ENUMERATOR
		XT_LOSS_COUNT
};
