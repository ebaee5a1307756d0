/* What kernels print. As on Intel's driver it stays in a buffer until the host has waited for the kernel,
 * through the event that it signals or through its queue or list. */
#pragma once

#include "job.h"

/* For a kernel that calls printf and has just finished. */
void sim_printf_buffer(const struct sim_job *job);

/* After a successful wait for this event or queue. */
void sim_printf_flush(const void *awaited);

/* Needs no lock. */
bool sim_printf_is_buffered(void);
