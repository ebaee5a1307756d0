/* How the simulated driver is told from a real one. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/words.h"

#define XT_DRIVERS_VARIABLE "ZE_ENABLE_ALT_DRIVERS"
#define XT_SIMULATOR_LIBRARY "libxputrace-sim.so"
#define XT_SIMULATOR_SYMBOL "xputrace_simulator"
#define XT_SIMULATED_MARK "(simulated)"

/* Intel's driver is several times as large. Loading it only to look would take milliseconds, and would run
 * its constructors and destructors once more than the program does. */
enum { XT_LARGEST_SIMULATOR = 8 << 20 };

/* Whether the loader is told to use it, by --simulate or by the user, under whatever file name. For what
 * comes before any device. Takes the dynamic linker's lock. */
static inline bool xt_driver_is_simulated(void)
{
	struct xt_words drivers = {0};
	bool is_simulated = false;

	xt_words_split_paths(&drivers, getenv(XT_DRIVERS_VARIABLE) ?: "");
	for (size_t i = 0; i < drivers.count && !is_simulated; i++) {
		struct stat file;

		if (!stat(drivers.items[i], &file) && file.st_size > XT_LARGEST_SIMULATOR)
			continue;

		void *driver = dlopen(drivers.items[i], RTLD_LAZY | RTLD_LOCAL);

		is_simulated = driver && dlsym(driver, XT_SIMULATOR_SYMBOL);
		if (driver)
			dlclose(driver);
		dlerror();
	}
	xt_words_free(&drivers);
	return is_simulated;
}

/* Whether a device is one of its own. */
static inline bool xt_model_is_simulated(const char *model)
{
	return strstr(model, XT_SIMULATED_MARK) != NULL;
}
