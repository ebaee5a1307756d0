/* A set of stretches of time. All zero is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct xt_stretch {
	int64_t start, end;
	int64_t earlier_ns; /* the length of those before it */
};

struct xt_stretches {
	struct xt_stretch *items;
	size_t count, capacity;
};

void xt_stretches_add(struct xt_stretches *set, int64_t start, int64_t end);

/* Sorts and unites them, which the functions below need. */
void xt_stretches_settle(struct xt_stretches *set);

/* The one that holds the time, or NULL. None holds its own end. */
const struct xt_stretch *xt_stretches_find(const struct xt_stretches *set, int64_t time);

/* Whether one holds `start`, or begins after it and before `end`. */
bool xt_stretches_overlap(const struct xt_stretches *set, int64_t start, int64_t end);

/* Where the time falls if the stretches are moved up to the first, leaving no gaps. */
int64_t xt_stretches_join(const struct xt_stretches *set, int64_t time);

/* Takes a struct xt_stretches. */
void xt_stretches_free(void *set);
