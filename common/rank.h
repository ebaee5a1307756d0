/* This process's place in a cluster job, from its launcher's variables. */
#pragma once

/* The rank, or -1 outside a launcher. */
int xt_rank(void);
