#include "spirv.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC 0x07230203
#define HEADER_WORDS 5

enum {
	OP_EXT_INST = 12,
	OP_ENTRY_POINT = 15,
	OP_EXECUTION_MODE = 16,
	OP_TYPE_POINTER = 32,
	OP_FUNCTION = 54,
	OP_FUNCTION_PARAMETER = 55
};
enum {
	MODEL_KERNEL = 6,
	MODE_LOCAL_SIZE = 17,
	MODE_SUBGROUP_SIZE = 35,
	STORAGE_WORKGROUP = 4,
	OPENCL_PRINTF = 184
};

struct reader {
	struct sim_entry_point *entries;
	uint32_t entry_count;
	struct sim_entry_point *current; /* the kernel whose function is being read, if it is one */
	uint32_t *local_types;           /* the ids of pointers to local memory */
	size_t local_type_count;
};

static struct sim_entry_point *find_entry(const struct reader *reader, uint32_t function_id)
{
	for (uint32_t i = 0; i < reader->entry_count; i++) {
		if (reader->entries[i].function_id == function_id)
			return &reader->entries[i];
	}
	return NULL;
}

static bool read_entry_point(struct reader *reader, const uint32_t *operands, size_t count)
{
	if (count < 3 || !memchr(&operands[2], '\0', (count - 2) * sizeof(*operands)))
		return false;
	if (operands[0] != MODEL_KERNEL)
		return true;
	reader->entries = sim_resize(reader->entries, (reader->entry_count + 1) * sizeof(*reader->entries));
	reader->entries[reader->entry_count++] =
		(struct sim_entry_point){.name = (const char *)&operands[2], .function_id = operands[1]};
	return true;
}

static void read_execution_mode(const struct reader *reader, const uint32_t *operands, size_t count)
{
	struct sim_entry_point *entry = find_entry(reader, operands[0]);

	if (entry && operands[1] == MODE_LOCAL_SIZE && count == 5)
		entry->required_size = (ze_group_size_t){operands[2], operands[3], operands[4]};
	if (entry && operands[1] == MODE_SUBGROUP_SIZE && count == 3)
		entry->required_simd = operands[2];
}

static void read_parameter(const struct reader *reader, uint32_t type)
{
	struct sim_entry_point *entry = reader->current;

	for (size_t i = 0; i < reader->local_type_count && entry->argument_count < 64; i++) {
		if (reader->local_types[i] == type)
			entry->local_arguments |= 1ull << entry->argument_count;
	}
	entry->argument_count++;
}

static bool read_instruction(struct reader *reader, uint32_t opcode, const uint32_t *operands, size_t count)
{
	if (opcode == OP_ENTRY_POINT)
		return read_entry_point(reader, operands, count);
	if (count < 2)
		return true;
	if (opcode == OP_EXECUTION_MODE) {
		read_execution_mode(reader, operands, count);
	} else if (opcode == OP_TYPE_POINTER && operands[1] == STORAGE_WORKGROUP) {
		reader->local_types =
			sim_resize(reader->local_types, (reader->local_type_count + 1) * sizeof(uint32_t));
		reader->local_types[reader->local_type_count++] = operands[0];
	} else if (opcode == OP_FUNCTION) {
		reader->current = find_entry(reader, operands[1]);
	} else if (opcode == OP_FUNCTION_PARAMETER && reader->current) {
		read_parameter(reader, operands[0]);
	} else if (opcode == OP_EXT_INST && count > 3 && operands[3] == OPENCL_PRINTF && reader->current) {
		reader->current->prints = true;
	}
	return true;
}

const char *sim_spirv_read(const uint32_t *words, size_t size, struct sim_entry_point **entries,
			   uint32_t *count)
{
	size_t word_count = size / sizeof(*words);
	struct reader reader = {0};
	bool valid = true;

	if (size % sizeof(*words) || word_count < HEADER_WORDS || words[0] != MAGIC)
		return "The simulated driver finds no SPIR-V in this module.";
	for (size_t at = HEADER_WORDS, length; valid && at < word_count; at += length) {
		length = words[at] >> 16;
		valid = length > 0 && length <= word_count - at &&
			read_instruction(&reader, words[at] & 0xffff, &words[at + 1], length - 1);
	}
	free(reader.local_types);
	if (!valid) {
		free(reader.entries);
		return "The SPIR-V module has a malformed instruction.";
	}
	*entries = reader.entries;
	*count = reader.entry_count;
	return NULL;
}
