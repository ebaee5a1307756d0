#include "tools/analysis/judge/causes.h"

#include <math.h>

#include "common/text.h"
#include "tools/analysis/support/units.h"

/* Something is a cause if it accounts for this percentage of the change in time, or is a share that moved by
 * this many points in the direction that explains it. */
enum { EXPLAINED_PERCENT = 25, NOTABLE_POINTS = 10, SENTENCE_SIZE = 1024 };

/* A kernel's rows in the first run and in the second. Those of `bottlenecks` may be NULL. */
struct change {
	const json_t *kernels[2], *bottlenecks[2];
	double direction; /* 1 if it is slower, and else -1 */
	char text[SENTENCE_SIZE];
};

#define ADD_CAUSE(change, format, ...)                                                                       \
	xt_append((change)->text, SENTENCE_SIZE, "%s" format, *(change)->text ? "; " : "", __VA_ARGS__)

/* NaN if it is not known. */
static double number(const json_t *row, const char *key)
{
	return json_is_number(json_object_get(row, key)) ? xt_get_number(row, key) : NAN;
}

static double mean_ns(const json_t *row)
{
	return number(row, "total_ns") / number(row, "count");
}

static bool explains(const struct change *change, double ns, double whole_change_ns)
{
	return ns * change->direction > 0 && 100 * fabs(ns) >= EXPLAINED_PERCENT * fabs(whole_change_ns);
}

static double work_items(const json_t *kernel)
{
	double items = 1;

	for (size_t i = 0; i < 3; i++)
		items *= json_number_value(json_array_get(json_object_get(kernel, "grid"), i)) *
			 json_number_value(json_array_get(json_object_get(kernel, "block"), i));
	return items ?: NAN;
}

/* Returns whether the time of one run has changed too. */
static bool add_launch_causes(struct change *change)
{
	const json_t *was = change->kernels[0], *is = change->kernels[1];
	double whole = number(is, "total_ns") - number(was, "total_ns");
	double by_count = (number(is, "count") - number(was, "count")) * mean_ns(was);

	if (explains(change, by_count, whole))
		ADD_CAUSE(change, "its runs went from %.0f to %.0f", number(was, "count"),
			  number(is, "count"));
	if (!explains(change, whole - by_count, whole))
		return false;
	if (explains(change, (work_items(is) / work_items(was) - 1) * mean_ns(was),
		     mean_ns(is) - mean_ns(was)))
		ADD_CAUSE(change, "its work-items went from %.0f to %.0f", work_items(was), work_items(is));
	if ((number(is, "spill_bytes") - number(was, "spill_bytes")) * change->direction > 0)
		ADD_CAUSE(change, "its spills went from %s to %s",
			  xt_show_bytes(xt_get_integer(was, "spill_bytes")).text,
			  xt_show_bytes(xt_get_integer(is, "spill_bytes")).text);
	return true;
}

/* A unit's share times a run's time is how long the run needs that unit. */
static void add_work_causes(struct change *change)
{
	static const struct {
		const char *share, *rate, *what;
	} units[] = {
		{"bytes_percent", "bytes_per_s", "memory traffic"},
		{"l3_percent", "l3_bytes_per_s", "L3 traffic"},
		{"float_busy_percent", NULL, "floating-point work"},
		{"integer_busy_percent", NULL, "integer work"},
		{"matrix_busy_percent", NULL, "matrix work"},
	};
	const json_t *was = change->bottlenecks[0], *is = change->bottlenecks[1];
	double whole = mean_ns(is) - mean_ns(was);

	for (size_t i = 0; i < XT_COUNT(units); i++) {
		const char *rate = units[i].rate;
		double was_ns = number(was, units[i].share) / 100 * mean_ns(was);
		double is_ns = number(is, units[i].share) / 100 * mean_ns(is);
		double growth = rate ? number(is, rate) * mean_ns(is) / (number(was, rate) * mean_ns(was))
				     : is_ns * number(is, "clock_mhz") / (was_ns * number(was, "clock_mhz"));

		/* The same work takes longer on a slower GPU, and is no cause then. */
		if (!explains(change, is_ns - was_ns, whole) || (growth - 1) * change->direction < 0.01)
			continue;
		if (rate)
			ADD_CAUSE(change, "a run's %s went from %s to %s", units[i].what,
				  xt_show_rate(number(was, rate) * mean_ns(was) / 1e9, "B").text,
				  xt_show_rate(number(is, rate) * mean_ns(is) / 1e9, "B").text);
		else
			ADD_CAUSE(change, "a run's %s went from %s to %s", units[i].what,
				  xt_show_ns((int64_t)fmin(was_ns, 1e18)).text,
				  xt_show_ns((int64_t)fmin(is_ns, 1e18)).text);
	}
	if (explains(change, (number(was, "clock_mhz") / number(is, "clock_mhz") - 1) * mean_ns(was), whole))
		ADD_CAUSE(change, "the clock went from %.0f to %.0f MHz", number(was, "clock_mhz"),
			  number(is, "clock_mhz"));
}

static void add_share_causes(struct change *change)
{
	static const struct {
		const char *key, *what;
		double direction; /* in which it makes a kernel slower */
	} shares[] = {
		{"occupancy_percent", "occupancy", -1},
		{"l1_hit_percent", "L1 hits", -1},
		{"l3_hit_percent", "L3 hits", -1},
		{"stall_percent", "the time that the engines wait", 1},
	};
	const json_t *was = change->bottlenecks[0], *is = change->bottlenecks[1];
	double conflicts[] = {number(was, "bank_conflicts"), number(is, "bank_conflicts")};
	bool is_slower = change->direction > 0;

	for (size_t i = 0; i < XT_COUNT(shares); i++) {
		double first = number(was, shares[i].key), second = number(is, shares[i].key);

		if ((second - first) * shares[i].direction * change->direction >= NOTABLE_POINTS)
			ADD_CAUSE(change, "%s went from %.0f%% to %.0f%%", shares[i].what, first, second);
	}
	/* Fewer than one for each nanosecond of the change cannot account for much of it. */
	if (conflicts[is_slower] > 2 * conflicts[!is_slower] &&
	    conflicts[is_slower] > fabs(mean_ns(is) - mean_ns(was)))
		ADD_CAUSE(change, "a run's bank conflicts went from %.0f to %.0f", conflicts[0],
			  conflicts[1]);
}

static json_t *because(struct change *change)
{
	const char *bounds[] = {xt_get_text(change->bottlenecks[0], "bound"),
				xt_get_text(change->bottlenecks[1], "bound")};

	if (add_launch_causes(change) &&
	    (mean_ns(change->bottlenecks[1]) - mean_ns(change->bottlenecks[0])) * change->direction > 0) {
		add_work_causes(change);
		add_share_causes(change);
		if (strcmp(bounds[0], bounds[1]) != 0 && strcmp(bounds[0], "unknown") != 0 &&
		    strcmp(bounds[1], "unknown") != 0)
			ADD_CAUSE(change, "its bound went from %s to %s", bounds[0], bounds[1]);
	}
	return *change->text ? json_sprintf("%s.", change->text) : json_null();
}

/* An object with the first row of each name, which in these tables is the one that took most time. */
static json_t *by_name(const json_t *report, const char *table)
{
	json_t *found = xt_must(json_object()), *row;

	for (XT_EACH_ROW(row, json_object_get(report, table)))
		if (!json_object_get(found, xt_get_text(row, "name")))
			xt_set(found, xt_get_text(row, "name"), json_incref(row));
	return found;
}

/* An object that has, under each kernel, its rows by metric. */
static json_t *by_kernel_and_metric(const json_t *report)
{
	json_t *found = xt_must(json_object()), *row;

	for (XT_EACH_ROW(row, json_object_get(report, "metrics"))) {
		const char *name = xt_get_text(row, "name");

		xt_set(json_object_get(found, name) ?: xt_set(found, name, json_object()),
		       xt_get_text(row, "metric"), json_incref(row));
	}
	return found;
}

/* A mean counts as changed if it lies outside all that the other run measured. */
static void add_changed_metrics(json_t *rows, const char *kernel, json_t *before, json_t *after,
				double noise_percent)
{
	json_t *changed = xt_must(json_array()), *is;
	const char *metric;

	for (XT_EACH_MEMBER(metric, is, after)) {
		const json_t *was = json_object_get(before, metric);
		double first = number(was, "mean"), second = number(is, "mean");

		if (!(100 * fabs(second - first) > noise_percent * fabs(first)) ||
		    (second >= number(was, "min") && second <= number(was, "max")))
			continue;

		json_t *row = xt_add_row(changed, "name", kernel);

		xt_set(row, "metric", json_string(metric));
		xt_set(row, "units", json_incref(json_object_get(is, "units")));
		xt_set_ratio(row, "before", first, 1);
		xt_set_ratio(row, "after", second, 1);
		xt_set_ratio(row, "change_percent", 100 * (second - first), first);
	}
	xt_sort_rows(changed, "change_percent");
	json_array_extend(rows, changed);
	json_decref(changed);
}

void xt_diff_add_causes(json_t *diff, const json_t *before, const json_t *after, double noise_percent)
{
	json_t *kernels[] = {by_name(before, "kernels"), by_name(after, "kernels")};
	json_t *bottlenecks[] = {by_name(before, "bottlenecks"), by_name(after, "bottlenecks")};
	json_t *metrics[] = {by_kernel_and_metric(before), by_kernel_and_metric(after)};
	json_t *rows = xt_set(diff, "metrics", json_array()), *row;

	for (XT_EACH_ROW(row, json_object_get(diff, "kernels"))) {
		const char *name = xt_get_text(row, "name"), *verdict = xt_get_text(row, "verdict");
		bool is_slower = strcmp(verdict, "slower") == 0;
		struct change change;

		add_changed_metrics(rows, name, json_object_get(metrics[0], name),
				    json_object_get(metrics[1], name), noise_percent);
		for (size_t i = 0; i < 2; i++) {
			change.kernels[i] = json_object_get(kernels[i], name);
			change.bottlenecks[i] = json_object_get(bottlenecks[i], name);
		}
		change.direction = is_slower ? 1 : -1;
		*change.text = '\0';
		xt_set(row, "because",
		       is_slower || strcmp(verdict, "faster") == 0 ? because(&change) : json_null());
	}
	for (size_t i = 0; i < 2; i++) {
		json_decref(kernels[i]);
		json_decref(bottlenecks[i]);
		json_decref(metrics[i]);
	}
}
