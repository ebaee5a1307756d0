/* The time axis that the pictures over time share, so that they line up. */
#pragma once

#include "tools/analysis/present/page/markup.h"

/* Labels lie to the left of the plot, and figures to its right. */
enum { XT_PLOT_LEFT = 220, XT_PLOT_WIDTH = 780, XT_DRAWING_WIDTH = 1100, XT_AXIS_HEIGHT = 20 };

struct xt_time_axis {
	int64_t start, ns;
	bool is_shared; /* else the clocks cannot be compared, and each process begins at the left edge */
};

struct xt_time_axis xt_time_axis_of(const struct xt_profile *profile);

/* The process's own time at the left edge. */
double xt_time_axis_origin(const struct xt_time_axis *axis, const struct xt_process *process);

/* The ticks, with their labels below `top`. */
void xt_draw_time_axis(const struct xt_canvas *canvas, const struct xt_time_axis *axis, double top);
