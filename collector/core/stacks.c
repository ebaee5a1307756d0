#include "collector/core/stacks.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>

#include "collector/core/python.h"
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
	struct xt_native_frame native[OWN_FRAMES + XT_MAX_FRAMES];
	struct xt_frame frames[OWN_FRAMES + XT_MAX_FRAMES];
	struct xt_python_frame python[XT_MAX_FRAMES + 1];
	size_t count, own_count, python_count;
	xt_ref interpreter; /* the file whose frames Python's replace */
	uint64_t loads, unloads;
};

bool xt_stack_is_wanted(enum xt_function_id function)
{
	enum xt_call_kind kind = xt_functions[function].kind;

	if (xt_functions[function].api == XT_API_MPI)
		return kind != XT_CALL_POLL;
	return xt_call_submits_work(kind) || kind == XT_CALL_WAIT || kind == XT_CALL_ALLOCATE;
}

void xt_stacks_start(void)
{
	if (!xt_unwind_start())
		xt_warn("cannot load libgcc_s.so.1, so the stacks have no native frames");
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

static xt_ref store_python_function(const struct xt_python_frame *frame)
{
	enum { NAME_SIZE = 512 };
	char text[PATH_MAX + NAME_SIZE];
	size_t function_at = xt_python_file(frame, text, PATH_MAX) + 1;
	size_t size = function_at + xt_python_function(frame, text + function_at, NAME_SIZE) + 1;
	struct xt_interned_key key = {.hash = xt_hash(text, size, 0)};
	xt_ref ref = (xt_ref)xt_interned_find(&stored.files, &key);

	if (!ref && (ref = allocate(sizeof(struct xt_code_file) + size))) {
		struct xt_code_file *file = xt_region_at(xt_region, ref);

		file->function_at = (uint16_t)function_at;
		memcpy(file->path, text, size);
		xt_interned_add(&stored.files, &key, ref);
	}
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
		uintptr_t address = unwound->native[i].return_address - 1;

		if (!holds(object, address))
			continue;
		if (is_tracer && i < OWN_FRAMES)
			unwound->own_count = i + 1;
		file = file ? file : store_file(object);
		unwound->frames[i] = (struct xt_frame){file, (uint32_t)(address - object->dlpi_addr)};
	}
	/* A program that has the interpreter built in keeps its frames. */
	if (file && unwound->python_count && holds(object, xt_python_address()) &&
	    strstr(basename(((const struct xt_code_file *)xt_region_at(xt_region, file))->path), "python"))
		unwound->interpreter = file;
	return 0;
}

/* Returns how many there are, or one more than the most. */
static size_t merge_frames(const struct unwound *unwound, struct xt_frame frames[XT_MAX_FRAMES + 1])
{
	size_t count = 0, native = unwound->own_count, python = 0;

	while (count <= XT_MAX_FRAMES && (native < unwound->count || python < unwound->python_count)) {
		const struct xt_python_frame *frame = &unwound->python[python];

		if (python < unwound->python_count &&
		    (native == unwound->count ||
		     frame->native_place < unwound->native[native].stack_pointer)) {
			frames[count++] =
				(struct xt_frame){store_python_function(frame), xt_python_line(frame)};
			python++;
		} else if (unwound->interpreter && unwound->frames[native].file == unwound->interpreter) {
			native++;
		} else {
			frames[count++] = unwound->frames[native++];
		}
	}
	return count;
}

static __attribute__((noinline)) xt_ref store_stack(struct unwound *unwound,
						    const struct xt_interned_key *key)
{
	struct xt_frame frames[XT_MAX_FRAMES + 1];

	if (stored.bytes > MAX_BYTES)
		return 0;
	memset(unwound->frames, 0, sizeof unwound->frames);
	unwound->own_count = unwound->interpreter = 0;
	dl_iterate_phdr(place_frames, unwound);

	size_t found = merge_frames(unwound, frames), count = found < XT_MAX_FRAMES ? found : XT_MAX_FRAMES;
	xt_ref ref = allocate(sizeof(struct xt_stack) + count * sizeof *frames);
	struct xt_stack *stack = xt_region_at(xt_region, ref);

	if (!ref)
		return 0;
	*stack = (struct xt_stack){(uint16_t)count,
				   found > count || unwound->count == XT_COUNT(unwound->native)};
	memcpy(stack->frames, frames, count * sizeof *frames);
	xt_interned_add(&stored.stacks, key, ref);
	return ref;
}

static int count_libraries(struct dl_phdr_info *object, size_t size, void *data)
{
	struct unwound *unwound = data;

	(void)size;
	unwound->loads = object->dlpi_adds;
	unwound->unloads = object->dlpi_subs;
	return 1;
}

xt_ref xt_stack_take(struct xt_known_frames *known)
{
	struct unwound unwound;

	dl_iterate_phdr(count_libraries, &unwound);
	unwound.count = xt_unwind(known, unwound.unloads, unwound.native, XT_COUNT(unwound.native));
	xt_python_find(unwound.loads);

	/* Once a library has been unloaded, the same addresses may be another's. */
	struct xt_interned_key key = {.hash = xt_hash_mix(unwound.unloads, unwound.count << 32)};

	for (size_t i = 0; i < unwound.count; i++)
		key.hash = xt_hash_mix(key.hash, unwound.native[i].return_address);
	unwound.python_count = xt_python_frames(unwound.python, XT_COUNT(unwound.python), &key.hash);
	return (xt_ref)xt_interned_find(&stored.stacks, &key) ?: store_stack(&unwound, &key);
}
