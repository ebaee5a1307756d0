#include "tools/analysis/support/shorten.h"

#include <ctype.h>
#include <locale.h>
#include <wchar.h>

#include "common/text.h"
#include "tools/analysis/support/alloc.h"

#define ELLIPSIS "..."

enum { ELLIPSIS_WIDTH = sizeof ELLIPSIS - 1, DEEPEST_TEMPLATE_SHOWN = 8 };

static bool is_continuation(char byte)
{
	return (byte & 0xc0) == 0x80;
}

/* The columns of the character at *cursor, which steps over it; -1 if it is not printable. Traces are UTF-8
 * whatever the user's locale is. */
static int next_width(const char **cursor)
{
	static locale_t utf8;
	const char *start = (*cursor)++;
	wchar_t character;

	if (isascii(*start))
		return isprint(*start) ? 1 : -1;
	while (is_continuation(**cursor))
		++*cursor;
	utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);

	locale_t previous = uselocale(utf8);
	bool is_decoded =
		(ptrdiff_t)mbrtowc(&character, start, (size_t)(*cursor - start), &(mbstate_t){0}) > 0;
	int width = is_decoded ? wcwidth(character) : -1;

	uselocale(previous);
	return width;
}

size_t xt_text_width(const char *text)
{
	size_t width = 0;

	while (*text)
		width += (size_t)abs(next_width(&text));
	return width;
}

static char *printable_copy(const char *text)
{
	char *copy = xt_must(malloc(strlen(text) + 1)), *out = copy;

	while (*text) {
		const char *start = text;

		out = next_width(&text) < 0 ? stpcpy(out, "?") : mempcpy(out, start, (size_t)(text - start));
	}
	*out = '\0';
	return copy;
}

/* Each of these edits a name in place, and never makes it longer. */

static void replace(char *from, const char *to, const char *replacement)
{
	memmove(mempcpy(from, replacement, strlen(replacement)), to, strlen(to) + 1);
}

/* The one that the byte before `end` closes, or NULL. */
static char *opening_parenthesis(const char *name, char *end)
{
	for (int depth = 0; end > name;) {
		end--;
		depth += (*end == ')') - (*end == '(');
		if (!depth)
			return end;
	}
	return NULL;
}

static const char *closing_parenthesis(const char *opening)
{
	int depth = 0;

	for (const char *at = opening; *at; at++)
		if (!(depth += (*at == '(') - (*at == ')')))
			return at;
	return NULL;
}

static void drop_signature(char *name)
{
	static const char *const prefixes[] = {"typeinfo name for ", "void "};
	char *end = name + strlen(name);
	char *parameters = end > name && end[-1] == ')' ? opening_parenthesis(name, end) : NULL;

	if (parameters && parameters > name && parameters[-1] != ' ')
		*parameters = '\0';
	for (size_t i = 0; i < XT_COUNT(prefixes); i++)
		if (xt_starts_with(name, prefixes[i]))
			replace(name, name + strlen(prefixes[i]), "");
}

/* SYCL names a kernel within the lambda that submits it, as in
 * "f(int)::{lambda(handler&)#1}::operator()(handler&) const::step", which becomes "f()::step". */
static void drop_lambda_scope(char *name)
{
	static const char lambda[] = "::{lambda(", call_end[] = ") const::";
	char *from = strstr(name, lambda), *call = from ? strstr(from, "}::operator()") : NULL;
	char *to = call ? strstr(call, call_end) : NULL;

	if (to && from > name && from[-1] == ')')
		from = opening_parenthesis(name, from) ?: from;
	if (to)
		replace(from, to + strlen(call_end), "()::");
}

/* Where the parameters begin that end right before `end`, which is `end` if there are none; NULL if they do
 * not begin. */
static char *parameters_before(const char *name, char *end)
{
	static const char qualifier[] = ") const";

	if ((size_t)(end - name) >= strlen(qualifier) && xt_starts_with(end - strlen(qualifier), qualifier))
		end -= strlen(qualifier) - 1;
	return end > name && end[-1] == ')' ? opening_parenthesis(name, end) : end;
}

/* "f(int)::{lambda(id<1>)#2}" becomes "f#2". The first lambda that is malformed ends that. */
static void number_lambdas(char *name)
{
	char *out = name;
	const char *at = name;

	for (const char *lambda; (lambda = strstr(at, "::{lambda("));) {
		const char *number = closing_parenthesis(strchr(lambda, '('));
		size_t length = number ? strspn(++number, "#0123456789") : 0;

		out = (char *)memmove(out, at, (size_t)(lambda - at)) + (lambda - at);
		at = lambda;

		char *function_end = length && number[length] == '}' ? parameters_before(name, out) : NULL;

		if (!function_end)
			break;
		out = (char *)memmove(function_end, number, length) + length;
		at = number + length + 1;
	}
	replace(out, at, "");
}

static void fold_templates(char *name, int folded_depth)
{
	char *out = name, *opened = NULL;
	int depth = 0;

	for (const char *at = name; *at; at++) {
		if (*at == '>' && depth && depth-- == folded_depth && opened && out - opened > ELLIPSIS_WIDTH)
			out = mempcpy(opened, ELLIPSIS, ELLIPSIS_WIDTH);
		*out++ = *at;
		if (out[-1] == '<' && ++depth == folded_depth)
			opened = out;
	}
	*out = '\0';
}

static void drop_namespaces(char *name)
{
	static const char anonymous[] = "(anonymous namespace)::";
	char *out = name, *word = name;

	for (const char *at = name; *at;) {
		if (xt_starts_with(at, anonymous)) {
			at += strlen(anonymous);
		} else if (at[0] == ':' && at[1] == ':' && out > word) {
			out = word;
			at += 2;
		} else {
			*out++ = *at++;
			if (!isalnum((unsigned char)out[-1]) && out[-1] != '_' && isascii(out[-1]))
				word = out;
		}
	}
	*out = '\0';
}

static void drop_middle(char *name, size_t width, size_t tail)
{
	size_t left = xt_text_width(name), head = width - ELLIPSIS_WIDTH - tail;
	const char *at = name, *head_end = name;

	for (size_t passed = 0; left > tail;) {
		size_t step = (size_t)abs(next_width(&at));

		left -= step;
		passed += step;
		if (passed <= head)
			head_end = at;
	}
	replace(name + (head_end - name), at, ELLIPSIS);
}

char *xt_shorten(const char *name, size_t width)
{
	char *text = printable_copy(name);

	if (xt_text_width(text) > width)
		drop_signature(text);
	if (xt_text_width(text) > width)
		drop_lambda_scope(text);
	if (xt_text_width(text) > width)
		number_lambdas(text);
	for (int depth = DEEPEST_TEMPLATE_SHOWN; depth > 1 && xt_text_width(text) > width; depth--)
		fold_templates(text, depth);
	if (xt_text_width(text) > width)
		drop_namespaces(text);
	/* Losing the middle keeps the last template arguments, but must not cost the function's own name. */
	if (xt_text_width(text) > width && 2 * (strcspn(text, "<") + ELLIPSIS_WIDTH) > width)
		fold_templates(text, 1);
	if (xt_text_width(text) > width)
		drop_middle(text, width, (width - ELLIPSIS_WIDTH) / 2);
	return text;
}

char *xt_cut_to_width(const char *name, size_t width)
{
	char *text = printable_copy(name);

	if (xt_text_width(text) > width)
		drop_middle(text, width, 0);
	return text;
}
