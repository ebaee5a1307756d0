#include "common/metrics/sensor_names.h"

#include <errno.h>

#include "common/text.h"
#include "common/words.h"

const struct xt_sensor_name xt_sensor_names[] = {
	[XT_POWER] = {"power", "W"},
	[XT_FREQUENCY] = {"frequency", "MHz"},
	[XT_TEMPERATURE] = {"temperature", "C"},
	[XT_MEMORY_USED] = {"memory", "MiB"},
	[XT_ACTIVITY] = {"activity", "%"},
};

unsigned xt_sensor_list_mask(const struct xt_sensor_list *list)
{
	unsigned mask = 0;

	for (size_t i = 0; i < list->count; i++)
		mask |= 1u << list->items[i];
	return mask;
}

static bool add_sensors(struct xt_sensor_list *list, const char *word)
{
	bool is_known = false;

	for (int sensor = 0; sensor < XT_SENSOR_COUNT; sensor++) {
		if (!xt_equal_ignoring_case(word, "all") &&
		    !xt_equal_ignoring_case(word, xt_sensor_names[sensor].word))
			continue;
		is_known = true;
		if (!(xt_sensor_list_mask(list) >> sensor & 1))
			list->items[list->count++] = sensor;
	}
	return is_known;
}

int xt_sensor_list_parse(struct xt_sensor_list *list, const char *text, char *fault, size_t fault_size)
{
	struct xt_words words = {0};
	int status = xt_words_split(&words, text);

	list->count = 0;
	for (size_t i = 0; !status && i < words.count; i++) {
		if (add_sensors(list, words.items[i]))
			continue;
		xt_append(fault, fault_size, "\"%.100s\" is not a sensor; choose from all", words.items[i]);
		for (int sensor = 0; sensor < XT_SENSOR_COUNT; sensor++)
			xt_append(fault, fault_size, ", %s", xt_sensor_names[sensor].word);
		status = -EINVAL;
	}
	xt_words_free(&words);
	return status;
}
