/* The machines the simulated driver can pretend to be, for the driver and for the command. */
#ifndef XT_SIM_PRESETS_H
#define XT_SIM_PRESETS_H

#include <stddef.h>
#include <strings.h>

#define XT_SIM_PRESET_VARIABLE "XPUTRACE_SIM"
#define XT_SIM_DEFAULT_PRESET "default"

struct xt_sim_preset {
	const char *name;
	const char *description;
	unsigned pvc_cards; /* Two tiles each, 32-bit kernel timestamps. */
	unsigned bmg_cards; /* One tile each, 64-bit kernel timestamps. */
};

static const struct xt_sim_preset xt_sim_presets[] = {
	{XT_SIM_DEFAULT_PRESET, "2 Max 1550 cards of 2 tiles, listed as 4 devices", 2, 0},
	{"pvc16", "8 Max 1550 cards of 2 tiles, listed as 16 devices", 8, 0},
	{"bmg", "1 Arc B580 card, with 64-bit timestamps", 0, 1},
	{"mixed", "1 Max 1550 card and 1 Arc B580 card, under two driver handles", 1, 1},
};

#define XT_SIM_PRESET_COUNT (sizeof(xt_sim_presets) / sizeof(xt_sim_presets[0]))

/* The preset of that name in any letter case, or NULL. */
static inline const struct xt_sim_preset *xt_sim_preset_find(const char *name)
{
	for (size_t i = 0; i < XT_SIM_PRESET_COUNT; i++) {
		if (strcasecmp(name, xt_sim_presets[i].name) == 0)
			return &xt_sim_presets[i];
	}
	return NULL;
}

#endif
