#include "common/rank.h"

#include <stdlib.h>

#include "common/text.h"

/* Innermost launcher first: torchrun, PALS, Open MPI, MPICH and Intel MPI, PMIx, Slurm. */
static const char *const rank_variables[] = {
	"RANK", "PALS_RANKID", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMI_ID", "PMIX_RANK", "SLURM_PROCID",
};

/* Batch systems first: theirs is the id that users know a job by. */
static const char *const job_variables[] = {
	"SLURM_JOB_ID", "PBS_JOBID", "PALS_APID", "OMPI_MCA_ess_base_jobid", "PMI_JOBID",
};

int xt_rank(void)
{
	for (size_t i = 0; i < XT_COUNT(rank_variables); i++) {
		const char *text = getenv(rank_variables[i]);
		int rank;

		if (text && xt_scan_number(&text, 10, &rank) && !*text)
			return rank;
	}
	return -1;
}

const char *xt_job_id(void)
{
	for (size_t i = 0; i < XT_COUNT(job_variables); i++) {
		const char *id = getenv(job_variables[i]);

		if (id && *id)
			return id;
	}
	return NULL;
}
