#include "collector/level_zero/objects/modules.h"

#include "collector/level_zero/objects/driver.h"
#include "common/grow.h"
#include "common/handle_map.h"
#include "common/process_state.h"

struct module {
	struct xt_handle handle;
	enum xt_compiled compiled;
	bool is_read;
	char *printing; /* names, each followed by a terminator */
	size_t size, capacity;
};

static struct xt_handle_map modules XT_PROCESS_STATE;
static pthread_mutex_t lock XT_PROCESS_STATE; /* guards the modules' records */

static void add_name(struct module *module, const char *name, const char *end)
{
	while (name < end && (*name == ' ' || *name == '\''))
		name++;

	size_t length = 0;

	while (name + length < end && name[length] != '\n' && name[length] != '\'')
		length++;
	if (!XT_GROW(module->printing, module->capacity, module->size + length + 1))
		return;
	*(char *)mempcpy(module->printing + module->size, name, length) = '\0';
	module->size += length + 1;
}

/* The binary's .ze_info section is YAML, in which a kernel's entry starts with its name and lists the printf
 * buffer among its arguments. */
static void find_printing(struct module *module, const char *binary, const char *end)
{
	static const char entry[] = "\n  - name:", argument[] = " printf_buffer";

	for (const char *from = binary, *hit;
	     (hit = memmem(from, (size_t)(end - from), argument, strlen(argument)));) {
		const char *name = NULL;

		for (const char *at = from; (at = memmem(at, (size_t)(hit - at), entry, strlen(entry)));)
			name = at += strlen(entry);
		if (name)
			add_name(module, name, hit);
		from = hit + strlen(argument);
	}
}

char *xt_module_read_binary(ze_module_handle_t module, size_t *size)
{
	*size = 0;

	char *binary = XT_ZE(zeModuleGetNativeBinary)(module, size, NULL) || !*size ? NULL : malloc(*size);

	if (binary && !XT_ZE(zeModuleGetNativeBinary)(module, size, (uint8_t *)binary))
		return binary;
	free(binary);
	return NULL;
}

static struct module *add_module(ze_module_handle_t handle, enum xt_compiled compiled)
{
	struct module *module = xt_handle_map_claim(&modules, sizeof *module);

	if (!module)
		return NULL;
	module->compiled = compiled;
	module->is_read = false;
	module->size = 0;
	xt_handle_map_publish(&modules, module, handle);
	return module;
}

void xt_module_add(ze_module_handle_t handle, ze_module_format_t format)
{
	add_module(handle, format == ZE_MODULE_FORMAT_NATIVE ? XT_COMPILED_AHEAD : XT_COMPILED_AT_RUN_TIME);
}

enum xt_compiled xt_module_compiled(ze_module_handle_t handle)
{
	const struct module *module = xt_handle_map_find(&modules, handle);

	return module ? module->compiled : XT_COMPILED_UNKNOWN;
}

static void read_module(struct module *module, ze_module_handle_t handle)
{
	size_t size = 0;
	char *binary = xt_module_read_binary(handle, &size);

	if (binary)
		find_printing(module, binary, binary + size);
	free(binary);
	module->is_read = true;
}

bool xt_module_kernel_prints(ze_module_handle_t handle, const char *name)
{
	bool prints = false;

	pthread_mutex_lock(&lock);

	struct module *module =
		xt_handle_map_find(&modules, handle) ?: add_module(handle, XT_COMPILED_UNKNOWN);

	if (module && !module->is_read)
		read_module(module, handle);
	for (size_t at = 0; module && at < module->size && !prints; at += strlen(module->printing + at) + 1)
		prints = !strcmp(module->printing + at, name);
	pthread_mutex_unlock(&lock);
	return prints;
}

void xt_module_remove(ze_module_handle_t module)
{
	xt_handle_map_remove(&modules, module);
}
