/* `xputrace status` */
#include "tools/command/commands.h"
#include "tools/command/explain.h"
#include "tools/command/running.h"

static bool print_status(struct xt_region *region)
{
	printf("Process %d, traced to %s\n", region->pid, region->path);
	return xt_explain(stdout, region);
}

int xt_command_status(int argc, char **argv)
{
	return xt_command_on_process(
		argc, argv,
		"Shows the traced call that each thread is in, the device commands that have\n"
		"not finished, and the events that they wait for. The program is not disturbed,\n"
		"and may be hung or stopped.",
		print_status);
}
