/* The process's MPI library, and whether its calls are recorded. */
#pragma once

#include <stdatomic.h>

#include "common/api.h"

#pragma GCC visibility push(hidden)
extern atomic_bool xt_mpi_is_traced;
extern atomic_bool xt_mpi_is_global; /* it is in the global scope, and so is every caller's */
#pragma GCC visibility pop

/* Sets those two, once. */
void xt_mpi_start(void);

/* Tells the user that the calls to the library with this function are passed through. */
void xt_mpi_say_unknown(const void *function);

uintptr_t xt_mpi_answer_missing(enum xt_function_id function);
