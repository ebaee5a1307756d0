/* The way from MPI's entry points to the common wrapper. */
#pragma once

#include "collector/mpi/describe.h"
#include "interpose/entries.h"

/* An entry point's words have room for the first of these if that is enough, and else for the second. */
enum { XT_MPI_FEW_WORDS = 6, XT_MPI_MOST_WORDS = 13 };

/* `words` is as in struct xt_mpi_call, and `caller` is the entry point's return address. */
uintptr_t xt_mpi_enter(const struct xt_mpi_signature *signature, enum xt_route route, uintptr_t *words,
		       const void *caller) __attribute__((visibility("hidden")));
