/* Where the kernels' instructions lie on the device. Kernels of one name share a place, and a place is given
 * to another kernel once the last module that has the name is destroyed. */
#pragma once

#include "kernel.h"

struct sim_code {
	uint64_t address, size;
};

void sim_code_load(const struct sim_module *module);
void sim_code_unload(const struct sim_module *module);

/* Empty if no loaded kernel has this code. */
struct sim_code sim_code_find(uint32_t code);
