/* As floors.c, for launches through OpenCL: opencl_floor COUNT TIMING. */
#include <stdlib.h>

#include "common/opencl_api.h"
#include "tests/benchmarks/cost.h"

#define CL(call) ((call) == CL_SUCCESS ? (void)0 : (fprintf(stderr, "failed: %s\n", #call), exit(70)))

static cl_kernel make_kernel(cl_context context)
{
	const char *source = "kernel void scale(global float *y) { y[get_global_id(0)] *= 2; }";
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL);

	CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));

	cl_kernel kernel = clCreateKernel(program, "scale", NULL);

	CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
	return kernel;
}

static void launch_batch(cl_command_queue queue, cl_kernel kernel, enum timing timing)
{
	cl_event events[SYNC_PERIOD];
	cl_ulong time;

	for (int i = 0; i < SYNC_PERIOD; i++)
		CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){64}, &(size_t){64}, 0, NULL,
					  timing == UNTIMED ? NULL : &events[i]));
	CL(clFinish(queue));
	for (int i = 0; timing != UNTIMED && i < SYNC_PERIOD; i++) {
		if (timing == READ) {
			CL(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_START, sizeof time, &time,
						   NULL));
			CL(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_END, sizeof time, &time,
						   NULL));
		}
		CL(clReleaseEvent(events[i]));
	}
}

int main(int word_count, char **words)
{
	if (word_count != 3)
		return 64;

	long batches = strtol(words[1], NULL, 10) / SYNC_PERIOD;
	enum timing timing = (enum timing)strtol(words[2], NULL, 10);
	cl_platform_id platform;
	cl_device_id device;

	CL(clGetPlatformIDs(1, &platform, NULL));
	CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));

	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_command_queue queue = clCreateCommandQueue(
		context, device, timing == UNTIMED ? 0 : CL_QUEUE_PROFILING_ENABLE, NULL);
	cl_kernel kernel = make_kernel(context);

	TIMED for (long i = 0; i < batches; i++) launch_batch(queue, kernel, timing);
	print_cost(batches * SYNC_PERIOD);
}
