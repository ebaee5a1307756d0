/* Values as people type them, in any case. A duration or a size is a decimal number and a unit, with or
 * without a space. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define XT_DURATION_UNITS "us, ms, s, min or h"

/* A number without a unit is in seconds, if `needs_unit` allows that. */
bool xt_parse_duration(const char *text, bool needs_unit, int64_t *ns);

/* KB, MB and GB are powers of 1000, and KiB, MiB and GiB of 1024. */
bool xt_parse_size(const char *text, int64_t *bytes);

/* On, yes, true or 1, or their opposites, between any spaces. Allocates nothing. */
bool xt_parse_switch(const char *text, bool *is_on);

/* As xt_parse_duration, within bounds that are written in the same way. Returns 0, or -EINVAL after saying
 * why in `fault`.
 */
int xt_parse_interval(const char *text, bool needs_unit, const char *least, const char *most, int64_t *ns,
		      char *fault, size_t fault_size);
