/* The ITT collector: tasks and events become ranges, and markers marks. A collector that the user has named
 * fills the client's table first, and is passed each call that we then take over. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "collector/core/libraries.h"
#include "collector/core/modes.h"
#include "collector/core/ranges.h"
#include "collector/core/session.h"
#include "common/hash.h"
#include "common/message.h"
#include "common/text.h"
#include "interpose/itt_names.h"

enum { MAX_EVENTS = 1 << 16 };

/* The other collector's functions, or NULL. */
static struct {
	void (*task_begin)(const struct xt_itt_domain *, struct xt_itt_id, struct xt_itt_id,
			   const struct xt_itt_string *);
	void (*task_begin_fn)(const struct xt_itt_domain *, struct xt_itt_id, struct xt_itt_id, void *);
	void (*task_end)(const struct xt_itt_domain *);
	void (*marker)(const struct xt_itt_domain *, struct xt_itt_id, const struct xt_itt_string *, int);
	int (*event_create)(const char *, int);
	int (*event_start)(int), (*event_end)(int);
	void (*pause)(void), (*resume)(void), (*detach)(void);
	void (*pause_scoped)(int), (*resume_scoped)(int);
} other;

#define PASS_ON(function, ...) (other.function ? (void)other.function(__VA_ARGS__) : (void)0)

/* Clients keep their numbers across a fork. Number 0 is no event. */
static struct event {
	const struct xt_itt_string *name;
	int others_number;
} events[MAX_EVENTS];
static atomic_int event_count;

/* By name, since the stub and the collector each make a domain of their own for it. */
static uint64_t owner_of(const struct xt_itt_domain *domain)
{
	const char *name = domain && domain->name ? domain->name : "";

	return xt_hash(name, strlen(name), 0) | XT_FIRST_FREE_OWNER;
}

static void on_task_begin(const struct xt_itt_domain *domain, struct xt_itt_id id, struct xt_itt_id parent,
			  const struct xt_itt_string *name)
{
	PASS_ON(task_begin, domain, id, parent, name);
	xt_session_prepare_thread();
	xt_range_push(name ? name->text : NULL, owner_of(domain));
}

static void on_task_begin_fn(const struct xt_itt_domain *domain, struct xt_itt_id id, struct xt_itt_id parent,
			     void *function)
{
	char name[32];

	PASS_ON(task_begin_fn, domain, id, parent, function);
	snprintf(name, sizeof name, "task %p", function);
	xt_session_prepare_thread();
	xt_range_push(name, owner_of(domain));
}

static void on_task_end(const struct xt_itt_domain *domain)
{
	xt_range_pop(owner_of(domain));
	PASS_ON(task_end, domain);
}

static void on_marker(const struct xt_itt_domain *domain, struct xt_itt_id id,
		      const struct xt_itt_string *name, int scope)
{
	PASS_ON(marker, domain, id, name, scope);
	xt_session_prepare_thread();
	xt_range_mark(name ? name->text : NULL);
}

static int on_event_create(const char *name, int length)
{
	int number = event_count < MAX_EVENTS ? ++event_count : MAX_EVENTS;

	if (number >= MAX_EVENTS) {
		xt_warn("the program has made more than %d ITT events; the further ones are left out",
			MAX_EVENTS - 1);
		return 0;
	}
	events[number] = (struct event){
		.name = xt_itt_string_of(name ? name : "", name && length > 0 ? strnlen(name, length) : 0),
		.others_number = other.event_create ? other.event_create(name, length) : 0};
	return number;
}

static const struct event *find_event(int number)
{
	return number > 0 && number < MAX_EVENTS && events[number].name ? &events[number] : NULL;
}

static int on_event_start(int number)
{
	const struct event *event = find_event(number);

	if (event) {
		PASS_ON(event_start, event->others_number);
		xt_range_push(event->name->text, (uintptr_t)event);
	}
	return 0;
}

static int on_event_end(int number)
{
	const struct event *event = find_event(number);

	if (event) {
		xt_range_pop((uintptr_t)event);
		PASS_ON(event_end, event->others_number);
	}
	return 0;
}

static void set_paused(bool is_paused)
{
	xt_session_prepare();
	xt_modes_set_paused(is_paused);
}

#define CONTROL(function, is_paused, parameters, ...)                                                        \
	static void on_##function parameters                                                                 \
	{                                                                                                    \
		PASS_ON(function, __VA_ARGS__);                                                              \
		set_paused(is_paused);                                                                       \
	}

CONTROL(pause, true, (void), )
CONTROL(detach, true, (void), )
CONTROL(resume, false, (void), )
CONTROL(pause_scoped, true, (int scope), scope)
CONTROL(resume_scoped, false, (int scope), scope)

static const struct handler {
	const char *name;
	void *ours;
	void *others; /* where to keep the other collector's; NULL if that is then used instead of ours */
} handlers[] = {
#define SHARED(function)                                                                                     \
	{                                                                                                    \
		"__itt_" #function, on_##function, &other.function                                           \
	}
	SHARED(task_begin),
	SHARED(task_begin_fn),
	SHARED(task_end),
	SHARED(marker),
	SHARED(event_create),
	SHARED(event_start),
	SHARED(event_end),
	SHARED(pause),
	SHARED(detach),
	SHARED(resume),
	SHARED(pause_scoped),
	SHARED(resume_scoped),
#undef SHARED
	{"__itt_domain_create", xt_itt_domain_create, NULL},
	{"__itt_string_handle_create", xt_itt_string_create, NULL},
};

static void *open_other_collector(void)
{
	const char *path = secure_getenv(XT_ITT_COLLECTOR_VARIABLE);
	void *library = path && *path ? dlopen(path, RTLD_LAZY) : NULL;

	if (path && *path && !library)
		xt_warn("cannot load the ITT collector that " XT_ITT_COLLECTOR_VARIABLE " names: %s",
			dlerror());
	return library && !xt_next_dlsym()(library, "xputrace_library") ? library : NULL;
}

/* Does what the stub would have done with it. Returns whether there is one. */
static bool start_other_collector(struct xt_itt_client *client, int groups)
{
	void *library = open_other_collector();

	if (!library)
		return false;

	xt_itt_init_fn *init = xt_next_dlsym()(library, "__itt_api_init");

	client->collector = library;
	if (init)
		init(client, groups);
	for (struct xt_itt_function *function = client->functions; !init && function->name; function++)
		*function->pointer = xt_next_dlsym()(library, function->name) ?: function->fallback;
	dlerror();
	return true;
}

/* Other threads may be calling through the table already. */
static void take_over(const struct xt_itt_function *function, bool has_other)
{
	void *current = *function->pointer;
	void *others = has_other && current != function->fallback && current != function->initialiser
			       ? current
			       : NULL;
	void *chosen = others ? others : function->fallback;

	for (const struct handler *handler = handlers; handler < handlers + XT_COUNT(handlers); handler++) {
		if (strcmp(handler->name, function->name) != 0 || (others && !handler->others))
			continue;
		if (others && others != handler->ours)
			memcpy(handler->others, &others, sizeof others);
		chosen = handler->ours;
	}
	__atomic_store_n(function->pointer, chosen, __ATOMIC_RELEASE);
}

__attribute__((visibility("default"))) void __itt_api_init(struct xt_itt_client *client, int groups)
{
	int saved_errno = errno;
	bool was_inside = xt_inside_tracer;

	/* The other collector then reads its own name in the variable. */
	xt_inside_tracer = true;

	bool has_other = start_other_collector(client, groups);

	xt_inside_tracer = was_inside;
	for (const struct xt_itt_function *function = client->functions; function->name; function++)
		take_over(function, has_other);
	for (struct xt_itt_domain *domain = client->domains; domain && !has_other; domain = domain->next)
		domain->is_enabled = 1;
	errno = saved_errno;
}
