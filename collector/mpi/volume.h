/* How many bytes a call moves, and from where. */
#pragma once

#include "collector/mpi/call.h"

/* Sets `bytes`, `recv_bytes` and `on_device`. Only for a call that has succeeded: MPI would take a bad type
 * in a question of ours for an error of the program's. */
void xt_mpi_measure(struct xt_mpi_call *call);
