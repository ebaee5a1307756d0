/* Quantities as people read and write them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct xt_shown {
	char text[96];
};

/* Three significant digits and a unit, as in "1.25 ms" and "16.0 MiB". */
struct xt_shown xt_show_ns(int64_t ns);
struct xt_shown xt_show_bytes(int64_t bytes);

/* The same with a decimal prefix before the unit, as in "228 TFLOP/s". */
struct xt_shown xt_show_rate(double rate, const char *unit);

/* Reads a number that is not negative, with or without a percent sign. */
bool xt_parse_percent(const char *text, double *percent);
