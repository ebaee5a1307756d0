#include "tools/command/regions.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/grow.h"
#include "common/launcher.h"
#include "common/message.h"
#include "common/stamp.h"
#include "common/worker.h"
#include "tools/command/notices.h"
#include "tools/command/recover.h"
#include "tools/command/running.h"

/* A signal to the whole process group takes a moment to end them all. */
enum { GRACE_MS = 200, GRACE_STEP_MS = 5 };

/* No descriptor is kept for it, since there may be more processes than the limit on those. */
struct process {
	struct xt_region *region;
	pid_t pid;
};

static int listener = -1;
static pid_t program;
static struct process *processes;
static size_t process_count, process_capacity;
static bool has_device_work;
static char **traces;
static size_t trace_count, trace_capacity;

void xt_regions_listen(void)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};

	/* Another `run` around this one will hear of no process. */
	xt_launcher_find();
	xt_launcher_tell(XT_NOTICE_EXPLAINED, "nested");
	/* Binding to no name makes the kernel choose one. */
	listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof address.sun_family) ||
	    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) ||
	    listen(listener, SOMAXCONN)) {
		xt_say("cannot listen to the program's processes (%s), so a trace will not be finished after "
		       "a "
		       "crash",
		       strerror(errno));
		unsetenv(XT_LAUNCHER_VARIABLE);
		xt_notices_add(&(struct xt_notice){.kind = XT_NOTICE_EXPLAINED});
		return;
	}
	setenv(XT_LAUNCHER_VARIABLE, address.sun_path + 1, 1);
	/* A process may be waiting to be taken in. This signal ends our sleep, and is not passed on. */
	fcntl(listener, F_SETSIG, SIGCHLD);
	fcntl(listener, F_SETOWN, getpid());
	fcntl(listener, F_SETFL, O_NONBLOCK | O_ASYNC);
}

static void take_in(int connection)
{
	struct process process = {0};
	struct xt_notice notice;
	int fd;

	if (!xt_launcher_receive(connection, &notice, &process.pid, &fd))
		return;
	xt_notices_add(&notice);
	if (fd >= 0) {
		process.region = xt_region_map(fd);
		close(fd);
	} else if (notice.segment >= 0) {
		process.region = xt_region_attach(notice.segment, process.pid);
	}
	if (process.region && XT_GROW(processes, process_capacity, process_count + 1))
		processes[process_count++] = process;
	else if (process.region)
		xt_region_unmap(process.region);
}

/* Its parent may not have waited for it yet. A main thread that has ended before the others is a zombie too.
 */
static bool has_ended(pid_t pid)
{
	char line[256], state = 0;
	int threads = 0;

	snprintf(line, sizeof line, "/proc/%d/status", (int)pid);

	FILE *status = fopen(line, "re");

	while (status && fgets(line, sizeof line, status) && sscanf(line, "Threads: %d", &threads) != 1)
		sscanf(line, "State: %c", &state);
	if (status)
		fclose(status);
	return (state == 'Z' && threads == 1) || (kill(pid, 0) && errno == ESRCH);
}

static bool ends_within(pid_t pid, int *ms)
{
	for (; !has_ended(pid); *ms -= GRACE_STEP_MS) {
		if (*ms <= 0)
			return false;
		xt_nap((int64_t)GRACE_STEP_MS * XT_MILLISECOND);
	}
	return true;
}

static void see_off(const struct process *process, const char *ending)
{
	struct xt_region *region = process->region;

	if (!region->is_closed)
		xt_recover(region, ending);
	has_device_work |= region->pending_blocks != 0;
	if (XT_GROW(traces, trace_capacity, trace_count + 1)) {
		traces[trace_count] = strndup(region->path, sizeof region->path);
		trace_count += traces[trace_count] != NULL;
	}
	xt_region_unmap(region);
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

		if (ending && ends_within(process.pid, &grace_ms))
			see_off(&process, ending);
		else
			processes[kept++] = process;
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

void xt_regions_finish(const char *name, int wait_status)
{
	char ending[64] = "ended abruptly";

	if (wait_status >= 0 && WIFSIGNALED(wait_status) && signal_name(WTERMSIG(wait_status)))
		snprintf(ending, sizeof ending, "was killed by %s", signal_name(WTERMSIG(wait_status)));
	tend(wait_status ? GRACE_MS : 0, ending);
	if (wait_status >= 0)
		xt_notices_say(name, WIFSIGNALED(wait_status), has_device_work);
}

char *const *xt_regions_traces(size_t *count)
{
	*count = trace_count;
	return traces;
}
