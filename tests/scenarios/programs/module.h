#pragma once

#include "app.h"

/* Each is a kernel without arguments, in a SPIR-V module of its own. */
ze_kernel_handle_t bare_kernel(const char *name); /* does nothing */
ze_kernel_handle_t talking_kernel(void);          /* prints "from the kernel" */
