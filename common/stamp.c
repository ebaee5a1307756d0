#include "common/stamp.h"

#include <string.h>

#include "common/descriptor.h"

bool xt_stamps_are_cycles;
static struct xt_stamp_pair origin;

/* The kernel keeps time by the TSC only if it is invariant and agrees across cores. */
static bool kernel_trusts_tsc(void)
{
	char source[8];

	xt_read_file_start("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
			   sizeof source);
	return !strcmp(source, "tsc\n");
}

void xt_stamp_init(void)
{
	xt_stamps_are_cycles = kernel_trusts_tsc();
	origin = xt_stamp_pair(CLOCK_MONOTONIC_RAW);
}

/* The narrowest of a few brackets, since any one can be interrupted. */
struct xt_stamp_pair xt_stamp_pair_with(int64_t (*read)(const void *clock), const void *clock)
{
	struct xt_stamp_pair best = {0, 0};
	int64_t narrowest = INT64_MAX;

	for (int attempt = 0; attempt < 5; attempt++) {
		int64_t before = xt_stamp();
		int64_t ns = read(clock);
		int64_t width = xt_stamp() - before;

		if (width < narrowest) {
			narrowest = width;
			best = (struct xt_stamp_pair){before + width / 2, ns};
		}
	}
	return best;
}

static int64_t read_system(const void *clock)
{
	return xt_clock_read(*(const clockid_t *)clock);
}

struct xt_stamp_pair xt_stamp_pair(clockid_t clock)
{
	return xt_stamp_pair_with(read_system, &clock);
}

double xt_stamps_per_ns(struct xt_stamp_pair now)
{
	return xt_stamps_are_cycles ? (double)(now.stamp - origin.stamp) / (double)(now.ns - origin.ns) : 1;
}
