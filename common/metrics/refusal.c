#include "common/metrics/refusal.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/simulated.h"
#include "common/stamp.h"
#include "common/words.h"
#include "common/worker.h"

/* The requests that open a stream: DRM_IOCTL_XE_OBSERVATION and DRM_IOCTL_I915_PERF_OPEN. */
enum { XE_OPEN_STREAM = 0x4020644b, I915_OPEN_STREAM = 0x40106476 };

/* Long enough for the other ranks of a job, whose drivers each hold the stream for a moment. */
enum { PATIENCE = 100 * XT_MILLISECOND };

static atomic_int last_refusal;

static int open_stream(int fd, unsigned long request, void *argument)
{
	int64_t deadline = xt_clock_read(CLOCK_MONOTONIC) + PATIENCE;
	int result;

	while ((result = ioctl(fd, request, argument)) < 0 && errno == EBUSY &&
	       xt_clock_read(CLOCK_MONOTONIC) < deadline)
		xt_nap(XT_MILLISECOND);
	if (result < 0 && (errno == EACCES || errno == EBUSY)) {
		last_refusal = errno;
		errno = EACCES; /* after which the driver gives up */
	}
	return result;
}

static int watched_ioctl(int fd, unsigned long request, void *argument)
{
	bool opens_stream = (uint32_t)request == XE_OPEN_STREAM || (uint32_t)request == I915_OPEN_STREAM;

	return opens_stream ? open_stream(fd, request, argument) : ioctl(fd, request, argument);
}

static bool is_in_relro(const struct dl_phdr_info *library, const void *address)
{
	for (const ElfW(Phdr) *segment = library->dlpi_phdr;
	     segment < library->dlpi_phdr + library->dlpi_phnum; segment++)
		if (segment->p_type == PT_GNU_RELRO &&
		    (uintptr_t)address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz)
			return true;
	return false;
}

/* The dynamic linker has made the whole pages of the RELRO segment read-only. */
static void redirect(const struct dl_phdr_info *library, void **import)
{
	size_t page_size = (size_t)getpagesize();
	char *page = (char *)import - (uintptr_t)import % page_size;
	bool is_protected = is_in_relro(library, page + page_size - 1);

	if (*import == watched_ioctl || (is_protected && mprotect(page, page_size, PROT_READ | PROT_WRITE)))
		return;
	__atomic_store_n(import, (void *)watched_ioctl, __ATOMIC_RELEASE);
	if (is_protected)
		mprotect(page, page_size, PROT_READ);
}

/* `tags` holds the dynamic section's values, in which glibc has relocated the addresses. */
static void redirect_among(const struct dl_phdr_info *library, const ElfW(Addr) * tags, int table, int size)
{
	const ElfW(Rela) *relocations = (const void *)tags[table];
	const ElfW(Sym) *symbols = (const void *)tags[DT_SYMTAB];

	for (size_t i = 0; i < tags[size] / sizeof *relocations; i++)
		if (!strcmp((const char *)tags[DT_STRTAB] +
				    symbols[ELF64_R_SYM(relocations[i].r_info)].st_name,
			    "ioctl"))
			redirect(library, (void **)(library->dlpi_addr + relocations[i].r_offset));
}

/* The dynamic linker lets one thread at a time in here. */
static int visit_library(struct dl_phdr_info *library, size_t size, void *wanted)
{
	const struct link_map *driver = wanted;
	ElfW(Addr) tags[DT_NUM] = {0};

	(void)size;
	if (library->dlpi_addr != driver->l_addr)
		return 0;
	for (const ElfW(Dyn) *entry = driver->l_ld; entry->d_tag; entry++)
		if (entry->d_tag < DT_NUM)
			tags[entry->d_tag] = entry->d_un.d_ptr;
	redirect_among(library, tags, DT_JMPREL, DT_PLTRELSZ);
	redirect_among(library, tags, DT_RELA, DT_RELASZ);
	return 1;
}

const char *xt_driver_names(void)
{
	return getenv(XT_DRIVERS_VARIABLE) ?: "libze_intel_gpu_legacy1.so.1,libze_intel_gpu.so.1";
}

/* They stay loaded, so the loader gets these very ones. */
void xt_refusals_watch(void)
{
	struct xt_words names = {0};

	xt_words_split_paths(&names, xt_driver_names());
	for (size_t i = 0; i < names.count; i++) {
		void *driver = dlopen(names.items[i], RTLD_LAZY | RTLD_LOCAL);
		struct link_map *map;

		if (driver && !dlinfo(driver, RTLD_DI_LINKMAP, &map))
			dl_iterate_phdr(visit_library, map);
	}
	dlerror();
	xt_words_free(&names);
}

int xt_last_refusal(void)
{
	return last_refusal;
}
