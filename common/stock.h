/* Spare objects shared between threads. Each user keeps a cache of its own, and takes the stock's lock only
 * to move a full cache. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#include "common/inlining.h"

enum { XT_CACHE_SIZE = 32 };

/* All zero is an empty cache or stock. */
struct xt_stock_cache {
	size_t count;
	void *items[XT_CACHE_SIZE];
};

struct xt_stock {
	pthread_mutex_t lock; /* a leaf */
	void **items;
	size_t count, capacity;
};

/* Fills an empty cache as far as the stock allows. Returns whether it got anything. */
bool xt_stock_fill(struct xt_stock *stock, struct xt_stock_cache *cache);

/* Moves all of a cache into the stock. Without memory the objects go unused from then on. */
void xt_stock_return(struct xt_stock *stock, struct xt_stock_cache *cache);

/* A spare object, or NULL. */
static inline void *xt_stock_take(struct xt_stock *stock, struct xt_stock_cache *cache)
{
	return XT_USUALLY(cache->count) || xt_stock_fill(stock, cache) ? cache->items[--cache->count] : NULL;
}

static inline void xt_stock_give(struct xt_stock *stock, struct xt_stock_cache *cache, void *item)
{
	if (XT_SELDOM(cache->count == XT_CACHE_SIZE))
		xt_stock_return(stock, cache);
	cache->items[cache->count++] = item;
}
