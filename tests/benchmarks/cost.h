/* What a benchmark's program measures of itself. */
#pragma once

#include <stdatomic.h>
#include <stdio.h>

#include "common/stamp.h"

enum { SYNC_PERIOD = 256 };

/* How much a program does itself of what a tracer with exact times has to: see floors.py. */
enum timing { UNTIMED = 1, SIGNALLED, READ };

static _Atomic int64_t busy_ns;

static inline int64_t processor_time(void)
{
	return xt_clock_read(CLOCK_THREAD_CPUTIME_ID);
}

/* Counts the processor time of the statement that follows. */
#define TIMED for (int64_t began = processor_time(), once = 1; once--; busy_ns += processor_time() - began)

/* Prints the nanoseconds of one operation, and the peak memory in MB. getrusage would count the process that
 * started this one. */
static inline void print_cost(long operations)
{
	FILE *status = fopen("/proc/self/status", "r");
	char line[256];
	long peak = 0;

	while (fgets(line, sizeof line, status) && sscanf(line, "VmHWM: %ld", &peak) != 1)
		;
	fclose(status);
	printf("%.2f %.1f\n", (double)busy_ns / (double)operations, (double)peak / 1024);
}
