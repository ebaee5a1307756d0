#include "collector/core/dependencies.h"

#include "common/process_state.h"

static _Atomic uint64_t last_id XT_PROCESS_STATE;

/* A ticket that is this many behind the newest is forgotten, and its wait not attributed. */
enum { TICKETS = 1 << 16 };

static _Atomic uint64_t last_ticket;
static struct filed {
	_Atomic uint64_t ticket, command;
} filed[TICKETS];

uint64_t xt_new_ids(uint32_t count)
{
	return atomic_fetch_add_explicit(&last_id, count, memory_order_relaxed) + 1;
}

uint64_t xt_origin_ticket(struct xt_origin *origin)
{
	uint64_t ticket = origin->ticket, next = ticket ? 0 : ++last_ticket;

	return next && atomic_compare_exchange_strong(&origin->ticket, &ticket, next) ? next : ticket;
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

void xt_origin_store(struct xt_origin *origin, uint64_t command)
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
