#include "code_map.h"

#include "intel.h"

#define FIRST_ADDRESS 0x8000fff00000 /* stall samples have only its low 32 bits */
#define PLACE_BYTES (64 << 10)
#define SPIRV_KERNEL_BYTES 512

struct place {
	uint32_t code, modules;
	uint64_t size;
};

static struct place *places;
static size_t place_count;

static struct place *find(uint32_t code)
{
	for (size_t i = 0; i < place_count; i++) {
		if (places[i].modules && places[i].code == code)
			return &places[i];
	}
	return NULL;
}

static struct place *take_free(void)
{
	for (size_t i = 0; i < place_count; i++) {
		if (!places[i].modules)
			return &places[i];
	}
	places = sim_resize(places, ++place_count * sizeof(*places));
	places[place_count - 1].modules = 0;
	return &places[place_count - 1];
}

void sim_code_load(const struct sim_module *module)
{
	for (uint32_t i = 0; i < module->entry_count; i++) {
		uint32_t code = sim_kernel_code(module->entries[i].name);
		uint64_t size = module->entries[i].code_size ?: SPIRV_KERNEL_BYTES;
		struct place *place = find(code) ?: take_free();

		*place = (struct place){code, place->modules + 1, size < PLACE_BYTES ? size : PLACE_BYTES};
	}
}

void sim_code_unload(const struct sim_module *module)
{
	for (uint32_t i = 0; i < module->entry_count; i++)
		find(sim_kernel_code(module->entries[i].name))->modules--;
}

struct sim_code sim_code_find(uint32_t code)
{
	const struct place *place = find(code);

	if (!place)
		return (struct sim_code){0};
	return (struct sim_code){FIRST_ADDRESS - (uint64_t)(place - places) * PLACE_BYTES, place->size};
}

ze_result_t zexKernelGetBaseAddress(ze_kernel_handle_t handle, uint64_t *address)
{
	SIM_ENTER();
	SIM_GET(kernel, kernel, handle);
	*address = sim_code_find(kernel->code).address;
	return ZE_RESULT_SUCCESS;
}
