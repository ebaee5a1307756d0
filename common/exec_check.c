#include "common/exec_check.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/launcher.h"
#include "common/text.h"

/* A signal's stack may be small. */
enum { LONGEST_PATH = 1024 };

static bool lacks_interpreter(int fd)
{
	Elf64_Ehdr file;
	Elf64_Phdr segment;

	if (pread(fd, &file, sizeof file, 0) != sizeof file || memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 ||
	    file.e_ident[EI_CLASS] != ELFCLASS64)
		return false;
	for (size_t i = 0; i < file.e_phnum; i++)
		if (pread(fd, &segment, sizeof segment, (off_t)(file.e_phoff + i * sizeof segment)) !=
			    sizeof segment ||
		    segment.p_type == PT_INTERP)
			return false;
	return true;
}

/* The dynamic linker, which can be run as a program, has no interpreter either. */
static bool is_static(const char *path)
{
	int fd = xt_starts_with(basename(path), "ld-") ? -1 : open(path, O_RDONLY | O_CLOEXEC);
	bool lacks = fd >= 0 && lacks_interpreter(fd);

	if (fd >= 0)
		close(fd);
	return lacks;
}

static bool gains_privileges(const char *path, const struct stat *file)
{
	return (file->st_mode & S_ISUID && file->st_uid != getuid()) ||
	       (file->st_mode & S_ISGID && file->st_gid != getgid()) ||
	       (getuid() && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool check_file(const char *path)
{
	struct stat file;

	if (access(path, X_OK) || stat(path, &file) || !S_ISREG(file.st_mode))
		return false;
	if (gains_privileges(path, &file))
		xt_launcher_tell(
			XT_NOTICE_GAP,
			"%.100s is setuid, setgid or has capabilities, so the system does not preload the "
			"tracer into it or its children",
			basename(path));
	else if (is_static(path))
		xt_launcher_tell(XT_NOTICE_HINT,
				 "%.100s is linked statically, so the tracer cannot be preloaded into it",
				 basename(path));
	return true;
}

bool xt_check_executable(const char *name, bool searches)
{
	if (!searches || strchr(name, '/'))
		return check_file(name);
	for (const char *folder = getenv("PATH") ?: "/bin:/usr/bin";; folder++) {
		int length = (int)strcspn(folder, ":");
		char path[LONGEST_PATH];

		if (snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", name) <
			    LONGEST_PATH &&
		    check_file(path))
			return true;
		folder += length;
		if (!*folder)
			return false;
	}
}

void xt_check_environment(const char *name, char *const envp[], const char *tracer)
{
	bool has_tracer = false, has_launcher = false;

	for (char *const *entry = envp; entry && *entry; entry++) {
		if (xt_starts_with(*entry, "LD_PRELOAD="))
			has_tracer = strstr(*entry, tracer);
		has_launcher |= xt_starts_with(*entry, XT_LAUNCHER_VARIABLE "=");
	}
	if (!has_tracer)
		xt_launcher_tell(
			XT_NOTICE_GAP,
			"%.100s was not traced, because %.100s started it without the tracer in LD_PRELOAD",
			basename(name), program_invocation_short_name);
	else if (!has_launcher)
		xt_launcher_tell(XT_NOTICE_GAP,
				 "%.100s started %.100s without " XT_LAUNCHER_VARIABLE
				 ", so any trace of that is not reported here",
				 program_invocation_short_name, basename(name));
}
