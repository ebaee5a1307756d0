/* Calls of a runtime above the traced APIs, which come already decoded. */
#pragma once

#include <stdint.h>

enum { XT_MAX_RUNTIME_ARGUMENTS = 8 << 10 };

/* Writes the arguments, in fewer than XT_MAX_RUNTIME_ARGUMENTS bytes, and returns their end. */
typedef char *xt_describe_fn(char *text, const void *data);

/* Records a call of this thread's that lasted from the stamp `start` until now. */
void xt_runtime_call_record(const char *name, int64_t start, xt_describe_fn *describe, const void *data);
