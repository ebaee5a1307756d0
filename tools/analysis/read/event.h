/* An event as a reader gives it: the one that tallies and encoders take, and what only a merge needs. */
#pragma once

#include "common/inlining.h"
#include "tools/analysis/base/values.h"
#include "tools/analysis/support/alloc.h"

/* All zero is empty. */
struct xt_value_list {
	struct xt_value *items;
	size_t count, capacity;
};

/* A new value at the end, for xt_put and its like to fill. It moves the others. */
static inline struct xt_value *xt_value_add(struct xt_value_list *list)
{
	if (XT_SELDOM(list->count == list->capacity))
		XT_RESERVE(list->items, list->capacity, list->count + 16);
	return &list->items[list->count++];
}

/* Reused for one event after another. Texts last until the next is read. */
struct xt_read_event {
	/* Its phase may be any letter of Chrome's format. Its end is its start unless it is a slice. Its
	 * texts hold no zero byte. The numbers of its arrow's targets are not set. */
	struct xt_trace_event event;
	struct xt_value_list args;   /* its values */
	struct xt_value_list others; /* members that the event has no place for, such as "id" and "cname" */
	struct xt_value pid, tid;    /* as the file has them, which may be names */
};

/* For when `args` has changed. */
static inline void xt_read_event_update(struct xt_read_event *read)
{
	read->event.values = read->args.items;
	read->event.values_end = read->args.items + read->args.count;
}
