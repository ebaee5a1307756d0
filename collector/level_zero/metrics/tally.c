#include "collector/level_zero/metrics/tally.h"

#include <stdlib.h>

#include "collector/core/intern.h"
#include "collector/core/settings.h"
#include "common/message.h"
#include "common/process_state.h"
#include "common/text.h"
#include "writer/demangler.h"
#include "writer/region.h"

enum { MOST_SHAPES = 4096, NAMED_KERNELS = 3, MOST_GROUPS = 8 };

static _Atomic(struct xt_kernel_tally *) all_names XT_PROCESS_STATE;

static struct xt_kernel_tally *claim(struct xt_handle_map *map, const struct xt_plan *plan)
{
	return xt_handle_map_claim(map, offsetof(struct xt_kernel_tally, groups[plan->count]));
}

static const char *text_of(xt_ref name)
{
	return name ? ((const struct xt_kernel_name *)xt_region_at(xt_region, name))->text : "";
}

static struct xt_kernel_tally *tally_of_name(struct xt_kernel_tallies *tallies, const struct xt_plan *plan,
					     xt_ref name)
{
	const void *key = (const void *)((uintptr_t)name + 1);
	struct xt_kernel_tally *tally = xt_handle_map_find(&tallies->names, key);

	if (tally || !(tally = claim(&tallies->names, plan)))
		return tally;
	tally->of_name = tally;
	tally->name = name;
	tally->is_wanted = xt_kernel_name_passes(&xt_settings.metrics_kernels, text_of(name));
	tally->plan = plan;
	while (!atomic_compare_exchange_weak(&all_names, &tally->next, tally))
		;
	xt_handle_map_publish(&tallies->names, tally, key);
	return tally;
}

/* Two shapes with one key would only share their turns. */
static const void *key_of_shape(const struct xt_launch *launch)
{
	uintptr_t hash = 0;

	for (int i = 0; i < 3; i++)
		hash = xt_handle_hash(
			(const void *)(hash << 32 ^ (uintptr_t)launch->block[i] << 20 ^ launch->grid[i]));
	return (const void *)(hash << 32 | ((uintptr_t)launch->name + 1));
}

struct xt_kernel_tally *xt_kernel_tally_of(struct xt_kernel_tallies *tallies, const struct xt_plan *plan,
					   const struct xt_launch *launch)
{
	struct xt_kernel_tally *of_name = tally_of_name(tallies, plan, launch->name);

	if (!of_name || !of_name->is_wanted || plan->count == 1)
		return of_name;

	const void *key = key_of_shape(launch);
	struct xt_kernel_tally *tally = xt_handle_map_find(&tallies->shapes, key);

	if (!tally && tallies->shapes.count < MOST_SHAPES && (tally = claim(&tallies->shapes, plan))) {
		tally->of_name = of_name;
		xt_handle_map_publish(&tallies->shapes, tally, key);
	}
	return tally ?: of_name;
}

/* The first few kernels that lack a group on some device. */
struct lack {
	xt_ref group, kernels[NAMED_KERNELS + 1];
	size_t count;
};

static void add_lack(struct lack lacks[MOST_GROUPS], xt_ref group, xt_ref kernel)
{
	struct lack *lack = lacks;

	while (lack < lacks + MOST_GROUPS && lack->count && lack->group != group)
		lack++;
	if (lack == lacks + MOST_GROUPS || lack->count == XT_COUNT(lack->kernels))
		return;
	for (size_t i = 0; i < lack->count; i++)
		if (lack->kernels[i] == kernel)
			return;
	lack->group = group;
	lack->kernels[lack->count++] = kernel;
}

static void append_lack(char *text, size_t size, const struct lack *lack)
{
	xt_append(text, size, "%s is missing for ", (const char *)xt_region_at(xt_region, lack->group));
	for (size_t i = 0; i < lack->count && i < NAMED_KERNELS; i++) {
		char *readable = xt_demangle(text_of(lack->kernels[i]));

		xt_append(text, size, "%s%.60s", i ? ", " : "", readable ?: text_of(lack->kernels[i]));
		free(readable);
	}
	xt_append(text, size, "%s; ", lack->count > NAMED_KERNELS ? " and more kernels" : "");
}

void xt_say_missing_groups(void)
{
	struct lack lacks[MOST_GROUPS] = {0};
	char text[XT_MESSAGE_SIZE * 3 / 4] = "";

	for (const struct xt_kernel_tally *tally = all_names; tally; tally = tally->next)
		for (size_t i = 0; tally->is_due && i < tally->plan->count; i++)
			if (!tally->groups[i].has_values)
				add_lack(lacks, tally->plan->layouts[i]->name, tally->name);
	for (size_t i = 0; i < MOST_GROUPS && lacks[i].count; i++)
		append_lack(text, sizeof text, &lacks[i]);
	if (*text)
		xt_warn("%sa launch gives one group, and `xputrace run --passes` gets them all", text);
}
