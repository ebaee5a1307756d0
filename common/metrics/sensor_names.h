/* The sensors as users name them. */
#pragma once

#include <stddef.h>

enum xt_sensor { XT_POWER, XT_FREQUENCY, XT_TEMPERATURE, XT_MEMORY_USED, XT_ACTIVITY, XT_SENSOR_COUNT };

extern const struct xt_sensor_name {
	const char *word, *unit;
} xt_sensor_names[XT_SENSOR_COUNT];

struct xt_sensor_list {
	size_t count;
	enum xt_sensor items[XT_SENSOR_COUNT];
};

/* Reads words and "all", in the order given. Returns as a setting's parser does. */
int xt_sensor_list_parse(struct xt_sensor_list *list, const char *text, char *fault, size_t fault_size);

/* A bit for each sensor. */
unsigned xt_sensor_list_mask(const struct xt_sensor_list *list);
