/* This process's place in a cluster job, from its launcher's variables, or else from MPI. */
#pragma once

/* The rank, or -1 outside a launcher. Of nested launchers, the innermost counts. */
int xt_rank(void);

/* The number of ranks, from the same launcher, or -1 if that does not say. */
int xt_world_size(void);

/* What MPI says, for what the launcher leaves open. */
void xt_rank_learn(int rank, int size);

/* The batch system's job id, else the launcher's, or NULL if there is none. It points into the environment.
 */
const char *xt_job_id(void);
