/* A line on stderr that shows how far reading has come, if that is a terminal and the wait is noticeable. */
#pragma once

#include <stdint.h>

/* `total` is in bytes of the files as they are stored, or 0 if that is unknown. */
void xt_progress_begin(const char *activity, int64_t total);

void xt_progress_advance(int64_t bytes);

/* Wipes the line, which has to precede any other output. It comes back if reading goes on. */
void xt_progress_clear(void);
