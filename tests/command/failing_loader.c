/* A loader that initialises and then fails every query. */
#include <level_zero/ze_api.h>

ZE_APIEXPORT ze_result_t zeInit(ze_init_flags_t flags)
{
	(void)flags;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t fail(void)
{
	return ZE_RESULT_ERROR_DEVICE_LOST;
}

#define FAILS(name) ZE_APIEXPORT __typeof__(fail) fails_##name __asm__(#name) __attribute__((alias("fail")))

FAILS(zeDriverGet);
FAILS(zeDeviceGet);
FAILS(zeDeviceGetSubDevices);
FAILS(zeDeviceGetProperties);
