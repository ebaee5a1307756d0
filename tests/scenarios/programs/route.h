/* Every way for commands to reach a device, behind one interface: append to `list`, submit, wait. */
#pragma once

#include "event.h"

enum route_kind {
	ROUTE_IN_ORDER,
	ROUTE_OUT_OF_ORDER,
	ROUTE_SYNCHRONOUS,
	ROUTE_SYNCHRONOUS_IN_ORDER,
	ROUTE_OFFLOADING,
	ROUTE_QUEUE_IN_ORDER,
	ROUTE_QUEUE_OUT_OF_ORDER,
	ROUTE_NESTED, /* a regular list that an immediate one runs */
	ROUTE_GRAPH,
	ROUTE_COMPUTE_KINDS,
	ROUTE_COPY = ROUTE_COMPUTE_KINDS,
	ROUTE_COPY_QUEUE,
	ROUTE_KINDS
};

struct route_traits {
	const char *name;
	bool is_in_order, is_recorded, is_synchronous, is_copy;
};

extern const struct route_traits route_traits[ROUTE_KINDS];

struct route {
	const struct gpu *gpu;
	enum route_kind kind;
	const struct route_traits *traits;
	ze_command_list_handle_t list;
	ze_command_queue_handle_t queue;
	ze_command_list_handle_t runner; /* the immediate list that runs the commands, if no queue does */
	ze_graph_handle_t graph;
	ze_executable_graph_handle_t executable;
	bool is_closed;
	unsigned runs;         /* submitted since the last wait */
	struct ledger *ledger; /* in the self-test only */
};

/* Whether this loader and driver have the calls that it takes. */
bool route_is_available(enum route_kind kind);

/* Calls `use` with each available kind of compute route, or with those that `only` lists, separated by
 * commas. The program fails if one of those is not available. */
void for_each_route(const char *only, void (*use)(struct route *));

struct route route_open(const struct gpu *on, enum route_kind kind);

/* Runs what was recorded, once more. An immediate list has nothing to submit. This waits for the last run
 * only where Intel's driver demands it. */
void route_submit(struct route *route);
void route_wait(struct route *route);
/* Submits and waits. */
void route_run(struct route *route);

/* These two need an idle route. After the first it takes new commands. */
void route_clear(struct route *route);
void route_close(struct route *route);

/* Either event may be NULL. */
void launch(const struct route *route, uint32_t groups, ze_event_handle_t signal, ze_event_handle_t wait);
void barrier(const struct route *route);

/* Lets the trace count the command of that size as lost, for that reason. */
void report_may_lose(int size, const char *reason);

/* Tells the checker that this command's event is about to be erased. A tracer can keep its timestamps only by
 * adding a kernel, so on a copy engine it may count the command as lost. */
void report_erasure(const struct route *route, const struct event *event, int size);

/* Launches that many kernels on a new in-order list and waits for them. */
void burst(const struct gpu *on, unsigned count);
