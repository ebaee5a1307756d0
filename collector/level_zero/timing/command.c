#include "collector/level_zero/timing/command.h"

#include <stdlib.h>

#include "collector/level_zero/metrics/metrics.h"
#include "common/process_state.h"

enum { KEPT_WAITS = 8 };

static struct xt_stock spare_commands XT_PROCESS_STATE;
static atomic_uint stream_count XT_PROCESS_STATE;

struct xt_stream *xt_stream_create(struct xt_pool *pool, uint8_t flags)
{
	struct xt_stream *stream = aligned_alloc(_Alignof(struct xt_stream), sizeof *stream);

	if (stream)
		*stream = (struct xt_stream){.pool = xt_pool_hold(pool),
					     .number = ++stream_count,
					     .flags = flags,
					     .last_link = &stream->first};
	return stream;
}

/* Commands live in the region, where `xputrace status` finds the unfinished ones. */
static bool add_block(struct xt_shelf *shelf)
{
	xt_ref ref = xt_region_allocate(sizeof(struct xt_pending_block) +
					XT_SHELF_SIZE * sizeof(struct xt_command));
	struct xt_pending_block *block = xt_region_at(xt_region, ref);

	if (!ref)
		return false;
	block->count = XT_SHELF_SIZE;
	block->stride = sizeof(struct xt_command);
	block->next = xt_region->pending_blocks;
	while (!atomic_compare_exchange_weak(&xt_region->pending_blocks, &block->next, ref))
		;
	for (size_t i = XT_SHELF_SIZE; i--;)
		shelf->items[shelf->count++] = block->cells + i * sizeof(struct xt_command);
	return true;
}

struct xt_command *xt_command_take(struct xt_shelf *shelf)
{
	if (!shelf->count && !xt_stock_fill(&spare_commands, shelf) && !add_block(shelf))
		return NULL;
	if (shelf->count > 1)
		xt_command_prefetch(shelf->items[shelf->count - 2]);
	return shelf->items[--shelf->count];
}

void xt_command_prefetch_probe(const struct xt_command *command)
{
	const struct xt_command *next = command->next;

	if (!command->pending.is_unfinished)
		return;
	xt_timer_prefetch_event(command->probe.timer);
	xt_timer_prefetch_event(command->probe.done);
	if (command->stands_in_for)
		xt_prefetch(&command->stands_in_for->debt, 1);
	if (command->probe.query)
		xt_query_prefetch(command->probe.query);
	if (command->waits.count)
		xt_prefetch(command->waits.items, 1);
	if (command->awaited.count)
		xt_prefetch(command->awaited.items, 1);
	if (next && next->pending.is_unfinished && next->probe.timer)
		xt_prefetch(next->probe.timer, 1);
	if (next && next->pending.is_unfinished && next->probe.query) {
		xt_prefetch(next->probe.done, 1);
		xt_prefetch(next->probe.query, 1);
	}
}

void xt_command_recycle(struct xt_shelf *shelf, struct xt_command *command)
{
	if (command->waits.capacity > KEPT_WAITS) {
		free(command->waits.items);
		command->waits = (struct xt_waits){0};
	}
	if (command->awaited.capacity > KEPT_WAITS) {
		free(command->awaited.items);
		command->awaited = (struct xt_timers){0};
	}
	xt_stock_give(&spare_commands, shelf, command);
}

void xt_commands_return(struct xt_shelf *shelf)
{
	xt_stock_return(&spare_commands, shelf);
}

void xt_probe_release(struct xt_pool *pool, const struct xt_probe *probe, bool is_idle)
{
	xt_timer_release(pool, probe->timer, is_idle);
	xt_timer_release(pool, probe->done, is_idle);
	xt_timer_release(pool, probe->rescue, is_idle);
	if (probe->query)
		xt_query_release(pool, probe->query, is_idle);
}

void xt_command_settle(struct xt_command *command, enum xt_outcome outcome, bool is_idle)
{
	struct xt_command *expected = command;

	if (command->event)
		atomic_compare_exchange_strong(&command->event->reader, &expected, NULL);
	if (command->run)
		atomic_store_explicit(command->in_run, NULL, memory_order_relaxed);
	else
		xt_probe_release(command->stream->pool, &command->probe, is_idle);
	xt_timers_release(command->stream->pool, &command->awaited, outcome == XT_TIMED);
	command->outcome = outcome;
	atomic_store_explicit(&command->pending.is_unfinished, false, memory_order_release);
}

void xt_command_settle_from(struct xt_command *command, const ze_kernel_timestamp_result_t *slot)
{
	if (!command->tick_count) {
		command->ticks[0] = (struct xt_ticks){slot->global.kernelStart, slot->global.kernelEnd};
		command->tick_count = 1;
	}
	xt_command_settle(command, XT_TIMED, true);
}
