/* The ways to start a program and to leave one. Those that run no exit handlers close the trace first. They
 * may be called from a signal handler or the child of a vfork, so they allocate nothing and find their
 * targets beforehand. */
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collector/core/libraries.h"
#include "collector/core/session.h"
#include "interpose/locks.h"
#include "interpose/unseen.h"

#define EXPORT __attribute__((visibility("default")))

static struct {
	__typeof__(_exit) *exit, *exit_with_handlers;
	__typeof__(execve) *execve;
	__typeof__(execvpe) *execvpe;
	__typeof__(fexecve) *fexecve;
	__typeof__(posix_spawn) *spawn, *spawnp;
} next;

/* Before 2.36, RTLD_NEXT finds the oldest of glibc's versions, which behaves differently. */
static void *find_spawn(const char *name)
{
	void *found = xt_next_dlsym()(RTLD_NEXT, name);

	return found == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5") ? dlvsym(RTLD_NEXT, name, "GLIBC_2.15")
							       : found;
}

__attribute__((constructor)) static void find_targets(void)
{
	if (next.exit)
		return;
	next.execve = xt_next_dlsym()(RTLD_NEXT, "execve");
	next.execvpe = xt_next_dlsym()(RTLD_NEXT, "execvpe");
	next.fexecve = xt_next_dlsym()(RTLD_NEXT, "fexecve");
	next.spawn = find_spawn("posix_spawn");
	next.spawnp = find_spawn("posix_spawnp");
	next.exit_with_handlers = xt_next_dlsym()(RTLD_NEXT, "exit");
	next.exit = xt_next_dlsym()(RTLD_NEXT, "_exit");
}

EXPORT void exit(int status)
{
	find_targets();
	if (xt_holds_lock())
		xt_session_abandon();
	next.exit_with_handlers(status);
	__builtin_unreachable();
}

EXPORT void _exit(int status)
{
	find_targets();
	xt_session_close();
	xt_unseen_tell();
	next.exit(status);
	__builtin_unreachable();
}

EXPORT void _Exit(int status)
{
	_exit(status);
}

/* A program that searches for a file tries many that are not there. `path` is NULL if it is not yet known. */
static bool close_for_exec(const char *path)
{
	find_targets();
	if (path && access(path, X_OK))
		return false;
	xt_unseen_tell();
	return xt_session_close();
}

static int exec_failed(bool was_closed, int result)
{
	int saved_errno = errno;

	if (was_closed)
		xt_session_reopen();
	errno = saved_errno;
	return result;
}

EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
	xt_unseen_check_child(path, false, envp);

	bool was_closed = close_for_exec(path);

	return exec_failed(was_closed, next.execve(path, argv, envp));
}

EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
	xt_unseen_check_child(file, true, envp);

	bool was_closed = close_for_exec(strchr(file, '/') ? file : NULL);

	return exec_failed(was_closed, next.execvpe(file, argv, envp));
}

EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
	bool was_closed = close_for_exec(NULL);

	return exec_failed(was_closed, next.fexecve(fd, argv, envp));
}

/* Before 2.34, glibc has none to pass this on to. */
EXPORT int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
	bool was_closed = close_for_exec(NULL);

	return exec_failed(was_closed, (int)syscall(SYS_execveat, fd, path, argv, envp, flags));
}

EXPORT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions,
		       const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
	find_targets();
	xt_unseen_check_child(path, false, envp);
	return next.spawn(pid, path, file_actions, attrp, argv, envp);
}

EXPORT int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *file_actions,
			const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
	find_targets();
	xt_unseen_check_child(file, true, envp);
	return next.spawnp(pid, file, file_actions, attrp, argv, envp);
}

EXPORT int execv(const char *path, char *const argv[])
{
	return execve(path, argv, environ);
}

EXPORT int execvp(const char *file, char *const argv[])
{
	return execvpe(file, argv, environ);
}

static int exec_listed(__typeof__(execve) *exec, const char *path, const char *first, va_list rest,
		       bool has_environment)
{
	size_t count = 1;
	va_list counted;

	va_copy(counted, rest);
	for (const char *word = first; word; word = va_arg(counted, const char *))
		count++;
	va_end(counted);

	char **argv = alloca(count * sizeof *argv);

	for (size_t i = 0; i < count; i++)
		argv[i] = i ? va_arg(rest, char *) : (char *)first;
	return exec(path, argv, has_environment ? va_arg(rest, char **) : environ);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `path` names a parameter, as libc's header does */
#define LISTED_EXEC(name, path, exec, has_environment)                                                       \
	EXPORT int name(const char *path, const char *arg, ...)                                              \
	{                                                                                                    \
		va_list rest;                                                                                \
		va_start(rest, arg);                                                                         \
		int result = exec_listed(exec, path, arg, rest, has_environment);                            \
		va_end(rest);                                                                                \
		return result;                                                                               \
	}

/* NOLINTEND(bugprone-macro-parentheses) */

LISTED_EXEC(execl, path, execve, false)
LISTED_EXEC(execle, path, execve, true)
LISTED_EXEC(execlp, file, execvpe, false)
