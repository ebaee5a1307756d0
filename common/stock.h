/* Spare objects shared between threads. Each user keeps a shelf of its own, and takes the stock's lock only
 * to move a shelf-load. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum { XT_SHELF_SIZE = 32 };

/* All zero is an empty shelf or stock. */
struct xt_shelf {
	size_t count;
	void *items[XT_SHELF_SIZE];
};

struct xt_stock {
	pthread_mutex_t lock; /* a leaf */
	void **items;
	size_t count, capacity;
};

/* Fills an empty shelf as far as the stock allows. Returns whether it got anything. */
bool xt_stock_fill(struct xt_stock *stock, struct xt_shelf *shelf);

/* Moves all of a shelf into the stock. Without memory the objects go unused from then on. */
void xt_stock_return(struct xt_stock *stock, struct xt_shelf *shelf);

/* A spare object, or NULL. */
static inline void *xt_stock_take(struct xt_stock *stock, struct xt_shelf *shelf)
{
	return shelf->count || xt_stock_fill(stock, shelf) ? shelf->items[--shelf->count] : NULL;
}

static inline void xt_stock_give(struct xt_stock *stock, struct xt_shelf *shelf, void *item)
{
	if (shelf->count == XT_SHELF_SIZE)
		xt_stock_return(stock, shelf);
	shelf->items[shelf->count++] = item;
}
