#include "collector/core/command.h"

#include <stdlib.h>

#include "common/inlining.h"
#include "common/process_state.h"

enum { KEPT_WAITS = 8 };

static struct xt_stock spare_commands[XT_API_COUNT] XT_PROCESS_STATE;
static atomic_uint stream_count XT_PROCESS_STATE;

struct xt_stream *xt_stream_create(struct xt_device *device, void *owner, uint8_t flags)
{
	struct xt_stream *stream = aligned_alloc(_Alignof(struct xt_stream), sizeof *stream);

	if (stream)
		*stream = (struct xt_stream){.device = device,
					     .owner = owner,
					     .number = ++stream_count,
					     .flags = flags,
					     .last_link = &stream->first};
	return stream;
}

/* Commands live in the region, where `xputrace status` finds the unfinished ones. */
static XT_RARE bool add_block(struct xt_stock_cache *cache, size_t size)
{
	xt_ref ref = xt_region_allocate(sizeof(struct xt_pending_block) + XT_CACHE_SIZE * size);
	struct xt_pending_block *block = xt_region_at(xt_region, ref);

	if (!ref)
		return false;
	block->count = XT_CACHE_SIZE;
	block->stride = (uint32_t)size;
	block->next = xt_region->pending_blocks;
	while (!atomic_compare_exchange_weak(&xt_region->pending_blocks, &block->next, ref))
		;
	for (size_t i = XT_CACHE_SIZE; i--;)
		cache->items[cache->count++] = block->cells + i * size;
	return true;
}

struct xt_command *xt_command_take(struct xt_stock_cache caches[XT_API_COUNT], struct xt_stream *stream)
{
	const struct xt_device_ops *ops = stream->device->ops;
	struct xt_stock_cache *cache = &caches[ops->api];

	if (XT_SELDOM(!cache->count) && !xt_stock_fill(&spare_commands[ops->api], cache) &&
	    !add_block(cache, ops->command_size))
		return NULL;
	/* A command passes back and forth between the launching thread's cache and the harvester's. */
	if (cache->count > 1)
		xt_prefetch(cache->items[cache->count - 2], ops->command_size);

	struct xt_command *command = cache->items[--cache->count];

	command->stream = stream;
	return command;
}

void xt_command_recycle(struct xt_stock_cache caches[XT_API_COUNT], struct xt_command *command)
{
	const struct xt_device_ops *ops = command->stream->device->ops;

	if (command->pending.wait_count && command->waits.capacity > KEPT_WAITS) {
		free(command->waits.items);
		command->waits = (struct xt_waits){0};
	}
	if (ops->clear_command)
		ops->clear_command(command);
	xt_stock_give(&spare_commands[ops->api], &caches[ops->api], command);
}

void xt_commands_return(struct xt_stock_cache caches[XT_API_COUNT])
{
	for (int api = 0; api < XT_API_COUNT; api++)
		xt_stock_return(&spare_commands[api], &caches[api]);
}
