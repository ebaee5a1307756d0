/* The tools that are called back for calls and for finished device work. */
#pragma once

#define XPUTRACE_IMPLEMENTATION
#include "include/xputrace.h"

#include <stdatomic.h>

#include "writer/record.h"

enum { XT_MAX_SUBSCRIBERS = 32 };

/* `origin` names it in a message. Returns 0 or -1. */
int xt_subscribers_add(const struct xputrace_subscriber *tool, const char *origin);

/* Opens the libraries that XPUTRACE_SUBSCRIBERS names. */
void xt_subscribers_load(void);

/* Tells each that the program is ending, and calls none of them again. */
void xt_subscribers_finish(void);

/* A bit for each that is called back for this function. */
uint32_t xt_subscribers_of(enum xt_function_id function);

const struct xputrace_subscriber *xt_subscriber_at(int index);

/* On the harvester: hands these records to the subscribers that want them. */
void xt_subscribers_deliver(const struct xt_work_record *const *records, size_t count);

extern atomic_bool xt_records_are_wanted __attribute__((visibility("hidden")));
