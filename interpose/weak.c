/* A program may ask whether it has MPI by a weak reference, which the dynamic linker then binds to our
 * export. Where no library has the function, such a reference is set back to NULL before any code can look at
 * it. */
#include <stdatomic.h>
#include <sys/mman.h>

#include "interpose/apis.h"
#include "interpose/linkage.h"
#include "interpose/scopes.h"

enum { PAGE = 4096 };

static int defines(struct dl_phdr_info *object, size_t size, void *name)
{
	struct xt_linkage linkage = xt_linkage_of(object);

	(void)size;
	return linkage.dynamic != _DYNAMIC && xt_linkage_defines(&linkage, name);
}

/* The dynamic linker has made the whole pages of the RELRO segment read-only. */
static void clear(const struct dl_phdr_info *object, uintptr_t slot)
{
	void *page = (void *)(slot / PAGE * PAGE);
	bool is_writable = false, is_protected = false;

	for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
	     part++) {
		uintptr_t start = object->dlpi_addr + part->p_vaddr, end = start + part->p_memsz;

		is_writable |= part->p_type == PT_LOAD && part->p_flags & PF_W && slot >= start && slot < end;
		is_protected |= part->p_type == PT_GNU_RELRO && slot >= start / PAGE * PAGE &&
				slot < end / PAGE * PAGE;
	}
	if (!is_writable || (is_protected && mprotect(page, PAGE, PROT_READ | PROT_WRITE)))
		return;
	memset((void *)slot, 0, sizeof(void *));
	if (is_protected)
		mprotect(page, PAGE, PROT_READ);
}

static int clear_references(struct dl_phdr_info *object, size_t size, void *to_skip)
{
	(void)size;
	if ((*(int64_t *)to_skip)-- > 0)
		return 0;

	struct xt_linkage linkage = xt_linkage_of(object);

	for (const ElfW(Rela) *at = linkage.relocations[0].first; at < linkage.relocations[0].end; at++) {
		const ElfW(Sym) *symbol = xt_linkage_symbol(&linkage, at);
		const char *name = linkage.names + symbol->st_name;
		uintptr_t slot = object->dlpi_addr + at->r_offset;

		if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF &&
		    xt_may_name_function(name) &&
		    xt_is_own_export((const void *)xt_load_unsigned((const void *)slot, sizeof(void *))) &&
		    !dl_iterate_phdr(defines, (void *)name))
			clear(object, slot);
	}
	return 0;
}

/* New objects are at the end of the list. */
struct census {
	int64_t loaded, fresh;
};

static int count(struct dl_phdr_info *object, size_t size, void *data)
{
	static _Atomic uint64_t seen;
	struct census *census = data;

	(void)size;
	if (!census->loaded++)
		census->fresh = (int64_t)(object->dlpi_adds - atomic_exchange(&seen, object->dlpi_adds));
	return !census->fresh;
}

static bool has_been_constructed;

__attribute__((constructor)) static void look_at_new_objects(void)
{
	struct census census = {0};

	dl_iterate_phdr(count, &census);
	if (census.fresh)
		dl_iterate_phdr(clear_references, &(int64_t){census.loaded - census.fresh});
	has_been_constructed = true;
}

/* Each object calls this before its constructors, if anything defines it. It is meant for gprof, whose own
 * definition is in the program and so comes first. */
void xt_before_constructors(void) __asm__("__gmon_start__") __attribute__((visibility("default")));

__attribute__((no_sanitize("address", "thread", "undefined"))) void xt_before_constructors(void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
	/* The sanitizer's own library is such an object. */
	if (!has_been_constructed)
		return;
#endif
	look_at_new_objects();
}
