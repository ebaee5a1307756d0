/* What the commands share that look at a machine's metrics and sensors. */
#pragma once

#include <jansson.h>

#include "common/metrics/catalog.h"
#include "common/metrics/custom_group.h"
#include "common/metrics/device.h"
#include "tools/command/commands.h"

enum { XT_OPTION_JSON = XT_OPTION_FIRST, XT_OPTION_SIMULATE, XT_OPTION_DEVICES, XT_OPTION_OWN };

/* clang-format off */
#define XT_INSPECT_OPTIONS \
	{"help", no_argument, NULL, XT_OPTION_HELP}, \
	{"json", no_argument, NULL, XT_OPTION_JSON}, \
	{"simulate", optional_argument, NULL, XT_OPTION_SIMULATE}, \
	{"devices", required_argument, NULL, XT_OPTION_DEVICES}
/* clang-format on */

/* All zero to begin with. */
struct xt_inspection {
	bool as_json;
	struct xt_words chosen;
	struct xt_devices devices;
};

/* Handles one of XT_INSPECT_OPTIONS, or a bad option. `print_help` is followed by the help for these. Returns
 * XT_PROCEED or the exit status. */
int xt_inspection_take_option(struct xt_inspection *inspection, int option, void (*print_help)(void));

/* Before Level Zero is initialised, for drivers too old to turn metrics on later. */
void xt_inspection_ask_for_metrics(void);

/* Likewise, for loaders too old to have zesInit. */
void xt_inspection_ask_for_sensors(void);

/* Initialises Level Zero, lists the devices and binds xt_zet. Returns XT_PROCEED or the exit status. */
int xt_inspection_open(struct xt_inspection *inspection);

/* The last step of that, for a caller that has listed the devices itself. */
int xt_inspection_adopt_devices(struct xt_inspection *inspection);

void xt_inspection_close(struct xt_inspection *inspection);

/* Whether this is the first selected device of its model, which then stands for them all. */
bool xt_leads_model(const struct xt_devices *devices, const struct xt_device_info *device);

/* Reads the file and builds its group on the selected devices of `model`, or for NULL on all selected ones.
 * Returns an array that has one group for each and then an empty one, or NULL after saying why. */
struct xt_custom_group *xt_custom_groups_from_file(const struct xt_devices *devices,
						   const struct xt_device_info *model, const char *path,
						   zet_metric_group_sampling_type_flags_t sampling,
						   struct xt_recipe *recipe);

/* Destroys them. Accepts NULL. */
void xt_custom_groups_free(struct xt_custom_group *groups);

/* Prints and releases it. Returns the exit status. */
int xt_json_print(json_t *json, size_t flags);
