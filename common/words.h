/* Lists of words as users write them, such as "a, b,c". */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Trimmed items, without empty ones and repeats. */
struct xt_words {
	char **items;
	size_t count;
};

/* Splits a list at its commas, except those in brackets, as in "gemm<float, 4>". Returns 0 or -ENOMEM. */
int xt_words_split(struct xt_words *result, const char *list);

/* The same, but items that differ in letter case are no repeats. */
int xt_words_split_paths(struct xt_words *result, const char *list);

/* Ignores letter case. */
bool xt_words_have(const struct xt_words *words, const char *word);

void xt_words_free(struct xt_words *words);
