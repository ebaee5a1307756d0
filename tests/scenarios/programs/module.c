#include "module.h"

static const uint32_t bare[] = {
#include "bare.spv.inc"
};

static const uint32_t talker[] = {
#include "talker.spv.inc"
};

static ze_kernel_handle_t load_kernel(const uint32_t *words, size_t size, const char *name)
{
	ze_module_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
				 .inputSize = size,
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

/* An instruction's first word has its length in the upper half. */
ze_kernel_handle_t bare_kernel(const char *name)
{
	enum { ENTRY_POINT_AT = 12, NAME_AT = 15 }; /* in bare.spvasm's words */
	static uint32_t words[1 << 16];
	size_t added = strlen(name) / sizeof *words;

	REQUIRE(COUNT(bare) + added < COUNT(words));
	memcpy(words, bare, NAME_AT * sizeof *words);
	memcpy(words + NAME_AT + added, bare + NAME_AT, sizeof bare - NAME_AT * sizeof *words);
	memcpy(words + NAME_AT, name, strlen(name) + 1);
	words[ENTRY_POINT_AT] += added << 16;
	return load_kernel(words, sizeof bare + added * sizeof *words, name);
}

ze_kernel_handle_t talking_kernel(void)
{
	return load_kernel(talker, sizeof talker, "talker");
}
