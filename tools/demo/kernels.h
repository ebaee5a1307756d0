/* The demo's kernels, assembled into a SPIR-V module at run time so that building needs no GPU compiler.
 *
 * Each takes (global float *y, global const float *x, float a) and updates the element of y at its linear
 * global id. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum demo_kernel {
	DEMO_SAXPY, /* y = a * x + y */
	DEMO_SCALE, /* y = a * y */
	DEMO_RELAX, /* y = y + a * (x - y) */
	DEMO_DAMP,  /* y = y - a * y * y, under a C++ name */
	DEMO_KERNEL_COUNT
};

extern const char *const demo_kernel_names[DEMO_KERNEL_COUNT];

struct demo_module {
	uint32_t words[1024];
	size_t count;
};

void demo_module_assemble(struct demo_module *module);
