/* A program that knows ITT and nothing of xputrace. */
#include "annotator.h"
#include "route.h"
#include "tests/api/programs/control.h"

/* The second stream's kernels wait for the first's. */
SCENARIO(itt_tasks)
{
	struct route producer = route_open(&gpu, ROUTE_IN_ORDER), consumer = route_open(&gpu, ROUTE_IN_ORDER);

	task_begin(NULL, "model");
	for (uint32_t layer = 0; layer < 4; layer++) {
		ze_event_handle_t produced = plain_event();

		task_begin(NULL, "aten::linear");
		task_begin("dnnl", "matmul");
		launch(&producer, 3000 + layer, produced, NULL);
		task_end("dnnl");
		launch(&consumer, 200 + layer, NULL, produced);
		task_end("first");
	}
	mark("submitted");
	task_end(NULL);
	route_wait(&consumer);
}

SCENARIO(itt_overlaps)
{
	int reduce = event_named("reduce"), send = event_named("a longer name: send");

	event_start(reduce);
	run_kernel(10);
	event_start(send);
	task_begin(NULL, "task");
	run_kernel(11);
	event_end(reduce);
	event_end(reduce);
	task_end("another domain");
	run_kernel(12);
	task_end(NULL);
	run_kernel(13);
	event_end(send);
	run_kernel(14);
}

SCENARIO(itt_pause)
{
	run_kernel(10);
	collection_pause();
	run_kernel(11);
	collection_resume();
	collection_detach();
	run_kernel(13);
	collection_resume_all();
	task_begin_unnamed((void *)0x1234);
	run_kernel(12);
	task_end(NULL);
	fact("oneccl", "\"level\":\"%s\"", getenv("CCL_ITT_LEVEL") ?: "");
}

SCENARIO(itt_many_names)
{
	static char name[4000];

	collection_pause();
	for (int i = 0; i < 10000; i++) {
		snprintf(name, sizeof name, "%3990d", i);
		mark(name);
	}
	collection_resume();
	task_begin(NULL, name);
	run_kernel(10);
	task_end(NULL);
}

BARE_SCENARIO(itt_without_level_zero)
{
	task_begin(NULL, "task");
	task_end(NULL);
	collection_pause();
	unsetenv("LD_PRELOAD");
	REQUIRE(!system(
		"ls /proc/$PPID/task | wc -l; env | grep -e ^INTEL_LIB -e ^XPTI -e ^UR_ -e ^CCL | sort"));
}
