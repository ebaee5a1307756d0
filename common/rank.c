#include "common/rank.h"

#include <stdlib.h>

#include "common/text.h"

/* Innermost launcher first: torchrun, PALS, Open MPI, MPICH and Intel MPI, PMIx, Slurm. */
static const struct launcher {
	const char *rank, *size; /* the variables; PALS and PMIx have none for the job's size */
} launchers[] = {
	{"RANK", "WORLD_SIZE"},
	{"PALS_RANKID", NULL},
	{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
	{"PMI_RANK", "PMI_SIZE"},
	{"PMI_ID", "PMI_SIZE"},
	{"PMIX_RANK", NULL},
	{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

/* Batch systems first: theirs is the id that users know a job by. */
static const char *const job_variables[] = {
	"SLURM_JOB_ID", "PBS_JOBID", "PALS_APID", "OMPI_MCA_ess_base_jobid", "PMI_JOBID",
};

static int learnt_rank = -1, learnt_size = -1;

static int number_in(const char *variable)
{
	const char *text = variable ? getenv(variable) : NULL;
	int number;

	return text && xt_parse_number(text, &number) ? number : -1;
}

static struct launcher innermost_launcher(void)
{
	for (size_t i = 0; i < XT_COUNT(launchers); i++)
		if (number_in(launchers[i].rank) >= 0)
			return launchers[i];
	return (struct launcher){0};
}

int xt_rank(void)
{
	int rank = number_in(innermost_launcher().rank);

	return rank < 0 ? learnt_rank : rank;
}

int xt_world_size(void)
{
	int size = number_in(innermost_launcher().size);

	return size < 0 && xt_rank() == learnt_rank ? learnt_size : size;
}

void xt_rank_learn(int rank, int size)
{
	learnt_rank = rank;
	learnt_size = size;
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
