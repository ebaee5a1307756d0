/* Reading and building ASCII text in the same way whatever locale the program has set. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define XT_COUNT(array) (sizeof(array) / sizeof((array)[0]))

bool xt_is_space(char c);

int xt_lower_case(char c);

bool xt_equal_ignoring_case(const char *a, const char *b);

bool xt_starts_with(const char *text, const char *prefix);

bool xt_ends_with(const char *text, const char *ending);

/* In any letter case. */
bool xt_has_suffix(const char *path, const char *suffix);

/* A copy of the first `length` bytes without surrounding white space, which the caller frees; NULL without
 * memory. */
char *xt_trimmed_copy(const char *text, size_t length);

/* Reads digits in base 10 or 16 and steps over them and the white space around them. Returns false, leaving
 * *cursor as it was, if there is no digit or the number exceeds INT_MAX. */
bool xt_scan_number(const char **cursor, int base, int *number);

/* As xt_scan_number in base 10, for a text that must hold nothing else. */
bool xt_parse_number(const char *text, int *number);

/* Adds to the string in a buffer of `size` bytes. If that does not fit, ends it with "..." and returns false.
 */
bool xt_append(char *buffer, size_t size, const char *format, ...) __attribute__((format(printf, 3, 4)));
