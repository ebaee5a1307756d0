/* The tracer's reader of Python's frames on its own, for a benchmark to call through ctypes. */
#include <dlfcn.h>

#include "collector/core/libraries.h"
#include "collector/core/python.h"
#include "common/text.h"

xt_dlsym_fn *xt_next_dlsym(void)
{
	return dlsym;
}

size_t read_frames(int times);

/* Does what Python's frames add to taking a known stack. Returns how many there are. */
__attribute__((visibility("default"))) size_t read_frames(int times)
{
	struct xt_python_frame frames[64];
	size_t count = 0;

	for (uint64_t hash = 0; times--;) {
		xt_python_find(1);
		count = xt_python_frames(frames, XT_COUNT(frames), &hash);
	}
	return count;
}
