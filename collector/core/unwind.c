/* libgcc takes over 100 ns for a frame, so each one is remembered with its size. A
 * walk along known frames reads only their return addresses. It starts over with libgcc at the first that is
 * new. */
#include "collector/core/unwind.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unwind.h>

#include "collector/core/libraries.h"
#include "common/hash.h"

enum { TABLE_SIZE = 8192, MOST_KNOWN = TABLE_SIZE / 2, MOST_SAVED_REGISTERS = 6, RBP_IN_DWARF = 6 };

/* A frame's size is fixed unless it has a frame pointer, which then shows whether it is the same again. */
struct xt_known_frame {
	uintptr_t return_address; /* 0 in an unused place */
	uint32_t size;            /* 0 if there is no caller */
	uint8_t saved_rbp; /* how many words below the caller's stack pointer; 0 if it stays in its register
			    */
	bool has_frame_pointer;
};

static struct {
	__typeof__(_Unwind_Backtrace) *walk;
	__typeof__(_Unwind_GetIP) *get_return;
	__typeof__(_Unwind_GetCFA) *get_stack_pointer;
	__typeof__(_Unwind_GetGR) *get_register;
} unwinder;

struct walk {
	struct xt_known_frames *known;
	struct xt_native_frame first, *frames;
	uintptr_t rbp; /* in the latest frame */
	size_t count, room;
};

bool xt_unwind_start(void)
{
	void *library = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL);

	if (!library)
		return false;
	unwinder.get_return = xt_next_dlsym()(library, "_Unwind_GetIP");
	unwinder.get_stack_pointer = xt_next_dlsym()(library, "_Unwind_GetCFA");
	unwinder.get_register = xt_next_dlsym()(library, "_Unwind_GetGR");
	unwinder.walk = xt_next_dlsym()(library, "_Unwind_Backtrace");
	return true;
}

static struct xt_known_frame *place_of(const struct xt_known_frames *known, uintptr_t return_address)
{
	for (size_t i = xt_hash_mix(0, return_address);; i++) {
		struct xt_known_frame *place = &known->table[i % TABLE_SIZE];

		if (!place->return_address || place->return_address == return_address)
			return place;
	}
}

static __attribute__((no_sanitize("address", "thread"))) uintptr_t word_below(uintptr_t address, size_t words)
{
	return *((const uintptr_t *)address - words);
}

static bool is_frame_pointer(uintptr_t rbp, uintptr_t callers_stack_pointer)
{
	return rbp + 2 * sizeof rbp == callers_stack_pointer;
}

/* Returns 0 on meeting a frame that is not known. */
static size_t walk_known(const struct walk *walk)
{
	struct xt_native_frame frame = walk->first;
	uintptr_t rbp = walk->rbp;

	for (size_t count = 1;; count++) {
		const struct xt_known_frame *known = place_of(walk->known, frame.return_address);
		uintptr_t next = frame.stack_pointer + known->size;

		walk->frames[count - 1] = frame;
		if (count == walk->room || (known->return_address && !known->size))
			return count;
		if (!known->return_address || (known->has_frame_pointer && !is_frame_pointer(rbp, next)))
			return 0;
		rbp = known->saved_rbp ? word_below(next, known->saved_rbp) : rbp;
		frame = (struct xt_native_frame){word_below(next, 1), next};
	}
}

static void remember(struct xt_known_frames *known, struct xt_known_frame frame)
{
	struct xt_known_frame *place = place_of(known, frame.return_address);

	known->count += !place->return_address;
	*place = frame;
}

/* Leaves out a signal's frame, whose caller has left no return address, and one that GCC has realigned behind
 * a copy of that address. Where rbp is saved is a guess, which if wrong only makes a later walk start over.
 */
static void learn(const struct walk *walk, struct xt_native_frame caller, uintptr_t callers_rbp)
{
	const struct xt_native_frame *frame = &walk->frames[walk->count - 1];
	size_t size = caller.stack_pointer - frame->stack_pointer, words = size / sizeof callers_rbp;
	struct xt_known_frame known = {frame->return_address, (uint32_t)size, 0,
				       is_frame_pointer(walk->rbp, caller.stack_pointer)};
	uintptr_t above_rbp = walk->rbp + 2 * sizeof callers_rbp;

	if (!words || size > UINT32_MAX || word_below(caller.stack_pointer, 1) != caller.return_address ||
	    (walk->rbp >= frame->stack_pointer && above_rbp > walk->rbp && above_rbp < caller.stack_pointer &&
	     word_below(above_rbp, 1) == caller.return_address))
		return;
	for (size_t word = 2; word <= words && word < 2 + MOST_SAVED_REGISTERS && !known.saved_rbp; word++)
		if (word_below(caller.stack_pointer, word) == callers_rbp)
			known.saved_rbp = (uint8_t)word;
	remember(walk->known, known);
}

/* The unwinder's last frame has no address. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data)
{
	struct walk *walk = data;
	struct xt_native_frame frame = {unwinder.get_return(context), unwinder.get_stack_pointer(context)};

	if (!walk->count && frame.stack_pointer != walk->first.stack_pointer)
		return _URC_NO_REASON;
	if (!frame.return_address)
		return _URC_END_OF_STACK;

	uintptr_t rbp = unwinder.get_register(context, RBP_IN_DWARF);

	if (walk->count)
		learn(walk, frame, rbp);
	walk->rbp = rbp;
	walk->frames[walk->count++] = frame;
	return walk->count < walk->room ? _URC_NO_REASON : _URC_END_OF_STACK;
}

__attribute__((noinline)) size_t xt_unwind(struct xt_known_frames *known, uint64_t unloads,
					   struct xt_native_frame *frames, size_t room)
{
	const uintptr_t *own = __builtin_frame_address(0); /* where the caller's rbp is saved */
	struct walk walk = {
		known,  {(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa()},
		frames, *own,
		0,      room};

	if (!known->table || known->unloads != unloads || known->count + room > MOST_KNOWN) {
		free(known->table);
		*known = (struct xt_known_frames){calloc(TABLE_SIZE, sizeof *known->table), 0, unloads};
	}
	if (!known->table || !unwinder.walk)
		return 0;

	size_t count = walk_known(&walk);

	if (count)
		return count;
	unwinder.walk(add_frame, &walk);
	if (walk.count && walk.count < room)
		remember(known,
			 (struct xt_known_frame){.return_address = frames[walk.count - 1].return_address});
	return walk.count;
}
