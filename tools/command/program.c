#include "tools/command/program.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/exec_check.h"
#include "common/launcher.h"
#include "common/message.h"

enum { TEND_PERIOD_NS = 250000000 };

/* What the command inherited and has to change for itself, but the program must inherit unchanged. */
struct inherited_signals {
	sigset_t mask;
	struct sigaction on_child;
};

static _Noreturn void become_program(char **argv, pid_t launcher, const struct inherited_signals *inherited)
{
	/* SIGKILL cannot be passed on, so the kernel does that. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != launcher)
		_exit(XT_EXIT_CANNOT_LAUNCH);
	sigaction(SIGCHLD, &inherited->on_child, NULL);
	sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
	xt_launcher_find();
	xt_check_executable(argv[0], true);
	execvp(argv[0], argv);
	xt_say("cannot run %s: %s", argv[0], strerror(errno));
	xt_launcher_tell(XT_NOTICE_EXPLAINED, "not started");
	_exit(errno == ENOENT ? XT_EXIT_NOT_FOUND : XT_EXIT_NOT_EXECUTABLE);
}

static bool is_stop_signal(int number)
{
	return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/* A terminal signals the whole foreground process group, but tells only the session leader of a hang-up. */
static bool terminal_sent_to_group(const siginfo_t *signal)
{
	int number = signal->si_signo;

	if (signal->si_code != SI_KERNEL)
		return false;
	if (number == SIGHUP || number == SIGCONT)
		return getsid(0) != getpid();
	return number == SIGINT || number == SIGQUIT || number == SIGWINCH || is_stop_signal(number);
}

static void pass_on_signal(pid_t program, const siginfo_t *signal)
{
	bool from_program = signal->si_code <= SI_USER && signal->si_pid == program;

	if (from_program || (terminal_sent_to_group(signal) && getpgid(program) == getpgrp()))
		return;
	if (signal->si_code == SI_QUEUE)
		sigqueue(program, signal->si_signo, signal->si_value);
	else
		kill(program, signal->si_signo);
}

/* Lets a blocked signal take its effect on this process. */
static void undergo(int number)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	sigprocmask(SIG_BLOCK, &only, NULL);
}

static int wait_passing_signals(pid_t program, const sigset_t *signals, void (*tend)(pid_t program))
{
	for (;;) {
		siginfo_t signal;
		int status;

		tend(program);

		pid_t ended = waitpid(program, &status, WNOHANG);

		if (ended == program)
			return status;
		if (ended < 0) {
			xt_say("cannot wait for the program: %s", strerror(errno));
			return -errno;
		}
		if (sigtimedwait(signals, &signal, &(struct timespec){.tv_nsec = TEND_PERIOD_NS}) < 0 ||
		    signal.si_signo == SIGCHLD)
			continue;
		pass_on_signal(program, &signal);
		/* The shell takes the terminal back only when its own child stops. */
		if (is_stop_signal(signal.si_signo))
			undergo(signal.si_signo);
	}
}

int xt_program_run(char **argv, void (*tend)(pid_t program))
{
	struct inherited_signals inherited;
	pid_t launcher = getpid();
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &inherited.mask);
	/* With SIGCHLD ignored, the kernel would discard the program's status. */
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited.on_child);

	pid_t program = fork();

	if (program < 0) {
		xt_say("cannot start %s: %s", argv[0], strerror(errno));
		return -errno;
	}
	if (program == 0)
		become_program(argv, launcher, &inherited);
	/* The other end of a pipe must notice when the program closes its end. */
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	return wait_passing_signals(program, &all, tend);
}

int xt_program_pass_on_status(int wait_status)
{
	if (!WIFSIGNALED(wait_status))
		return WEXITSTATUS(wait_status);
	/* A core file of the command could replace the program's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(WTERMSIG(wait_status), SIG_DFL);
	undergo(WTERMSIG(wait_status));
	return 128 + WTERMSIG(wait_status);
}
