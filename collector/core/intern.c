#include "collector/core/intern.h"

#include "common/handle_map.h"
#include "common/hash.h"
#include "common/process_state.h"
#include "writer/demangler.h"
#include "writer/region.h"

/* Found by the hash of its text, or on a collision by the next number. */
struct interned_name {
	struct xt_handle handle;
	xt_ref ref;
};

static struct xt_handle_map names XT_PROCESS_STATE;

/* A program that makes the same kernel again and again then needs no more memory. */
xt_ref xt_name_intern(const char *text)
{
	size_t length = strnlen(text, XT_MAX_NAME);
	uintptr_t key = xt_hash(text, length, 0) >> 1 | 1;
	struct interned_name *known;
	struct xt_kernel_name *name;

	for (; (known = xt_handle_map_find(&names, (void *)key)); key++) {
		name = xt_region_at(xt_region, known->ref);
		if (name->length == length && !memcmp(name->text, text, length))
			return known->ref;
	}

	xt_ref ref = xt_region_allocate(sizeof *name + length + 1);

	known = ref ? xt_handle_map_claim(&names, sizeof *known) : NULL;
	if (!known)
		return 0;
	name = xt_region_at(xt_region, ref);
	name->length = (uint32_t)length;
	memcpy(name->text, text, length);
	known->ref = ref;
	xt_handle_map_publish(&names, known, (void *)key);
	if (!strncmp(text, "_Z", 2))
		xt_demangler_load();
	return ref;
}
