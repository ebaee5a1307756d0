/* The control thread: it answers `xputrace pause`, `resume` and `flush`, and keeps the delay and the
 * duration. */
#pragma once

#include <stdint.h>

/* `loaded_at` is on CLOCK_MONOTONIC, and is what the delay counts from. */
void xt_control_start(int64_t loaded_at);

/* Waits until all finished work is in the file. */
void xt_control_flush(void);
