/* What a trial leaves behind: the scenario's own account of what it ran, and the trace. Times are on
 * CLOCK_MONOTONIC_RAW. A scenario's kernels are told apart by their numbers of work groups. */
#pragma once

#include <jansson.h>

#include "tools/command/self_test/trial.h"

#define XT_TRIAL_TRACE "trace.json"

struct xt_kernel_span {
	int64_t groups, start_ns, end_ns;
	const json_t *args; /* of a slice */
};

struct xt_kernel_spans {
	struct xt_kernel_span *items;
	size_t count, capacity;
};

struct xt_account {
	struct xt_kernel_spans runs;     /* from each kernel's submission to the end of the wait for it */
	struct xt_kernel_spans readings; /* the program's own timestamps, counted from the kernel's start */
	size_t appends;
};

struct xt_trace_contents {
	json_t *events;
	struct xt_kernel_spans kernels;
	size_t appends, transfers;
	const json_t *summary; /* its arguments; NULL if there is none */
	const char *note;      /* the first, or NULL */
};

/* These two return false after putting the cause in `remark`. The result must be freed either way. */
bool xt_account_read(struct xt_account *account, const struct xt_trial *trial, char remark[XT_REMARK_SIZE]);
bool xt_trace_contents_read(struct xt_trace_contents *trace, const struct xt_trial *trial,
			    char remark[XT_REMARK_SIZE]);

void xt_account_free(struct xt_account *account);
void xt_trace_contents_free(struct xt_trace_contents *trace);
