#include "late_library.h"

static void (*late_function)(void);

void run_in_late_destructor(void (*function)(void))
{
	late_function = function;
}

__attribute__((destructor)) static void on_unload(void)
{
	if (late_function)
		late_function();
}
