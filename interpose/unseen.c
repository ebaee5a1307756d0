#include "interpose/unseen.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "collector/core/libraries.h"
#include "collector/core/session.h"
#include "common/exec_check.h"
#include "common/launcher.h"
#include "common/text.h"
#include "common/worker.h"
#include "interpose/linkage.h"

#define LOADER "libze_loader.so"

/* What has been seen at some time: a library may be unloaded before the process ends. */
static struct {
	atomic_bool loader, other_namespace, direct_caller;
} found;

static const char *own_name = "libxputrace.so";

__attribute__((constructor)) static void find_own_name(void)
{
	Dl_info place;

	if (dladdr(&found, &place))
		own_name = basename(place.dli_fname);
}

/* Returns whether it is the start of a copy of the loader. */
static bool note_mapping(const char *line)
{
	return strstr(line, "/" LOADER) && strstr(line, "p 00000000 ");
}

/* Unlike the dynamic linker's lists, these take no lock and cover every namespace. Returns how many copies of
 * the loader there are. */
static unsigned read_mappings(void)
{
	int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	char text[1024];
	size_t kept = 0;
	unsigned loaders = 0;

	if (fd < 0)
		return 0;
	for (ssize_t size; (size = read(fd, text + kept, sizeof text - 1 - kept)) > 0;) {
		char *line = text, *end = text + kept + size;

		for (char *line_end; (line_end = memchr(line, '\n', (size_t)(end - line)));
		     line = line_end + 1) {
			*line_end = '\0';
			loaders += note_mapping(line);
		}
		kept = (size_t)(end - line) % (sizeof text - 1);
		memmove(text, line, kept);
	}
	close(fd);
	if (loaders)
		found.loader = true;
	if (loaders > 1)
		found.other_namespace = true;
	return loaders;
}

struct span {
	uintptr_t start, end;
};

static int find_loader(struct dl_phdr_info *object, size_t size, void *result)
{
	struct span *loader = result;

	(void)size;
	if (!xt_starts_with(basename(object->dlpi_name), LOADER))
		return 0;
	for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
	     part++)
		if (part->p_type == PT_LOAD)
			*loader = (struct span){object->dlpi_addr,
						object->dlpi_addr + part->p_vaddr + part->p_memsz};
	return 1;
}

static int check_bindings(struct dl_phdr_info *object, size_t size, void *span)
{
	const struct span *loader = span;
	struct xt_linkage linkage = xt_linkage_of(object);
	bool is_program = !*object->dlpi_name;

	(void)size;
	for (size_t table = 0; table < 2 && xt_linkage_needs(&linkage, LOADER); table++) {
		for (const ElfW(Rela) *relocation = linkage.relocations[table].first;
		     relocation < linkage.relocations[table].end; relocation++) {
			const char *name = linkage.names + xt_linkage_symbol(&linkage, relocation)->st_name;
			uint32_t type = ELF64_R_TYPE(relocation->r_info);

			if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT)
				continue;

			uintptr_t target = *(const uintptr_t *)(object->dlpi_addr + relocation->r_offset);

			if (target < loader->start || target >= loader->end || xt_function_find(name) < 0)
				continue;
			found.direct_caller = true;
			xt_launcher_tell(
				XT_NOTICE_GAP,
				"the Level Zero calls of %.100s went past the tracer: it was opened with "
				"RTLD_DEEPBIND, or the loader is preloaded ahead of the tracer",
				is_program ? program_invocation_short_name : basename(object->dlpi_name));
			return 0;
		}
	}
	return 0;
}

static void look_at_libraries(void)
{
	struct span loader = {0};

	dl_iterate_phdr(find_loader, &loader);
	dl_iterate_phdr(check_bindings, &loader);
	if (read_mappings() && !loader.end && !dl_iterate_phdr(find_loader, &loader))
		found.other_namespace = true;
}

static void tell_findings(void)
{
	const char *program = program_invocation_short_name;
	bool is_traced = xt_session_has_begun();

	if (found.other_namespace)
		xt_launcher_tell(XT_NOTICE_GAP,
				 "%.100s loaded a Level Zero loader of its own, as dlmopen does, and calls "
				 "to that went "
				 "past the tracer",
				 program);
	else if (found.loader && !found.direct_caller && !is_traced)
		xt_launcher_tell(
			XT_NOTICE_HINT,
			"%.100s loaded Level Zero, and either made no call or made it past the tracer, as "
			"dlvsym and libraries opened with RTLD_DEEPBIND do",
			program);
}

void xt_unseen_tell(void)
{
	int saved_errno = errno;

	if (!xt_launcher_is_known())
		return;
	read_mappings();
	tell_findings();
	errno = saved_errno;
}

__attribute__((destructor)) static void on_unload(void)
{
	if (!xt_launcher_is_known())
		return;
	look_at_libraries();
	tell_findings();
}

void xt_unseen_check_child(const char *name, bool searches, char *const envp[])
{
	int saved_errno = errno;

	if (xt_launcher_is_known() && xt_check_executable(name, searches))
		xt_check_environment(name, envp, own_name);
	errno = saved_errno;
}

/* The library may be the last that tells of such use. */
__attribute__((visibility("default"))) int dlclose(void *handle)
{
	static __typeof__(dlclose) *_Atomic next;
	int saved_errno = errno;

	if (!next)
		next = xt_next_dlsym()(RTLD_NEXT, "dlclose");
	if (xt_launcher_is_known() && !xt_inside_tracer)
		look_at_libraries();
	errno = saved_errno;
	return next(handle);
}
