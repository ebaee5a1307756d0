#include "tools/analysis/support/short_names.h"

#include <ctype.h>

#include "tools/analysis/support/shorten.h"

enum { ROUNDS = 3, LEAST_WIDTH = 4, DOTS = sizeof "..." - 1 };

struct name {
	const char *whole;
	char *shown;
};

static int by_shown(const void *a, const void *b)
{
	const struct name *x = a, *y = b;

	return strcmp(x->shown, y->shown) ?: strcmp(x->whole, y->whole);
}

static bool is_in_word(char byte)
{
	return isalnum((unsigned char)byte) || !isascii(byte);
}

/* What comes before the template arguments or parameters, without return type and namespaces. */
static char *own_name(const char *name, size_t limit)
{
	const char *end = name, *start = name;

	for (; end < name + limit && *end != '<' && (*end != '(' || end == start); end++)
		if (*end == ' ' || *end == ':')
			start = end + 1;
	return xt_sprintf("%.*s", (int)(end - start), start);
}

/* Shows the name from the word that holds byte `from`, behind as much of its own name as there is room for.
 */
static char *show_from(const char *name, size_t from, size_t width)
{
	size_t word = from;

	while (word && from - word < width / 4 && is_in_word(name[word - 1]))
		word--;
	while (word && (name[word] & 0xc0) == 0x80)
		word--;

	size_t differing = from - word + 1;

	while (name[word + differing - 1] && is_in_word(name[word + differing]))
		differing++;

	size_t head_width = width - 2 * DOTS - (size_t)xt_min((int64_t)differing, (int64_t)width / 2);
	char *own = own_name(name, word), *head = xt_shorten(own, head_width);
	char *tail = xt_cut_to_width(name + word, width - xt_text_width(head) - DOTS);
	char *shown = xt_sprintf("%s...%s", head, tail);

	free(tail);
	free(head);
	free(own);
	return shown;
}

/* The names are in order, so the first and the last have the least in common. They get numbers instead if
 * `first_number` is not 0. */
static void tell_apart(struct name *names, size_t count, size_t width, size_t first_number)
{
	size_t common = 0;

	while (names[0].whole[common] && names[0].whole[common] == names[count - 1].whole[common])
		common++;
	for (size_t i = 0; i < count; i++) {
		char *before = names[i].shown;

		if (first_number) {
			char *number = xt_sprintf(" #%zu", first_number + i);
			char *start = width < strlen(number) + LEAST_WIDTH
					      ? xt_sprintf("%s", "")
					      : xt_shorten(before, width - strlen(number));

			names[i].shown = xt_sprintf("%s%s", start, number);
			free(start);
			free(number);
		} else {
			names[i].shown = show_from(names[i].whole, common, width);
		}
		free(before);
	}
}

json_t *xt_short_names(const json_t *rows, const char *key, size_t width)
{
	json_t *shown = xt_must(json_object()), *row;
	struct name *names = xt_must(calloc(json_array_size(rows) + 1, sizeof *names));
	size_t count = 0, numbered = 0;
	bool has_equals = true;

	for (XT_EACH_ROW(row, rows)) {
		const char *whole = xt_get_text(row, key);

		if (!json_object_get(shown, whole))
			names[count++] = (struct name){whole, xt_shorten(whole, width)};
		xt_set(shown, whole, json_null());
	}
	for (int round = width < 2 * (2 * DOTS + LEAST_WIDTH) ? ROUNDS : 0; has_equals && round <= ROUNDS;
	     round++) {
		qsort(names, count, sizeof *names, by_shown);
		has_equals = false;
		for (size_t first = 0, end; first < count; first = end) {
			for (end = first + 1;
			     end < count && strcmp(names[first].shown, names[end].shown) == 0;)
				end++;
			if (end - first == 1)
				continue;
			has_equals = true;
			tell_apart(names + first, end - first, width, round == ROUNDS ? numbered + 1 : 0);
			numbered += round == ROUNDS ? end - first : 0;
		}
	}
	for (size_t i = 0; i < count; i++) {
		xt_set(shown, names[i].whole, xt_json_string(names[i].shown));
		free(names[i].shown);
	}
	free(names);
	return shown;
}
