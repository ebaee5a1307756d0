#include "tools/analysis/present/server.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/message.h"
#include "tools/analysis/support/alloc.h"

enum { REQUEST_SIZE = 16 << 10, REQUEST_SECONDS = 10, STALLED_SECONDS = 120, CONNECTION_LIMIT = 16 };

static char *make_target(const char *path)
{
	uint64_t secret[2];

	if (getrandom(secret, sizeof secret, 0) != sizeof secret)
		return NULL;

	char *target = xt_sprintf("/%016" PRIx64 "%016" PRIx64 "/%s", secret[0], secret[1], basename(path));

	for (char *at = target; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("/._-", *at))
			*at = '_';
	return target;
}

int xt_server_open(struct xt_server *server, const char *path, int port)
{
	struct sockaddr_in address = {.sin_family = AF_INET,
				      .sin_port = htons((uint16_t)port),
				      .sin_addr = {htonl(INADDR_LOOPBACK)}};

	*server = (struct xt_server){.listener = -1, .file = open(path, O_RDONLY | O_CLOEXEC)};
	server->target = server->file < 0 ? NULL : make_target(path);
	if (!server->target) {
		xt_say("cannot serve %s: %s", path, strerror(errno));
		xt_server_close(server);
		return -EIO;
	}
	server->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (server->listener < 0 ||
	    setsockopt(server->listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
	    bind(server->listener, (struct sockaddr *)&address, sizeof address) ||
	    listen(server->listener, CONNECTION_LIMIT) ||
	    getsockname(server->listener, (struct sockaddr *)&address, &(socklen_t){sizeof address})) {
		xt_say("cannot listen on 127.0.0.1:%d: %s%s", port, strerror(errno),
		       errno == EADDRINUSE
			       ? "; stop what uses it, or on a remote machine take another with --port"
			       : "");
		xt_server_close(server);
		return -EIO;
	}
	server->port = ntohs(address.sin_port);
	return 0;
}

void xt_server_close(struct xt_server *server)
{
	if (server->listener >= 0)
		close(server->listener);
	if (server->file >= 0)
		close(server->file);
	free(server->target);
}

static bool read_request(int connection, char request[REQUEST_SIZE])
{
	for (size_t length = 0; length < REQUEST_SIZE - 1;) {
		ssize_t size = read(connection, request + length, REQUEST_SIZE - 1 - length);

		if (size <= 0)
			break;
		length += (size_t)size;
		request[length] = '\0';
		if (strstr(request, "\r\n\r\n"))
			return true;
	}
	return false;
}

static void send_head(int connection, const char *status, off_t size)
{
	dprintf(connection,
		"HTTP/1.1 %s\r\nContent-Length: %jd\r\nContent-Type: application/octet-stream\r\n"
		"Access-Control-Allow-Origin: " XT_PERFETTO_ORIGIN
		"\r\nAccess-Control-Allow-Private-Network: true\r\n"
		"X-Content-Type-Options: nosniff\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n",
		status, (intmax_t)size);
}

static void answer(const struct xt_server *server, int connection)
{
	char request[REQUEST_SIZE], *rest = request;
	struct stat status;

	alarm(REQUEST_SECONDS);
	if (!read_request(connection, request) || fstat(server->file, &status))
		return;
	alarm(0);
	setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = STALLED_SECONDS},
		   sizeof(struct timeval));

	const char *method = strsep(&rest, " "), *target = strsep(&rest, " ");
	bool is_get = strcmp(method, "GET") == 0;

	if (!target || strcmp(target, server->target) != 0) {
		send_head(connection, "404 Not Found", 0);
	} else if (is_get || strcmp(method, "HEAD") == 0) {
		send_head(connection, "200 OK", status.st_size);
		for (off_t sent = 0; is_get && sent < status.st_size;)
			if (sendfile(connection, server->file, &sent, (size_t)(status.st_size - sent)) <= 0)
				break;
	} else {
		send_head(connection, strcmp(method, "OPTIONS") == 0 ? "200 OK" : "405 Method Not Allowed",
			  0);
	}
}

/* A child for each connection, since browsers open some that they never use. */
void xt_server_run(const struct xt_server *server)
{
	signal(SIGCHLD, SIG_DFL);
	for (int children = 0;;) {
		while (children && waitpid(-1, NULL, children < CONNECTION_LIMIT ? WNOHANG : 0) > 0)
			children--;

		int connection = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC);

		if (connection < 0 && (errno == EINTR || errno == ECONNABORTED))
			continue;
		if (connection < 0) {
			xt_say("cannot accept a connection: %s", strerror(errno));
			return;
		}

		pid_t child = fork();

		if (child == 0) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			close(server->listener);
			answer(server, connection);
			_exit(EXIT_SUCCESS);
		}
		children += child > 0;
		close(connection);
	}
}
