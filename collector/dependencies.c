#include "collector/dependencies.h"

#include "common/grow.h"
#include "common/process_state.h"

static _Alignas(64) _Atomic uint64_t last_id XT_PROCESS_STATE;

/* A ticket that is this many behind the newest is forgotten, and its wait not attributed. */
enum { TICKETS = 1 << 16 };

static _Atomic uint64_t last_ticket;
static struct filed {
	_Atomic uint64_t ticket, command;
} filed[TICKETS];

uint64_t xt_new_id(void)
{
	return atomic_fetch_add_explicit(&last_id, 1, memory_order_relaxed) + 1;
}

static uint64_t ticket_of(struct xt_origin *origin)
{
	uint64_t ticket = origin->ticket, next = ticket ? 0 : ++last_ticket;

	return next && atomic_compare_exchange_strong(&origin->ticket, &ticket, next) ? next : ticket;
}

void xt_waits_add(struct xt_waits *waits, const void *event, struct xt_origin *origin)
{
	uint64_t command = origin ? origin->command : XT_ORIGIN_OTHER;

	if (waits->count == XT_MAX_WAITS || !XT_GROW(waits->items, waits->capacity, waits->count + 1))
		return;
	waits->items[waits->count++] =
		command == XT_ORIGIN_TO_COME
			? (struct xt_wait){event, ticket_of(origin), true}
			: (struct xt_wait){event, command == XT_ORIGIN_OTHER ? 0 : command, false};
}

uint64_t xt_wait_resolve(const struct xt_wait *wait)
{
	if (!wait->is_early)
		return wait->command;

	const struct filed *entry = &filed[wait->command % TICKETS];
	bool is_filed = entry->ticket == wait->command;
	uint64_t command = entry->command;

	return is_filed && entry->ticket == wait->command ? command : 0;
}

void xt_origin_set(struct xt_origin *origin, uint64_t command)
{
	uint64_t ticket =
		command != XT_ORIGIN_TO_COME && origin->ticket ? atomic_exchange(&origin->ticket, 0) : 0;

	if (ticket && command != XT_ORIGIN_OTHER) {
		struct filed *entry = &filed[ticket % TICKETS];

		entry->ticket = 0;
		entry->command = command;
		entry->ticket = ticket;
	}
	atomic_store_explicit(&origin->command, command, memory_order_relaxed);
}
