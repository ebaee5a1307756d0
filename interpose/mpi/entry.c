#include "interpose/mpi/entry.h"

#include <dlfcn.h>
#include <errno.h>

#include "collector/core/session.h"
#include "common/handle_map.h"
#include "common/process_state.h"
#include "common/rank.h"
#include "interpose/mpi/library.h"
#include "interpose/routes.h"
#include "interpose/scopes.h"

/* Where the calls of one function from one place continue. */
struct binding {
	struct xt_handle handle;
	void *target;
	bool is_other_library;
};

static struct xt_handle_map bindings XT_PROCESS_STATE;
static pthread_mutex_t binding_lock XT_PROCESS_STATE; /* a leaf */

static uintptr_t invoke(void *target, const void *args)
{
	const struct xt_mpi_call *call = args;
	const uintptr_t *w = call->words;

	if (call->signature->word_count <= XT_MPI_FEW_WORDS)
		return ((uintptr_t(*)(uintptr_t, ...))target)(w[1], w[2], w[3], w[4], w[5], w[6]);
	return ((uintptr_t(*)(uintptr_t, ...))target)(w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9],
						      w[10], w[11], w[12], w[13]);
}

/* Without an MPI in the global scope, each caller has its own: one module of Python may bring the real one,
 * and another the serial stand-in of a solver. */
static struct binding find_binding(enum xt_function_id function, enum xt_route route, const void *caller)
{
	char name[XT_NAME_SIZE];
	void *target = xt_route_resolve(route, function);

	if (target && (xt_mpi_is_global || route == XT_ROUTE_LOADER))
		return (struct binding){.target = target};

	xt_route_name(name, route, function);

	void *own = xt_scope_find(caller, name) ?: target ?: xt_scopes_find(name);

	if (own != target) {
		xt_session_prepare();
		xt_mpi_say_unknown(own);
	}
	dlerror();
	return (struct binding){.target = own, .is_other_library = own != target};
}

static __attribute__((noinline)) void *target_for(enum xt_function_id function, enum xt_route route,
						  const void *caller, bool *is_other_library)
{
	const void *key = (const char *)caller + ((uintptr_t)(function * XT_ROUTES + route) << 48);
	struct binding *known = xt_handle_map_find(&bindings, key);

	if (known)
		return *is_other_library = known->is_other_library, known->target;

	int saved_errno = errno;
	struct binding found = find_binding(function, route, caller);

	pthread_mutex_lock(&binding_lock);
	if (found.target && !xt_handle_map_find(&bindings, key) &&
	    (known = xt_handle_map_claim(&bindings, sizeof *known))) {
		known->target = found.target;
		known->is_other_library = found.is_other_library;
		xt_handle_map_publish(&bindings, known, key);
	}
	pthread_mutex_unlock(&binding_lock);
	errno = saved_errno;
	return *is_other_library = found.is_other_library, found.target;
}

static uintptr_t succeed(void *target, const void *args)
{
	(void)target, (void)args;
	return XT_MPI_SUCCESS;
}

/* The trace's name and first event need the rank, so here tracing starts after the call. */
static __attribute__((noinline)) uintptr_t initialise_first(struct xt_mpi_call *call, enum xt_route route,
							    void *target)
{
	int rank, size;

	xt_mpi_is_traced = false; /* what it calls itself must not start it either */
	call->began = xt_stamp();

	uint32_t result = invoke(target, call);

	xt_mpi_is_traced = true;
	if (result)
		return result;
	if (!xt_mpi.rank(xt_mpi.world, &rank) && !xt_mpi.size(xt_mpi.world, &size))
		xt_rank_learn(rank, size);
	return xt_intercept(call->signature->function, route, call, succeed);
}

/* MPI's own calls, and those of a tool behind us, are part of the program's. */
static bool is_inner(void)
{
	int32_t outer = xt_self ? atomic_load_explicit(&xt_self->call->function, memory_order_relaxed) : -1;

	return outer >= 0 && xt_functions[outer].api == XT_API_MPI;
}

uintptr_t xt_mpi_enter(const struct xt_mpi_signature *signature, enum xt_route route, uintptr_t *words,
		       const void *caller)
{
	void *target = atomic_load_explicit(&xt_targets[route][signature->function], memory_order_relaxed);
	bool is_other_library = false;
	struct xt_mpi_call call;

	call.signature = signature;
	call.words = words;
	call.began = 0;
	if (!target || !xt_mpi_is_global)
		target = target_for(signature->function, route, caller, &is_other_library);
	if (!target)
		return xt_mpi_answer_missing(signature->function);
	if (!xt_mpi_is_traced || is_other_library)
		return invoke(target, &call);
	if (is_inner()) {
		xt_mpi_note_inner(&call);
		return invoke(target, &call);
	}
	xt_mpi_describe(&call);
	if (xt_mpi_is(&call, XT_MPI_BEGINS) && xt_world_size() < 0 && !xt_session_has_begun())
		return initialise_first(&call, route, target);
	return xt_intercept(signature->function, route, &call, invoke);
}
