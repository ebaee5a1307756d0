/* Where a trace goes. */
#pragma once

/* Expands the path template (NULL for the default), resolves a relative path against `directory`, makes missing
 * folders and creates the file. It never overwrites: a taken name gives the next free one. An existing FIFO or
 * device is opened as it is, without blocking. The descriptor is close-on-exec and non-blocking.
 * Returns it, or a negative errno. Either way *path is the absolute path tried, which the caller frees. */
int xt_output_create(const char *template, const char *directory, char **path);
