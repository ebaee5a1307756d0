/* Where a trace goes. A path template may hold:
 *   %h       the host name             %p  the process id
 *   %r       the rank, else 0          %j  the job id, else 0
 *   %q{VAR}  a variable, else "unset"  %n  the lowest number from 1 on that gives a free name
 *   %%       a percent sign
 */
#pragma once

#define XT_OUTPUT_PLACEHOLDERS "%h %p %r %j %n %q{VAR} %%"

/* The first percent sign that starts no placeholder, or NULL if the template is valid. */
const char *xt_output_find_bad_placeholder(const char *template);

/* Expands the path template (NULL for the default), resolves a relative path against `directory`, makes
 * missing folders and creates the file. A path that names a folder gets the default name, which ends in
 * `extension`, inside it. It never overwrites: a taken name gives the next free one, as in trace.1.json. An
 * existing FIFO or character device is opened as it is, without blocking, so a FIFO without a reader gives
 * -ENXIO. The descriptor is above 2, close-on-exec and non-blocking. Returns it, or a negative errno. Either
 * way *path is the absolute path tried, which the caller frees; it is NULL only with -ENOMEM. */
int xt_output_create(const char *template, const char *directory, const char *extension, char **path);
