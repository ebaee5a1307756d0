/* How a traced process hands its region to `xputrace run`, which can then finish the trace if the process
 * dies. */
#pragma once

#include <sys/types.h>

/* Holds the name of the launcher's SOCK_SEQPACKET socket, in the abstract namespace. */
#define XT_LAUNCHER_VARIABLE "XPUTRACE_LAUNCHER"

/* Sends the descriptor to the launcher, if there is one and it is the same user's. Never blocks. */
void xt_launcher_announce(int region_fd);

/* The launcher's side. Returns the descriptor and sets *pid to the sender's, or returns -1. */
int xt_launcher_receive(int connection, pid_t *pid);
