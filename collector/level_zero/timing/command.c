#include "collector/level_zero/timing/command.h"

#include <stdlib.h>

#include "common/inlining.h"

void xt_probe_release(struct xt_pool *pool, const struct xt_probe *probe, bool is_idle)
{
	xt_timer_release(pool, probe->timer, is_idle);
	xt_timer_release(pool, probe->done, is_idle);
	xt_timer_release(pool, probe->copied, is_idle);
	if (probe->query)
		pool->query_ops->release(pool, probe->query, is_idle);
}

static void release_awaited(struct xt_ze_command *command, bool is_idle)
{
	enum { KEPT_TIMERS = 8 };

	xt_timers_release(command->pool, &command->awaited, is_idle);
	if (command->awaited.capacity > KEPT_TIMERS) {
		free(command->awaited.items);
		command->awaited = (struct xt_timers){0};
	}
}

XT_ONE_PIECE XT_APART void xt_command_settle(struct xt_ze_command *command, enum xt_outcome outcome,
					     bool is_idle)
{
	struct xt_ze_command *expected = command;

	if (command->event && command->event->command == command)
		atomic_compare_exchange_strong(&command->event->command, &expected, NULL);
	if (command->place.run)
		atomic_store_explicit(command->place.slot, NULL, memory_order_relaxed);
	else
		xt_probe_release(command->pool, &command->probe, is_idle);
	if (XT_SELDOM(command->awaited.count))
		release_awaited(command, outcome == XT_TIMED);
	xt_command_mark_settled(&command->base, outcome);
}

void xt_command_settle_from(struct xt_ze_command *command, const ze_kernel_timestamp_result_t *slot)
{
	if (!command->base.tick_count) {
		command->base.ticks[0] = (struct xt_ticks){slot->global.kernelStart, slot->global.kernelEnd};
		command->base.tick_count = 1;
	}
	xt_command_settle(command, XT_TIMED, true);
}
