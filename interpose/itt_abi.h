/* The binary interface between a collector and the stub that is linked into each client of Intel's
 * Instrumentation and Tracing Technology. On its first use the stub opens the library that the variable
 * names, and has its __itt_api_init fill a table of function pointers. */
#pragma once

#include <pthread.h>
#include <stdint.h>

#define XT_ITT_COLLECTOR_VARIABLE "INTEL_LIBITTNOTIFY64"

struct xt_itt_domain {
	int is_enabled;
	const char *name;
	void *reserved[3];
	struct xt_itt_domain *next;
};

struct xt_itt_string {
	const char *text;
	void *reserved[4];
};

struct xt_itt_id {
	uint64_t words[3];
};

struct xt_itt_function {
	const char *name; /* NULL ends the table */
	void **pointer;
	void *initialiser;
	void *fallback; /* what `pointer` is to be if the collector lacks the function */
	int group;
};

/* Later versions go on after these members. */
struct xt_itt_client {
	char magic[8];
	long versions[3], flags[3];
	pthread_mutex_t lock;
	void *collector; /* from dlopen */
	void *error_handler, *paths;
	struct xt_itt_function *functions;
	void *next, *threads;
	struct xt_itt_domain *domains; /* those made before the collector was opened */
};

typedef void xt_itt_init_fn(struct xt_itt_client *client, int groups);
