#include "common/metrics/nearest.h"

#include <string.h>

#include "common/text.h"

enum { LONGEST = 255, PART_DISTANCE = 2, SHORTEST_PART = 3, SPREAD = 2 };

static unsigned least(unsigned a, unsigned b)
{
	return a < b ? a : b;
}

unsigned xt_edit_distance(const char *a, const char *b)
{
	size_t a_length = strnlen(a, LONGEST), b_length = strnlen(b, LONGEST);
	unsigned row[LONGEST + 1];

	for (size_t j = 0; j <= b_length; j++)
		row[j] = (unsigned)j;
	for (size_t i = 0; i < a_length; i++) {
		unsigned diagonal = row[0]++;

		for (size_t j = 0; j < b_length; j++) {
			unsigned replaced = diagonal + (xt_lower_case(a[i]) != xt_lower_case(b[j]));

			diagonal = row[j + 1];
			row[j + 1] = least(replaced, least(row[j], diagonal) + 1);
		}
	}
	return row[b_length];
}

void xt_nearest_offer(struct xt_nearest *nearest, const char *name)
{
	unsigned distance = xt_edit_distance(nearest->wanted, name);
	size_t place = 0;

	if (strlen(nearest->wanted) >= SHORTEST_PART && strcasestr(name, nearest->wanted))
		distance = least(distance, PART_DISTANCE);
	for (; place < nearest->count && nearest->best[place].distance <= distance; place++)
		if (!strcmp(nearest->best[place].name, name))
			return;
	if (place == XT_NEAREST_COUNT)
		return;
	nearest->count += nearest->count < XT_NEAREST_COUNT;
	memmove(&nearest->best[place + 1], &nearest->best[place],
		(nearest->count - place - 1) * sizeof *nearest->best);
	nearest->best[place].name = name;
	nearest->best[place].distance = distance;
}

void xt_nearest_append(const struct xt_nearest *nearest, char *text, size_t size)
{
	for (size_t i = 0;
	     i < nearest->count && nearest->best[i].distance <= nearest->best[0].distance + SPREAD; i++)
		xt_append(text, size, "%s%s", i ? ", " : " (nearest: ", nearest->best[i].name);
	if (nearest->count)
		xt_append(text, size, ")");
}
