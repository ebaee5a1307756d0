#include "common/metrics/line_table.h"

#include <string.h>

#include "common/grow.h"

enum { OLDEST_VERSION = 2, NEWEST_VERSION = 4, LAST_OPCODE = 255 };

enum opcode {
	EXTENDED,
	COPY,
	ADVANCE_PC,
	ADVANCE_LINE,
	SET_FILE,
	CONST_ADD_PC = 8,
	FIXED_ADVANCE_PC,
};

enum extended_opcode { END_SEQUENCE = 1, SET_ADDRESS };

/* Reading beyond the end gives zeros and marks it broken. */
struct cursor {
	const uint8_t *at, *end;
	bool is_broken;
};

struct row {
	uint64_t address, file, line;
};

struct name {
	const char *text;
	uint64_t folder; /* of a file */
};

struct names {
	struct name *items;
	size_t count, capacity;
};

struct unit {
	struct cursor program;
	struct cursor operand_counts;
	struct names folders, files;
	unsigned instruction_size, line_range, opcode_base;
	int line_base;
	struct row row, previous;
	bool has_previous;
	xt_line_range_fn *visit;
	void *context;
};

static struct cursor take_bytes(struct cursor *cursor, uint64_t size)
{
	struct cursor part = *cursor;

	cursor->is_broken |= size > (uint64_t)(cursor->end - cursor->at);
	cursor->at = part.end = cursor->is_broken ? cursor->end : cursor->at + size;
	part.is_broken = cursor->is_broken;
	return part;
}

static uint64_t take_fixed(struct cursor *cursor, size_t size)
{
	struct cursor bytes = take_bytes(cursor, size);
	uint64_t number = 0;

	if (!bytes.is_broken)
		memcpy(&number, bytes.at, size < sizeof number ? size : sizeof number);
	return number;
}

static uint64_t take_leb128(struct cursor *cursor, bool is_signed)
{
	uint64_t number = 0, byte;
	unsigned shift = 0;

	do {
		byte = take_fixed(cursor, 1);
		if (shift < 64) {
			number |= (byte & 0x7f) << shift;
			shift += 7;
		}
	} while (byte & 0x80);
	return is_signed && byte & 0x40 && shift < 64 ? number | UINT64_MAX << shift : number;
}

static const char *take_string(struct cursor *cursor)
{
	size_t length = strnlen((const char *)cursor->at, (size_t)(cursor->end - cursor->at));
	struct cursor text = take_bytes(cursor, length + 1);

	return text.is_broken ? "" : (const char *)text.at;
}

/* Returns false without memory. */
static bool take_names(struct cursor *header, struct names *names, bool are_files)
{
	for (struct name name = {0}; *(name.text = take_string(header));) {
		if (are_files) {
			name.folder = take_leb128(header, false);
			take_leb128(header, false); /* its time and size */
			take_leb128(header, false);
		}
		if (!XT_GROW(names->items, names->capacity, names->count + 1))
			return false;
		names->items[names->count++] = name;
	}
	return true;
}

/* Both tables count from 1. An entry that is not there is empty. */
static struct name find_name(const struct names *names, uint64_t number)
{
	return number && number <= names->count ? names->items[number - 1] : (struct name){"", 0};
}

/* Line 0 stands for instructions that come from no line. */
static void add_row(struct unit *unit)
{
	const struct row *from = &unit->previous;

	if (unit->has_previous && from->address < unit->row.address && from->line &&
	    from->line <= INT32_MAX) {
		struct name file = find_name(&unit->files, from->file);
		struct xt_line_range range = {.start = from->address,
					      .end = unit->row.address,
					      .line = (uint32_t)from->line,
					      .folder = find_name(&unit->folders, file.folder).text,
					      .file = file.text};

		unit->visit(&range, unit->context);
	}
	unit->previous = unit->row;
	unit->has_previous = true;
}

static void start_sequence(struct unit *unit)
{
	unit->row = (struct row){.file = 1, .line = 1};
	unit->has_previous = false;
}

static void run_extended(struct unit *unit)
{
	struct cursor operation = take_bytes(&unit->program, take_leb128(&unit->program, false));
	uint64_t opcode = take_fixed(&operation, 1);

	if (opcode == SET_ADDRESS) {
		unit->row.address = take_fixed(&operation, (size_t)(operation.end - operation.at));
	} else if (opcode == END_SEQUENCE) {
		add_row(unit);
		start_sequence(unit);
	}
}

static void advance_as_special(struct unit *unit, unsigned opcode)
{
	unit->row.address +=
		(uint64_t)((opcode - unit->opcode_base) / unit->line_range) * unit->instruction_size;
}

static void run_standard(struct unit *unit, unsigned opcode)
{
	struct cursor *program = &unit->program;

	switch (opcode) {
	case EXTENDED:
		run_extended(unit);
		break;
	case COPY:
		add_row(unit);
		break;
	case ADVANCE_PC:
		unit->row.address += take_leb128(program, false) * unit->instruction_size;
		break;
	case ADVANCE_LINE:
		unit->row.line += take_leb128(program, true);
		break;
	case SET_FILE:
		unit->row.file = take_leb128(program, false);
		break;
	case CONST_ADD_PC:
		advance_as_special(unit, LAST_OPCODE);
		break;
	case FIXED_ADVANCE_PC:
		unit->row.address += take_fixed(program, 2);
		break;
	default:
		for (unsigned operands = unit->operand_counts.at[opcode - 1]; operands; operands--)
			take_leb128(program, false);
	}
}

static bool read_header(struct unit *unit, size_t offset_size)
{
	uint64_t version = take_fixed(&unit->program, 2);

	if (version < OLDEST_VERSION || version > NEWEST_VERSION)
		return false;

	struct cursor header = take_bytes(&unit->program, take_fixed(&unit->program, offset_size));

	unit->instruction_size = (unsigned)take_fixed(&header, 1);
	take_bytes(&header,
		   version >= 4 ? 2 : 1); /* operations per instruction, and whether rows are statements */
	unit->line_base = (int)(take_fixed(&header, 1) ^ 0x80) - 0x80;
	unit->line_range = (unsigned)take_fixed(&header, 1);
	unit->opcode_base = (unsigned)take_fixed(&header, 1);
	unit->operand_counts = take_bytes(&header, unit->opcode_base - 1);
	return take_names(&header, &unit->folders, false) && take_names(&header, &unit->files, true) &&
	       !header.is_broken && unit->line_range && unit->opcode_base;
}

static bool run_program(struct unit *unit)
{
	start_sequence(unit);
	while (unit->program.at < unit->program.end) {
		unsigned opcode = (unsigned)take_fixed(&unit->program, 1);

		if (opcode < unit->opcode_base) {
			run_standard(unit, opcode);
			continue;
		}
		advance_as_special(unit, opcode);
		unit->row.line +=
			(uint64_t)(unit->line_base + (int)((opcode - unit->opcode_base) % unit->line_range));
		add_row(unit);
	}
	return !unit->program.is_broken;
}

bool xt_line_table_read(const uint8_t *section, size_t size, xt_line_range_fn *visit, void *context)
{
	struct cursor rest = {section, section + size, false};
	bool is_sound = true;

	while (rest.at < rest.end) {
		uint64_t length = take_fixed(&rest, 4);
		bool is_wide = length == UINT32_MAX;
		struct unit unit = {.program = take_bytes(&rest, is_wide ? take_fixed(&rest, 8) : length),
				    .visit = visit,
				    .context = context};

		is_sound &= read_header(&unit, is_wide ? 8 : 4) && run_program(&unit);
		free(unit.folders.items);
		free(unit.files.items);
	}
	return is_sound;
}
