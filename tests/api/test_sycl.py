"""The SYCL layer, on a stand-in, and on Intel's runtime if scripts/test-real-driver has built a program."""

import os

from api_support import SOURCES, XPUTRACE, ApiTest, holds, names
from harness import on, once
from machines import SOURCE

SYCL = os.environ.get("XT_SYCL_PROGRAM")
SOURCE_FILE = SOURCE / "tests/scenarios/programs/sycl.cpp"
with_sycl = on(lambda machine: SYCL and machine.name in ("bmg", "pvc"))


class StandIn(ApiTest):
    def run_runtime(self, **variables):
        runtime = self.build_library(
            "libxptifw.so", "-Wl,-soname,libur_loader.so.0", SOURCES / "sycl_stand_in.c"
        )
        return self.verify("runtime_in_range", runtime, variables=variables, kernels=3).trace

    @once
    def test_calls_have_their_arguments_and_kernels_both_a_source_and_a_range(self):
        trace = self.run_runtime(XPUTRACE_SYCL="on")
        self.check_ranges(trace)
        self.assertEqual(
            [kernel["args"].get("source") for kernel in trace.kernels], ["first.cpp:7", "second.cpp:9", None]
        )
        self.assertEqual(
            [(call["name"], call.get("args", {})) for call in trace.of("xpu_runtime")],
            [
                ("urLaunch", {"count": 3, "desc": "0x10 ({.a = 1, .b = {2, 3}})", "last": "nullptr"}),
                ("urFail", {"result": "UR_RESULT_ERROR_INVALID_OPERATION"}),
                ("urLong", {}),
            ],
        )

    @once
    def test_a_window_keeps_the_sources(self):
        trace = self.run_runtime(XPUTRACE_SYCL="on", XPUTRACE_KEEP="1MB")
        self.assertEqual(trace.kernels[0]["args"]["source"], "first.cpp:7")

    @once
    def test_it_is_off_unless_asked_for(self):
        self.assertEqual(self.run_runtime().of("xpu_runtime"), [])


class Sycl(ApiTest):
    def run_sycl(self, mode, *options, **variables):
        launcher = [XPUTRACE, "run", *options, "--"]
        return self.verify(
            mode, program=SYCL, launcher=launcher, variables=variables, kernels=100, usual_kernels=False
        )

    @with_sycl
    def test_the_runtimes_calls_lie_around_those_of_level_zero(self):
        trace = self.run_sycl("in-order", "--sycl").trace
        launches = [
            call for call in trace.of("xpu_runtime") if call["name"].startswith("urEnqueueKernelLaunch")
        ]
        self.assertEqual(len(launches), 100)
        for kernel in trace.kernels:
            (launch,) = (call for call in launches if holds(call, trace.sources[kernel["bind_id"]]))
            self.assertEqual(launch["args"]["workDim"], 1)
            self.assertIn(f"({64 * kernel['args']['grid'][0]})", launch["args"]["pGlobalWorkSize"])
        (allocation,) = (call for call in trace.of("xpu_runtime") if call["name"] == "urUSMDeviceAlloc")
        self.assertEqual(allocation["args"]["size"], 4 << 20)
        self.assertEqual(trace.of("user_annotation", "gpu_user_annotation"), [])

    @with_sycl
    def test_each_kernel_has_its_place_in_the_source(self):
        for mode in "in-order", "out-of-order":
            (source,) = {kernel["args"]["source"] for kernel in self.run_sycl(mode, "--sycl").trace.kernels}
            file, line = source.rsplit(":", 1)
            self.assertTrue(file.endswith(SOURCE_FILE.name), file)
            statement = "".join(SOURCE_FILE.read_text().splitlines()[int(line) - 2 : int(line)])
            self.assertIn("parallel_for<scale>", statement)

    @with_sycl
    def test_a_graphs_kernels_do_not_get_the_place_that_runs_it(self):
        trace = self.run_sycl("graph", "--sycl").trace
        self.assertEqual([kernel for kernel in trace.kernels if "source" in kernel["args"]], [])
        self.assertIn("urEnqueueCommandBufferExp", names(trace.of("xpu_runtime")))

    @with_sycl
    def test_the_call_site_is_in_the_program_and_the_layer_is_off_unless_asked_for(self):
        trace = self.run_sycl("in-order", "--stacks").trace
        self.assertEqual(trace.of("xpu_runtime"), [])
        for kernel in trace.kernels:
            args = trace.sources[kernel["bind_id"]]["args"]
            self.assertIn("libur_adapter_level_zero", args["stack"][0])
            self.assertRegex(args["call_site"], r"^(main|launch\(.*\)) \(sycl\+0x")

    @with_sycl
    def test_the_users_subscriber_keeps_working(self):
        source = self.folder / "subscriber.c"
        source.write_text(
            "int puts(const char *);\n"
            "void xptiTraceInit(int a, int b, char *c, char *s)\n"
            '{ if (!__builtin_strcmp(s, "sycl")) puts(s); }\n'
            "void xptiTraceFinish(char *s) {}\n"
        )
        subscriber = self.build_library("subscriber.so", source)
        variables = {
            "XPTI_TRACE_ENABLE": 1,
            "XPTI_FRAMEWORK_DISPATCHER": "libxptifw.so",
            "XPTI_SUBSCRIBERS": subscriber,
        }
        run = self.run_sycl("in-order", "--sycl", **variables)
        self.assertIn(b"sycl\n", run.stdout)
        self.assertIn("urUSMDeviceAlloc", names(run.trace.of("xpu_runtime")))
