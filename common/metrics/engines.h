/* How much of the time a tile computes. */
#pragma once

#include "common/metrics/zet.h"

enum { XT_MAX_ENGINES = 4 };

/* A counter and its clock, as last read. `time` is 0 before that. */
struct xt_rate {
	uint64_t counted, time;
};

/* The engines of one tile that run kernels. */
struct xt_engines {
	size_t count;
	int events;                                  /* the kernel's counters, or -1 if sysman's are used */
	zes_engine_handle_t handles[XT_MAX_ENGINES]; /* sysman's */
	struct xt_rate rates[XT_MAX_ENGINES];
};

/* The rate since the last call. NAN for the first, and for a counter that has wrapped or been reset. */
double xt_rate_update(struct xt_rate *rate, uint64_t counted, uint64_t time);

/* `tile` is 0 on a card without tiles. The engines hold descriptors for good: all of them together, at most a
 * quarter of those that the process has free. Beyond that, this gives XT_ERROR_NO_DESCRIPTORS. For one thread
 * at a time. */
ze_result_t xt_engines_open(struct xt_engines *engines, zes_device_handle_t card, const char *pci, int tile,
			    int tile_count);

/* Gives the percentage of the time since the last call for which the busiest engine was busy, or NAN. */
ze_result_t xt_engines_read(struct xt_engines *engines, double *percent);

#define XT_ERROR_NO_DESCRIPTORS ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
