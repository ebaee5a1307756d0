#include "common/processors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/descriptor.h"
#include "common/stamp.h"

enum { FORGETTING = 10, MOST_TAKEN = XT_SECOND, LONGEST_LINE = 128 };

static void update_one(struct xt_processor *processor, int64_t idle, int64_t elapsed)
{
	int64_t unused = idle - processor->idle + processor->own;
	int64_t taken = processor->taken + elapsed - unused - elapsed / FORGETTING;

	processor->taken = !processor->is_online || taken < 0 ? 0 : taken < MOST_TAKEN ? taken : MOST_TAKEN;
	processor->is_idle =
		processor->is_online && 2 * unused > elapsed && processor->taken <= XT_PROCESSOR_STEP_NS;
	processor->is_online = true;
	processor->idle = idle;
	processor->own = 0;
}

/* A line has the processor's number, and then its time as user, nice, system, idle and waiting for a file. */
void xt_processors_update(struct xt_processors *processors, const char *stat, int64_t now)
{
	for (const char *line = stat, *end; !strncmp(line, "cpu", 3) && (end = strchr(line, '\n'));
	     line = end + 1) {
		unsigned long long fields[6];
		char *at = (char *)line + 3;

		if (!strncmp(line, "cpu ", 4)) /* the sum of all */
			continue;
		for (int i = 0; i < 6; i++)
			fields[i] = strtoull(at, &at, 10);
		if (fields[0] >= CPU_SETSIZE)
			continue;
		update_one(&processors->of[fields[0]],
			   (int64_t)((fields[4] + fields[5]) * XT_PROCESSOR_STEP_NS % (UINT64_C(1) << 60)),
			   now - processors->read_at);
	}
	processors->read_at = now;
}

void xt_processors_read(struct xt_processors *processors, int64_t now)
{
	size_t size = (size_t)LONGEST_LINE * CPU_SETSIZE;
	char *stat = malloc(size);

	if (!stat)
		return;
	xt_read_file_start("/proc/stat", stat, size);
	xt_processors_update(processors, stat, now);
	free(stat);
}

static size_t core_of(struct xt_processors *processors, size_t number)
{
	struct xt_processor *processor = &processors->of[number];

	if (!processor->core_plus_one) {
		char path[80], siblings[16];

		snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%zu/topology/thread_siblings_list",
			 number);
		xt_read_file_start(path, siblings, sizeof siblings);
		processor->core_plus_one =
			1 + (int)(*siblings ? strtoul(siblings, NULL, 10) % CPU_SETSIZE : number);
	}
	return (size_t)processor->core_plus_one - 1;
}

void xt_processors_choose(struct xt_processors *processors, const cpu_set_t *home, cpu_set_t *chosen)
{
	cpu_set_t busy_cores;
	bool has_idle = false;

	CPU_ZERO(chosen);
	for (size_t i = 0; i < CPU_SETSIZE; i++) {
		if (processors->of[i].is_idle && CPU_ISSET(i, home))
			return;
		has_idle |= processors->of[i].is_idle;
	}
	CPU_ZERO(&busy_cores);
	for (size_t i = 0; has_idle && i < CPU_SETSIZE; i++)
		if (processors->of[i].is_online && !processors->of[i].is_idle && !CPU_ISSET(i, home))
			CPU_SET(core_of(processors, i), &busy_cores);
	for (size_t i = 0; has_idle && i < CPU_SETSIZE; i++)
		if (processors->of[i].is_idle && !CPU_ISSET(core_of(processors, i), &busy_cores))
			CPU_SET(i, chosen);
}
