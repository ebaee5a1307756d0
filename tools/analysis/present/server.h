/* Serves one file over HTTP to the Perfetto UI, on the loopback interface. Other users of the machine can
 * reach that too, so the file's address holds a random secret. */
#pragma once

#define XT_PERFETTO_ORIGIN "https://ui.perfetto.dev"

/* The only port that the UI's content security policy lets it fetch from. */
enum { XT_PERFETTO_PORT = 9001 };

struct xt_server {
	int listener, file, port;
	char *target; /* the path in the file's URL, made of letters, digits and "/._-" */
};

/* Port 0 takes any free one. Returns 0, or a negative errno after saying why. */
int xt_server_open(struct xt_server *server, const char *path, int port);

/* Returns only if connections can no longer be accepted, after saying why. */
void xt_server_run(const struct xt_server *server);

void xt_server_close(struct xt_server *server);
