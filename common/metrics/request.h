/* What the settings ask of the counters. */
#pragma once

#include "common/level_zero.h"
#include "common/settings.h"

/* In XPUTRACE_SAMPLE, the device's group that samples stalls, whatever its name. */
#define XT_STALLS_WORD "stalls"

/* In XPUTRACE_SAMPLE, a track for every metric of the group. */
#define XT_ALL_TRACKS_WORD "all"

/* A device's counters serve one of these at a time. */
enum xt_counting { XT_COUNT_NOTHING, XT_COUNT_PER_KERNEL, XT_COUNT_OVER_TIME };

enum xt_counting xt_counting_of(const struct xt_settings *settings);

/* The kind of group that the counting needs. */
zet_metric_group_sampling_type_flags_t xt_sampling_of(const struct xt_settings *settings);
