/* Kernels that do not wait for each other, each with an event of its own or none: independent ROUTE EVENT
 * COUNT. What the device does between them is all that could keep them apart. */
#include "route.h"

static void launch_all(struct route *route)
{
	long count = strtol(argument(2), NULL, 10);
	bool has_events = strcmp(argument(1), "none") != 0;
	struct event events[count];

	memset(events, 0, sizeof events);
	for (long i = 0; has_events && i < count; i++)
		events[i] = event_create(&gpu, choice(1, event_kind_names, EVENT_KINDS));
	for (long i = 0; i < count; i++)
		launch(route, 1 + (uint32_t)i % 2, events[i].handle, NULL);
	route_submit(route);
	for (long i = 0; has_events && i < count; i++)
		ZE(zeEventHostSynchronize(events[i].handle, FOREVER));
	route_wait(route);
}

SCENARIO(independent)
{
	for_each_route(argument(0), launch_all);
}
