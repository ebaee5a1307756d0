/* OpenCL programs: `client CASE`. Each prints what it reads, which must be the same with the tracer and
 * without. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/opencl_api.h"
#include "include/xputrace.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "not so: %s\n", #condition), exit(70)))
#define CL(call) EXPECT((call) == CL_SUCCESS)
#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))

enum { MIB = 1 << 20, BLOCK = 64 };

static cl_platform_id platform;
static cl_device_id devices[32], device;
static cl_uint device_count;
static cl_context context;
static cl_program program;
static cl_kernel kernels[2];
static cl_mem buffer;

static void open_gpu(cl_device_id chosen)
{
	const char *source = "kernel void scale(global float *y) { y[get_global_id(0)] *= 2; }\n"
			     "kernel void saxpy(global float *y) { y[get_global_id(0)] += 2; }\n"
			     "kernel void prints(global float *y) { if (y[0] == 12345) printf(\"y\"); }\n"
			     "kernel void sum(global float *y, local float *t) { t[get_local_id(0)] = y[0];\n"
			     "  barrier(CLK_LOCAL_MEM_FENCE); y[1] = t[1]; }\n";

	device = chosen;
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	CL(clBuildProgram(program, 1, &device, "-cl-mad-enable", NULL, NULL));
	buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, (size_t)16 * MIB, NULL, NULL);
	for (int i = 0; i < 2; i++) {
		kernels[i] = clCreateKernel(program, i ? "saxpy" : "scale", NULL);
		CL(clSetKernelArg(kernels[i], 0, sizeof(cl_mem), &buffer));
	}
}

static cl_command_queue make_queue(cl_command_queue_properties flags)
{
	return clCreateCommandQueue(context, device, flags, NULL);
}

static void launch(cl_command_queue queue, size_t groups, cl_event wait, cl_event *signal)
{
	CL(clEnqueueNDRangeKernel(queue, kernels[groups % 2], 1, NULL, &(size_t){BLOCK * groups},
				  &(size_t){BLOCK}, wait != NULL, wait ? &wait : NULL, signal));
}

static void each_device(void)
{
	for (cl_uint i = 0; i < device_count; i++) {
		open_gpu(devices[i]);

		cl_command_queue queue = make_queue(0);

		launch(queue, 100 + i, NULL, NULL);
		CL(clFinish(queue));
	}
}

static void tiles(void)
{
	cl_device_partition_property by_tile[] = {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
						  CL_DEVICE_AFFINITY_DOMAIN_NUMA, 0};

	CL(clCreateSubDevices(devices[1], by_tile, COUNT(devices), devices, &device_count));
	each_device();
}

static void print_queue(cl_command_queue queue)
{
	cl_queue_properties list[8] = {0};
	cl_command_queue_properties flags;
	size_t size;
	cl_uint references;

	CL(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
	CL(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size));
	CL(clGetCommandQueueInfo(queue, CL_QUEUE_REFERENCE_COUNT, sizeof references, &references, NULL));
	printf("flags %lu, %zu bytes: %lu %lu, %u references, too short: %d\n", flags, size, list[0], list[1],
	       references, clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 1, list, NULL));
}

static void print_event(cl_event event)
{
	cl_uint references;
	cl_ulong time;

	CL(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL));
	printf("%u references, times: %d\n", references,
	       clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
}

static void own_view(void)
{
	const cl_queue_properties lists[][3] = {{0},
						{CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE},
						{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE},
						{CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_MED_KHR}};

	for (size_t i = 0; i < COUNT(lists) + 2; i++) {
		cl_command_queue queue =
			i == COUNT(lists)
				? make_queue(0)
				: clCreateCommandQueueWithProperties(
					  context, device, i < COUNT(lists) ? lists[i] : NULL, NULL);
		cl_event gate = clCreateUserEvent(context, NULL), event;

		launch(queue, 10 + i, gate, &event);
		print_queue(queue);
		print_event(event);
		CL(clRetainEvent(event));
		CL(clSetUserEventStatus(gate, CL_COMPLETE));
		CL(clWaitForEvents(1, &event));
		CL(clReleaseCommandQueue(queue));
		print_event(event);
		CL(clReleaseEvent(event));
		print_event(event);
		CL(clReleaseEvent(event));
	}
}

static void transfers(void)
{
	cl_command_queue queue = make_queue(0);
	char *pageable = calloc(4, MIB),
	     *pinned = EXTENSION(clHostMemAllocINTEL)(context, NULL, (size_t)4 * MIB, 0, NULL),
	     *own = EXTENSION(clDeviceMemAllocINTEL)(context, device, NULL, (size_t)4 * MIB, 0, NULL);

	CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, (size_t)3 * MIB, pageable, 0, NULL, NULL));
	CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 64, pageable, 0, NULL, NULL));
	CL(clEnqueueCopyBufferRect(queue, buffer, buffer, (size_t[]){0, 0, 0}, (size_t[]){MIB, 0, 0},
				   (size_t[]){16, 8, 2}, 0, 0, 0, 0, 0, NULL, NULL));
	CL(clEnqueueFillBuffer(queue, buffer, &(int){0}, sizeof(int), 0, 4096, 0, NULL, NULL));
	CL(EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_TRUE, own, pinned, (size_t)2 * MIB, 0, NULL, NULL));
	CL(EXTENSION(clEnqueueMemFillINTEL)(queue, own, &(int){0}, sizeof(int), 8192, 0, NULL, NULL));

	void *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, MIB, 0, NULL,
					  NULL, NULL);

	CL(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
	CL(clFinish(queue));
	CL(clRetainMemObject(buffer));
	CL(clReleaseMemObject(buffer));
	CL(clReleaseMemObject(buffer));
	CL(EXTENSION(clMemBlockingFreeINTEL)(context, pinned));
	free(pageable);
}

static void shapes(void)
{
	cl_command_queue queue = make_queue(0);
	cl_kernel sum = clCreateKernel(program, "sum", NULL);

	CL(clEnqueueNDRangeKernel(queue, kernels[0], 1, NULL, &(size_t){65536}, NULL, 0, NULL, NULL));
	CL(clEnqueueNDRangeKernel(queue, kernels[0], 2, NULL, (size_t[]){64, 24}, (size_t[]){16, 4}, 0, NULL,
				  NULL));
	CL(clEnqueueNDRangeKernel(queue, kernels[0], 1, NULL, &(size_t){0}, NULL, 0, NULL, NULL));
	CL(clSetKernelArg(sum, 0, sizeof(cl_mem), &buffer));
	for (size_t bytes = 1024; bytes <= 2048; bytes *= 2) {
		CL(clSetKernelArg(sum, 1, bytes, NULL));
		CL(clEnqueueNDRangeKernel(queue, sum, 1, NULL, &(size_t){bytes}, &(size_t){BLOCK}, 0, NULL,
					  NULL));
	}
	CL(clFinish(queue));
}

/* Each new kernel is likely to get the handle of the one before. */
static void reused_handles(void)
{
	cl_command_queue queue = make_queue(0);

	for (size_t groups = 2; groups < 22; groups++) {
		kernels[groups % 2] = clCreateKernel(program, groups % 2 ? "saxpy" : "scale", NULL);
		CL(clSetKernelArg(kernels[groups % 2], 0, sizeof(cl_mem), &buffer));
		launch(queue, groups, NULL, NULL);
		CL(clFinish(queue));
		CL(clReleaseKernel(kernels[groups % 2]));
	}
}

static void calls(void)
{
	cl_command_queue first = make_queue(0),
			 second = clCreateCommandQueueWithProperties(
				 context, device, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, 1, 0}, NULL);
	cl_event gate = clCreateUserEvent(context, NULL), earlier, later;
	cl_int error, status;

	EXPECT(!clCreateKernel(program, "absent", &error));
	EXPECT(clEnqueueNDRangeKernel(first, NULL, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL) ==
	       CL_INVALID_KERNEL);
	launch(first, 50000, gate, &earlier);
	launch(second, 11, earlier, &later);
	for (int i = 0; i < 1000; i++)
		CL(clGetEventInfo(later, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
	CL(clSetUserEventStatus(gate, CL_COMPLETE));
	CL(clFinish(second));
}

static atomic_int callbacks_run;

static void on_completion(cl_event event, cl_int status, void *unused)
{
	char thread[16];
	cl_ulong end;

	(void)status, (void)unused;
	pthread_getname_np(pthread_self(), thread, sizeof thread);
	EXPECT(!strstr(thread, "xputrace"));
	CL(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
	CL(clReleaseEvent(event));
	callbacks_run++;
}

static void callbacks(void)
{
	enum { LAUNCHES = 300 };
	cl_command_queue queue = make_queue(CL_QUEUE_PROFILING_ENABLE);

	for (int i = 0; i < LAUNCHES; i++) {
		cl_event event;

		launch(queue, 20 + i, NULL, &event);
		CL(clSetEventCallback(event, CL_COMPLETE, on_completion, NULL));
	}
	CL(clFlush(queue));
	while (callbacks_run < LAUNCHES)
		usleep(1000);
}

static void aborted(void)
{
	cl_command_queue queue = make_queue(0);
	cl_event gate = clCreateUserEvent(context, NULL), event;

	launch(queue, 10, NULL, NULL);
	CL(clFinish(queue));
	launch(queue, 11, gate, &event);
	CL(clSetUserEventStatus(gate, -1));
	printf("%d\n", clWaitForEvents(1, &event));
	clFinish(queue);
}

static void long_run(void)
{
	cl_command_queue queue = make_queue(0);

	for (int i = 0; i < 8; i++)
		launch(queue, 50000, NULL, NULL);
	CL(clFinish(queue));
}

/* Each way of waiting has 20 batches. */
static void batches(void)
{
	cl_command_queue queue = make_queue(0);
	cl_event last;
	float result;

	for (int batch = 0; batch < 60; batch++) {
		for (int i = 1; i <= 100; i++)
			launch(queue, 1, NULL, i == 100 ? &last : NULL);
		CL(batch < 20   ? clFinish(queue)
		   : batch < 40 ? clWaitForEvents(1, &last)
				: clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof result, &result, 0,
						      NULL, NULL));
		CL(clReleaseEvent(last));
		usleep(5000);
	}
}

static void annotated(void)
{
	cl_command_queue queue = make_queue(0);
	char result[64];

	xputrace_range_push("step");
	launch(queue, 10, NULL, NULL);
	xputrace_range_pop();
	xputrace_pause();
	launch(queue, 11, NULL, NULL);
	CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL));
	xputrace_resume();
	launch(queue, 12, NULL, NULL);
	CL(clFinish(queue));
}

static void looked_up(void)
{
	void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
	__typeof__(clEnqueueNDRangeKernel) *enqueue = dlsym(loader, "clEnqueueNDRangeKernel");
	cl_command_queue queue = make_queue(0);

	CL(enqueue(queue, kernels[0], 1, NULL, &(size_t){(size_t)10 * BLOCK}, &(size_t){BLOCK}, 0, NULL,
		   NULL));
	CL(clFinish(queue));
}

static atomic_bool has_finished;

static void *copy_meanwhile(void *queue)
{
	static char pageable[4096];

	usleep(300000);
	CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof pageable, pageable, 0, NULL, NULL));
	usleep(100000);
	printf("the wait has ended: %d\n", has_finished);
	fflush(stdout);
	usleep(600000);
	raise(SIGKILL);
	return NULL;
}

/* The first kernel ends during the wait, and the second outlasts the process. */
static void dies_waiting(void)
{
	cl_command_queue queue = make_queue(0), other = make_queue(0);
	pthread_t thread;

	launch(queue, 50000, NULL, NULL);
	launch(queue, 50002, NULL, NULL);
	launch(queue, 20000000, NULL, NULL);
	pthread_create(&thread, NULL, copy_meanwhile, other);
	CL(clFinish(queue));
	has_finished = true;
	pthread_join(thread, NULL);
}

static void *die_later(void *unused)
{
	usleep(1000000);
	raise(SIGKILL);
	return unused;
}

/* The second kernel ends during a call that then holds its queue until the process dies. */
static cl_command_queue begin_dying(void)
{
	cl_command_queue queue = make_queue(0);
	pthread_t thread;

	launch(queue, 20, NULL, NULL);
	launch(queue, 300000, NULL, NULL);
	pthread_create(&thread, NULL, die_later, NULL);
	return queue;
}

static void dies_releasing(void)
{
	cl_command_queue queue = begin_dying();

	launch(queue, 20000000, NULL, NULL);
	clReleaseCommandQueue(queue);
	pause();
}

/* The driver waits for a kernel that may print. */
static void dies_launching(void)
{
	cl_kernel prints = clCreateKernel(program, "prints", NULL);

	CL(clSetKernelArg(prints, 0, sizeof(cl_mem), &buffer));
	kernels[1] = prints;
	launch(begin_dying(), 20000001, NULL, NULL);
	pause();
}

static void on_destruction(cl_context unused, void *thread)
{
	(void)unused;
	printf("destroyed by the main thread: %d\n", pthread_equal(pthread_self(), *(pthread_t *)thread));
}

static void destructor(void)
{
	static pthread_t thread;
	cl_command_queue queue = make_queue(0);

	thread = pthread_self();
	CL(clSetContextDestructorCallback(context, on_destruction, &thread));
	launch(queue, 1000, NULL, NULL);
	CL(clFinish(queue));
	CL(clReleaseKernel(kernels[0]));
	CL(clReleaseKernel(kernels[1]));
	CL(clReleaseProgram(program));
	CL(clReleaseMemObject(buffer));
	CL(clReleaseCommandQueue(queue));
	CL(clReleaseContext(context));
	puts("released");
}

static void launch_successor(cl_event event, cl_int status, void *queue)
{
	launch(queue, 2, NULL, NULL);
	on_completion(event, status, NULL);
}

static void *flush_often(void *unused)
{
	while (!has_finished) {
		xputrace_flush();
		usleep(100);
	}
	return unused;
}

static void flushed_callbacks(void)
{
	enum { LAUNCHES = 200 };
	cl_command_queue queue = make_queue(CL_QUEUE_PROFILING_ENABLE), other = make_queue(0);
	pthread_t thread;

	pthread_create(&thread, NULL, flush_often, NULL);
	for (int i = 0; i < LAUNCHES; i++) {
		cl_event event;

		launch(queue, 2000 + i, NULL, &event);
		CL(clSetEventCallback(event, CL_COMPLETE, launch_successor, other));
	}
	while (callbacks_run < LAUNCHES)
		usleep(1000);
	CL(clFinish(other));
	has_finished = true;
	pthread_join(thread, NULL);
}

/* Only the first map has anything to copy. */
static void maps(void)
{
	cl_command_queue queue = make_queue(0);
	void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, MIB, 0);

	for (int i = 0; i < 4; i++) {
		CL(clEnqueueSVMMap(queue, CL_FALSE, CL_MAP_READ, shared, MIB, 0, NULL, NULL));
		usleep(30000);
	}
	CL(clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL));
	usleep(30000);
	CL(clFinish(queue));
}

static void staged(void)
{
	char *pageable = calloc(16, MIB);

	for (int i = 0; i < 2; i++) {
		cl_command_queue queue = make_queue(i ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);

		CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, (size_t)16 * MIB, pageable, 0, NULL,
					NULL));
		CL(clFinish(queue));
		CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, (size_t)16 * MIB, pageable, 0, NULL, NULL));
	}
	free(pageable);
}

static cl_command_queue last_queue;

static void read_results(void)
{
	char result[64];

	launch(last_queue, 1000, NULL, NULL);
	CL(clEnqueueReadBuffer(last_queue, buffer, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL));
}

static void exit_handler(void)
{
	atexit(read_results);
	last_queue = make_queue(0);
}

static void *launch_many(void *queue)
{
	for (size_t i = 0; i < 50; i++) {
		cl_event event;

		launch(queue, 2 + i, NULL, &event);
		CL(clReleaseEvent(event));
	}
	return NULL;
}

/* Only one thread waits: with several in clFinish, the untraced program sometimes hangs on the rig. */
static void threads(void)
{
	cl_command_queue queue = make_queue(0);
	pthread_t all[4];

	for (size_t i = 0; i < COUNT(all); i++)
		pthread_create(&all[i], NULL, launch_many, queue);
	for (size_t i = 0; i < COUNT(all); i++)
		pthread_join(all[i], NULL);
	CL(clFinish(queue));
}

int main(int count, char **words)
{
#define CASE(function)                                                                                       \
	{                                                                                                    \
#function, function                                                                          \
	}
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {CASE(each_device),    CASE(tiles),
		     CASE(own_view),       CASE(transfers),
		     CASE(shapes),         CASE(reused_handles),
		     CASE(calls),          CASE(callbacks),
		     CASE(aborted),        CASE(long_run),
		     CASE(looked_up),      CASE(dies_waiting),
		     CASE(destructor),     CASE(flushed_callbacks),
		     CASE(maps),           CASE(staged),
		     CASE(exit_handler),   CASE(threads),
		     CASE(annotated),      CASE(batches),
		     CASE(dies_releasing), CASE(dies_launching)};

	if (clGetPlatformIDs(1, &platform, NULL))
		return 69;
	CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, COUNT(devices), devices, &device_count));
	open_gpu(devices[0]);
	for (size_t i = 0; count == 2 && i < COUNT(cases); i++)
		if (!strcmp(words[1], cases[i].name))
			return cases[i].run(), 0;
	return 64;
}
