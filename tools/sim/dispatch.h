/* The driver's functions, as the loader and zeDriverGetExtensionFunctionAddress find them. */
#pragma once

/* The function of this name, or NULL. */
void *sim_dispatch_find(const char *name);
