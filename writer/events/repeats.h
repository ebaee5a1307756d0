/* What was made of arguments that come again and again: their encoding, or their rows in a summary. Programs
 * make the same calls and launch the same kernels in loops, and using that again costs a fraction of making
 * it. */
#pragma once

#include "common/hash.h"
#include "writer/formats/event.h"

enum { XT_REPEATS = 2048, XT_REPEAT_WORDS = 14 };

struct xt_repeat {
	uint64_t kind, count, restarts, words[XT_REPEAT_WORDS];
	struct xt_repeat *next; /* the place that was found after this one last time, or NULL */
	const void *rows;       /* see xt_trace_event */
	struct xt_encoded_parts parts;
};

/* All zero is empty. Arguments get their place only when they come a second time, so those that never do
 * cost just their hash. */
struct xt_repeats {
	struct xt_repeat places[XT_REPEATS];
	uint64_t hashes[XT_REPEATS];
	struct xt_repeat *latest;
};

/* `kind` tells apart equal words that mean different things. `restarts` is the format's. */
struct xt_repeat_key {
	uint64_t restarts, kind;
	const void *words;
	size_t count;
};

/* Accepts NULL. */
static inline bool xt_repeat_is_for(const struct xt_repeat *repeat, struct xt_repeat_key key)
{
	return repeat && repeat->kind == key.kind && repeat->count == key.count &&
	       repeat->restarts == key.restarts && !memcmp(repeat->words, key.words, 8 * key.count);
}

/* The key's place if it follows the latest one as it did last time; else NULL. Accepts NULL. */
static inline struct xt_repeat *xt_repeat_follow(const struct xt_repeat *latest, struct xt_repeat_key key)
{
	return latest && xt_repeat_is_for(latest->next, key) ? latest->next : NULL;
}

static inline struct xt_repeat *xt_repeat_search(struct xt_repeats *repeats, struct xt_repeat_key key)
{
	uint64_t sum = key.kind * (XT_REPEAT_WORDS + 1) + key.count, word;

	for (size_t i = 0; i < key.count; i++) {
		memcpy(&word, (const char *)key.words + 8 * i, 8);
		sum = (sum << 13 | sum >> 51) + word;
	}

	uint64_t hash = xt_hash_mix(0, sum);
	struct xt_repeat *repeat = &repeats->places[hash % XT_REPEATS];

	if (repeats->hashes[hash % XT_REPEATS] != hash) {
		repeats->hashes[hash % XT_REPEATS] = hash;
		return NULL;
	}
	if (!xt_repeat_is_for(repeat, key)) {
		repeat->restarts = key.restarts;
		repeat->kind = key.kind;
		repeat->count = key.count;
		repeat->rows = NULL;
		repeat->parts.members_length = 0;
		memcpy(repeat->words, key.words, 8 * key.count);
	}
	if (repeats->latest)
		repeats->latest->next = repeat;
	return repeat;
}

/* The place for the text of the key's raw words, which may have none yet; or NULL if they have no place.
 * Accepts NULL for `repeats`. */
static inline __attribute__((always_inline)) struct xt_repeat *xt_repeat_find(struct xt_repeats *repeats,
									      struct xt_repeat_key key)
{
	if (!repeats || key.count > XT_REPEAT_WORDS)
		return NULL;

	struct xt_repeat *repeat = xt_repeat_follow(repeats->latest, key) ?: xt_repeat_search(repeats, key);

	repeats->latest = repeat ?: repeats->latest;
	return repeat;
}

/* The text in the place, or NULL. Accepts NULL. */
static inline const struct xt_encoded_parts *xt_repeat_text(const struct xt_repeat *repeat)
{
	return repeat && repeat->parts.members_length ? &repeat->parts : NULL;
}
