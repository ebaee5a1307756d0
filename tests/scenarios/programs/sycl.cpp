// A SYCL client: sycl in-order|out-of-order|profiled|graph|unwaited-graph. Kernel "scale" runs 100 times.
#include <cstdio>
#include <string>
#include <sycl/sycl.hpp>

class scale;
namespace graphs = sycl::ext::oneapi::experimental;

constexpr int COUNT = 100, GROUP_SIZE = 64;

static sycl::event launch(sycl::queue &queue, float *x, int number)
{
	return queue.parallel_for<scale>(sycl::nd_range<1>(GROUP_SIZE * (20 + 2 * (number % 7)), GROUP_SIZE),
					 [=](sycl::nd_item<1> item) { x[item.get_global_id(0)] *= 2; });
}

static void replay_graph(sycl::queue &queue, float *x, bool waits)
{
	graphs::command_graph graph{queue.get_context(), queue.get_device()};

	graph.begin_recording(queue);
	for (int i = 0; i < 4; i++)
		launch(queue, x, i);
	graph.end_recording();

	auto executable = graph.finalize();

	for (int i = 0; i < COUNT; i += 4) {
		sycl::event event = queue.ext_oneapi_graph(executable);

		if (waits)
			event.wait();
	}
	queue.wait();
}

// False if the tracer has taken the program's own timestamps: no kernel here is shorter than 20 microseconds.
static bool is_profiled(const sycl::event &event)
{
	using namespace sycl::info::event_profiling;
	const auto end = event.get_profiling_info<command_end>();

	return end - event.get_profiling_info<command_start>() >= 19000;
}

int main(int argc, char **argv)
{
	const std::string mode = argc == 2 ? argv[1] : "";
	sycl::property_list properties{sycl::property::queue::in_order{}};

	if (mode == "out-of-order")
		properties = {};
	if (mode == "profiled")
		properties = {sycl::property::queue::in_order{}, sycl::property::queue::enable_profiling{}};

	sycl::queue queue{sycl::gpu_selector_v, properties};
	float *x = sycl::malloc_device<float>(1 << 20, queue);

	if (mode == "graph" || mode == "unwaited-graph") {
		replay_graph(queue, x, mode == "graph");
	} else {
		for (int i = 0; i < COUNT; i++) {
			sycl::event event = launch(queue, x, i);

			if (mode == "profiled" && !is_profiled(event))
				return 1;
		}
	}
	queue.wait();
	sycl::free(x, queue);
}
