#include "common/launcher.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Anyone can take over an abstract name once the launcher has gone. */
static int is_own_user(int connection)
{
	struct ucred peer;

	return !getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) &&
	       peer.uid == geteuid();
}

static void send_descriptor(int connection, int fd)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
	struct iovec payload = {"", 1};
	struct msghdr message = {.msg_iov = &payload,
				 .msg_iovlen = 1,
				 .msg_control = control,
				 .msg_controllen = sizeof control};
	struct cmsghdr *rights = CMSG_FIRSTHDR(&message);

	*rights = (struct cmsghdr){
		.cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
	memcpy(CMSG_DATA(rights), &fd, sizeof fd);
	sendmsg(connection, &message, MSG_NOSIGNAL);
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
	    is_own_user(connection))
		send_descriptor(connection, region_fd);
	close(connection);
}
