/* Which loader and driver a program gets, for a bug report. */
#include <dlfcn.h>
#include <limits.h>

#include "app.h"

BARE_SCENARIO(versions)
{
	ze_driver_properties_t driver = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
	ze_api_version_t api;
	char loader[PATH_MAX];
	Dl_info place;

	find_devices();
	ZE(zeDriverGetProperties(devices[0].driver, &driver));
	ZE(zeDriverGetApiVersion(devices[0].driver, &api));
	/* The file's name has the release, which old loaders do not tell otherwise. */
	REQUIRE(dladdr(dlsym(RTLD_DEFAULT, "zeInit"), &place) && realpath(place.dli_fname, loader));
	printf("driver %u.%u.%u, API %u.%u, %s\n", driver.driverVersion >> 24,
	       driver.driverVersion >> 16 & 0xff, driver.driverVersion & 0xffff, ZE_MAJOR_VERSION(api),
	       ZE_MINOR_VERSION(api), basename(loader));
}
