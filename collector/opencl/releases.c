#include "collector/opencl/releases.h"

#include "collector/core/harvest.h"
#include "collector/core/pageable.h"

enum { MOST_KEPT = 512 };

void xt_cl_release_later(struct xt_cl_device *device, struct xt_cl_releases *queue, cl_event event)
{
	xt_stock_give(&queue->spent, &queue->settled, event);
	queue->newly_settled++;
	if (queue->is_listed)
		return;
	queue->is_listed = true;
	queue->next = device->queues_with_spent;
	device->queues_with_spent = queue;
}

/* Returns false if there was none. */
static bool release_batch(struct xt_cl_releases *queue)
{
	struct xt_stock_cache events;

	if (!xt_stock_fill(&queue->spent, &events))
		return false;
	queue->spent_count -= (int)events.count;
	for (size_t i = 0; i < events.count; i++)
		XT_REAL(clReleaseEvent)(events.items[i]);
	return true;
}

void xt_cl_release_some(struct xt_call *call, struct xt_cl_releases *queue)
{
	bool was_awaited = atomic_load_explicit(&queue->was_awaited, memory_order_relaxed);
	int batches = 0;

	if (!was_awaited && atomic_load_explicit(&queue->spent_count, memory_order_relaxed) <= MOST_KEPT)
		return;
	atomic_store_explicit(&queue->was_awaited, false, memory_order_relaxed);
	atomic_store_explicit(&queue->is_served, true, memory_order_relaxed);
	while (batches < (was_awaited ? MOST_KEPT / XT_CACHE_SIZE : 1) && release_batch(queue))
		batches++;
	if (batches > 1)
		xt_call_begin_after(call, XT_RELEASED_EVENTS);
}

/* Returns false if a call of the program's has come in between. */
static bool release_all(struct xt_cl_releases *queue)
{
	bool is_left = true;

	while (is_left && xt_turns_take(&queue->turns)) {
		is_left = release_batch(queue);
		xt_turns_give_back(&queue->turns);
	}
	return !is_left;
}

void xt_cl_release_ended(struct xt_stream *stream)
{
	struct xt_cl_releases *queue = stream->owner;

	queue->has_ended = queue->is_listed;
}

void xt_cl_release_events(struct xt_device *base, bool is_thorough)
{
	struct xt_cl_device *device = (struct xt_cl_device *)base;

	xt_polls_end(); /* a release frees no pageable memory, so copies need not wait for it */
	for (struct xt_cl_releases **link = &device->queues_with_spent, *queue; (queue = *link);) {
		if (queue->newly_settled) {
			xt_stock_return(&queue->spent, &queue->settled);
			queue->spent_count += queue->newly_settled;
			queue->newly_settled = 0;
		}

		bool is_unserved =
			is_thorough && (!atomic_exchange(&queue->is_served, false) || xt_harvest_is_parked());

		if ((is_unserved || queue->has_ended) && release_all(queue)) {
			queue->is_listed = queue->has_ended = false;
			*link = queue->next;
		} else {
			link = &queue->next;
		}
	}
}
