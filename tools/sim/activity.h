/* What the tiles do over time, as sysman sees it. With XPUTRACE_SIM_SHARED, processes see each other's. */
#pragma once

#include "machine.h"

/* Keeps the state in this file from now on. Returns false after saying why it cannot. */
bool sim_activity_share(const char *path);

void sim_activity_note_work(const struct sim_tile *tile, uint64_t start, uint64_t end);

/* For how long the tile has run anything at all. */
uint64_t sim_activity_busy_ns(const struct sim_tile *tile, uint64_t now);

/* Whether it is running something. */
bool sim_activity_is_busy(const struct sim_tile *tile, uint64_t now);

/* Spreads an allocation, or with a negative size a release, over the device's tiles. Accepts NULL. */
void sim_activity_note_memory(const struct sim_device *device, int64_t bytes);

uint64_t sim_activity_memory(const struct sim_tile *tile);

/* The kernel gives a tile's stream to one process at a time. */
void sim_activity_mark_streamed(const struct sim_tile *tile, bool is_streamed);
bool sim_activity_is_streamed_elsewhere(const struct sim_tile *tile);
