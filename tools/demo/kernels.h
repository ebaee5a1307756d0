/* The demo's kernels, written in SPIR-V assembly so that building needs no GPU compiler.
 *
 * Each takes (global float *y, global const float *x, float a) and updates the element of y at its linear
 * global id. */
#pragma once

#include <level_zero/ze_api.h>

enum demo_kernel {
	DEMO_SAXPY, /* y = a * x + y */
	DEMO_SCALE, /* y = a * y */
	DEMO_RELAX, /* y = y + a * (x - y) */
	DEMO_DAMP,  /* y = y - a * y * y, under a C++ name */
	DEMO_KERNEL_COUNT
};

extern const char *const demo_kernel_names[DEMO_KERNEL_COUNT];
extern const ze_module_desc_t demo_module;
