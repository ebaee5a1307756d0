/* The control thread: it answers `xputrace pause`, `resume` and `flush`, and keeps the delay and the
 * duration. */
#pragma once

#include <stdint.h>

/* Something that holds records back, as a sampler of counters does. Neither function takes a lock. */
struct xt_source {
	void (*flush)(void); /* waits until all that it has is with the writer */
	void (*park)(void);  /* the same, and from then on leaves the driver alone */
	struct xt_source *next;
};

/* For good, also in forked children. */
void xt_source_add(struct xt_source *source);

void xt_sources_park(void);

/* Waits until all finished work is with the writer. Takes no lock. */
void xt_control_gather(void);

/* `loaded_at` is on CLOCK_MONOTONIC, and is what the delay counts from. */
void xt_control_start(int64_t loaded_at);

/* Waits until all finished work is in the file. */
void xt_control_flush(void);
