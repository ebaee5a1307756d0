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

static bool has(const struct xt_words *words, const char *word, bool is_path)
{
	for (size_t i = 0; i < words->count; i++)
		if (is_path ? !strcmp(words->items[i], word) : xt_equal_ignoring_case(words->items[i], word))
			return true;
	return false;
}

bool xt_words_have(const struct xt_words *words, const char *word)
{
	return has(words, word, false);
}

/* A bracket that is never closed, as in "gemm<" or "operator<", shields no comma. */
static size_t first_item_length(const char *list)
{
	size_t depth = 0, length = 0, first_open_comma = 0;

	for (; list[length] && (depth || list[length] != ','); length++) {
		depth += list[length] == '<' || list[length] == '(';
		depth -= depth && (list[length] == '>' || list[length] == ')');
		if (!depth)
			first_open_comma = 0;
		else if (list[length] == ',' && !first_open_comma)
			first_open_comma = length;
	}
	return first_open_comma ?: length;
}

static int split(struct xt_words *result, const char *list, bool has_paths)
{
	size_t capacity = 1;

	for (const char *at = list; *at; at++)
		capacity += *at == ',';

	struct xt_words words = {.items = calloc(capacity, sizeof(char *))};

	if (!words.items)
		return -ENOMEM;
	while (*list) {
		size_t length = first_item_length(list);
		char *word = xt_trimmed_copy(list, length);

		if (!word) {
			xt_words_free(&words);
			return -ENOMEM;
		}
		if (*word && !has(&words, word, has_paths))
			words.items[words.count++] = word;
		else
			free(word);
		list += length + (list[length] == ',');
	}
	*result = words;
	return 0;
}

int xt_words_split(struct xt_words *result, const char *list)
{
	return split(result, list, false);
}

int xt_words_split_paths(struct xt_words *result, const char *list)
{
	return split(result, list, true);
}
