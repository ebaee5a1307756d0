#include "common/launcher.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "common/libc.h"
#include "common/message.h"

enum { PATIENCE_MS = 5000, RETRY_MS = 10 };

static struct sockaddr_un address = {.sun_family = AF_UNIX};
static socklen_t address_size;

/* A notice, with room for one descriptor. */
struct parcel {
	struct msghdr message;
	struct iovec payload;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct msghdr *prepare(struct parcel *parcel, struct xt_notice *notice)
{
	*parcel = (struct parcel){.payload = {notice, sizeof *notice}};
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

bool xt_launcher_receive(int connection, struct xt_notice *notice, pid_t *pid, int *fd)
{
	struct parcel parcel;

	setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = PATIENCE_MS / 1000},
		   sizeof(struct timeval));
	*notice = (struct xt_notice){.segment = -1};
	if (!is_own_user(connection, pid) ||
	    recvmsg(connection, prepare(&parcel, notice), MSG_CMSG_CLOEXEC) < 1)
		return false;

	const struct cmsghdr *rights = CMSG_FIRSTHDR(&parcel.message);

	*fd = -1;
	if (rights && rights->cmsg_type == SCM_RIGHTS)
		memcpy(fd, CMSG_DATA(rights), sizeof *fd);
	notice->text[sizeof notice->text - 1] = '\0';
	return true;
}

void xt_launcher_find(void)
{
	const char *name = getenv(XT_LAUNCHER_VARIABLE);

	if (name && strlen(name) < sizeof address.sun_path - 1)
		address_size = (socklen_t)(stpcpy(address.sun_path + 1, name) - (char *)&address);
}

bool xt_launcher_is_known(void)
{
	return address_size;
}

static int send_on(int connection, struct xt_notice *notice, int fd)
{
	struct parcel parcel;
	struct cmsghdr *rights = prepare(&parcel, notice)->msg_control;

	*rights = (struct cmsghdr){
		.cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
	memcpy(CMSG_DATA(rights), &fd, sizeof fd);
	if (fd < 0)
		parcel.message.msg_controllen = 0;
	if (connect(connection, (struct sockaddr *)&address, address_size))
		return -errno;
	if (!is_own_user(connection, &(pid_t){0}))
		return -EPERM;
	if (sendmsg(connection, &parcel.message, MSG_NOSIGNAL) < 0)
		return -errno;
	/* Unlike a descriptor, a segment's number does not keep it alive on its way. */
	if (notice->segment >= 0)
		TEMP_FAILURE_RETRY(poll(&(struct pollfd){connection, POLLIN, 0}, 1, PATIENCE_MS));
	return 0;
}

static int send_notice(struct xt_notice *notice, int fd)
{
	int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), cancel_state;

	if (connection < 0)
		return -errno;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);

	int error = send_on(connection, notice, fd);

	close(connection);
	pthread_setcancelstate(cancel_state, NULL);
	return error;
}

void xt_launcher_announce(int region_fd, int segment)
{
	struct xt_notice notice = {.kind = XT_NOTICE_REGION, .segment = segment};
	int error = address_size ? send_notice(&notice, region_fd) : 0;

	/* The limit on open files also bounds how many descriptors all of a user's processes have on their
	 * way.
	 */
	for (int waited = 0; (error == -EAGAIN || error == -ETOOMANYREFS) && waited < PATIENCE_MS;
	     waited += RETRY_MS) {
		poll(NULL, 0, RETRY_MS);
		error = send_notice(&notice, region_fd);
	}
	if (error)
		xt_warn("cannot reach `xputrace run` (%s), so it will not finish this trace after a crash",
			xt_error_text(-error));
}

void xt_launcher_tell(enum xt_notice_kind kind, const char *format, ...)
{
	if (!address_size)
		return;

	struct xt_notice notice = {.kind = kind, .segment = -1};
	int saved_errno = errno;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(notice.text, sizeof notice.text, format, arguments);
	va_end(arguments);
	send_notice(&notice, -1);
	errno = saved_errno;
}
