#include "module.h"

/* Numbers from the SPIR-V specification. */
enum {
	OP_EXT_INST_IMPORT = 11,
	OP_EXT_INST = 12,
	OP_MEMORY_MODEL = 14,
	OP_ENTRY_POINT = 15,
	OP_CAPABILITY = 17,
	OP_TYPE_VOID = 19,
	OP_TYPE_INT = 21,
	OP_TYPE_ARRAY = 28,
	OP_TYPE_POINTER = 32,
	OP_TYPE_FUNCTION = 33,
	OP_CONSTANT = 43,
	OP_CONSTANT_COMPOSITE = 44,
	OP_FUNCTION = 54,
	OP_FUNCTION_END = 56,
	OP_VARIABLE = 59,
	OP_BITCAST = 124,
	OP_LABEL = 248,
	OP_RETURN = 253
};
enum {
	MAGIC = 0x07230203,
	VERSION_1_0 = 0x10000,
	ADDRESSES = 4,
	KERNEL = 6,
	INT8 = 39,
	PHYSICAL64 = 2,
	OPENCL = 2,
	UNIFORM_CONSTANT = 0,
	PRINTF = 184
};

/* Ids. */
enum {
	LIBRARY = 1,
	MAIN,
	VOID,
	SIGNATURE,
	INT,
	CHAR,
	LENGTH,
	ARRAY,
	ARRAY_POINTER,
	CHAR_POINTER,
	TEXT,
	VARIABLE,
	LABEL,
	FORMAT,
	RESULT,
	FIRST_CHAR,
	ID_BOUND = FIRST_CHAR + 256
};

static uint32_t words[1 << 16];
static size_t word_count, last_instruction;

static void extend(const void *data, size_t size)
{
	size_t count = (size + sizeof *words - 1) / sizeof *words;

	REQUIRE(word_count + count <= COUNT(words));
	words[word_count + count - 1] = 0;
	memcpy(&words[word_count], data, size);
	word_count += count;
	words[last_instruction] += count << 16;
}

#define EXTEND(...) extend((uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))
#define EMIT(...) (last_instruction = word_count, EXTEND(__VA_ARGS__))

static void declare_text(const char *text)
{
	uint32_t length = strlen(text) + 1;

	EMIT(OP_TYPE_INT, INT, 32, 0);
	EMIT(OP_TYPE_INT, CHAR, 8, 0);
	EMIT(OP_CONSTANT, INT, LENGTH, length);
	EMIT(OP_TYPE_ARRAY, ARRAY, CHAR, LENGTH);
	EMIT(OP_TYPE_POINTER, ARRAY_POINTER, UNIFORM_CONSTANT, ARRAY);
	EMIT(OP_TYPE_POINTER, CHAR_POINTER, UNIFORM_CONSTANT, CHAR);
	for (uint32_t i = 0; i < length; i++)
		EMIT(OP_CONSTANT, CHAR, FIRST_CHAR + i, (uint8_t)text[i]);
	EMIT(OP_CONSTANT_COMPOSITE, ARRAY, TEXT);
	for (uint32_t i = 0; i < length; i++)
		EXTEND(FIRST_CHAR + i);
	EMIT(OP_VARIABLE, ARRAY_POINTER, VARIABLE, UNIFORM_CONSTANT, TEXT);
}

static void assemble(const char *name, const char *text)
{
	static const uint32_t header[] = {MAGIC, VERSION_1_0, 0, ID_BOUND, 0};

	memcpy(words, header, sizeof header);
	word_count = COUNT(header);
	EMIT(OP_CAPABILITY, ADDRESSES);
	EMIT(OP_CAPABILITY, KERNEL);
	EMIT(OP_CAPABILITY, INT8);
	EMIT(OP_EXT_INST_IMPORT, LIBRARY);
	extend("OpenCL.std", sizeof "OpenCL.std");
	EMIT(OP_MEMORY_MODEL, PHYSICAL64, OPENCL);
	EMIT(OP_ENTRY_POINT, KERNEL, MAIN);
	extend(name, strlen(name) + 1);
	EMIT(OP_TYPE_VOID, VOID);
	EMIT(OP_TYPE_FUNCTION, SIGNATURE, VOID);
	if (text)
		declare_text(text);
	EMIT(OP_FUNCTION, VOID, MAIN, 0, SIGNATURE);
	EMIT(OP_LABEL, LABEL);
	if (text) {
		EMIT(OP_BITCAST, CHAR_POINTER, FORMAT, VARIABLE);
		EMIT(OP_EXT_INST, INT, RESULT, LIBRARY, PRINTF, FORMAT);
	}
	EMIT(OP_RETURN);
	EMIT(OP_FUNCTION_END);
}

ze_kernel_handle_t bare_kernel(const char *name, const char *text)
{
	assemble(name, text);

	ze_module_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
				 .inputSize = word_count * sizeof *words,
				 .pInputModule = (const uint8_t *)words};
	ze_module_handle_t module;
	ze_kernel_handle_t kernel;

	ZE(zeModuleCreate(gpu.context, gpu.device, &desc, &module, NULL));
	ZE(zeKernelCreate(module,
			  &(ze_kernel_desc_t){.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name},
			  &kernel));
	ZE(zeKernelSetGroupSize(kernel, GROUP_SIZE, 1, 1));
	return kernel;
}
