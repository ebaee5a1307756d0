#include "kernels.h"

const char *const demo_kernel_names[DEMO_KERNEL_COUNT] = {
	[DEMO_SAXPY] = "saxpy",
	[DEMO_SCALE] = "scale",
	[DEMO_RELAX] = "relax_grid",
	[DEMO_DAMP] =
		"_ZN4demo4dampIfEEvPT_PKS1_S1_", /* void demo::damp<float>(float*, float const*, float) */
};

static const uint32_t words[] = {
#include "kernels.spv.inc"
};

const ze_module_desc_t demo_module = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
				      .format = ZE_MODULE_FORMAT_IL_SPIRV,
				      .inputSize = sizeof words,
				      .pInputModule = (const uint8_t *)words};
