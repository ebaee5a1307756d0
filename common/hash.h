/* A 64-bit hash for tables. It is not proof against an adversary. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint64_t xt_hash_mix(uint64_t hash, uint64_t word)
{
	unsigned __int128 product =
		(unsigned __int128)(hash ^ word ^ 0x2545f4914f6cdd1du) * 0x9e3779b97f4a7c15u;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t xt_hash(const void *data, size_t size, uint64_t seed)
{
	const unsigned char *at = data;
	uint64_t hash = xt_hash_mix(seed, size << 32), word;

	for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
		memcpy(&word, at, sizeof word);
		hash = xt_hash_mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | *at++;
	return xt_hash_mix(hash, word);
}
