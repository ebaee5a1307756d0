/* What every entry point of the simulated driver uses: the lock, checked handles and misuse reports.
 *
 * One lock guards the driver. SIM_ENTER takes it, and every other function expects it held. The calls that
 * read the results of finished work go without it, since on the real driver they hold up no other thread. */
#pragma once

#include <level_zero/ze_api.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define SIM_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SIM_FOREVER UINT64_MAX

/* Spelled like the struct tags, so that SIM_GET can derive one from the other. */
enum sim_kind {
	sim_kind_destroyed,
	sim_kind_driver,
	sim_kind_device,
	sim_kind_context,
	sim_kind_queue,
	sim_kind_fence,
	sim_kind_list,
	sim_kind_event_pool,
	sim_kind_event,
	sim_kind_module,
	sim_kind_build_log,
	sim_kind_kernel,
	sim_kind_graph,
	sim_kind_executable_graph,
	sim_kind_metric_group,
	sim_kind_metric,
	sim_kind_query_pool,
	sim_kind_query,
	sim_kind_streamer,
	sim_kind_programmable,
	sim_kind_sysman_driver,
	sim_kind_sysman_card,
	sim_kind_sensor,
	sim_kind_count
};

/* Names an object without keeping it alive, and is not fooled when its handle is reused. */
struct sim_ref {
	struct sim_object *object;
	uint64_t serial;
};

/* The first member of whatever a handle points to. The memory is never freed, so a stale handle can be told.
 */
struct sim_object {
	enum sim_kind kind;
	uint64_t serial;
	struct sim_ref context; /* empty for what belongs to no context */
	struct sim_object *next_free, *next_allocated;
};

extern pthread_mutex_t sim_lock;

/* A count that changes under the lock and is read without it. Gives the new value. */
static inline unsigned sim_count(atomic_uint *count, int change)
{
	unsigned value = atomic_load_explicit(count, memory_order_relaxed) + (unsigned)change;

	atomic_store_explicit(count, value, memory_order_release);
	return value;
}

struct sim_entry {
	ze_result_t result;
	bool is_locked;
};

/* Opens an entry point: holds the lock until the function returns, and returns an injected fault. */
#define SIM_ENTER() SIM_ENTER_UNLESS(false)

/* For a call that changes only its own object, while that is at rest. */
#define SIM_ENTER_UNLESS(is_at_rest)                                                                         \
	__attribute__((cleanup(sim_leave))) struct sim_entry entered_ = sim_enter(__func__, is_at_rest);     \
	if (entered_.result != ZE_RESULT_SUCCESS)                                                            \
	return entered_.result

/* Needs no lock. NULL for a bad handle, and while calls are to fail, which only a locked entry deals with. */
#define SIM_PEEK(type, handle) ((struct sim_##type *)sim_object_peek(sim_kind_##type, handle))

/* Declares `struct sim_TYPE *name` for a handle, or reports the handle and returns an error. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared */
#define SIM_GET(type, name, handle)                                                                          \
	struct sim_##type *name = sim_object_find(sim_kind_##type, #type, handle);                           \
	if (!name)                                                                                           \
	return (handle) ? ZE_RESULT_ERROR_INVALID_ARGUMENT : ZE_RESULT_ERROR_INVALID_NULL_HANDLE
/* NOLINTEND(bugprone-macro-parentheses) */

/* A zeroed `struct sim_TYPE` that belongs to a context, or to none for NULL. */
#define SIM_NEW(type, context)                                                                               \
	((struct sim_##type *)sim_object_create(sim_kind_##type, sizeof(struct sim_##type), context))

#define SIM_TRY(call)                                                                                        \
	do {                                                                                                 \
		ze_result_t tried_ = (call);                                                                 \
		if (tried_ != ZE_RESULT_SUCCESS)                                                             \
			return tried_;                                                                       \
	} while (0)

struct sim_entry sim_enter(const char *function, bool is_at_rest);
void sim_leave(const struct sim_entry *entered);

void *sim_object_create(enum sim_kind kind, size_t size, void *context);
void *sim_object_find(enum sim_kind kind, const char *kind_name, void *handle);
void *sim_object_peek(enum sim_kind kind, void *handle);
void sim_object_destroy(struct sim_object *object);
/* As sim_object_destroy, but the contents stay and the handle is never reused. */
void sim_object_retire(struct sim_object *object);

static inline struct sim_ref sim_ref_to(void *object)
{
	struct sim_object *header = object;

	return (struct sim_ref){header, header ? header->serial : 0};
}

/* The object, or NULL if the reference is empty or the object was destroyed. */
static inline void *sim_ref_get(struct sim_ref ref)
{
	return ref.object && ref.object->serial == ref.serial ? ref.object : NULL;
}

/* Reports misuse unless both belong to one context. `what` names the first. */
ze_result_t sim_check_same_context(const struct sim_object *object, const struct sim_object *user,
				   const char *what);

/* One line on stderr. */
void sim_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Reports a use that is undefined on the real driver, and aborts if the settings ask for that.
 * Returns ZE_RESULT_ERROR_INVALID_ARGUMENT, for callers that cannot go on. */
ze_result_t sim_misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For the driver's own records. These end the process if the host has no memory. */
void *sim_alloc(size_t size);
void *sim_resize(void *memory, size_t size);
void *sim_duplicate(const void *memory, size_t size);

/* The count-then-fill convention of Level Zero: updates *count and returns how many items to write. */
uint32_t sim_fit(uint32_t *count, const void *output, uint32_t available);
/* The same for an array of handles, which it also fills. */
ze_result_t sim_enumerate(uint32_t *count, void *output, const void *handles, uint32_t available);
/* The same for bytes. */
ze_result_t sim_give_bytes(size_t *size, void *output, const void *bytes, size_t available);

/* The structure of this type in a pNext chain, or NULL. */
void *sim_chain_find(const void *chain, uint32_t stype);

/* CLOCK_MONOTONIC_RAW in nanoseconds, the time base of the whole simulation. */
uint64_t sim_now(void);
