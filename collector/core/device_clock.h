/* Turns one device's ticks into stamps, across wraps and drift. */
#pragma once

#include <pthread.h>

#include "common/clock_map.h"
#include "writer/record.h"

struct xt_ticks {
	uint64_t start, end;
};

/* Reads a device's ticks, and the nanoseconds of CLOCK_MONOTONIC_RAW at that moment. Returns whether it
 * could. */
typedef bool xt_clock_reader_fn(void *handle, uint64_t *host_ns, uint64_t *ticks);

struct xt_device_clock {
	xt_clock_reader_fn *read;
	void *handle;
	pthread_mutex_t lock; /* taken by each function here but xt_device_clock_place */
	uint64_t mask;        /* the bits that a kernel's timestamps have */
	double ns_per_tick;
	bool has_started;
	int64_t first_stamp;
	struct xt_clock_map map; /* from ticks that never wrap */
};

/* The moment as of which ticks are placed: no earlier than the end of any of them. */
struct xt_clock_now {
	bool is_known;
	int64_t latest_ticks;    /* with room for the clocks' error */
	int64_t slack;           /* that room, in stamps */
	int64_t last_good_ticks; /* short of now only if the clock can no longer be read */
};

/* `bits` is the width of a timestamp, or 0 for 64. */
void xt_device_clock_init(struct xt_device_clock *clock, xt_clock_reader_fn *read, void *handle,
			  unsigned bits, uint64_t ticks_per_second);

/* Reads the device's clock if the last reading is too old to go by: at most 20 times a second in the long
 * run. */
struct xt_clock_now xt_device_clock_update(struct xt_device_clock *clock);

/* Under the lock, if the clock is shared. Places work that was submitted at `submitted` and that cannot have
 * started before `earliest`. Refuses ticks that lie outside that time, and those that fit into it in more
 * than one way. */
enum xt_loss xt_device_clock_place(struct xt_device_clock *clock, const struct xt_clock_now *now,
				   struct xt_ticks ticks, int64_t submitted, int64_t earliest,
				   struct xt_span *span);

/* For tools. Ticks are taken to be the latest that are not in the future. Each is false if the clock cannot
 * be read, or for a moment before the device was first used. */
bool xt_device_clock_to_stamp(struct xt_device_clock *clock, uint64_t ticks, int64_t *stamp);
bool xt_device_clock_to_ticks(struct xt_device_clock *clock, int64_t stamp, uint64_t *ticks);
