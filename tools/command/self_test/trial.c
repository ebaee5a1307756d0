#include "tools/command/self_test/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/message.h"
#include "common/stamp.h"
#include "common/text.h"
#include "tools/command/program.h"

/* A process that is stuck in the GPU's kernel driver outlasts even SIGKILL. */
enum { SECONDS_TO_DIE = 5 };

static struct {
	char folder[PATH_MAX];
	unsigned count;
	int limit_seconds;
	sigset_t awaited, inherited_mask;
	int interruption;
} trials;

int xt_trials_begin(int limit_seconds)
{
	static const int endings[] = {SIGHUP, SIGINT, SIGTERM, SIGQUIT, SIGPIPE};
	const char *parent = getenv("TMPDIR");

	parent = parent && *parent ? parent : "/tmp";
	trials.limit_seconds = limit_seconds;
	sigemptyset(&trials.awaited);
	sigaddset(&trials.awaited, SIGCHLD);
	for (size_t i = 0; i < XT_COUNT(endings); i++) {
		struct sigaction action;

		if (!sigaction(endings[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&trials.awaited, endings[i]);
	}
	/* With SIGCHLD ignored, the kernel would discard the statuses. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &trials.awaited, &trials.inherited_mask);
	xt_append(trials.folder, sizeof trials.folder, "%s/xputrace-self-test.XXXXXX", parent);
	if (mkdtemp(trials.folder))
		return 0;

	int error = errno;

	xt_say("cannot make a folder in %s: %s; set TMPDIR to another", parent, strerror(error));
	sigprocmask(SIG_SETMASK, &trials.inherited_mask, NULL);
	return -error;
}

bool xt_trials_are_interrupted(void)
{
	return trials.interruption;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

void xt_trials_end(void)
{
	if (nftw(trials.folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) != 0)
		xt_say("cannot remove %s: %s", trials.folder, strerror(errno));
	if (trials.interruption)
		raise(trials.interruption);
	sigprocmask(SIG_SETMASK, &trials.inherited_mask, NULL);
}

static bool redirect(int fd, const char *path, int flags)
{
	int opened = open(path, flags, 0600);

	return opened == fd || (opened >= 0 && dup2(opened, fd) == fd && !close(opened));
}

static _Noreturn void become_program(const struct xt_trial *trial, const char *const *argv)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){0});
	sigprocmask(SIG_SETMASK, &trials.inherited_mask, NULL);
	if (!chdir(trial->folder) && redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
	    redirect(STDOUT_FILENO, "stdout", O_WRONLY | O_CREAT) &&
	    redirect(STDERR_FILENO, "stderr", O_WRONLY | O_CREAT))
		execv(argv[0], (char *const *)argv);
	dprintf(STDERR_FILENO, "cannot run %s: %s\n", argv[0], strerror(errno));
	_exit(XT_EXIT_CANNOT_LAUNCH);
}

void xt_trial_start(struct xt_trial *trial, const char *const *argv)
{
	*trial = (struct xt_trial){
		.deadline_ns = xt_clock_read(CLOCK_MONOTONIC) + (int64_t)trials.limit_seconds * XT_SECOND,
		.exit_status = -1,
	};
	xt_append(trial->folder, sizeof trial->folder, "%s/%u", trials.folder, trials.count++);
	trial->pid = mkdir(trial->folder, 0700) ?: fork();
	if (trial->pid == 0)
		become_program(trial, argv);
	if (trial->pid < 0)
		xt_append(trial->failure, XT_REMARK_SIZE, "cannot start: %s", strerror(errno));
}

/* False at the deadline, and if `yields`, on an interruption. */
static bool reap(pid_t pid, int *status, int64_t deadline_ns, bool yields)
{
	while (waitpid(pid, status, WNOHANG) != pid) {
		int64_t left = deadline_ns - xt_clock_read(CLOCK_MONOTONIC);

		if (left <= 0 || (yields && trials.interruption))
			return false;

		int number = sigtimedwait(&trials.awaited, NULL,
					  &(struct timespec){left / XT_SECOND, left % XT_SECOND});

		if (number > 0 && number != SIGCHLD)
			trials.interruption = number;
	}
	return true;
}

/* A scenario's line about what failed says more than a warning before it. */
static void quote_complaint(struct xt_trial *trial)
{
	char *text = xt_trial_read(trial, "stderr");

	if (!text)
		return;

	const char *assertion = strstr(text, ": failed (");
	const char *line = assertion ? memrchr(text, '\n', assertion - text) : NULL;

	xt_append(trial->failure, XT_REMARK_SIZE, ": ");
	xt_remark_quote(trial->failure, line ? line + 1 : text);
	free(text);
}

void xt_trial_wait(struct xt_trial *trial)
{
	int status;

	if (trial->pid < 0)
		return;
	if (!reap(trial->pid, &status, trial->deadline_ns, true)) {
		kill(trial->pid, SIGKILL);
		reap(trial->pid, &status,
		     xt_clock_read(CLOCK_MONOTONIC) + (int64_t)SECONDS_TO_DIE * XT_SECOND, false);
		xt_append(trial->failure, XT_REMARK_SIZE, "no end after %d s", trials.limit_seconds);
	} else if (WIFSIGNALED(status)) {
		xt_append(trial->failure, XT_REMARK_SIZE, "%s", strsignal(WTERMSIG(status)));
	} else if ((trial->exit_status = WEXITSTATUS(status))) {
		xt_append(trial->failure, XT_REMARK_SIZE, "exit status %d", trial->exit_status);
		quote_complaint(trial);
	}
}

FILE *xt_trial_open(const struct xt_trial *trial, const char *name)
{
	char path[PATH_MAX] = "";

	return xt_append(path, sizeof path, "%s/%s", trial->folder, name) ? fopen(path, "re") : NULL;
}

char *xt_trial_read(const struct xt_trial *trial, const char *name)
{
	FILE *file = xt_trial_open(trial, name);
	char *text = NULL;
	size_t size = 0;

	if (!file)
		return NULL;
	if (getdelim(&text, &size, '\0', file) <= 0) {
		free(text);
		text = NULL;
	}
	fclose(file);
	return text;
}

/* A folder's name may hold spaces, so everything from the first path's start to the last slash goes. */
void xt_remark_quote(char remark[XT_REMARK_SIZE], const char *text)
{
	const char *end = strchrnul(text, '\n');
	const char *cut = memchr(text, '/', end - text);
	const char *rest = cut ? (const char *)memrchr(text, '/', end - text) + 1 : text;

	while (cut && cut > text && cut[-1] != ' ')
		cut--;
	xt_append(remark, XT_REMARK_SIZE, "%.*s%.*s", cut ? (int)(cut - text) : 0, text, (int)(end - rest),
		  rest);
}
