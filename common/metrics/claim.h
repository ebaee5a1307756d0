/* Processes that share a tile agree on who measures it: the first to lock the tile's part of one file. The
 * kernel lifts a lock when its process ends, however it ends. */
#pragma once

#include "common/devices.h"

/* `folder` is NULL for the default, under which simulated devices are shared with nobody. Both return 0 if
 * the tiles are this process's to have, and else their owner's process id, or -1 if that is not visible from
 * here. Where the file cannot be used, the driver is left to decide. For one thread at a time. */
int xt_tiles_claim(const char *folder, const struct xt_device_info *device);
int xt_tiles_find_owner(const char *folder, const struct xt_device_info *device);
