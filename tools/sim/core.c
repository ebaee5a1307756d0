#include "core.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "engine.h"
#include "faults.h"
#include "memory.h"
#include "settings.h"

pthread_mutex_t sim_lock = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local const char *current_call;
static struct sim_object *free_objects[sim_kind_count];
static struct sim_object *all_objects; /* keeps destroyed objects reachable for leak checkers */
static uint64_t last_serial;

/* No handler takes the lock before a fork: the real driver has none, and one could deadlock with a tracer's.
 * The child therefore drops whatever another thread may have been changing. */
static void start_afresh_in_child(void)
{
	pthread_mutex_init(&sim_lock, NULL);
	memset(free_objects, 0, sizeof(free_objects));
	sim_engine_after_fork();
	sim_memory_after_fork();
}

struct sim_entry sim_enter(const char *function, bool is_at_rest)
{
	static bool configured, valid;

	current_call = function;
	if (is_at_rest)
		return (struct sim_entry){ZE_RESULT_SUCCESS, false};
	pthread_mutex_lock(&sim_lock);
	if (!configured) {
		configured = true;
		valid = sim_settings_read();
		pthread_atfork(NULL, NULL, start_afresh_in_child);
	}
	if (!valid)
		return (struct sim_entry){ZE_RESULT_ERROR_UNINITIALIZED, true};
	sim_engine_catch_up();
	return (struct sim_entry){sim_fault_of_call(function), true};
}

void sim_leave(const struct sim_entry *entered)
{
	if (entered->is_locked)
		pthread_mutex_unlock(&sim_lock);
}

void *sim_object_create(enum sim_kind kind, size_t size, void *context)
{
	struct sim_object *object = free_objects[kind];

	if (object) {
		free_objects[kind] = object->next_free;
		memset(object + 1, 0, size - sizeof(*object));
	} else {
		object = sim_alloc(size);
		object->next_allocated = all_objects;
		all_objects = object;
	}
	object->kind = kind;
	object->serial = ++last_serial;
	object->context = sim_ref_to(context);
	return object;
}

/* SYCL destroys its kernels and modules after their context, and the real driver lets it. */
static bool lacks_its_context(const struct sim_object *object)
{
	return object->context.object && object->kind != sim_kind_kernel && object->kind != sim_kind_module &&
	       !sim_ref_get(object->context);
}

void *sim_object_peek(enum sim_kind kind, void *handle)
{
	struct sim_object *object = handle;

	return object && object->kind == kind && !lacks_its_context(object) && !sim_fault_of_calls_exists()
		       ? object
		       : NULL;
}

void *sim_object_find(enum sim_kind kind, const char *kind_name, void *handle)
{
	struct sim_object *object = handle;

	if (!object)
		sim_misuse("the %s handle is null", kind_name);
	else if (object->kind == sim_kind_destroyed)
		sim_misuse("%s %p was destroyed", kind_name, handle);
	else if (object->kind != kind)
		sim_misuse("%p is no %s handle", handle, kind_name);
	else if (lacks_its_context(object))
		sim_misuse("the context of %s %p was destroyed", kind_name, handle);
	else
		return object;
	return NULL;
}

void sim_object_retire(struct sim_object *object)
{
	object->kind = sim_kind_destroyed;
	object->serial = 0;
}

void sim_object_destroy(struct sim_object *object)
{
	if (sim_settings.reuse_handles) {
		object->next_free = free_objects[object->kind];
		free_objects[object->kind] = object;
	}
	sim_object_retire(object);
}

ze_result_t sim_check_same_context(const struct sim_object *object, const struct sim_object *user,
				   const char *what)
{
	if (object->context.serial == user->context.serial)
		return ZE_RESULT_SUCCESS;
	return sim_misuse("%s %p belongs to another context", what, (const void *)object);
}

void sim_say(const char *format, ...)
{
	char text[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	fprintf(stderr, "xputrace-sim: %s\n", text);
}

ze_result_t sim_misuse(const char *format, ...)
{
	char text[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	sim_say("MISUSE in %s: %s", current_call, text);
	if (sim_settings.strict)
		abort();
	return ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

void *sim_resize(void *memory, size_t size)
{
	memory = realloc(memory, size ? size : 1);
	if (!memory) {
		sim_say("the host has no memory for %zu more bytes", size);
		abort();
	}
	return memory;
}

void *sim_alloc(size_t size)
{
	return memset(sim_resize(NULL, size), 0, size);
}

void *sim_duplicate(const void *memory, size_t size)
{
	return size ? memcpy(sim_resize(NULL, size), memory, size) : NULL;
}

uint32_t sim_fit(uint32_t *count, const void *output, uint32_t available)
{
	bool asks_for_count = *count == 0;

	if (asks_for_count || *count > available)
		*count = available;
	return output && !asks_for_count ? *count : 0;
}

ze_result_t sim_enumerate(uint32_t *count, void *output, const void *handles, uint32_t available)
{
	if (sim_fit(count, output, available))
		memcpy(output, handles, *count * sizeof(void *));
	return ZE_RESULT_SUCCESS;
}

ze_result_t sim_give_bytes(size_t *size, void *output, const void *bytes, size_t available)
{
	if (!output || *size == 0 || *size > available)
		*size = available;
	if (output)
		memcpy(output, bytes, *size);
	return ZE_RESULT_SUCCESS;
}

void *sim_chain_find(const void *chain, uint32_t stype)
{
	const ze_base_desc_t *link = chain;

	while (link && (uint32_t)link->stype != stype)
		link = link->pNext;
	return (void *)link;
}

uint64_t sim_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
