#include "common/words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

void xt_words_free(struct xt_words *words)
{
	for (size_t i = 0; i < words->count; i++)
		free(words->items[i]);
	free(words->items);
	*words = (struct xt_words){0};
}

bool xt_words_have(const struct xt_words *words, const char *word)
{
	for (size_t i = 0; i < words->count; i++)
		if (xt_equal_ignoring_case(words->items[i], word))
			return true;
	return false;
}

int xt_words_split(struct xt_words *result, const char *list)
{
	size_t capacity = 1;

	for (const char *at = list; *at; at++)
		capacity += *at == ',';

	struct xt_words words = {.items = calloc(capacity, sizeof(char *))};

	if (!words.items)
		return -ENOMEM;
	while (*list) {
		size_t length = strcspn(list, ",");
		char *word = xt_trimmed_copy(list, length);

		if (!word) {
			xt_words_free(&words);
			return -ENOMEM;
		}
		if (*word && !xt_words_have(&words, word))
			words.items[words.count++] = word;
		else
			free(word);
		list += length + (list[length] == ',');
	}
	*result = words;
	return 0;
}
