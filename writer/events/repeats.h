/* What was made of arguments that come again and again: their encoding, or their rows in a summary. Programs
 * make the same calls and launch the same kernels in loops, and using that again costs a fraction of making
 * it. */
#pragma once

#include "common/hash.h"
#include "writer/formats/event.h"

enum { XT_REPEATS = 2048, XT_REPEAT_WORDS = 14 };

struct xt_repeat {
	uint64_t kind, restarts, words[XT_REPEAT_WORDS];
	const void *rows; /* see xt_trace_event */
	struct xt_encoded_parts parts;
};

/* All zero is empty. Arguments get their place only when they come a second time, so those that never do
 * cost just their hash. */
struct xt_repeats {
	struct xt_repeat places[XT_REPEATS];
	uint64_t hashes[XT_REPEATS];
};

/* The place for the text of these raw words, which may have none yet; or NULL if they have no
 * place. `kind` tells apart equal words that mean different things. `restarts` is the format's. Accepts NULL
 * for `repeats`. */
static inline __attribute__((always_inline)) struct xt_repeat *
xt_repeat_find(struct xt_repeats *repeats, uint64_t restarts, uint64_t kind, const void *words, size_t count)
{
	if (!repeats || count > XT_REPEAT_WORDS)
		return NULL;

	uint64_t full_kind = kind * (XT_REPEAT_WORDS + 1) + count, sum = full_kind, differences = 0, word;

	for (size_t i = 0; i < count; i++) {
		memcpy(&word, (const char *)words + 8 * i, 8);
		sum = (sum << 13 | sum >> 51) + word;
	}

	uint64_t hash = xt_hash_mix(0, sum);
	struct xt_repeat *repeat = &repeats->places[hash % XT_REPEATS];

	if (repeats->hashes[hash % XT_REPEATS] != hash) {
		repeats->hashes[hash % XT_REPEATS] = hash;
		return NULL;
	}
	for (size_t i = 0; i < count; i++) {
		memcpy(&word, (const char *)words + 8 * i, 8);
		differences |= word ^ repeat->words[i];
	}
	if (differences || repeat->kind != full_kind || repeat->restarts != restarts) {
		repeat->restarts = restarts;
		repeat->kind = full_kind;
		repeat->rows = NULL;
		repeat->parts.members_length = 0;
		memcpy(repeat->words, words, 8 * count);
	}
	return repeat;
}

/* The text in the place, or NULL. Accepts NULL. */
static inline const struct xt_encoded_parts *xt_repeat_text(const struct xt_repeat *repeat)
{
	return repeat && repeat->parts.members_length ? &repeat->parts : NULL;
}
