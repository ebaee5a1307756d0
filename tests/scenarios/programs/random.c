/* A random legal program: random SEED. Each thread has its own lists and events, on a device and in a context
 * that it may share with others. Every command has a size of its own, by which the checker knows it. */
#include <pthread.h>

#include "random_steps.h"

enum { MAX_THREADS = 4, FIRST_SIZE = 40 /* above the size of what a tracer copies for itself */ };

static void destroy_something(struct walk *walk)
{
	struct lane *lane = &walk->lanes[pick(walk, LANES)];
	struct slot *slot = &walk->slots[pick(walk, SLOTS)];

	if (pick(walk, 2))
		lane_close(walk, lane);
	else
		slot_destroy(slot);
}

static void *run_walk(void *argument)
{
	struct walk *walk = argument;
	bool kernels_go_first = pick(walk, 2);

	for (unsigned rounds = 1 + pick(walk, 4); rounds > 0; rounds--) {
		for (unsigned steps = 5 + pick(walk, 30); steps > 0; steps--) {
			walk->is_tame &= pick(walk, 60) > 0;
			walk_step(walk);
		}
		walk_drain(walk);
		for (unsigned count = pick(walk, 6); count > 0; count--)
			destroy_something(walk);
	}
	if (!pick(walk, 4)) /* many programs leave everything to the exit */
		return NULL;
	if (kernels_go_first)
		gpu_close(&walk->gpu);
	for (unsigned i = 0; i < 20; i++)
		destroy_something(walk);
	for (unsigned i = 0; i < LANES; i++)
		lane_close(walk, &walk->lanes[i]);
	for (unsigned i = 0; i < SLOTS; i++)
		slot_destroy(&walk->slots[i]);
	if (!kernels_go_first)
		gpu_close(&walk->gpu);
	if (walk->gpu.context != gpu.context)
		ZE(zeContextDestroy(walk->gpu.context));
	return NULL;
}

SCENARIO(random)
{
	static struct walk walks[MAX_THREADS];
	struct walk chooser = {.state = strtoull(argument(0), NULL, 10)};
	pthread_t threads[MAX_THREADS];
	unsigned count = pick(&chooser, 2) ? 1 : 2 + pick(&chooser, MAX_THREADS - 1);
	bool starts_tame = pick(&chooser, 2);

	for (unsigned i = 0; i < count; i++) {
		struct device device = devices[pick(&chooser, 2) ? 0 : pick(&chooser, device_count)];
		bool shares_context = pick(&chooser, 2) && device.driver == gpu.driver;

		walks[i] = (struct walk){.state = pick(&chooser, UINT32_MAX),
					 .next_size = FIRST_SIZE + i,
					 .thread_count = count,
					 .is_tame = starts_tame,
					 .gpu = gpu_open(device, shares_context ? gpu.context : NULL)};
	}
	for (unsigned i = 0; i < count; i++)
		REQUIRE(!pthread_create(&threads[i], NULL, run_walk, &walks[i]));
	for (unsigned i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}
