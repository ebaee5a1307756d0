#include "collector/core/intern.h"

#include <stdlib.h>

#include "common/hash.h"
#include "common/interned.h"
#include "common/patterns.h"
#include "common/process_state.h"
#include "writer/demangler.h"
#include "writer/region.h"

static struct xt_interned names XT_PROCESS_STATE;

static bool has_text(const struct xt_interned_key *key, uintptr_t ref)
{
	const struct xt_kernel_name *name = xt_region_at(xt_region, (xt_ref)ref);

	return name->length == key->size && !memcmp(name->text, key->bytes, key->size);
}

/* A program that makes the same kernel again and again then needs no more memory. */
xt_ref xt_name_intern(const char *text)
{
	size_t length = strnlen(text, XT_MAX_NAME);
	struct xt_interned_key key = {xt_hash(text, length, 0), text, length, has_text};
	xt_ref ref = (xt_ref)xt_interned_find(&names, &key);

	if (ref || !(ref = xt_region_allocate(sizeof(struct xt_kernel_name) + length + 1)))
		return ref;

	struct xt_kernel_name *name = xt_region_at(xt_region, ref);

	name->length = (uint32_t)length;
	memcpy(name->text, text, length);
	if (!strncmp(text, "_Z", 2))
		xt_demangler_load();
	return (xt_ref)xt_interned_add(&names, &key, ref);
}

bool xt_kernel_name_passes(const struct xt_words *patterns, const char *name)
{
	char *readable = patterns->count ? xt_demangle(name) : NULL;
	bool passes = xt_kernel_passes(patterns, name, readable);

	free(readable);
	return passes;
}
