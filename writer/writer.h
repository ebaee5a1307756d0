/* The writer thread, which streams this process's trace while the program runs. */
#pragma once

#include "common/trace_clock.h"
#include "writer/summarizer.h"

/* Makes the region and the file, and starts the thread. `directory` is where a relative path starts. Returns
 * 0, or a negative errno after a message. */
int xt_writer_start(const struct xt_settings *settings, const struct xt_trace_clock *clock,
		    const char *directory, const struct xt_summarizer *summarizer);

/* Waits until all that is recorded is in the file. */
void xt_writer_flush(void);

/* Waits until all that is recorded is in the file, and the file is closed. Safe in a signal handler. */
void xt_writer_close(void);

/* Goes on after xt_writer_close, as when an exec has failed. */
void xt_writer_reopen(void);

/* In the child of a fork: lets go of the parent's trace, before the process state is reset. */
void xt_writer_after_fork(void);
