/* C++ kernel names, made readable. */
#pragma once

/* Loads the C++ runtime's demangler, without which names stay as they are. The writer thread must not do
 * this: the program may hold the dynamic linker's lock while it waits for the writer. */
void xt_demangler_load(void);

/* A string that the caller frees, or NULL if the name is not mangled or cannot be demangled. */
char *xt_demangle(const char *name);
