#include "common/launcher.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* One byte, with one descriptor. */
struct parcel {
	struct msghdr message;
	struct iovec payload;
	char byte;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct msghdr *prepare(struct parcel *parcel)
{
	*parcel = (struct parcel){.payload = {&parcel->byte, 1}};
	parcel->message = (struct msghdr){.msg_iov = &parcel->payload,
					  .msg_iovlen = 1,
					  .msg_control = parcel->control,
					  .msg_controllen = sizeof parcel->control};
	return &parcel->message;
}

/* Anyone can connect to an abstract name, and can take it over once the launcher has gone. */
static bool is_own_user(int connection, pid_t *pid)
{
	struct ucred peer;

	if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}))
		return false;
	*pid = peer.pid;
	return peer.uid == geteuid();
}

static void send_descriptor(int connection, int fd)
{
	struct parcel parcel;
	struct cmsghdr *rights = prepare(&parcel)->msg_control;

	*rights = (struct cmsghdr){
		.cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
	memcpy(CMSG_DATA(rights), &fd, sizeof fd);
	sendmsg(connection, &parcel.message, MSG_NOSIGNAL);
}

int xt_launcher_receive(int connection, pid_t *pid)
{
	struct parcel parcel;
	int fd = -1;

	setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 1},
		   sizeof(struct timeval));
	if (!is_own_user(connection, pid) || recvmsg(connection, prepare(&parcel), MSG_CMSG_CLOEXEC) != 1)
		return -1;

	const struct cmsghdr *rights = CMSG_FIRSTHDR(&parcel.message);

	if (rights && rights->cmsg_type == SCM_RIGHTS)
		memcpy(&fd, CMSG_DATA(rights), sizeof fd);
	return fd;
}

void xt_launcher_announce(int region_fd)
{
	const char *name = getenv(XT_LAUNCHER_VARIABLE);
	struct sockaddr_un address = {.sun_family = AF_UNIX};

	if (!name || strlen(name) >= sizeof address.sun_path - 1)
		return;

	char *end = stpcpy(address.sun_path + 1, name);
	int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (connection < 0)
		return;
	if (!connect(connection, (struct sockaddr *)&address, (socklen_t)(end - (char *)&address)) &&
	    is_own_user(connection, &(pid_t){0}))
		send_descriptor(connection, region_fd);
	close(connection);
}
