#include "tools/analysis/support/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "common/stamp.h"

enum { INTERVAL_MS = 250 };

static struct {
	const char *activity; /* NULL if nothing is to be shown */
	int64_t total, done, due_ms;
	bool is_visible;
} progress;

static int64_t now_ms(void)
{
	return xt_clock_read(CLOCK_MONOTONIC) / XT_MILLISECOND;
}

void xt_progress_begin(const char *activity, int64_t total)
{
	progress.activity = isatty(STDERR_FILENO) ? activity : NULL;
	progress.total = total;
	progress.done = 0;
	progress.due_ms = now_ms() + INTERVAL_MS;
}

void xt_progress_advance(int64_t bytes)
{
	progress.done += bytes;
	if (!progress.activity || now_ms() < progress.due_ms)
		return;
	progress.due_ms = now_ms() + INTERVAL_MS;
	progress.is_visible = true;
	if (progress.total && progress.done <= progress.total)
		fprintf(stderr, "\r%s: %.0f%% of %.0f MB\033[K", progress.activity,
			100.0 * (double)progress.done / (double)progress.total, (double)progress.total / 1e6);
	else
		fprintf(stderr, "\r%s...\033[K", progress.activity);
}

void xt_progress_clear(void)
{
	if (progress.is_visible)
		fputs("\r\033[K", stderr);
	progress.is_visible = false;
}
