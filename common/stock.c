#include "common/stock.h"

#include <string.h>

#include "common/grow.h"

bool xt_stock_fill(struct xt_stock *stock, struct xt_shelf *shelf)
{
	pthread_mutex_lock(&stock->lock);
	shelf->count = stock->count < XT_SHELF_SIZE ? stock->count : XT_SHELF_SIZE;
	stock->count -= shelf->count;
	if (shelf->count)
		memcpy(shelf->items, stock->items + stock->count, shelf->count * sizeof(void *));
	pthread_mutex_unlock(&stock->lock);
	return shelf->count;
}

void xt_stock_return(struct xt_stock *stock, struct xt_shelf *shelf)
{
	if (!shelf->count)
		return;
	pthread_mutex_lock(&stock->lock);
	if (XT_GROW(stock->items, stock->capacity, stock->count + shelf->count)) {
		memcpy(stock->items + stock->count, shelf->items, shelf->count * sizeof(void *));
		stock->count += shelf->count;
	}
	pthread_mutex_unlock(&stock->lock);
	shelf->count = 0;
}
