/* Battlemage's counter unit (OA) and stall sampler. All but stream_of and stream_read need gpu_lock held. */
#pragma once

#include "stubgpu.h"

enum { STALL_RECORD_BYTES = 64, STALL_BYTES_PER_CORE = 512 << 10 };

/* One kernel's time on a card. */
struct run {
	uint64_t start, end, groups, code;
};

/* Reads a card's runs in the order of time. Those before `first` have ended, and add up to `groups`. */
struct cursor {
	size_t first;
	uint64_t groups;
};

struct stream {
	bool open, enabled, overflowed;
	int fd;
	unsigned card;
	char *buffer;
	uint64_t size, tail, period_ns, wait_reports, next_ns, triggers, lose_every;
	struct cursor timed, triggered;
};

/* As in the kernel, a unit has one stream at a time. */
extern struct units {
	struct stream oa, stalls;
	struct run *runs;
	size_t run_count, run_capacity;
} units[MAX_CARDS];

/* counters.c: what the units count. Reads return bytes, or minus errno. */
void counters_note_run(unsigned card, struct run run);
void counters_trigger(unsigned card, uint32_t query);
uint32_t counters_tail(unsigned card);
uint64_t counters_periods_waiting(const struct stream *stream);
long counters_read(struct stream *stream, char *out, size_t room);

/* observation.c: xe's interface to them. The two ioctls return a result, or minus errno. */
int observe(unsigned card, const void *argument);
int stream_control(struct stream *stream, unsigned long request, void *argument);
ssize_t stream_read(struct stream *stream, void *out, size_t room);
struct stream *stream_of(int fd);                      /* NULL if the descriptor is no stream's */
int configuration_id(unsigned card, const char *uuid); /* 0 if there is none */
