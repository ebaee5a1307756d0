/* libgcc takes over 100 ns for a frame, so each one is remembered with its size. A
 * walk along known frames reads only their return addresses. It starts over with libgcc at the first that is
 * new. */
#include "collector/core/unwind.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unwind.h>

#include "collector/core/libraries.h"
#include "common/hash.h"

enum { TABLE_SIZE = 8192, MOST_KNOWN = TABLE_SIZE / 2 };

/* In place of a frame's size. */
enum { UNKNOWN, OUTERMOST, VARIES };

/* A return address has an entry for each stack pointer that it was met with, and one without a stack pointer
 * that has its frame's size. So a function whose frame has no fixed size gets walks that show that. */
struct xt_known_frame {
	struct xt_native_frame frame;
	size_t size;
};

static struct {
	__typeof__(_Unwind_Backtrace) *walk;
	__typeof__(_Unwind_GetIP) *get_return;
	__typeof__(_Unwind_GetCFA) *get_stack_pointer;
} unwinder;

struct walk {
	struct xt_native_frame first, *frames;
	size_t count, room;
};

bool xt_unwind_start(void)
{
	void *library = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL);

	if (!library)
		return false;
	unwinder.get_return = xt_next_dlsym()(library, "_Unwind_GetIP");
	unwinder.get_stack_pointer = xt_next_dlsym()(library, "_Unwind_GetCFA");
	unwinder.walk = xt_next_dlsym()(library, "_Unwind_Backtrace");
	return true;
}

static struct xt_known_frame *place_of(const struct xt_known_frames *known, struct xt_native_frame frame)
{
	for (size_t i = xt_hash_mix(frame.return_address << 16, frame.stack_pointer);; i++) {
		struct xt_known_frame *place = &known->table[i % TABLE_SIZE];

		if (!place->size || (place->frame.return_address == frame.return_address &&
				     place->frame.stack_pointer == frame.stack_pointer))
			return place;
	}
}

static __attribute__((no_sanitize("address", "thread"))) struct xt_native_frame
frame_at(uintptr_t stack_pointer)
{
	return (struct xt_native_frame){((const uintptr_t *)stack_pointer)[-1], stack_pointer};
}

/* Returns 0 on meeting a frame that is not known. */
static size_t walk_known(const struct xt_known_frames *known, const struct walk *walk)
{
	struct xt_native_frame frame = walk->first;

	for (size_t count = 1;; count++) {
		walk->frames[count - 1] = frame;

		size_t size = place_of(known, (struct xt_native_frame){frame.return_address, 0})->size;

		if (count == walk->room || size == OUTERMOST)
			return count;
		if (size <= VARIES || !place_of(known, frame)->size)
			return 0;
		frame = frame_at(frame.stack_pointer + size);
	}
}

/* The unwinder's last frame has no address. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data)
{
	struct walk *walk = data;
	struct xt_native_frame frame = {unwinder.get_return(context), unwinder.get_stack_pointer(context)};

	if (!walk->count && frame.stack_pointer != walk->first.stack_pointer)
		return _URC_NO_REASON;
	if (frame.return_address)
		walk->frames[walk->count++] = frame;
	return frame.return_address && walk->count < walk->room ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void remember(struct xt_known_frames *known, struct xt_native_frame frame, size_t size)
{
	struct xt_known_frame *place = place_of(known, frame);

	known->count += !place->size;
	*place = (struct xt_known_frame){frame, place->size && place->size != size ? VARIES : size};
}

/* Not beyond a signal handler, below whose frame the interrupted code has left no return address. */
static void learn(struct xt_known_frames *known, const struct walk *walk)
{
	const struct xt_native_frame *end = walk->frames + walk->count;

	for (const struct xt_native_frame *frame = walk->frames; frame < end; frame++) {
		if (frame + 1 == end ? walk->count == walk->room
				     : frame[1].stack_pointer <= frame->stack_pointer ||
					       frame_at(frame[1].stack_pointer).return_address !=
						       frame[1].return_address)
			return;

		size_t size = frame + 1 == end ? OUTERMOST : frame[1].stack_pointer - frame->stack_pointer;

		remember(known, *frame, size);
		remember(known, (struct xt_native_frame){frame->return_address, 0}, size);
	}
}

__attribute__((noinline)) size_t xt_unwind(struct xt_known_frames *known, uint64_t unloads,
					   struct xt_native_frame *frames, size_t room)
{
	struct walk walk = {frame_at((uintptr_t)__builtin_dwarf_cfa()), frames, 0, room};

	if (!known->table || known->unloads != unloads || known->count + 2 * room > MOST_KNOWN) {
		free(known->table);
		*known = (struct xt_known_frames){calloc(TABLE_SIZE, sizeof *known->table), 0, unloads};
	}

	size_t count = known->table ? walk_known(known, &walk) : 0;

	if (count || !unwinder.walk)
		return count;
	unwinder.walk(add_frame, &walk);
	if (known->table)
		learn(known, &walk);
	return walk.count;
}
