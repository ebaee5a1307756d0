/* Preloaded, this makes it seem to the harvester that another process is busy on its core. */
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) int sched_yield(void)
{
	enum { TIME_SLICE_US = 3000 };
	char name[16] = "";

	prctl(PR_GET_NAME, name);
	return strcmp(name, "xputrace-gather") ? (int)syscall(SYS_sched_yield) : usleep(TIME_SLICE_US);
}
