/* Preloaded, this makes it seem to the harvester that another process is busy on its core. */
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) int sched_yield(void)
{
	enum { TIME_SLICE_US = 3000 };
	char name[16] = "";

	prctl(PR_GET_NAME, name);
	if (strcmp(name, "xputrace-gather") != 0)
		return (int)syscall(SYS_sched_yield);
	mkdir("harvester-yielded", 0700);
	return usleep(TIME_SLICE_US);
}
