/* Tables of functions from a library that is opened RTLD_LOCAL, so that it never enters the program's scope.
 * Give these macros to a list of the functions' names. */
#pragma once

#define XT_LIBRARY_MEMBER(name) __typeof__(name) *(name);

/* Fills in `functions` from `library`, and clears `is_whole` if one is missing. */
#define XT_LIBRARY_BIND(name) is_whole = is_whole && (functions->name = dlsym(library, #name));
