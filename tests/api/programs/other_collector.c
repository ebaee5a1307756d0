/* Another tool's ITT collector, which prints what it is told. With -DOLD_STYLE it leaves it to the client to
 * look its functions up. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interpose/itt_abi.h"

#ifdef OLD_STYLE
const char *__itt_api_version(void)
{
	return "1";
}
#else
void __itt_api_init(struct xt_itt_client *client, int groups)
{
	(void)groups;
	printf("opened as %s\n", basename(getenv(XT_ITT_COLLECTOR_VARIABLE) ?: ""));
	for (struct xt_itt_function *function = client->functions; function->name; function++)
		*function->pointer = dlsym(client->collector, function->name) ?: function->fallback;
}
#endif

struct xt_itt_domain *__itt_domain_create(const char *name)
{
	struct xt_itt_domain *domain = calloc(1, sizeof *domain);

	*domain = (struct xt_itt_domain){.is_enabled = 1, .name = strdup(name)};
	return domain;
}

struct xt_itt_string *__itt_string_handle_create(const char *text)
{
	struct xt_itt_string *string = calloc(1, sizeof *string);

	printf("string %s\n", text);
	string->text = strdup(text);
	return string;
}

void __itt_task_begin(struct xt_itt_domain *domain, struct xt_itt_id id, struct xt_itt_id parent,
		      struct xt_itt_string *name)
{
	(void)id, (void)parent;
	printf("begin %s in %s\n", name->text, domain->name);
}

void __itt_task_end(struct xt_itt_domain *domain)
{
	printf("end in %s\n", domain->name);
}

int __itt_event_create(const char *name, int length)
{
	return 1000 * length + *name;
}

int __itt_event_start(int event)
{
	return printf("start %d\n", event);
}

void __itt_pause(void)
{
	puts("pause");
}
