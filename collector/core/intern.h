/* The names of kernels and counters, which records refer to. */
#pragma once

#include "writer/record.h"

/* The one xt_kernel_name in the arena with this text; 0 once that is full. */
xt_ref xt_name_intern(const char *text);
