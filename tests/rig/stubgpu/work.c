/* Kernels, copies and fills. Kernels take time and write their timestamps, but their instructions are not
 * executed. */
#include "engine.h"

#include <string.h>

/* A kernel's payload starts in the walker, if inlined, and goes on in the heap. */
static uint64_t payload(struct queue *q, const uint32_t *w, unsigned length, unsigned index)
{
	unsigned inlined = bits(w[4], 25, 25) ? 4 : 0;
	if (index < inlined)
		return quad(w + length - 8 + 2 * index);
	const uint64_t *word = vm_find(q->vm, q->general_state + (w[3] & ~63u) + 8ull * (index - inlined));
	return word ? *word : 0;
}

/* The one kernel that is carried out: the driver's own, behind
 * zeCommandListAppendQueryKernelTimestamps. Its first argument gives it away. */
struct event_source {
	uint64_t address, packets, dwords;
};

static bool is_timestamp_query(struct queue *q, uint64_t first_argument)
{
	const struct event_source *source = first_argument % 64 ? NULL : vm_find(q->vm, first_argument);
	return source && source->dwords * 4 == model->stamp_bytes && source->packets - 1 < 64 &&
	       vm_find(q->vm, source->address);
}

static void copy_timestamps(struct queue *q, const uint32_t *w, unsigned length)
{
	uint64_t count = w[7] * (payload(q, w, length, 1) >> 32), offsets = payload(q, w, length, 5);
	const struct event_source *source = vm_resolve(q->vm, payload(q, w, length, 3));
	unsigned bytes = model->stamp_bytes;
	for (uint64_t i = 0; i < count; i++, source++) {
		uint64_t start = ~0ull, end = 0;
		for (uint64_t packet = 0; packet < source->packets; packet++) {
			uint64_t from = 0, to = 0;
			memcpy(&from, vm_resolve(q->vm, source->address + (4 * packet + 1) * bytes), bytes);
			memcpy(&to, vm_resolve(q->vm, source->address + (4 * packet + 3) * bytes), bytes);
			start = from < start ? from : start;
			end = to > end ? to : end;
		}
		uint64_t at = payload(q, w, length, 4) + (offsets > 1 ? load(q, offsets + 8 * i) : 32 * i);
		for (unsigned field = 0; field < 4; field++)
			store(q, at + 8 * field, field % 2 ? end : start, 8);
	}
}

enum step run_walker(struct queue *q, const uint32_t *w, unsigned length)
{
	uint64_t groups = (uint64_t)w[7] * w[8] * w[9];
	bool query = is_timestamp_query(q, payload(q, w, length, 3));
	if (!spend(q, query ? "query" : "kernel", w[length - 21], groups, groups * ns_per_group))
		return BLOCKED;
	if (query)
		copy_timestamps(q, w, length);
	const uint32_t *sync = w + length - 13;
	bool partitioned = bits(w[0], 9, 9);
	uint64_t start = gpu_ticks(q->card, q->started), end = gpu_ticks(q->card, q->busy_until);
	end += end == start; /* On hardware a kernel lasts at least one tick. */
	unsigned bytes = model->stamp_bytes;
	if (bits(sync[0], 0, 1) == 1) {
		store(q, target(q, sync + 1, partitioned), quad(sync + 3), 8);
	} else if (bits(sync[0], 0, 1) == 3) {
		uint64_t at = quad(sync + 1) + (partitioned ? *slot(q, PARTITION_ID) * 4 * bytes : 0);
		/* Context start, global start, context end, global end; context end signals the event. */
		store(q, at, start, bytes);
		store(q, at + bytes, start, bytes);
		store(q, at + 3 * bytes, end, bytes);
		store(q, at + 2 * bytes, end, bytes);
	}
	q->busy_until = 0;
	return NEXT;
}

enum step run_blit(struct queue *q, const uint32_t *w)
{
	bool is_copy = bits(w[0], 22, 28) == 0x5a, is_set = bits(w[0], 22, 28) == 0x5b;
	uint64_t width = w[1] + 1ull, rows = bits(w[0], 17, 18) ? w[2] + 1ull : 1;
	if (!is_copy && !is_set)
		return NEXT;
	if (!spend(q, is_copy ? "copy" : "fill", 0, width * rows, 1000 + width * rows / 16))
		return BLOCKED;
	for (uint64_t row = 0; row < rows; row++)
		for (uint64_t done = 0, piece; done < width; done += piece) {
			uint64_t to =
				(is_copy ? quad(w + 7) + row * (w[4] + 1) : quad(w + 4) + row * (w[3] + 1)) +
				done;
			uint64_t from = is_copy ? quad(w + 5) + row * (w[3] + 1) + done : to;
			piece = 4096 - (to % 4096 > from % 4096 ? to % 4096 : from % 4096);
			piece = piece < width - done ? piece : width - done;
			if (is_copy)
				memmove(vm_resolve(q->vm, to), vm_resolve(q->vm, from), piece);
			else
				memset(vm_resolve(q->vm, to), (int)(w[6] >> 24), piece);
		}
	q->busy_until = 0;
	return NEXT;
}
