#include "interpose/itt_names.h"

#include <errno.h>
#include <stdlib.h>

#include "common/handle_map.h"
#include "common/hash.h"
#include "common/message.h"
#include "common/process_state.h"

#define OVERFLOW_TEXT "(too many ITT names)"

enum { MAX_BYTES = 32 << 20 };

struct name {
	struct xt_handle handle; /* the key is the text's hash */
	struct xt_itt_string string;
	struct xt_itt_domain domain;
};

static struct {
	pthread_mutex_t lock; /* for additions */
	struct xt_handle_map by_hash;
	size_t bytes;
} names XT_PROCESS_STATE;

static struct name overflow = {.string.text = OVERFLOW_TEXT,
			       .domain = {.is_enabled = 1, .name = OVERFLOW_TEXT}};

/* If there is none, *key is where it belongs. */
static struct name *find(const char *text, size_t length, const void **key)
{
	for (uint64_t seed = 0;; seed++) {
		*key = (const void *)(xt_hash(text, length, seed) | 1);

		struct name *name = xt_handle_map_find(&names.by_hash, *key);

		if (!name || (!strncmp(name->string.text, text, length) && !name->string.text[length]))
			return name;
	}
}

static struct name *add(const char *text, size_t length, const void *key)
{
	size_t size = sizeof(struct name) + length;
	char *copy = names.bytes + size <= MAX_BYTES ? strndup(text, length) : NULL;
	struct name *name = copy ? xt_handle_map_claim(&names.by_hash, sizeof *name) : NULL;

	if (!name) {
		free(copy);
		xt_warn("the program's ITT names fill %d MB; further ones show as \"" OVERFLOW_TEXT "\"",
			MAX_BYTES >> 20);
		return &overflow;
	}
	names.bytes += size;
	name->string.text = copy;
	name->domain = (struct xt_itt_domain){.is_enabled = 1, .name = copy};
	xt_handle_map_publish(&names.by_hash, name, key);
	return name;
}

static struct name *name_of(const char *text, size_t length)
{
	const void *key;
	struct name *name = find(text, length, &key);

	if (name)
		return name;

	int saved_errno = errno;

	pthread_mutex_lock(&names.lock);
	name = find(text, length, &key) ?: add(text, length, key);
	pthread_mutex_unlock(&names.lock);
	errno = saved_errno;
	return name;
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
