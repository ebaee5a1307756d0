#include "collector/core/python.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include "collector/core/libraries.h"
#include "common/hash.h"
#include "common/message.h"
#include "common/text.h"

enum { OLDEST = 10, LENGTH_AT = 16, STATE_AT = 32, BYTES_AT = 32, HASHED_LINE_TABLE = 128 };

/* Where things lie in the objects of one minor version, in a release build with the interpreter's lock. */
struct layout {
	/* In a thread's state. Up to 3.12 it leads to a chain of records, one in each native frame that runs
	 * Python. */
	uint8_t thread_frame, thread_record, record_frame, record_previous;
	/* In a frame. From 3.12 on, a frame that the interpreter owns lies in that native frame instead. */
	uint8_t previous, code, instruction, is_entry, owner;
	/* In a code object. Up to 3.10 a frame has its instruction's index, and then its address. */
	uint8_t file, name, first_line, line_table, first_traced, instructions;
	uint8_t ascii_size, unicode_size;
};

/* clang-format off */
static const struct layout layouts[] = {
	{24, 48, 0,  8,   24, 32, 96,  0,  0,   104, 112, 40, 120,   0,   0,   48, 72}, /* 3.10 */
	{ 0, 56, 8, 16,   48, 32, 56, 68,  0,   112, 120, 72, 136, 168, 184,   48, 72},
	{ 0, 56, 0,  8,    8,  0, 56,  0, 70,   112, 120, 68, 136, 176, 192,   40, 56},
	{72,  0, 0,  0,    8,  0, 56,  0, 70,   112, 120, 68, 136, 184, 200,   40, 56},
	{72,  0, 0,  0,    8,  0, 56,  0, 74,   112, 120, 68, 136, 192, 208,   40, 56}, /* 3.14 */
};
/* clang-format on */

/* A forked child has the same. */
static struct {
	_Atomic(const struct layout *) layout;
	atomic_bool is_found;
	_Atomic uint64_t loads;
	const char *(*_Atomic this_thread)(void);
	int (*_Atomic is_finalising)(void);
	int (*_Atomic line_of)(const void *code, int instruction);
} python;

static void *symbol(const char *name)
{
	return xt_next_dlsym()(RTLD_DEFAULT, name);
}

/* The version is as in "3.13.1 (main, ...". Alphas, betas, and builds for debugging or without the lock have
 * layouts of their own. */
static const struct layout *layout_of(const char *version)
{
	const char *at = version + strlen("3.");
	int minor, micro;

	if (!xt_starts_with(version, "3.") || !xt_scan_number(&at, 10, &minor) || *at++ != '.' ||
	    !xt_scan_number(&at, 10, &micro) || *at == 'a' || *at == 'b' ||
	    strstr(version, "free-threading") || symbol("_Py_NegativeRefcount") ||
	    symbol("PyModule_Create2TraceRefs") || !symbol("_PyRuntime"))
		return NULL;
	return minor >= OLDEST && minor - OLDEST < (int)XT_COUNT(layouts) ? &layouts[minor - OLDEST] : NULL;
}

void xt_python_find(uint64_t loads)
{
	if (python.is_found || python.loads == loads)
		return;

	const char *(*get_version)(void) = symbol("Py_GetVersion");

	if (get_version) {
		python.this_thread = symbol("PyGILState_GetThisThreadState");
		python.is_finalising = symbol("Py_IsFinalizing") ?: symbol("_Py_IsFinalizing");
		python.line_of = symbol("PyCode_Addr2Line");
		python.layout = python.this_thread && python.is_finalising && python.line_of
					? layout_of(get_version())
					: NULL;
		if (!python.layout)
			xt_warn("the stacks have native frames only: Python's are read from release builds "
				"of CPython 3.10 to 3.14 with the interpreter's lock, and this is %.60s",
				get_version());
		python.is_found = true;
	}
	python.loads = loads;
	dlerror();
}

static const char *pointer_at(const char *object, size_t offset)
{
	return (const char *)xt_load_unsigned(object + offset, sizeof(void *));
}

static int int_at(const char *object, size_t offset)
{
	return (int)xt_load_unsigned(object + offset, sizeof(int));
}

struct characters {
	const char *data;
	size_t count, width;
};

/* An instance of a subclass of str keeps its characters elsewhere, and counts as empty. */
static struct characters characters_of(const struct layout *layout, const char *string)
{
	enum { WIDTH_SHIFT = 2, WIDTH_MASK = 7, COMPACT = 1 << 5, ASCII = 1 << 6 };
	unsigned state = (uint8_t)string[STATE_AT];

	return (struct characters){string + (state & ASCII ? layout->ascii_size : layout->unicode_size),
				   state & COMPACT ? xt_load_unsigned(string + LENGTH_AT, sizeof(size_t)) : 0,
				   state >> WIDTH_SHIFT & WIDTH_MASK};
}

static uint64_t hash_string(const struct layout *layout, const char *string)
{
	struct characters characters = characters_of(layout, string);

	return xt_hash(characters.data, characters.count * characters.width, 0);
}

/* Code that is made at run time may get the address of earlier code, so the address says nothing. */
static uint64_t hash_frame(const struct layout *layout, const struct xt_python_frame *frame)
{
	const char *table = pointer_at(frame->code, layout->line_table);
	size_t size = xt_load_unsigned(table + LENGTH_AT, sizeof size);
	uint64_t place =
		(uint64_t)int_at(frame->code, layout->first_line) << 32 | (uint32_t)frame->instruction;
	uint64_t lines = xt_hash(table + BYTES_AT, size < HASHED_LINE_TABLE ? size : HASHED_LINE_TABLE,
				 xt_hash_mix(place, size));

	return xt_hash_mix(xt_hash_mix(lines, hash_string(layout, pointer_at(frame->code, layout->name))),
			   hash_string(layout, pointer_at(frame->code, layout->file)));
}

/* Returns false for a frame that has not begun, or that the interpreter has put in for its own use. */
static bool read_frame(const struct layout *layout, const char *at, struct xt_python_frame *frame)
{
	enum { CODE_UNIT = 2, TAG_BITS = 3 };

	frame->code = (const char *)((uintptr_t)pointer_at(at, layout->code) & ~(uintptr_t)TAG_BITS);
	if (!layout->instructions) {
		frame->instruction = int_at(at, layout->instruction) * CODE_UNIT;
		return true;
	}
	frame->instruction =
		(int)(pointer_at(at, layout->instruction) - (frame->code + layout->instructions));
	return frame->instruction >= int_at(frame->code, layout->first_traced) * CODE_UNIT;
}

/* While the interpreter shuts down, it frees the frames of other threads. */
size_t xt_python_frames(struct xt_python_frame *frames, size_t capacity, uint64_t *hash)
{
	enum { OWNED_BY_INTERPRETER = 3 };
	const struct layout *layout = python.layout;
	const char *thread = layout && !python.is_finalising() ? python.this_thread() : NULL;

	if (!thread)
		return 0;

	/* A version without records has its frame in the thread's state, and never looks at this. */
	const char *record = pointer_at(thread, layout->thread_record);
	const char *at = layout->thread_frame ? pointer_at(thread, layout->thread_frame)
					      : pointer_at(record, layout->record_frame);
	size_t count = 0, placed = 0;

	for (; at && count < capacity; at = pointer_at(at, layout->previous)) {
		const char *native = NULL;

		if (layout->owner && at[layout->owner] >= OWNED_BY_INTERPRETER) {
			native = at;
		} else if (read_frame(layout, at, &frames[count])) {
			frames[count].native_place = UINTPTR_MAX;
			*hash = xt_hash_mix(*hash, hash_frame(layout, &frames[count++]));
		}
		if (!layout->owner && record && (!layout->is_entry || at[layout->is_entry])) {
			native = record;
			record = pointer_at(record, layout->record_previous);
		}
		while (native && placed < count)
			frames[placed++].native_place = (uintptr_t)native;
	}
	return count;
}

/* That function only reads the code's table of lines. */
uint32_t xt_python_line(const struct xt_python_frame *frame)
{
	int line = python.line_of(frame->code, frame->instruction);

	return line > 0 ? (uint32_t)line : 0;
}

/* Python keeps a byte of a file's name that is not UTF-8 as a surrogate. */
static size_t write_string(const char *string, char *text, size_t size)
{
	enum { LONGEST = 4, ESCAPED_BYTES = 0xdc80 };
	struct characters characters = characters_of(python.layout, string);
	size_t length = 0;

	for (size_t i = 0; i < characters.count && length + LONGEST < size; i++) {
		uint32_t point =
			(uint32_t)xt_load_unsigned(characters.data + i * characters.width, characters.width);
		int followers = point < 0x80 || point - ESCAPED_BYTES < 0x80 ? 0
				: point < 0x800                              ? 1
				: point < 0x10000                            ? 2
									     : 3;

		text[length++] = (char)(followers ? 0xff80 >> followers | point >> 6 * followers : point ?: '?');
		while (followers--)
			text[length++] = (char)(0x80 | (point >> 6 * followers & 0x3f));
	}
	text[length] = '\0';
	return length;
}

size_t xt_python_file(const struct xt_python_frame *frame, char *text, size_t size)
{
	return write_string(pointer_at(frame->code, python.layout->file), text, size);
}

size_t xt_python_function(const struct xt_python_frame *frame, char *text, size_t size)
{
	return write_string(pointer_at(frame->code, python.layout->name), text, size);
}

uintptr_t xt_python_address(void)
{
	return (uintptr_t)python.line_of;
}
