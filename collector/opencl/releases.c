#include "collector/opencl/releases.h"

#include "collector/core/harvest.h"
#include "collector/core/pageable.h"
#include "common/grow.h"

enum { MOST_PUT_OFF = 1024 };

struct xt_cl_spent_event {
	cl_event event;
	struct xt_cl_releases *queue;
	bool is_put_off;
};

void xt_cl_release_later(struct xt_cl_device *device, struct xt_cl_releases *queue, cl_event event)
{
	if (XT_GROW(device->spent.items, device->spent.capacity, device->spent.count + 1))
		device->spent.items[device->spent.count++] = (struct xt_cl_spent_event){event, queue, false};
	else
		XT_REAL(clReleaseEvent)(event);
}

void xt_cl_release_events(struct xt_device *base, bool is_thorough)
{
	struct xt_cl_device *device = (struct xt_cl_device *)base;
	size_t left = 0;

	(void)is_thorough;
	xt_polls_end(); /* a release frees no pageable memory, so copies need not wait for it */
	for (size_t i = 0; i < device->spent.count; i++) {
		struct xt_cl_spent_event spent = device->spent.items[i];

		if (xt_turns_take(&spent.queue->turns)) {
			XT_REAL(clReleaseEvent)(spent.event);
			xt_turns_give_back(&spent.queue->turns);
			if (spent.is_put_off)
				spent.queue->put_off--;
			continue;
		}
		if (!spent.is_put_off)
			spent.queue->put_off++;
		spent.is_put_off = true;
		device->spent.items[left++] = spent;
	}
	device->spent.count = left;
}

/* A program that does little but wait would else never give the harvester its turn. */
void xt_cl_begin_waiting(struct xt_cl_releases *queue)
{
	if (queue->put_off > MOST_PUT_OFF)
		xt_harvest_await();
	xt_turns_begin_call(&queue->turns);
}

void xt_cl_end_waiting(struct xt_cl_releases *queue)
{
	xt_turns_end_call(&queue->turns);
}
