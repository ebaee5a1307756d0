/* Fitting names from a trace, which are valid UTF-8, into a column. */
#pragma once

#include <stddef.h>

/* How many columns of a terminal the text takes. */
size_t xt_text_width(const char *text);

/* A copy, which the caller frees, without control characters and at most `width` (4 or more) columns wide. A
 * C++ name loses its return type and parameters first, then a lambda that it is declared in, then its inner
 * template arguments, then its namespaces; after that any name loses its middle. */
char *xt_shorten(const char *name, size_t width);

/* The same, but the text loses only its end. */
char *xt_cut_to_width(const char *name, size_t width);
