/* The calling thread's native frames. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct xt_native_frame {
	uintptr_t return_address;
	uintptr_t stack_pointer; /* as it will be after that return */
};

/* What a thread has learnt from its walks. All zero is nothing. */
struct xt_known_frames {
	struct xt_known_frame *table; /* to be freed */
	size_t count;
	uint64_t unloads;
};

/* Loads the unwinder. Without it there are no frames. */
bool xt_unwind_start(void);

/* From the caller's frame outwards. `unloads` counts the libraries that the process has unloaded. Returns how
 * many frames it has filled in. */
size_t xt_unwind(struct xt_known_frames *known, uint64_t unloads, struct xt_native_frame *frames,
		 size_t room);
