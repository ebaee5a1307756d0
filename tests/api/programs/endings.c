/* Programs that hang or die. */
#include <pthread.h>
#include <signal.h>
#include <xputrace.h>

#include "common/libc.h"
#include "route.h"
#include "tests/api/programs/control.h"

static void *wait_for(void *event)
{
	fact("waiter", "\"tid\":%d", xt_thread_id());
	ZE(zeEventHostSynchronize(event, FOREVER));
	return NULL;
}

static bool answer_has(const char *part)
{
	char text[4096] = "";
	FILE *answer = fopen("answer", "r");

	if (!answer)
		return true;
	REQUIRE(fread(text, 1, sizeof text - 1, answer));
	fclose(answer);
	return strstr(text, part);
}

/* One kernel waits for an event that nothing signals, a second for the first, and a thread for the second. */
SCENARIO(hang)
{
	struct route first = route_open(&gpu, ROUTE_OUT_OF_ORDER),
		     second = route_open(&gpu, ROUTE_OUT_OF_ORDER);
	ze_event_handle_t gate = plain_event(), between = plain_event(), done = plain_event();
	pthread_t waiter;

	fact("events", "\"gate\":\"%p\",\"between\":\"%p\",\"done\":\"%p\"", (void *)gate, (void *)between,
	     (void *)done);
	launch(&first, 10, between, gate);
	launch(&second, 11, done, between);
	REQUIRE(!pthread_create(&waiter, NULL, wait_for, done));
	do
		ask_xputrace("status");
	while (!answer_has("in zeEventHostSynchronize"));
	ZE(zeEventHostSignal(gate));
	pthread_join(waiter, NULL);
}

/* die SIGNAL, right after its last call, with one kernel that can never run. SIGSEGV comes inside a call. */
SCENARIO(die)
{
	int number = (int)strtol(argument(0), NULL, 10);
	struct route route = route_open(&gpu, ROUTE_OUT_OF_ORDER);
	ze_event_handle_t gate = plain_event();

	xputrace_range_push("closed");
	burst(&gpu, 50);
	xputrace_range_pop();
	xputrace_flush();
	xputrace_range_push("open");
	launch(&route, 11, NULL, gate);
	for (int i = 0; i < 3000; i++)
		ZE(zeKernelSetGroupSize(gpu.kernels[0], GROUP_SIZE, 1, 1));
	if (number == SIGSEGV)
		zeMemAllocHost(gpu.context,
			       &(ze_host_mem_alloc_desc_t){.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC},
			       64, 64, (void **)8);
	if (number == SIGABRT)
		abort();
	kill(getpid(), number);
	pause();
}
