/* The report's tables that have rows for each process. */
#pragma once

#include "tools/analysis/support/rows.h"
#include "tools/analysis/tally/profile.h"

void xt_report_add_processes(json_t *report, const struct xt_profile *profile);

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

/* Host, PCI address and tile, which no affinity mask changes. The caller frees it. */
char *xt_device_label(const struct xt_process *process, const struct xt_device_use *device);
