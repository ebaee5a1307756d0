#include "collector/dependencies.h"

#include "common/grow.h"
#include "common/process_state.h"

static _Alignas(64) _Atomic uint64_t last_id XT_PROCESS_STATE;

uint64_t xt_new_id(void)
{
	return atomic_fetch_add_explicit(&last_id, 1, memory_order_relaxed) + 1;
}

static uint64_t promise(struct xt_origin *origin)
{
	uint64_t promised = origin->promised;

	if (!promised) {
		uint64_t id = xt_new_id();

		return atomic_compare_exchange_strong(&origin->promised, &promised, id) ? id : promised;
	}
	return promised;
}

void xt_waits_add(struct xt_waits *waits, const void *event, struct xt_origin *origin)
{
	uint64_t command = origin ? origin->command : XT_ORIGIN_OTHER;

	if (waits->count == XT_MAX_WAITS || !XT_GROW(waits->items, waits->capacity, waits->count + 1))
		return;
	waits->items[waits->count++] =
		command == XT_ORIGIN_TO_COME
			? (struct xt_wait){event, promise(origin), origin}
			: (struct xt_wait){event, command == XT_ORIGIN_OTHER ? 0 : command, NULL};
}

/* Where later promises of the same event leave it in doubt, the wait is not attributed. */
uint64_t xt_wait_resolve(const struct xt_wait *wait)
{
	const struct xt_origin *origin = wait->promised_by;

	return !origin || (origin->last_kept >= wait->command && origin->last_broken < wait->command)
		       ? wait->command
		       : 0;
}

static uint64_t take_promise(struct xt_origin *origin)
{
	return origin->promised ? atomic_exchange(&origin->promised, 0) : 0;
}

void xt_origin_set(struct xt_origin *origin, uint64_t command)
{
	uint64_t promised = command == XT_ORIGIN_TO_COME ? 0 : take_promise(origin);

	if (promised)
		origin->last_broken = promised;
	atomic_store_explicit(&origin->command, command, memory_order_relaxed);
}

uint64_t xt_origin_claim(struct xt_origin *origin)
{
	uint64_t id = take_promise(origin);

	if (id)
		origin->last_kept = id;
	else
		id = xt_new_id();
	atomic_store_explicit(&origin->command, id, memory_order_relaxed);
	return id;
}
