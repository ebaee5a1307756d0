/* A library that the program links, so that its destructor runs after a preloaded library's and before the
 * loader's. */
#pragma once

__attribute__((visibility("default"))) void run_in_late_destructor(void (*function)(void));
