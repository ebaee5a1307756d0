/* Modules and their build logs. A module's native binary is what it was made from, followed by notes in the
 * form of Intel's .ze_info section if a kernel calls printf. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "code_map.h"
#include "kernel.h"
#include "zebin.h"

#define NOTES_START "\nkernels:\n  - name: "

struct sim_build_log {
	struct sim_object object;
	const char *text;
};

static void give_log(ze_module_build_log_handle_t *handle, const char *text)
{
	if (!handle)
		return;
	struct sim_build_log *log = SIM_NEW(build_log, NULL);

	log->text = text;
	*handle = (ze_module_build_log_handle_t)log;
}

static void destroy(struct sim_module *module)
{
	free(module->words);
	free(module->entries);
	sim_object_destroy(&module->object);
}

ze_result_t zeModuleCreate(ze_context_handle_t context_handle, ze_device_handle_t device_handle,
			   const ze_module_desc_t *desc, ze_module_handle_t *created,
			   ze_module_build_log_handle_t *log)
{
	SIM_ENTER();
	SIM_GET(context, context, context_handle);
	SIM_GET(device, device, device_handle);
	const ze_module_program_exp_desc_t *program =
		sim_chain_find(desc->pNext, ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC);

	if (program && program->count != 1)
		return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
	const uint8_t *input = program ? program->pInputModules[0] : desc->pInputModule;

	if (!input)
		return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
	struct sim_module *module = SIM_NEW(module, context);

	module->size = program ? program->inputSizes[0] : desc->inputSize;
	const uint8_t *notes = memmem(input, module->size, NOTES_START, strlen(NOTES_START));

	if (notes && desc->format == ZE_MODULE_FORMAT_NATIVE && !sim_is_zebin(input, module->size))
		module->size = notes - input;
	module->words = sim_duplicate(input, module->size);
	const char *fault =
		sim_is_zebin(module->words, module->size)
			? sim_zebin_read(module->words, module->size, &module->entries, &module->entry_count)
			: sim_spirv_read(module->words, module->size, &module->entries, &module->entry_count);

	give_log(log, fault ?: "");
	if (fault) {
		destroy(module);
		return desc->format == ZE_MODULE_FORMAT_NATIVE ? ZE_RESULT_ERROR_INVALID_NATIVE_BINARY
							       : ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
	}
	sim_code_load(module);
	*created = (ze_module_handle_t)module;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleDestroy(ze_module_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(module, module, handle);
	sim_code_unload(module);
	destroy(module);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleGetNativeBinary(ze_module_handle_t handle, size_t *size, uint8_t *binary)
{
	SIM_ENTER();
	SIM_GET(module, module, handle);
	char *bytes = NULL;
	size_t length = 0;
	FILE *stream = open_memstream(&bytes, &length);

	if (!stream)
		return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
	fwrite(module->words, 1, module->size, stream);
	for (uint32_t i = 0; i < module->entry_count; i++) {
		if (module->entries[i].prints)
			fprintf(stream,
				NOTES_START "%s\n    payload_arguments:\n      - arg_type: printf_buffer\n",
				module->entries[i].name);
	}
	ze_result_t result = fclose(stream) ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
					    : sim_give_bytes(size, binary, bytes, length);

	free(bytes);
	return result;
}

ze_result_t zeModuleGetKernelNames(ze_module_handle_t handle, uint32_t *count, const char **names)
{
	SIM_ENTER();
	SIM_GET(module, module, handle);
	for (uint32_t i = 0, wanted = sim_fit(count, names, module->entry_count); i < wanted; i++)
		names[i] = module->entries[i].name;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleGetProperties(ze_module_handle_t handle, ze_module_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(module, module, handle);
	properties->flags = 0;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleBuildLogGetString(ze_module_build_log_handle_t handle, size_t *size, char *text)
{
	SIM_ENTER();
	SIM_GET(build_log, log, handle);
	return sim_give_bytes(size, text, log->text, strlen(log->text) + 1);
}

ze_result_t zeModuleBuildLogDestroy(ze_module_build_log_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(build_log, log, handle);
	sim_object_destroy(&log->object);
	return ZE_RESULT_SUCCESS;
}
