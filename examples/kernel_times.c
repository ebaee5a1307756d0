/* A subscriber that adds up the device time of each kernel, and prints the totals when the program ends.
 *
 *   cc -shared -fPIC kernel_times.c -o kernel_times.so
 *   xputrace run --subscribers ./kernel_times.so -- ./program
 */
#include <stdio.h>
#include <string.h>
#include <xputrace.h>

enum { MOST_KERNELS = 256 };

static struct total {
	char name[128];
	unsigned long long runs, ns;
} totals[MOST_KERNELS];
static size_t total_count;

/* Batches come one at a time, so this needs no lock. */
static void add(void *user, const struct xputrace_record *records, size_t count)
{
	(void)user;
	for (const struct xputrace_record *record = records; record < records + count; record++) {
		size_t i = 0;

		while (i < total_count && strncmp(totals[i].name, record->name, sizeof totals->name - 1) != 0)
			i++;
		if (record->kind != XPUTRACE_KERNEL || i == MOST_KERNELS)
			continue;
		if (i == total_count)
			snprintf(totals[total_count++].name, sizeof totals->name, "%s", record->name);
		totals[i].runs++;
		totals[i].ns += record->end - record->start;
	}
}

static void print(void *user)
{
	(void)user;
	for (size_t i = 0; i < total_count; i++)
		fprintf(stderr, "%s: %llu runs, %llu ns\n", totals[i].name, totals[i].runs, totals[i].ns);
}

const struct xputrace_subscriber *xputrace_subscriber_open(void)
{
	static const struct xputrace_subscriber subscriber = {
		.version = XPUTRACE_API_VERSION, .on_records = add, .on_finish = print};

	return &subscriber;
}
