/* Pairs sends with receives, groups the calls of each collective, and corrects the hosts' clocks by both. */
#pragma once

#include "tools/analysis/ranks/exchange.h"

/* Once, after the last party. */
void xt_exchange_match(struct xt_exchange *exchange);

/* How many of the exchange's `collectives`, from `first` on, are of one collective. */
size_t xt_collective_length(const struct xt_exchange *exchange, size_t first);

/* The most that a party's clock was moved by, at its first or last call. */
int64_t xt_largest_correction(const struct xt_exchange *exchange);
