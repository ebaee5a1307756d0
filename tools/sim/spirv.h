/* What the driver needs to know of a SPIR-V module: its kernels and their signatures. */
#pragma once

#include "core.h"

struct sim_entry_point {
	const char *name; /* points into the module's words */
	uint32_t function_id;
	uint32_t argument_count;
	uint64_t local_arguments; /* one bit for each of the first 64 arguments that points to local memory */
	ze_group_size_t required_size; /* zero if any will do */
	uint32_t required_simd;        /* likewise */
	bool prints;                   /* its own function calls printf */
	uint64_t code_size;            /* known only in a native binary */
};

/* Returns NULL and an array that the caller frees, or a sentence on what is wrong with the module. */
const char *sim_spirv_read(const uint32_t *words, size_t size, struct sim_entry_point **entries,
			   uint32_t *count);
