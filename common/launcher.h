/* How a traced process hands its region to `xputrace run`, which can then finish the trace if the process
 * dies. */
#pragma once

/* Holds the name of the launcher's SOCK_SEQPACKET socket, in the abstract namespace. */
#define XT_LAUNCHER_VARIABLE "XPUTRACE_LAUNCHER"

/* Sends the descriptor to the launcher, if there is one and it is the same user's. Never blocks. */
void xt_launcher_announce(int region_fd);
