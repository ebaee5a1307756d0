/* The end of a recording's life. */
#pragma once

#include "collector/level_zero/replay/recording.h"

/* Accepts NULL. A recording outlives its last holder until its last run has ended. */
void xt_recording_release(struct xt_recording *recording);

/* On the harvester: frees the device's recordings that were waiting for that. */
void xt_recordings_reap(struct xt_ze_device *device);
