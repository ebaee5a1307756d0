/* `xputrace doctor` */
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/metrics/claim.h"
#include "common/metrics/refusal.h"
#include "common/metrics/sensors.h"
#include "common/settings.h"
#include "common/simulated.h"
#include "common/stamp.h"
#include "common/text.h"
#include "tools/analysis/support/rows.h"
#include "tools/command/inspect.h"
#include "tools/command/loader.h"
#include "tools/command/self_test/self_test.h"

#define RENDER_NODES "/dev/dri/renderD*"

enum { OPTION_SELF_TEST = XT_OPTION_OWN };

enum check {
	LOADER,
	DRIVER,
	DEVICES,
	METRICS_LIBRARY,
	METRIC_GROUPS,
	PERMISSION,
	BUSY,
	SENSORS,
	CHECK_COUNT
};

enum verdict { SKIPPED, OK, FAILED };

static const char *const check_names[] = {
	[LOADER] = "loader",
	[DRIVER] = "driver",
	[DEVICES] = "devices",
	[METRICS_LIBRARY] = "metrics library",
	[METRIC_GROUPS] = "metric groups",
	[PERMISSION] = "permission",
	[BUSY] = "busy device",
	[SENSORS] = "sensors",
};

static const char *const verdict_names[] = {[SKIPPED] = "skipped", [OK] = "ok", [FAILED] = "failed"};

struct finding {
	enum verdict verdict;
	char detail[1024];
	const char *fix;
};

struct examination {
	struct xt_inspection inspection;
	struct finding findings[CHECK_COUNT];
};

static void print_help(void)
{
	puts("Usage: xputrace doctor [OPTION...]\n\n"
	     "Checks what tracing, metrics and sensors need, and says how to get what is\n"
	     "missing. The exit status is 1 if a check fails.\n\n"
	     "Options:");
	xt_print_help_entry("--json", "Print an array with an object for each check.");
	xt_print_help_entry("--self-test", "Instead, trace test programs on each GPU, and compare the traces "
					   "with what the programs did.");
}

/* With a fix it is a failure, which adds to earlier ones. A success never replaces a finding. */
__attribute__((format(printf, 3, 4))) static void find(struct finding *finding, const char *fix,
						       const char *format, ...)
{
	char detail[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(detail, sizeof detail, format, arguments);
	va_end(arguments);
	if ((!fix && finding->verdict != SKIPPED) || strstr(finding->detail, detail))
		return;
	if (finding->verdict != FAILED)
		*finding = (struct finding){.verdict = fix ? FAILED : OK, .fix = fix};
	xt_append(finding->detail, sizeof finding->detail, "%s%s", *finding->detail ? "; " : "", detail);
}

/* Returns why none of the drivers that the loader tries can be loaded, or NULL if one can. */
static const char *find_driver_fault(void)
{
	struct xt_words drivers = {0};
	bool is_found = false;

	xt_words_split_paths(&drivers, xt_driver_names());
	for (size_t i = 0; i < drivers.count && !is_found; i++)
		is_found = dlopen(drivers.items[i], RTLD_LAZY | RTLD_LOCAL);
	xt_words_free(&drivers);
	return is_found ? NULL : dlerror() ?: "ZE_ENABLE_ALT_DRIVERS names none";
}

static void explain_failed_start(struct finding *findings, ze_result_t result)
{
	const char *fault = find_driver_fault();
	size_t open_nodes = 0;
	glob_t nodes = {0};

	if (fault) {
		find(&findings[DRIVER],
		     "install Intel's Level Zero GPU driver (on Debian and Ubuntu, libze-intel-gpu1)", "%s",
		     fault);
		return;
	}
	find(&findings[DRIVER], NULL, "it is installed");
	glob(RENDER_NODES, 0, NULL, &nodes);
	for (size_t i = 0; i < nodes.gl_pathc; i++)
		open_nodes += !access(nodes.gl_pathv[i], R_OK | W_OK);
	if (!strcmp(getenv("ZET_ENABLE_METRICS") ?: "", "1") &&
	    (result == ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE || !xt_metrics_libraries_load()))
		find(&findings[METRICS_LIBRARY],
		     "unset ZET_ENABLE_METRICS, which xputrace does not need, or install libigdmd.so.1 and "
		     "libigdml.so.1",
		     "ZET_ENABLE_METRICS=1 keeps the driver from starting without its metrics libraries");
	else if (result == ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS || open_nodes < nodes.gl_pathc)
		find(&findings[PERMISSION],
		     "have root add you to their group, as with `usermod -aG render $USER`, and log in again",
		     "you may not open " RENDER_NODES);
	else
		find(&findings[DEVICES],
		     "check that the xe or i915 kernel driver is loaded, that a container is given /dev/dri, "
		     "and that ZE_AFFINITY_MASK hides nothing; without a GPU, use --simulate",
		     "the driver finds no GPU (%s)%s", xt_result_name(result),
		     nodes.gl_pathc ? "" : ", and there is no " RENDER_NODES);
	globfree(&nodes);
}

static bool start(struct examination *examination)
{
	struct finding *findings = examination->findings;
	struct xt_devices *devices = &examination->inspection.devices;
	__typeof__(zeInit) *init = xt_loader_open() ? xt_loader_look_up("zeInit") : NULL;
	Dl_info place;

	if (!init) {
		find(&findings[LOADER], "install the Level Zero loader (on Debian and Ubuntu, libze1)", "%s",
		     dlerror());
		return false;
	}
	find(&findings[LOADER], NULL, "%s", dladdr(init, &place) ? place.dli_fname : "it is installed");

	ze_result_t result = init(ZE_INIT_FLAG_GPU_ONLY);

	if (result != ZE_RESULT_SUCCESS) {
		explain_failed_start(findings, result);
		return false;
	}
	find(&findings[DRIVER], NULL, "%s",
	     xt_driver_is_simulated() ? "the simulated one" : "it has started");
	result = xt_devices_enumerate(devices, xt_loader_look_up, false);
	if (!devices->count)
		find(&findings[DEVICES], "check the kernel's log for the GPU, and update its driver",
		     "the driver lists no GPU (%s)", xt_result_name(result));
	else
		find(&findings[DEVICES], NULL, "%d, as `xputrace devices` lists them",
		     devices->items[devices->count - 1].index + 1);
	return devices->count;
}

static void find_trouble(struct finding *findings, enum xt_trouble trouble,
			 const struct xt_device_info *device, ze_result_t result)
{
	const char *cause = xt_trouble_cause(trouble), *fix = xt_trouble_fix(trouble);

	if (trouble == XT_TROUBLE_LIBRARY || trouble == XT_TROUBLE_PERMISSION)
		find(&findings[trouble == XT_TROUBLE_LIBRARY ? METRICS_LIBRARY : PERMISSION], fix, "%s",
		     cause);
	else if (trouble == XT_TROUBLE_STALLS_BUSY)
		find(&findings[BUSY], fix, "%s: %s", xt_device_name(device).text, cause);
	else
		find(&findings[trouble == XT_TROUBLE_BUSY ? BUSY : METRIC_GROUPS], fix, "%s: %s (%s)",
		     xt_device_name(device).text, cause, xt_result_name(result));
}

/* Only a streamer makes the kernel say whether it allows counting. */
static ze_result_t try_streaming(const struct xt_device_info *device, zet_metric_group_handle_t group)
{
	zet_metric_streamer_desc_t desc = {.stype = ZET_STRUCTURE_TYPE_METRIC_STREAMER_DESC,
					   .notifyEveryNReports = 1024,
					   .samplingPeriod = XT_MILLISECOND};
	zet_metric_streamer_handle_t streamer;
	ze_context_handle_t context;
	ze_result_t result = xt_zet.zeContextCreate(
		device->driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context);

	if (result != ZE_RESULT_SUCCESS)
		return result;
	result = xt_zet.zetContextActivateMetricGroups(context, device->handle, 1, &group)
			 ?: xt_zet.zetMetricStreamerOpen(context, device->handle, group, &desc, NULL,
							 &streamer);
	if (result == ZE_RESULT_SUCCESS)
		xt_zet.zetMetricStreamerClose(streamer);
	xt_zet.zetContextActivateMetricGroups(context, device->handle, 0, NULL);
	xt_zet.zeContextDestroy(context);
	return result;
}

/* A tile that another process has claimed is not touched. */
static void check_access(struct finding *findings, const struct xt_device_info *device,
			 zet_metric_group_handle_t group)
{
	struct xt_settings settings;

	xt_settings_read_one(&settings, XT_LOCKS_VARIABLE);

	int owner = xt_tiles_find_owner(settings.metrics_locks, device);

	xt_settings_free(&settings);
	if (owner) {
		find(&findings[BUSY], xt_trouble_fix(XT_TROUBLE_BUSY),
		     owner > 0 ? "%s: xputrace measures it in process %d"
			       : "%s: xputrace measures it in another process",
		     xt_device_name(device).text, owner);
		return;
	}

	ze_result_t result = try_streaming(device, group);

	if (result != ZE_RESULT_SUCCESS) {
		find_trouble(findings, xt_trouble_in_opening(result, xt_counters_are_restricted()), device,
			     result);
		return;
	}
	find(&findings[PERMISSION], NULL, "the counters can be read");
	find(&findings[BUSY], NULL, "no other profiler holds the counters");
}

static void check_metrics(struct finding *findings, const struct xt_device_info *device)
{
	struct xt_catalog catalog;

	xt_zet_enable(device);

	enum xt_trouble trouble = xt_catalog_read(&catalog, device->handle, XT_TIME_BASED);

	if (xt_catalog_lacks_counters(&catalog))
		trouble = XT_TROUBLE_LIBRARY;
	if (trouble) {
		find_trouble(findings, trouble, device, catalog.result);
	} else {
		find(&findings[METRICS_LIBRARY], NULL, "the driver has loaded it");
		find(&findings[METRIC_GROUPS], NULL, "`xputrace metrics` lists them");
		check_access(findings, device, catalog.groups->handle);
	}
	if (catalog.stalls_trouble)
		find_trouble(findings, catalog.stalls_trouble, device, catalog.result);
	xt_catalog_free(&catalog);
}

static void check_sensors(struct finding *finding, const struct xt_device_info *device)
{
	struct xt_sensors sensors;
	ze_result_t result = xt_sensors_open(&sensors, device, -1, UINT_MAX);
	char shown[128] = "";

	for (int sensor = 0; sensor < XT_SENSOR_COUNT; sensor++)
		if (sensors.counts[sensor])
			xt_append(shown, sizeof shown, "%s%s", *shown ? ", " : "",
				  xt_sensor_names[sensor].word);
	if (result != ZE_RESULT_SUCCESS)
		find(finding, XT_SYSMAN_FIX, "sysman is not available (%s)", xt_result_name(result));
	else
		find(finding, *shown ? NULL : "run as root, which some sensors need", "sysman shows %s",
		     *shown ? shown : "none");
}

static int report(const struct examination *examination)
{
	json_t *checks = json_array();
	int status = EXIT_SUCCESS;

	for (int check = 0; check < CHECK_COUNT; check++) {
		const struct finding *finding = &examination->findings[check];
		const char *detail = finding->verdict == SKIPPED ? "cannot be told while another check fails"
								 : finding->detail;

		if (finding->verdict == FAILED)
			status = EXIT_FAILURE;
		json_array_append_new(
			checks, json_pack("{s:s, s:s, s:o, s:s?, s:b}", "check", check_names[check], "status",
					  verdict_names[finding->verdict], "detail", xt_json_string(detail),
					  "fix", finding->fix, "simulated", xt_driver_is_simulated()));
		if (examination->inspection.as_json)
			continue;
		printf("%-8s %-16s %s\n", verdict_names[finding->verdict], check_names[check], detail);
		if (finding->fix)
			printf("%-25s Fix: %s\n", "", finding->fix);
	}
	if (examination->inspection.as_json)
		return xt_json_print(checks, JSON_INDENT(2)) ?: status;
	json_decref(checks);
	if (status && examination->findings[DEVICES].verdict == OK)
		puts("\nTimelines work without what has failed.");
	return status;
}

static int examine(struct examination *examination)
{
	const struct xt_devices *devices = &examination->inspection.devices;

	xt_inspection_ask_for_metrics();
	xt_inspection_ask_for_sensors();
	if (!start(examination))
		return report(examination);

	int status = xt_inspection_adopt_devices(&examination->inspection);

	if (status != XT_PROCEED)
		return status;
	for (const struct xt_device_info *device = devices->items; device < devices->items + devices->count;
	     device++) {
		if (!device->selected || device->tiles > 1)
			continue;
		check_metrics(examination->findings, device);
		check_sensors(&examination->findings[SENSORS], device);
	}
	return report(examination);
}

static int run_self_test(const char *command, const struct xt_inspection *inspection)
{
	if (inspection->as_json || inspection->chosen.count)
		return xt_usage_error(command, "--self-test goes with neither --json nor --devices; "
					       "ZE_AFFINITY_MASK chooses its GPUs");
	return xt_self_test();
}

int xt_command_doctor(int argc, char **argv)
{
	static const struct option options[] = {
		XT_INSPECT_OPTIONS, {"self-test", no_argument, NULL, OPTION_SELF_TEST}, {0}};
	struct examination examination = {0};
	bool self_test = false;
	int status = XT_PROCEED;

	for (int option;
	     status == XT_PROCEED && (option = xt_next_option(argc, argv, options)) != XT_OPTIONS_END;)
		if (option == OPTION_SELF_TEST)
			self_test = true;
		else
			status = xt_inspection_take_option(&examination.inspection, option, print_help);
	if (status == XT_PROCEED && optind < argc)
		status = xt_usage_error(argv[0], "unexpected argument \"%s\"", argv[optind]);
	if (status == XT_PROCEED)
		status = self_test ? run_self_test(argv[0], &examination.inspection) : examine(&examination);
	xt_inspection_close(&examination.inspection);
	return status;
}
