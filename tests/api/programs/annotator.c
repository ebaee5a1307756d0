#include "annotator.h"

#include <string.h>

#ifdef REAL_ITT
#include <ittnotify.h>
#else
#include "itt_stand_in.h"
#endif

static __itt_domain *first_domain;

/* This runs before a preloaded library's constructor. */
__attribute__((constructor)) static void on_load(void)
{
	first_domain = __itt_domain_create("first");
}

static __itt_domain *domain_named(const char *name)
{
	return name ? __itt_domain_create(name) : first_domain;
}

void task_begin(const char *domain_name, const char *name)
{
	__itt_domain *domain = domain_named(domain_name);
	__itt_string_handle *handle = __itt_string_handle_create(name);

	__itt_task_begin(domain, __itt_null, __itt_null, handle);
}

void task_begin_unnamed(void *function)
{
	__itt_task_begin_fn(first_domain, __itt_null, __itt_null, function);
}

void task_end(const char *domain_name)
{
	__itt_domain *domain = domain_named(domain_name);

	__itt_task_end(domain);
}

void mark(const char *name)
{
	__itt_string_handle *handle = __itt_string_handle_create(name);

	__itt_marker(first_domain, __itt_null, handle, __itt_scope_task);
}

int event_named(const char *name)
{
	return __itt_event_create(name, (int)strlen(name));
}

void event_start(int event)
{
	__itt_event_start(event);
}

void event_end(int event)
{
	__itt_event_end(event);
}

void collection_pause(void)
{
	__itt_pause();
}

void collection_resume(void)
{
	__itt_resume();
}

void collection_detach(void)
{
	__itt_detach();
}

void collection_resume_all(void)
{
	__itt_resume_scoped(__itt_collection_scope_all);
}
