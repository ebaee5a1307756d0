#include "interpose/itt_names.h"

#include <errno.h>
#include <stdlib.h>

#include "common/hash.h"
#include "common/interned.h"
#include "common/message.h"
#include "common/process_state.h"

#define OVERFLOW_TEXT "(too many ITT names)"

enum { MAX_BYTES = 32 << 20 };

struct itt_name {
	struct xt_itt_string string;
	struct xt_itt_domain domain;
};

static struct xt_interned names XT_PROCESS_STATE;
static atomic_size_t bytes XT_PROCESS_STATE;

static struct itt_name overflow = {.string.text = OVERFLOW_TEXT,
				   .domain = {.is_enabled = 1, .name = OVERFLOW_TEXT}};

static bool has_text(const struct xt_interned_key *key, uintptr_t name)
{
	const char *text = ((const struct itt_name *)name)->string.text;

	return !strncmp(text, key->bytes, key->size) && !text[key->size];
}

static struct itt_name *add(const struct xt_interned_key *key)
{
	int saved_errno = errno;
	size_t size = sizeof(struct itt_name) + key->size + 1;
	struct itt_name *name = bytes + size <= MAX_BYTES ? calloc(1, size) : NULL, *kept = NULL;

	if (name) {
		name->string.text = memcpy(name + 1, key->bytes, key->size);
		name->domain = (struct xt_itt_domain){.is_enabled = 1, .name = name->string.text};
		kept = (struct itt_name *)xt_interned_add(&names, key, (uintptr_t)name);
		bytes += size;
	}
	if (kept != name)
		free(name);
	if (!kept)
		xt_warn("the program's ITT names fill %d MB; further ones show as \"" OVERFLOW_TEXT "\"",
			MAX_BYTES >> 20);
	errno = saved_errno;
	return kept ?: &overflow;
}

static struct itt_name *name_of(const char *text, size_t length)
{
	struct xt_interned_key key = {xt_hash(text, length, 0), text, length, has_text};

	return (struct itt_name *)xt_interned_find(&names, &key) ?: add(&key);
}

struct xt_itt_string *xt_itt_string_of(const char *text, size_t length)
{
	return &name_of(text, length)->string;
}

struct xt_itt_string *xt_itt_string_create(const char *text)
{
	return text ? xt_itt_string_of(text, strlen(text)) : NULL;
}

struct xt_itt_domain *xt_itt_domain_create(const char *name)
{
	return name ? &name_of(name, strlen(name))->domain : NULL;
}
