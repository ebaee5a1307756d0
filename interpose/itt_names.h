/* ITT's domains and string handles: one of each for a name, which lasts as long as the process. PyTorch asks
 * again for every range, so finding a known name takes no lock. Past a limit on memory, all new names share
 * one that says so. */
#pragma once

#include <stddef.h>

#include "interpose/itt_abi.h"

/* The text need not be terminated. */
struct xt_itt_string *xt_itt_string_of(const char *text, size_t length);

/* These two give NULL for NULL. */
struct xt_itt_string *xt_itt_string_create(const char *text);
struct xt_itt_domain *xt_itt_domain_create(const char *name);
