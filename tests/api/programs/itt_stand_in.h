/* Stands in for Intel's ittnotify.h and its static library, so that the tests need neither. Like them it
 * decides at the first domain whether there is a collector, and opens that at the first other call. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

#include "interpose/itt_abi.h"

typedef struct xt_itt_domain __itt_domain;
typedef struct xt_itt_string __itt_string_handle;

#define __itt_null ((struct xt_itt_id){{0}})
#define __itt_scope_task 4
#define __itt_collection_scope_all 0x7fffffff
#define STAND_IN_FUNCTIONS(X)                                                                                \
	X(domain_create)                                                                                     \
	X(string_handle_create)                                                                              \
	X(task_begin)                                                                                        \
	X(task_end)                                                                                          \
	X(marker)                                                                                            \
	X(event_create)                                                                                      \
	X(event_start) X(event_end) X(pause) X(resume) X(detach) X(resume_scoped) X(task_begin_fn)

static struct {
	__itt_domain *(*domain_create)(const char *);
	__itt_string_handle *(*string_handle_create)(const char *);
	void (*task_begin)(__itt_domain *, struct xt_itt_id, struct xt_itt_id, __itt_string_handle *);
	void (*task_end)(__itt_domain *);
	void (*marker)(__itt_domain *, struct xt_itt_id, __itt_string_handle *, int);
	int (*event_create)(const char *, int);
	int (*event_start)(int), (*event_end)(int);
	void (*pause)(void), (*resume)(void), (*detach)(void), (*resume_scoped)(int);
	void (*task_begin_fn)(__itt_domain *, struct xt_itt_id, struct xt_itt_id, void *);
} table;

#define ROW(name) {"__itt_" #name, (void **)&table.name, NULL, NULL, 1},
static struct xt_itt_function rows[] = {STAND_IN_FUNCTIONS(ROW){0}};
static struct xt_itt_client client = {.functions = rows};

static bool open_collector(void)
{
	static bool has_tried;
	const char *path = has_tried ? NULL : getenv(XT_ITT_COLLECTOR_VARIABLE);

	has_tried = true;
	if (path && (client.collector = dlopen(path, RTLD_LAZY))) {
		xt_itt_init_fn *init = dlsym(client.collector, "__itt_api_init");

		if (init)
			init(&client, -1);
		for (struct xt_itt_function *row = rows; !init && row->name; row++)
			*row->pointer = dlsym(client.collector, row->name);
	}
	return client.collector;
}

static __itt_domain *__itt_domain_create(const char *name)
{
	static __itt_domain early;

	if (early.name)
		return open_collector() && table.domain_create ? table.domain_create(name) : NULL;
	early = (__itt_domain){.is_enabled = 1, .name = name};
	client.domains = getenv(XT_ITT_COLLECTOR_VARIABLE) ? &early : NULL;
	return client.domains;
}

#define CALL(name, ...) (open_collector() && table.name ? table.name(__VA_ARGS__) : 0)
#define CALL_IN(name, domain, ...) ((domain) && (domain)->is_enabled ? CALL(name, domain, ##__VA_ARGS__) : 0)
#define __itt_string_handle_create(text) CALL(string_handle_create, text)
#define __itt_task_begin(...) CALL_IN(task_begin, __VA_ARGS__)
#define __itt_task_begin_fn(...) CALL_IN(task_begin_fn, __VA_ARGS__)
#define __itt_task_end(domain) CALL_IN(task_end, domain)
#define __itt_marker(...) CALL_IN(marker, __VA_ARGS__)
#define __itt_event_create(...) CALL(event_create, __VA_ARGS__)
#define __itt_event_start(event) CALL(event_start, event)
#define __itt_event_end(event) CALL(event_end, event)
#define __itt_pause() CALL(pause, )
#define __itt_resume() CALL(resume, )
#define __itt_detach() CALL(detach, )
#define __itt_resume_scoped(scope) CALL(resume_scoped, scope)
