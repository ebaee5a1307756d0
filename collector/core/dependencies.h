/* Which command a wait on an event is a wait for. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { XT_MAX_WAITS = 1024 };

#define XT_ORIGIN_TO_COME UINT64_C(0) /* the event is new or the host has reset it */
#define XT_ORIGIN_OTHER UINT64_MAX    /* the host has signalled it, or it is not known who does */

/* Where an event's signal comes from. A wait that is appended before its signal gets a ticket, under which
 * the signalling command is filed when it comes. */
struct xt_origin {
	_Atomic uint64_t command; /* its id, or one of the above */
	_Atomic uint64_t ticket;
};

struct xt_wait {
	const void *event; /* the handle */
	uint64_t command;  /* its id, or 0 for none; a ticket if the wait is early */
	bool is_early;
};

struct xt_waits {
	struct xt_wait *items;
	size_t count, capacity;
};

/* For commands, correlations and ranges alike. Returns the first of this many. */
uint64_t xt_new_ids(uint32_t count);

uint64_t xt_origin_ticket(struct xt_origin *origin);

/* `origin` is NULL for an event that is not known. */
static inline struct xt_wait xt_wait_for(const void *event, struct xt_origin *origin)
{
	uint64_t command =
		origin ? atomic_load_explicit(&origin->command, memory_order_relaxed) : XT_ORIGIN_OTHER;

	if (command == XT_ORIGIN_TO_COME)
		return (struct xt_wait){event, xt_origin_ticket(origin), true};
	return (struct xt_wait){event, command == XT_ORIGIN_OTHER ? 0 : command, false};
}

/* The id of the command that this was a wait for, or 0. Known once the waiting command has run. */
uint64_t xt_wait_resolve(const struct xt_wait *wait);

void xt_origin_store(struct xt_origin *origin, uint64_t command);
