/* What the processes under `xputrace run` send to it: a traced one its region, so that the trace can be
 * finished if the process dies, and any of them what the tracer has not seen. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Holds the name of the launcher's SOCK_SEQPACKET socket, in the abstract namespace. */
#define XT_LAUNCHER_VARIABLE "XPUTRACE_LAUNCHER"

enum xt_notice_kind {
	XT_NOTICE_REGION,
	XT_NOTICE_EXPLAINED, /* the process has given its own account, or the user has left it out */
	XT_NOTICE_HINT,      /* a text that may explain why the run has no device work */
	XT_NOTICE_GAP,       /* a text on what is missing, whatever else was traced */
};

struct xt_notice {
	enum xt_notice_kind kind;
	int segment; /* of a region that comes without a descriptor */
	char text[400];
};

/* Reads the variable, which the program may clear later on. Until then there is no launcher. */
void xt_launcher_find(void);

bool xt_launcher_is_known(void);

/* Hands over a region, by its descriptor or else its System V segment, if there is a launcher. Waits a few
 * seconds at most, and warns if it fails. */
void xt_launcher_announce(int region_fd, int segment);

/* Never blocks, preserves errno, and with %s alone is safe in a signal handler and the child of a vfork. */
void xt_launcher_tell(enum xt_notice_kind kind, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* The launcher's side. Sets *pid to the sender's, and *fd to a descriptor or -1. A segment must be attached
 * before the connection is closed. */
bool xt_launcher_receive(int connection, struct xt_notice *notice, pid_t *pid, int *fd);
