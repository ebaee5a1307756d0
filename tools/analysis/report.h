/* A profile as the JSON document that `report --json` prints, and that every other form is drawn from. */
#pragma once

#include "tools/analysis/profile.h"
#include "tools/analysis/rows.h"

json_t *xt_report_build(struct xt_profile *profile);

/* The parts of it. Each adds its tables to the report. */
void xt_report_add_totals(json_t *report, const struct xt_profile *profile);
void xt_report_add_processes(json_t *report, const struct xt_profile *profile);
void xt_report_add_findings(json_t *report, const struct xt_profile *profile);

/* How long the process was traced. */
static inline int64_t xt_process_span(const struct xt_process *process)
{
	return xt_max(process->last - process->first, 0);
}

static inline bool xt_process_ended_normally(const struct xt_process *process)
{
	return process->summary && !json_object_get(process->summary, "ending");
}

/* Only then is memory that the trace leaves unfreed a leak. */
static inline bool xt_process_saw_every_free(const struct xt_process *process)
{
	return xt_process_ended_normally(process) && !process->origin.is_excerpt;
}

/* The busy time of its busiest device. */
int64_t xt_process_busy(const struct xt_process *process);

/* Host, PCI address and tile, which no affinity mask changes. The caller frees it. */
char *xt_device_label(const struct xt_process *process, const struct xt_device_use *device);
