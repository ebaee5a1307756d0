/* Presets, the device hierarchy, clocks and settings. */
#include <unistd.h>

#include "fixture.h"

static const struct {
	const char *variables;
	uint32_t devices, sub_devices;
	bool is_sub_device;
	uint32_t bus, tile; /* of the first device */
} layouts[] = {
	{"", 4, 0, false, 0x18, 0},
	{"XPUTRACE_SIM=pvc16", 16, 0, false, 0x18, 0},
	{"XPUTRACE_SIM=bmg", 1, 0, false, 0x18, 0},
	{"XPUTRACE_SIM=pvc16 ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE", 8, 2, false, 0x18, 0},
	{"ZE_FLAT_DEVICE_HIERARCHY=COMBINED", 4, 0, true, 0x18, 0},
	{"ZE_AFFINITY_MASK=3,9,0.1", 1, 0, false, 0x26, 1},
	{"ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE ZE_AFFINITY_MASK=1", 1, 2, false, 0x26, 0},
	{"ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE ZE_AFFINITY_MASK=0.1,1", 2, 0, false, 0x18, 1},
};

TEST_LOOP(hierarchy_and_mask_decide_the_devices, XT_COUNT(layouts))
{
	ze_pci_ext_properties_t pci = {0};
	ze_device_handle_t root;
	uint32_t sub_devices = 0;

	start(layouts[_i].variables);
	ze_device_properties_t first = properties_of(device);

	OK(zeDeviceGetSubDevices(device, &sub_devices, NULL));
	OK(zeDevicePciGetPropertiesExt(device, &pci));
	OK(NEWER(zeDeviceGetRootDevice)(device, &root));
	ck_assert_uint_eq(device_count, layouts[_i].devices);
	ck_assert_uint_eq(sub_devices, layouts[_i].sub_devices);
	ck_assert_uint_eq(pci.address.bus, layouts[_i].bus);
	ck_assert_uint_eq(first.subdeviceId, layouts[_i].tile);
	ck_assert_int_eq(!!(first.flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE), layouts[_i].is_sub_device);
	ck_assert_int_eq(root != NULL, layouts[_i].is_sub_device);
	ck_assert_str_eq(strrchr(first.name, ' '), " (simulated)");
	for (uint32_t i = 1; i < device_count; i++) {
		ze_device_properties_t other = properties_of(devices[i]);

		ck_assert_mem_ne(&first.uuid, &other.uuid, sizeof(first.uuid));
	}
}

TEST(each_model_has_its_own_driver_handle)
{
	ze_driver_handle_t drivers[4];
	ze_device_handle_t other;
	uint32_t count = 4;

	start("XPUTRACE_SIM=mixed");
	OK(zeDriverGet(&count, drivers));
	ck_assert_uint_eq(count, 2);
	OK(zeDeviceGet(drivers[1], &(uint32_t){1}, &other));
	ck_assert_uint_eq(properties_of(device).kernelTimestampValidBits +
				  properties_of(other).kernelTimestampValidBits,
			  32 + 64);
}

TEST(the_old_structure_type_gets_nanoseconds_per_tick)
{
	ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};

	start("");
	OK(zeDeviceGetProperties(device, &properties));
	ck_assert_uint_eq(properties.timerResolution, 80);
}

TEST(clocks_drift_and_have_their_own_epochs)
{
	uint64_t host[3], ticks[3];

	start("XPUTRACE_SIM_DRIFT_PPM=5000");
	OK(zeDeviceGetGlobalTimestamps(devices[0], &host[0], &ticks[0]));
	usleep(20000);
	OK(zeDeviceGetGlobalTimestamps(devices[0], &host[1], &ticks[1]));
	OK(zeDeviceGetGlobalTimestamps(devices[1], &host[2], &ticks[2]));
	ck_assert_double_eq_tol((uint32_t)(ticks[1] - ticks[0]) * 80.0 / (double)(host[1] - host[0]), 1.005,
				1e-5);
	ck_assert_uint_gt((uint32_t)(ticks[2] - ticks[1]), 12500000 * 60);
}

TEST(jitter_makes_the_host_reading_late)
{
	uint64_t first_host, first_ticks, host, ticks;
	long long worst = 0;

	start("XPUTRACE_SIM_JITTER_NS=20000");
	OK(zeDeviceGetGlobalTimestamps(device, &first_host, &first_ticks));
	for (int i = 0; i < 50; i++) {
		OK(zeDeviceGetGlobalTimestamps(device, &host, &ticks));
		ck_assert_uint_le(host, now_ns());
		long long error =
			llabs((long long)(host - first_host) - 80ll * (uint32_t)(ticks - first_ticks));

		worst = error > worst ? error : worst;
	}
	ck_assert(worst > 5000 && worst <= 20080);
}

TEST(a_kernel_can_straddle_the_wrap)
{
	ze_kernel_timestamp_result_t stamps;

	start("XPUTRACE_SIM_WRAP_AFTER_MS=500");
	ze_event_handle_t event = make_event(STAMPS);

	launch(immediate_list(COMPUTE, 0), 500000, event, NULL);
	ck_assert_double_eq_tol(lasted_us(event), 500000, 0.1);
	OK(zeEventQueryKernelTimestamp(event, &stamps));
	ck_assert_uint_lt(stamps.global.kernelEnd, stamps.global.kernelStart);
}

static const char *const bad_settings[][2] = {
	{"XPUTRACE_SIM=voodoo", "pvc16"},
	{"XPUTRACE_SIM_DRIFT_PPM=fast", "expected a number"},
	{"XPUTRACE_SIM_DRIFT=1", "is not a variable"},
	{"XPUTRACE_SIM_TRUTH=missing/truth", "cannot write"},
	{"XPUTRACE_SIM_FAULTS=zeNothing=UNKNOWN", "\"zeNothing=UNKNOWN\""},
	{"XPUTRACE_SIM_FAULTS=memory=1,zeInit=UNKNOWN@0", "\"zeInit=UNKNOWN@0\""},
};

TEST_LOOP(a_bad_setting_fails_initialisation_with_a_message, XT_COUNT(bad_settings))
{
	ck_assert_uint_ne(initialise(bad_settings[_i][0]), ZE_RESULT_SUCCESS);
	assert_contains(xt_test_stderr(), bad_settings[_i][1]);
}

TEST(kernels_come_from_the_entry_points)
{
	ze_kernel_properties_t properties = {0};
	ze_kernel_handle_t missing;
	const char *names[8];
	uint32_t count = 8;
	size_t size = 0;

	start("");
	OK(zeModuleGetKernelNames(module, &count, names));
	ck_assert_uint_eq(count, 4);
	ck_assert_str_eq(names[2], "relax_grid");
	OK(zeKernelGetName(kernel, &size, NULL));
	ck_assert_uint_eq(size, sizeof("saxpy"));
	OK(zeKernelGetProperties(kernel, &properties));
	ck_assert_uint_eq(properties.numKernelArgs, 3);
	EXPECT(ZE_RESULT_ERROR_INVALID_KERNEL_NAME,
	       zeKernelCreate(module, &(ze_kernel_desc_t){.pKernelName = "sax"}, &missing));
}

TEST(a_cut_off_module_fails_to_build)
{
	const uint32_t words[] = {0x07230203, 0x10000, 0, 9, 0, 9 << 16 | 15, 6, 1};
	ze_module_desc_t desc = {.inputSize = sizeof(words), .pInputModule = (const uint8_t *)words};
	ze_module_build_log_handle_t log;
	char text[128];

	start("");
	EXPECT(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, zeModuleCreate(context, device, &desc, &module, &log));
	OK(zeModuleBuildLogGetString(log, &(size_t){sizeof(text)}, text));
	assert_contains(text, "malformed");
}
