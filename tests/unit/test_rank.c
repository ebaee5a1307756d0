#include "common/rank.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/text.h"
#include "tests/unit/harness.h"

TEST(the_innermost_launcher_gives_the_rank)
{
	static const char *const outermost_first[] = {
		"SLURM_PROCID",         "PMIX_RANK",   "PMI_ID", "PMI_RANK",
		"OMPI_COMM_WORLD_RANK", "PALS_RANKID", "RANK",
	};

	ck_assert_int_eq(xt_rank(), -1);
	for (int i = 0; i < (int)XT_COUNT(outermost_first); i++) {
		char number[16];

		snprintf(number, sizeof(number), "%d", i);
		setenv(outermost_first[i], number, 1);
		ck_assert_int_eq(xt_rank(), i);
	}
}

TEST(a_value_that_is_no_rank_is_passed_over)
{
	static const char *const values[] = {"",    "captain",    "-1",
					     "3rd", "2147483648", "99999999999999999999"};

	setenv("SLURM_PROCID", " 2147483647 ", 1);
	for (size_t i = 0; i < XT_COUNT(values); i++) {
		setenv("RANK", values[i], 1);
		ck_assert_int_eq(xt_rank(), 2147483647);
	}
}

TEST(the_batch_system_gives_the_job_id_before_the_launcher)
{
	setenv("SLURM_JOB_ID", "", 1);
	ck_assert_ptr_null(xt_job_id());
	setenv("PALS_APID", "launcher", 1);
	ck_assert_str_eq(xt_job_id(), "launcher");
	setenv("PBS_JOBID", "17.batch", 1);
	ck_assert_str_eq(xt_job_id(), "17.batch");
}
