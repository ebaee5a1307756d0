#include "tools/analysis/present/page/time_axis.h"

#include <math.h>

enum { MOST_TICKS = 10 };

struct xt_time_axis xt_time_axis_of(const struct xt_profile *profile)
{
	int64_t start = XT_VALUE_LIMIT, end = 0, longest = 0, lead_ns;
	bool has_realtime = true, has_one_clock = true;

	for (size_t i = 0; i < profile->process_count; i++) {
		const struct xt_process *process = profile->processes[i];
		int64_t base = xt_origin_realtime_base(&process->origin);

		has_realtime &= xt_origin_realtime_lead(&process->origin, &lead_ns);
		has_one_clock &= xt_origins_share_clock(&profile->processes[0]->origin, &process->origin);
		if (xt_process_span(process)) {
			start = xt_min(start, xt_sum(base, process->first));
			end = xt_max(end, xt_sum(base, process->last));
			longest = xt_max(longest, xt_process_span(process));
		}
	}
	if (has_realtime || has_one_clock)
		return (struct xt_time_axis){start, xt_max(end - start, 0), true};
	return (struct xt_time_axis){0, longest, false};
}

double xt_time_axis_origin(const struct xt_time_axis *axis, const struct xt_process *process)
{
	return (double)(axis->is_shared ? axis->start - xt_origin_realtime_base(&process->origin)
					: process->first);
}

void xt_draw_time_axis(const struct xt_canvas *canvas, const struct xt_time_axis *axis, double top)
{
	int64_t step = llround(xt_round_up(fmax((double)axis->ns / MOST_TICKS, 1)));

	for (int64_t ns = 0; ns <= axis->ns; ns += step) {
		double x = XT_PLOT_LEFT + XT_PLOT_WIDTH * xt_fraction((double)ns, (double)axis->ns);

		xt_html(canvas,
			"<path class=\"grid\" d=\"M%.1f %.0fv5\"/><text class=\"soft middle\" x=\"%.1f\" "
			"y=\"%.0f\">%s</text>\n",
			x, top, x, top + XT_AXIS_HEIGHT - 3, xt_show_ns(ns).text);
	}
}
