/* The peaks that kernels are held against: the user's, else the trace's, else a known model's. */
#pragma once

#include "common/metrics/gpu.h"
#include "tools/analysis/base/values.h"

#define XT_PEAKS_EXAMPLE "memory=1055GB/s,fp32=22TFLOP/s"

/* Adds those of a list such as XT_PEAKS_EXAMPLE. Returns NULL, or what is wrong, which the caller frees. */
char *xt_peaks_parse(const char *list, double peaks[XT_PEAKS]);

/* From an xputrace_device event, which may be NULL. A given peak is 0 if there is none. */
struct xt_gpu xt_gpu_of(const struct xt_trace_event *description, const double given[XT_PEAKS]);
