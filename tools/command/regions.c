#include "tools/command/regions.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/grow.h"
#include "common/launcher.h"
#include "common/libc.h"
#include "tools/command/recover.h"
#include "tools/command/running.h"

/* A signal to the whole process group takes a moment to end them all. */
enum { GRACE_MS = 200 };

struct process {
	struct xt_region *region;
	pid_t pid;
	int pidfd; /* -1 if it had ended before it was taken in; the program's own end is known without one */
};

static int listener = -1;
static pid_t program;
static struct process *processes;
static size_t process_count, process_capacity;
static char **traces;
static size_t trace_count, trace_capacity;

void xt_regions_listen(void)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};

	/* Binding to no name makes the kernel choose one. */
	listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof address.sun_family) ||
	    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) ||
	    listen(listener, SOMAXCONN))
		unsetenv(XT_LAUNCHER_VARIABLE);
	else
		setenv(XT_LAUNCHER_VARIABLE, address.sun_path + 1, 1);
}

static void take_in(int connection)
{
	struct process process;
	int fd = xt_launcher_receive(connection, &process.pid);

	if (fd < 0)
		return;
	process.region = xt_region_map(fd);
	close(fd);
	if (!process.region)
		return;
	process.pidfd = (int)syscall(XT_SYS_PIDFD_OPEN, process.pid, 0);
	if ((process.pidfd >= 0 || errno == ESRCH || process.pid == program) &&
	    XT_GROW(processes, process_capacity, process_count + 1))
		processes[process_count++] = process;
	else
		xt_region_unmap(process.region);
}

static void see_off(const struct process *process, const char *ending)
{
	struct xt_region *region = process->region;

	if (!region->is_closed)
		xt_recover(region, ending);
	if (XT_GROW(traces, trace_capacity, trace_count + 1)) {
		traces[trace_count] = strndup(region->path, sizeof region->path);
		trace_count += traces[trace_count] != NULL;
	}
	xt_region_unmap(region);
	if (process->pidfd >= 0)
		close(process->pidfd);
}

/* `program_ending` is NULL until the program's status is known, and its trace waits for that. */
static void tend(int grace_ms, const char *program_ending)
{
	size_t kept = 0;

	for (int connection; (connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;
	     close(connection))
		take_in(connection);
	for (size_t i = 0; i < process_count; i++) {
		struct process process = processes[i];
		const char *ending = process.pid == program ? program_ending : "ended abruptly";

		if (ending && (process.pidfd < 0 ||
			       poll(&(struct pollfd){process.pidfd, POLLIN, 0}, 1, grace_ms) > 0)) {
			see_off(&process, ending);
		} else {
			processes[kept++] = process;
			grace_ms = 0;
		}
	}
	process_count = kept;
}

void xt_regions_tend(pid_t program_pid)
{
	program = program_pid;
	tend(0, NULL);
}

/* Those by which a program usually dies; otherwise NULL. */
static const char *signal_name(int number)
{
#define NAME(signal) [signal] = #signal
	static const char *const names[NSIG] = {
		NAME(SIGHUP),  NAME(SIGINT),  NAME(SIGQUIT), NAME(SIGILL),  NAME(SIGTRAP), NAME(SIGABRT),
		NAME(SIGBUS),  NAME(SIGFPE),  NAME(SIGKILL), NAME(SIGUSR1), NAME(SIGSEGV), NAME(SIGUSR2),
		NAME(SIGPIPE), NAME(SIGALRM), NAME(SIGTERM), NAME(SIGXCPU), NAME(SIGXFSZ), NAME(SIGSYS),
	};
#undef NAME

	return names[number];
}

void xt_regions_finish(int wait_status)
{
	char ending[64] = "ended abruptly";

	if (wait_status >= 0 && WIFSIGNALED(wait_status) && signal_name(WTERMSIG(wait_status)))
		snprintf(ending, sizeof ending, "was killed by %s", signal_name(WTERMSIG(wait_status)));
	tend(wait_status ? GRACE_MS : 0, ending);
}

char *const *xt_regions_traces(size_t *count)
{
	*count = trace_count;
	return traces;
}
