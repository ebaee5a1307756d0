#include "writer/events/stacks.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/process_state.h"
#include "common/text.h"
#include "writer/demangler.h"

enum { MAX_FUNCTION_NAME = 500 };

struct named_file {
	struct xt_handle handle;
	struct xt_symbols symbols;
};

struct named_frame {
	struct xt_handle handle;
	struct xt_text text;
	enum {
		IN_RUNTIME,
		IN_NATIVE_CODE,
		IN_INSTALLED_PYTHON,
		IN_OWN_PYTHON
	} origin; /* the later, the better a call site */
};

/* A process writes one trace. */
static struct xt_handle_map files XT_PROCESS_STATE, frames XT_PROCESS_STATE;

static bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (xt_starts_with(text, prefixes[i]))
			return true;
	return false;
}

/* Much of SYCL is in headers, its own and the standard library's, and so in the program's file. */
static bool is_runtime(const char *file, const char *symbol)
{
	static const char *const libraries[] = {"libxputrace", "libze_",      "libsycl",   "libur_",
						"libpi_",      "libumf",      "libxptifw", "libOpenCL",
						"libigdrcl",   "libomptarget"};
	static const char *const namespaces[] = {"_ZN4sycl", "_ZNK4sycl", "_ZZN4sycl", "_ZZNK4sycl",
						 "_ZNSt",    "_ZNKSt",    "_ZSt"};

	return starts_with_any(file, libraries, XT_COUNT(libraries)) ||
	       (symbol && starts_with_any(symbol, namespaces, XT_COUNT(namespaces)));
}

static const char *find_symbol(const struct xt_code_file *file, uint32_t offset)
{
	struct named_file *named = xt_handle_map_find(&files, file);

	if (!named && (named = xt_handle_map_claim(&files, sizeof *named))) {
		named->symbols = xt_symbols_read(file);
		xt_handle_map_publish(&files, named, file);
	}
	return named ? xt_symbols_find(&named->symbols, offset) : NULL;
}

static bool describe(struct named_frame *named, const struct xt_code_file *file, uint32_t offset)
{
	const char *file_name = basename(file->path), *symbol = find_symbol(file, offset);
	char *readable = symbol ? xt_demangle(symbol) : NULL, *text;
	const char *function = readable ? readable : symbol;
	int length = function ? asprintf(&text, "%.*s%s (%s+0x%x)", MAX_FUNCTION_NAME, function,
					 strlen(function) > MAX_FUNCTION_NAME ? "..." : "", file_name, offset)
			      : asprintf(&text, "%s+0x%x", file_name, offset);

	free(readable);
	if (length < 0)
		return false;
	named->text = xt_text_of(text, (size_t)length);
	named->origin = is_runtime(file_name, symbol) ? IN_RUNTIME : IN_NATIVE_CODE;
	return true;
}

/* Code with no file has a name in angle brackets. Only a few of those were typed by the user. */
static bool is_installed(const char *path)
{
	static const char *const typed[] = {"<string>", "<stdin", "<python-input", "<ipython-input"};

	if (*path == '<')
		return !starts_with_any(path, typed, XT_COUNT(typed));
	return strstr(path, "/site-packages/") || strstr(path, "/dist-packages/") ||
	       strstr(path, "/lib/python3") || strstr(path, "/lib64/python3");
}

static bool describe_python(struct named_frame *named, const struct xt_code_file *file, uint32_t line)
{
	char *text;
	int length =
		asprintf(&text, "%s (%s:%u)", file->path + file->function_at, basename(file->path), line);

	if (length < 0)
		return false;
	named->text = xt_text_of(text, (size_t)length);
	named->origin = is_installed(file->path) ? IN_INSTALLED_PYTHON : IN_OWN_PYTHON;
	return true;
}

static const struct named_frame *name_frame(struct xt_region *region, struct xt_frame frame)
{
	static const struct named_frame unknown = {.text = {"?", 1, true}, .origin = IN_NATIVE_CODE};
	const void *key = (const void *)((uint64_t)frame.file << 32 | frame.offset);
	struct named_frame *named = xt_handle_map_find(&frames, key);

	if (named)
		return named;
	if (!frame.file || !(named = xt_handle_map_claim(&frames, sizeof *named)))
		return &unknown;

	const struct xt_code_file *file = xt_region_at(region, frame.file);

	if (!(file->function_at ? describe_python : describe)(named, file, frame.offset))
		named->text = unknown.text;
	xt_handle_map_publish(&frames, named, key);
	return named;
}

struct xt_value *xt_put_stack(struct xt_trace *trace, struct xt_value *at, xt_ref ref)
{
	const struct xt_stack *stack = xt_region_at(trace->region, ref);
	const struct named_frame *site = NULL;

	at = xt_put(at, XT_PLAIN("stack"), XT_VALUE_ARRAY, 0);
	for (size_t i = 0; i < stack->frame_count; i++) {
		const struct named_frame *frame = name_frame(trace->region, stack->frames[i]);

		at = xt_put_text(at, XT_NO_KEY, frame->text);
		if (frame->origin > (site ? site->origin : IN_RUNTIME))
			site = frame;
	}
	if (stack->was_cut)
		at = xt_put_text(at, XT_NO_KEY, XT_PLAIN("..."));
	at = xt_put_end(at, XT_VALUE_ARRAY);
	return site ? xt_put_text(at, XT_PLAIN("call_site"), site->text) : at;
}
