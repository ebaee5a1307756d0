/* Holds a scenario's traced run against its untraced one, and the trace against the scenario's own account.
 */
#pragma once

#include "tools/command/self_test/trial.h"

#define XT_CHECKED_METRICS "ComputeBasic"

enum xt_check_kind {
	XT_CHECK_TIMELINE,
	XT_CHECK_METRICS,  /* and each kernel has sound XT_CHECKED_METRICS */
	XT_CHECK_OVERHEAD, /* and the two runs' times are reported */
};

struct xt_check {
	const char *name;
	const char *scenario[4]; /* with its arguments */
	enum xt_check_kind kind;
	size_t transfers; /* the copies and fills that the scenario makes */
};

/* From best to worst. */
enum xt_grade { XT_PASSED, XT_SKIPPED, XT_FAILED, XT_GRADES };

/* All zero to begin with. */
struct xt_outcome {
	enum xt_grade grade;
	char remark[XT_REMARK_SIZE];         /* why it did not pass, or what was measured */
	size_t kernels, readings, transfers; /* that were compared */
};

/* Both trials must have ended, and the untraced one well. */
void xt_judge(struct xt_outcome *outcome, const struct xt_check *check, int device,
	      const struct xt_trial *untraced, const struct xt_trial *traced);
