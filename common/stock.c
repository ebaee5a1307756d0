#include "common/stock.h"

#include <string.h>

#include "common/grow.h"

bool xt_stock_fill(struct xt_stock *stock, struct xt_stock_cache *cache)
{
	pthread_mutex_lock(&stock->lock);
	cache->count = stock->count < XT_CACHE_SIZE ? stock->count : XT_CACHE_SIZE;
	stock->count -= cache->count;
	if (cache->count)
		memcpy(cache->items, stock->items + stock->count, cache->count * sizeof(void *));
	pthread_mutex_unlock(&stock->lock);
	return cache->count;
}

void xt_stock_return(struct xt_stock *stock, struct xt_stock_cache *cache)
{
	if (!cache->count)
		return;
	pthread_mutex_lock(&stock->lock);
	if (XT_GROW(stock->items, stock->capacity, stock->count + cache->count)) {
		memcpy(stock->items + stock->count, cache->items, cache->count * sizeof(void *));
		stock->count += cache->count;
	}
	pthread_mutex_unlock(&stock->lock);
	cache->count = 0;
}
