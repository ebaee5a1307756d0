/* What a report takes of a job's events under a selection. Unlike a merge it trims slices to the selected
 * time, and closes the gaps between a range's runs, so that times add up to the elapsed time. */
#pragma once

#include "tools/analysis/read/event.h"
#include "tools/analysis/read/plan.h"
#include "tools/analysis/read/range_runs.h"

struct xt_excerpt {
	struct xt_cut cut;
	struct xt_table clock_leads; /* by path: how far the cut's times are ahead of the file's */
	bool has_match;

	/* Of the file being read: */
	int64_t from, to;
	struct xt_table processes; /* of xt_range_runs */
	size_t header_count;

	/* Of the process being read: */
	const struct xt_range_runs *runs;
	struct xt_table excluded_pids;
	int64_t first, last; /* of all its events; `first` is the greater until there is a timed one */
};

/* These two return 0, or a negative errno after saying why. Either way the caller frees the excerpt. */
int xt_excerpt_init(struct xt_excerpt *excerpt, const struct xt_inputs *inputs,
		    const struct xt_selection *selection);

int xt_excerpt_begin_file(struct xt_excerpt *excerpt, const struct xt_input *input);

/* Takes each event of the file, and returns whether it is kept. It may change its times and arguments. */
bool xt_excerpt_keeps(struct xt_excerpt *excerpt, struct xt_read_event *read);

/* Where a time of the process lies in the excerpt; one outside it goes to the nearest edge. */
int64_t xt_excerpt_time(const struct xt_excerpt *excerpt, int64_t time);

void xt_excerpt_free(struct xt_excerpt *excerpt);
