#pragma once

#include "app.h"

/* A kernel without arguments, in a SPIR-V module of its own. It prints `text`, or does nothing if that is
 * NULL. */
ze_kernel_handle_t bare_kernel(const char *name, const char *text);
