/* The names of kernels and counters, which records refer to. */
#pragma once

#include "common/words.h"
#include "writer/record.h"

/* The one xt_kernel_name in the arena with this text; 0 once that is full. */
xt_ref xt_name_intern(const char *text);

/* As xt_kernel_passes, which is given the demangled name too. */
bool xt_kernel_name_passes(const struct xt_words *patterns, const char *name);
