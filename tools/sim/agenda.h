/* The running jobs, ordered by when they end. */
#pragma once

#include "job.h"

struct sim_agenda {
	struct sim_job **heap;
	size_t count, capacity;
};

void sim_agenda_add(struct sim_agenda *agenda, struct sim_job *job);

/* When the first job ends, or SIM_FOREVER. */
static inline uint64_t sim_agenda_next_end(const struct sim_agenda *agenda)
{
	return agenda->count ? agenda->heap[0]->end_ns : SIM_FOREVER;
}

/* Removes the job that ends first; among equals, the one submitted first. There must be one. */
struct sim_job *sim_agenda_take(struct sim_agenda *agenda);
