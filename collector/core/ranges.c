#include "collector/core/ranges.h"

#include <errno.h>
#include <unistd.h>

#include "collector/core/capture.h"
#include "collector/core/modes.h"
#include "collector/core/settings.h"
#include "common/grow.h"
#include "common/inlining.h"
#include "common/libc.h"
#include "common/message.h"
#include "common/process_state.h"
#include "common/stamp.h"
#include "common/text.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Perfetto draws 512 levels. */
enum { MAX_DEPTH = 400, MAX_NAME = 4096, MAX_EARLY_BYTES = 4 << 20 };

struct range {
	int64_t start;
	uint64_t id; /* 0 until it holds device work */
	uint64_t commands, owner;
	uint32_t name_at, name_size; /* the name is terminated, and padded to 8 bytes */
	bool began_recorded, captures;
};

struct xt_ranges {
	uint32_t depth, too_deep, tid;
	char *names;
	size_t names_capacity;
	struct range open[MAX_DEPTH];
};

_Thread_local struct xt_ranges *xt_own_ranges;

static pthread_key_t key;

/* The records of ranges that ended before the first traced call, which may never come. */
static struct {
	pthread_mutex_t lock;
	bool is_handed_over;
	char *records;
	size_t size, capacity, dropped;
} early XT_PROCESS_STATE;

static void on_thread_end(void *ranges)
{
	xt_ranges_end();
	xt_own_ranges = NULL;
	free(((struct xt_ranges *)ranges)->names);
	free(ranges);
}

static void create_key(void)
{
	pthread_key_create(&key, on_thread_end);
	xt_threads_call_at_end(xt_ranges_end);
}

static XT_APART struct xt_ranges *create_ranges(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int saved_errno = errno;

	xt_own_ranges = calloc(1, sizeof *xt_own_ranges);
	if (xt_own_ranges) {
		xt_own_ranges->tid = (uint32_t)xt_thread_id();
		pthread_once(&once, create_key);
		pthread_setspecific(key, xt_own_ranges);
	}
	errno = saved_errno;
	return xt_own_ranges;
}

ALWAYS_INLINE size_t write_record(char *at, uint16_t type, const struct range *range,
				  const struct xt_range_detail *detail)
{
	struct xt_record *record = (struct xt_record *)at;
	uint64_t duration = (uint64_t)(detail->end - range->start);

	*record = (struct xt_record){.type = type, .small = (uint32_t)duration, .start = range->start};
	at += sizeof *record;
	if (detail->id || detail->tid || duration > UINT32_MAX) {
		record->type |= XT_RECORD_DETAILED;
		at = mempcpy(at, detail, sizeof *detail);
	}
	xt_copy_words(at, xt_own_ranges->names + range->name_at, range->name_size / 8);
	return (size_t)(at + range->name_size - (char *)record);
}

static size_t record_room(const struct range *range)
{
	return sizeof(struct xt_record) + sizeof(struct xt_range_detail) + range->name_size;
}

/* Returns false if tracing has started meanwhile. */
static bool keep_early(uint16_t type, const struct range *range, int64_t end)
{
	pthread_mutex_lock(&early.lock);

	bool is_early = !early.is_handed_over;

	if (is_early && early.size < MAX_EARLY_BYTES &&
	    XT_GROW(early.records, early.capacity, early.size + record_room(range))) {
		struct xt_record *record = (struct xt_record *)(early.records + early.size);

		record->words = (uint16_t)(write_record((char *)record, type, range,
							&(struct xt_range_detail){
								.end = end, .tid = xt_own_ranges->tid}) /
					   8);
		early.size += (size_t)8 * record->words;
	} else {
		early.dropped += is_early;
	}
	pthread_mutex_unlock(&early.lock);
	return is_early;
}

void xt_ranges_hand_over_early(struct xt_thread *thread)
{
	pthread_mutex_lock(&early.lock);
	early.is_handed_over = true;
	for (size_t at = 0, size; at < early.size; at += size) {
		size = (size_t)8 * ((const struct xt_record *)(early.records + at))->words;

		void *room = xt_buffer_reserve(&thread->buffer, size);

		if (room) {
			memcpy(room, early.records + at, size);
			xt_buffer_commit(&thread->buffer, size);
		}
	}
	if (early.dropped)
		xt_warn("%zu ranges that ended before the first Level Zero call did not fit into %d MB, and "
			"are left out",
			early.dropped, MAX_EARLY_BYTES >> 20);
	free(early.records);
	early.records = NULL;
	early.size = early.dropped = 0;
	pthread_mutex_unlock(&early.lock);
}

ALWAYS_INLINE void record(uint16_t type, const struct range *range, const struct xt_range_detail *detail)
{
	struct xt_thread *thread = xt_self ?: xt_self_aside;

	if (!thread && (keep_early(type, range, detail->end) || !(thread = xt_thread_attach())))
		return;

	char *room = xt_buffer_reserve(&thread->buffer, record_room(range));

	if (!room)
		return;
	__builtin_prefetch(room + 256, 1);
	xt_buffer_commit(&thread->buffer, write_record(room, type, range, detail));
}

/* Fills in the range above the open ones. A name that is cut ends in "...". */
ALWAYS_INLINE struct range *stage(const char *name)
{
	struct xt_ranges *ranges = xt_own_ranges ? xt_own_ranges : create_ranges();

	if (!ranges)
		return NULL;
	if (!name)
		name = "";

	struct range *range = &ranges->open[ranges->depth];
	size_t length = strnlen(name, MAX_NAME), size = xt_pad(length + 1);
	size_t at = ranges->depth ? range[-1].name_at + range[-1].name_size : 0;

	if (ranges->too_deep || ranges->depth == MAX_DEPTH ||
	    !XT_GROW(ranges->names, ranges->names_capacity, at + size))
		return NULL;
	memset(ranges->names + at + size - 8, 0, 8);
	memcpy(ranges->names + at, name, length);
	if (length == MAX_NAME)
		memset(ranges->names + at + length - 3, '.', 3);
	range->name_at = (uint32_t)at;
	range->name_size = (uint32_t)size;
	return range;
}

static void begin(struct range *range)
{
	xt_end_polls();
	range->id = range->commands = 0;
	range->began_recorded = !atomic_load_explicit(&xt_is_idle, memory_order_relaxed);
	range->start = xt_stamp();
}

void xt_range_push(const char *name, uint64_t owner)
{
	struct range *range = stage(name);

	if (!range) {
		if (xt_own_ranges && owner != XT_OWNER_SOURCE && !xt_own_ranges->too_deep++)
			xt_warn("ranges are nested more than %d deep, and the deeper ones are left out; is a "
				"pop missing?",
				MAX_DEPTH);
		return;
	}
	xt_own_ranges->depth++;
	range->owner = owner;
	range->captures =
		xt_settings.capture_range && name && xt_equal_ignoring_case(name, xt_settings.capture_range);
	if (range->captures)
		xt_modes_count_capture(1);
	begin(range);
}

ALWAYS_INLINE void finish(struct xt_ranges *ranges, struct range *range)
{
	bool is_source = range->owner == XT_OWNER_SOURCE;

	if (range->id || (!is_source && (range->began_recorded ||
					 !atomic_load_explicit(&xt_is_idle, memory_order_relaxed))))
		record(is_source ? XT_RECORD_SOURCE : XT_RECORD_RANGE, range,
		       &(struct xt_range_detail){
			       .end = xt_stamp(), .id = range->id, .commands = range->commands});
	if (range > ranges->open)
		range[-1].commands += range->commands;
}

static XT_APART void pop_from_below(struct xt_ranges *ranges, uint64_t owner)
{
	uint32_t depth = ranges->depth;

	while (depth && ranges->open[depth - 1].owner != owner)
		depth--;
	if (!depth)
		return;

	struct range *place = &ranges->open[depth - 1], ended = *place;

	for (uint32_t i = ranges->depth; i >= depth; i--)
		finish(ranges, &ranges->open[i - 1]);
	for (ranges->depth--; place < ranges->open + ranges->depth; place++) {
		*place = place[1];
		place->name_at -= ended.name_size;
		memmove(ranges->names + place->name_at, ranges->names + place->name_at + ended.name_size,
			place->name_size);
		begin(place);
	}
	if (ended.captures)
		xt_modes_count_capture(-1);
}

void xt_range_pop(uint64_t owner)
{
	struct xt_ranges *ranges = xt_own_ranges;

	if (!ranges)
		return;
	if (ranges->too_deep) {
		ranges->too_deep -= owner != XT_OWNER_SOURCE;
		return;
	}
	if (!ranges->depth || ranges->open[ranges->depth - 1].owner != owner) {
		pop_from_below(ranges, owner);
		return;
	}

	struct range *range = &ranges->open[--ranges->depth];

	finish(ranges, range);
	if (range->captures)
		xt_modes_count_capture(-1);
}

void xt_range_mark(const char *name)
{
	struct range *range = xt_is_idle ? NULL : stage(name);

	if (!range)
		return;
	range->start = xt_stamp();
	record(XT_RECORD_MARK, range, &(struct xt_range_detail){.end = range->start});
}

void xt_ranges_end(void)
{
	struct xt_ranges *ranges = xt_own_ranges;

	if (!ranges)
		return;
	for (ranges->too_deep = 0; ranges->depth;)
		xt_range_pop(ranges->open[ranges->depth - 1].owner);
}

uint64_t xt_ranges_declare(void)
{
	struct range *open = xt_own_ranges->open;
	uint32_t depth = xt_own_ranges->depth, first = depth;

	while (first && !open[first - 1].id)
		first--;
	for (uint32_t i = first; i < depth; i++) {
		open[i].id = xt_new_ids(1);
		record(open[i].owner == XT_OWNER_SOURCE ? XT_RECORD_SOURCE_OPEN : XT_RECORD_RANGE_OPEN,
		       &open[i],
		       &(struct xt_range_detail){
			       .end = open[i].start, .id = open[i].id, .parent = i ? open[i - 1].id : 0});
	}
	return depth ? open[depth - 1].id : 0;
}

void xt_range_count_commands(uint32_t count)
{
	if (XT_SELDOM(xt_own_ranges) && xt_own_ranges->depth)
		xt_own_ranges->open[xt_own_ranges->depth - 1].commands += count;
}

void xt_ranges_after_fork(void)
{
	struct xt_ranges *ranges = xt_own_ranges;
	int captures = 0;

	for (uint32_t i = 0; ranges && i < ranges->depth; i++) {
		begin(&ranges->open[i]);
		captures += ranges->open[i].captures;
	}
	xt_modes_after_fork(captures);
	if (ranges)
		ranges->tid = (uint32_t)xt_thread_id();
}
