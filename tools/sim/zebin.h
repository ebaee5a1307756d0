/* The kernels of a native binary from Intel's compiler: their names and sizes, but not their signatures. */
#pragma once

#include "spirv.h"

bool sim_is_zebin(const void *binary, size_t size);

/* As sim_spirv_read. */
const char *sim_zebin_read(const void *binary, size_t size, struct sim_entry_point **entries,
			   uint32_t *count);
