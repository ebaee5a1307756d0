/* The report's tables that have rows for each process. */
#pragma once

#include "tools/analysis/support/rows.h"
#include "tools/analysis/tally/profile.h"

/* Makes the tables empty. */
void xt_report_begin_processes(json_t *report);

void xt_report_add_process(json_t *report, const struct xt_process *process);

/* It ended normally, and nothing was lost or dropped. */
bool xt_process_is_complete(const struct xt_process *process);

/* Adds what the process lost to an object of counts by reason, if there is one, and returns the number. */
int64_t xt_add_losses(json_t *counts, const struct xt_process *process);

/* Only then is memory that the trace leaves unfreed a leak. */
static inline bool xt_process_saw_every_free(const struct xt_process *process)
{
	return xt_process_ended_normally(process) && !process->origin.is_excerpt;
}

/* Each time is that of the device where it is longest. */
struct xt_process_load {
	int64_t busy_ns;
	int64_t working_ns; /* busy with anything but collectives */
	int64_t collective_ns, collective_count;
};

struct xt_process_load xt_process_load(const struct xt_process *process);

/* A device that processes share counts once. Without an address, no two are known to be the same. */
int64_t xt_count_working_devices(const struct xt_profile *profile);

/* Host, PCI address and tile, which no affinity mask changes. The caller frees it. */
char *xt_device_label(const struct xt_process *process, const struct xt_device_use *device);
