#include "kernels.h"

#include <assert.h>
#include <string.h>

const char *const demo_kernel_names[DEMO_KERNEL_COUNT] = {
	[DEMO_SAXPY] = "saxpy",
	[DEMO_SCALE] = "scale",
	[DEMO_RELAX] = "relax_grid",
	[DEMO_DAMP] =
		"_ZN4demo4dampIfEEvPT_PKS1_S1_", /* void demo::damp<float>(float*, float const*, float) */
};

/* Numbers from the SPIR-V specification. */
enum opcode {
	OP_MEMORY_MODEL = 14,
	OP_ENTRY_POINT = 15,
	OP_CAPABILITY = 17,
	OP_TYPE_VOID = 19,
	OP_TYPE_INT = 21,
	OP_TYPE_FLOAT = 22,
	OP_TYPE_POINTER = 32,
	OP_TYPE_FUNCTION = 33,
	OP_FUNCTION = 54,
	OP_FUNCTION_PARAMETER = 55,
	OP_FUNCTION_END = 56,
	OP_VARIABLE = 59,
	OP_LOAD = 61,
	OP_STORE = 62,
	OP_IN_BOUNDS_PTR_ACCESS_CHAIN = 70,
	OP_DECORATE = 71,
	OP_FADD = 129,
	OP_FSUB = 131,
	OP_FMUL = 133,
	OP_LABEL = 248,
	OP_RETURN = 253,
};
enum { MAGIC = 0x07230203, VERSION_1_0 = 0x10000, ID_BOUND_WORD = 3 };
enum { CAPABILITY_ADDRESSES = 4, CAPABILITY_KERNEL = 6, CAPABILITY_INT64 = 11 };
enum { ADDRESSING_PHYSICAL64 = 2, MEMORY_OPENCL = 2, MODEL_KERNEL = 6 };
enum { STORAGE_INPUT = 1, STORAGE_CROSS_WORKGROUP = 5 };
enum { DECORATION_BUILT_IN = 11, DECORATION_CONSTANT = 22, BUILT_IN_GLOBAL_LINEAR_ID = 34 };

/* Ids of what all kernels share, then of their functions. The rest are handed out as needed. */
enum { VOID = 1, SIZE, FLOAT, SIZE_POINTER, FLOAT_POINTER, SIGNATURE, GLOBAL_ID, FIRST_FUNCTION };

static void put_words(struct demo_module *module, const uint32_t *words, size_t count)
{
	assert(module->count + count <= sizeof(module->words) / sizeof(module->words[0]));
	memcpy(&module->words[module->count], words, count * sizeof(*words));
	module->count += count;
}

/* The first word is the opcode. */
static void put_instruction(struct demo_module *module, uint32_t *words, size_t count)
{
	words[0] |= (uint32_t)count << 16;
	put_words(module, words, count);
}

static uint32_t new_id(struct demo_module *module)
{
	return module->words[ID_BOUND_WORD]++;
}

/* The words are the opcode, the result's type, room for the result's id, and the operands. Returns that id.
 */
static uint32_t put_value(struct demo_module *module, uint32_t *words, size_t count)
{
	words[2] = new_id(module);
	put_instruction(module, words, count);
	return words[2];
}

#define WORDS(...) (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)
#define EMIT(...) put_instruction(module, WORDS(__VA_ARGS__))
#define VALUE(opcode, type, ...) put_value(module, WORDS(opcode, type, 0, __VA_ARGS__))

static void put_entry_point(struct demo_module *module, enum demo_kernel kernel)
{
	uint32_t words[32] = {OP_ENTRY_POINT, MODEL_KERNEL, FIRST_FUNCTION + kernel};
	size_t length = strlen(demo_kernel_names[kernel]);
	size_t count = 3 + length / sizeof(uint32_t) + 1;

	memcpy(&words[3], demo_kernel_names[kernel], length);
	words[count++] = GLOBAL_ID;
	put_instruction(module, words, count);
}

static uint32_t put_formula(struct demo_module *module, enum demo_kernel kernel, uint32_t y, uint32_t x,
			    uint32_t a)
{
	switch (kernel) {
	case DEMO_SAXPY:
		return VALUE(OP_FADD, FLOAT, VALUE(OP_FMUL, FLOAT, a, x), y);
	case DEMO_RELAX:
		return VALUE(OP_FADD, FLOAT, y, VALUE(OP_FMUL, FLOAT, a, VALUE(OP_FSUB, FLOAT, x, y)));
	case DEMO_DAMP:
		return VALUE(OP_FSUB, FLOAT, y, VALUE(OP_FMUL, FLOAT, a, VALUE(OP_FMUL, FLOAT, y, y)));
	default:
		return VALUE(OP_FMUL, FLOAT, a, y);
	}
}

static void put_function(struct demo_module *module, enum demo_kernel kernel)
{
	EMIT(OP_FUNCTION, VOID, FIRST_FUNCTION + kernel, 0, SIGNATURE);
	uint32_t y_array = VALUE(OP_FUNCTION_PARAMETER, FLOAT_POINTER);
	uint32_t x_array = VALUE(OP_FUNCTION_PARAMETER, FLOAT_POINTER);
	uint32_t a = VALUE(OP_FUNCTION_PARAMETER, FLOAT);

	EMIT(OP_LABEL, new_id(module));
	uint32_t index = VALUE(OP_LOAD, SIZE, GLOBAL_ID);
	uint32_t y_element = VALUE(OP_IN_BOUNDS_PTR_ACCESS_CHAIN, FLOAT_POINTER, y_array, index);
	uint32_t x_element = VALUE(OP_IN_BOUNDS_PTR_ACCESS_CHAIN, FLOAT_POINTER, x_array, index);
	uint32_t y = VALUE(OP_LOAD, FLOAT, y_element);
	uint32_t x = VALUE(OP_LOAD, FLOAT, x_element);

	EMIT(OP_STORE, y_element, put_formula(module, kernel, y, x, a));
	EMIT(OP_RETURN);
	EMIT(OP_FUNCTION_END);
}

void demo_module_assemble(struct demo_module *module)
{
	module->count = 0;
	put_words(module, WORDS(MAGIC, VERSION_1_0, 0, FIRST_FUNCTION + DEMO_KERNEL_COUNT, 0));
	EMIT(OP_CAPABILITY, CAPABILITY_ADDRESSES);
	EMIT(OP_CAPABILITY, CAPABILITY_KERNEL);
	EMIT(OP_CAPABILITY, CAPABILITY_INT64);
	EMIT(OP_MEMORY_MODEL, ADDRESSING_PHYSICAL64, MEMORY_OPENCL);
	for (enum demo_kernel kernel = 0; kernel < DEMO_KERNEL_COUNT; kernel++)
		put_entry_point(module, kernel);
	EMIT(OP_DECORATE, GLOBAL_ID, DECORATION_BUILT_IN, BUILT_IN_GLOBAL_LINEAR_ID);
	EMIT(OP_DECORATE, GLOBAL_ID, DECORATION_CONSTANT);
	EMIT(OP_TYPE_VOID, VOID);
	EMIT(OP_TYPE_INT, SIZE, 64, 0);
	EMIT(OP_TYPE_FLOAT, FLOAT, 32);
	EMIT(OP_TYPE_POINTER, SIZE_POINTER, STORAGE_INPUT, SIZE);
	EMIT(OP_TYPE_POINTER, FLOAT_POINTER, STORAGE_CROSS_WORKGROUP, FLOAT);
	EMIT(OP_TYPE_FUNCTION, SIGNATURE, VOID, FLOAT_POINTER, FLOAT_POINTER, FLOAT);
	EMIT(OP_VARIABLE, SIZE_POINTER, GLOBAL_ID, STORAGE_INPUT);
	for (enum demo_kernel kernel = 0; kernel < DEMO_KERNEL_COUNT; kernel++)
		put_function(module, kernel);
}
