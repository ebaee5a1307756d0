/* How a module was compiled, and which of its kernels call printf. The driver prints such a kernel's output
 * when the event that it signals is waited on, so the tracer must not wait on that event, and must do so when
 * the program waits on its own. */
#pragma once

#include "common/level_zero.h"
#include "writer/record.h"

void xt_module_add(ze_module_handle_t handle, ze_module_format_t format);

enum xt_compiled xt_module_compiled(ze_module_handle_t handle);

/* The native binary, which the caller frees, or NULL. */
char *xt_module_read_binary(ze_module_handle_t module, size_t *size);

/* Looks at the module's native binary the first time. */
bool xt_module_kernel_prints(ze_module_handle_t module, const char *name);

void xt_module_remove(ze_module_handle_t module);
