#include "collector/core/stacks.h"

#include <execinfo.h>
#include <link.h>
#include <stdlib.h>

#include "common/hash.h"
#include "common/interned.h"
#include "common/message.h"
#include "common/process_state.h"
#include "common/text.h"
#include "writer/events/stacks.h"

enum { OWN_FRAMES = 8, MAX_BYTES = 64 << 20, TABLE_BYTES = 24 /* for each entry */ };

static struct {
	struct xt_interned stacks, files;
	atomic_size_t bytes;
} stored XT_PROCESS_STATE;

struct unwound {
	void *returns[OWN_FRAMES + XT_MAX_FRAMES];
	struct xt_frame frames[OWN_FRAMES + XT_MAX_FRAMES];
	size_t count, own_count;
	uint64_t unloads;
};

bool xt_stack_is_wanted(enum xt_function_id function)
{
	enum xt_call_kind kind = xt_functions[function].kind;

	return (kind >= XT_CALL_LAUNCH && kind <= XT_CALL_REPLAY) || kind == XT_CALL_ALLOCATE;
}

void xt_stacks_start(void)
{
	if (!backtrace(&(void *){NULL}, 1))
		xt_warn("cannot load libgcc_s.so.1, so the stacks are empty");
	if (!xt_symbols_prepare())
		xt_warn("cannot load libelf.so.1, so the stacks have offsets but no names");
}

static xt_ref allocate(size_t size)
{
	xt_ref ref = atomic_fetch_add(&stored.bytes, size + TABLE_BYTES) <= MAX_BYTES
			     ? xt_region_allocate(size)
			     : 0;

	if (!ref)
		xt_warn("distinct stacks fill %d MB; calls from further places get none", MAX_BYTES >> 20);
	return ref;
}

static xt_ref store_file(const struct dl_phdr_info *object)
{
	const char *name = *object->dlpi_name ? object->dlpi_name : "/proc/self/exe";
	struct xt_build_id id = {0};

	for (const Elf64_Phdr *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
	     part++)
		if (part->p_type == PT_NOTE)
			xt_build_id_find(&id, (const char *)(object->dlpi_addr + part->p_vaddr),
					 part->p_memsz, part->p_align);

	struct xt_interned_key key = {.hash = xt_hash(name, strlen(name), xt_hash(&id, sizeof id, 0))};
	xt_ref ref = (xt_ref)xt_interned_find(&stored.files, &key);

	if (ref)
		return ref;

	char *resolved = realpath(name, NULL);
	const char *path = resolved ? resolved : name;

	ref = allocate(sizeof(struct xt_code_file) + strlen(path) + 1);
	if (ref) {
		struct xt_code_file *file = xt_region_at(xt_region, ref);

		file->build_id = id;
		memcpy(file->path, path, strlen(path));
		xt_interned_add(&stored.files, &key, ref);
	}
	free(resolved);
	return ref;
}

static bool holds(const struct dl_phdr_info *object, uintptr_t address)
{
	for (const Elf64_Phdr *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
	     part++)
		if (part->p_type == PT_LOAD && address - object->dlpi_addr - part->p_vaddr < part->p_memsz)
			return true;
	return false;
}

static int place_frames(struct dl_phdr_info *object, size_t size, void *data)
{
	struct unwound *unwound = data;
	bool is_tracer = holds(object, (uintptr_t)place_frames);
	xt_ref file = 0;

	(void)size;
	for (size_t i = 0; i < unwound->count; i++) {
		uintptr_t address = (uintptr_t)unwound->returns[i] - 1;

		if (!holds(object, address))
			continue;
		if (is_tracer && i < OWN_FRAMES)
			unwound->own_count = i + 1;
		file = file ? file : store_file(object);
		unwound->frames[i] = (struct xt_frame){file, (uint32_t)(address - object->dlpi_addr)};
	}
	return 0;
}

static xt_ref store_stack(struct unwound *unwound, const struct xt_interned_key *key)
{
	if (stored.bytes > MAX_BYTES)
		return 0;
	memset(unwound->frames, 0, sizeof unwound->frames);
	unwound->own_count = 0;
	dl_iterate_phdr(place_frames, unwound);

	size_t found = unwound->count - unwound->own_count,
	       count = found < XT_MAX_FRAMES ? found : XT_MAX_FRAMES;
	xt_ref ref = allocate(sizeof(struct xt_stack) + count * sizeof(struct xt_frame));
	struct xt_stack *stack = xt_region_at(xt_region, ref);

	if (!ref)
		return 0;
	*stack = (struct xt_stack){(uint16_t)count, found > count};
	memcpy(stack->frames, unwound->frames + unwound->own_count, count * sizeof *stack->frames);
	xt_interned_add(&stored.stacks, key, ref);
	return ref;
}

static int count_unloads(struct dl_phdr_info *object, size_t size, void *unwound)
{
	(void)size;
	((struct unwound *)unwound)->unloads = object->dlpi_subs;
	return 1;
}

xt_ref xt_stack_take(void)
{
	struct unwound unwound;

	unwound.count = (size_t)backtrace(unwound.returns, XT_COUNT(unwound.returns));
	/* Once a library has been unloaded, the same addresses may be another's. */
	dl_iterate_phdr(count_unloads, &unwound);

	struct xt_interned_key key = {
		.hash = xt_hash(unwound.returns, unwound.count * sizeof *unwound.returns, unwound.unloads)};

	return (xt_ref)xt_interned_find(&stored.stacks, &key) ?: store_stack(&unwound, &key);
}
