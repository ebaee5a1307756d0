/* The harvester: a thread that polls submitted commands and hands the finished ones to the writer. */
#pragma once

#include "collector/core/command.h"
#include "writer/buffer.h"

/* Starts the thread unless it is running. Returns whether it is. */
bool xt_harvest_start(void);

/* Hands over a call's commands. If the harvester is far behind, waits for it and records that in `buffer`. */
void xt_harvest_submit(const struct xt_submission *submission, struct xt_buffer *buffer);

/* The stream is freed behind its last command. Accepts NULL. */
void xt_harvest_end_stream(struct xt_stream *stream, struct xt_stock_cache commands[XT_API_COUNT]);

/* Waits for one pass. Takes no lock. */
void xt_harvest_await(void);

/* For a stream whose work has all finished, and that gets no more: waits until that has been read. */
void xt_harvest_await_drained(struct xt_stream *stream);

/* Waits until all that has finished has been read. Takes no lock. */
void xt_harvest_catch_up(void);

/* Catches up, and from then on leaves the driver alone unless asked to catch up again. */
void xt_harvest_park(void);

bool xt_harvest_is_parked(void);

/* Counts what is held up until the harvester has made some later pass. It does not slow down meanwhile. */
void xt_harvest_count_dependants(int change);

/* Around a call of the program's that may block on such a dependant. The call shows that the driver is alive,
 * so the harvester works meanwhile even if it is parked. */
bool xt_harvest_begin_blocking(void);
void xt_harvest_end_blocking(bool is_needed);

/* Around a call of the program's that submits this copy or fill; see pageable.h. */
bool xt_harvest_begin_transfer(const struct xt_work *work);
void xt_harvest_end_transfer(bool is_needed);

void xt_harvest_wake(void);
