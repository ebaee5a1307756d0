#include "tools/analysis/base/communication.h"

#include "common/text.h"

/* Whether the text starts with the word, whatever its case and underscores. */
static bool starts_with_word(const char *text, const char *end, const char *word)
{
	for (; *word && text < end && xt_lower_case(*text) == *word++;
	     text += text + 1 < end && text[1] == '_' ? 2 : 1)
		if (!*word)
			return true;
	return false;
}

static bool starts_like_collective(const char *text, const char *end)
{
	static const char *const words[] = {"allreduce", "allgather",       "alltoall", "reducescatter",
					    "ccl::",     "oneccl",          "xccl",     "nccl",
					    "ishmem",    "reducemonolithic"};

	for (size_t i = 0; i < XT_COUNT(words); i++)
		if (starts_with_word(text, end, words[i]))
			return true;
	return false;
}

bool xt_range_is_collective(struct xt_text name)
{
	return name.length && starts_like_collective(name.bytes, name.bytes + name.length);
}

static bool is_lower(char c)
{
	return c >= 'a' && c <= 'z';
}

bool xt_kernel_is_collective(struct xt_text name)
{
	for (const char *at = name.bytes, *end = at + name.length; at < end; at++) {
		bool starts_word = at == name.bytes || !is_lower((char)xt_lower_case(at[-1])) ||
				   (is_lower(at[-1]) && !is_lower(*at));

		if (starts_word && starts_like_collective(at, end))
			return true;
	}
	return false;
}
