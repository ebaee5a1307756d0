"""OpenCL on Intel's real driver."""

import os
import signal
import sys
import unittest
from bisect import bisect
from unittest import mock

import truth
from harness import ENVIRONMENT, ScenarioTest, on
from machines import BUILD

CLIENT = BUILD / "tests/opencl/client"
# Loads the loader and a copy of it, and calls the copy first.
TWO_LOADERS = """
import ctypes, shutil
first = ctypes.CDLL("libOpenCL.so.1")
path = next(line.split()[-1] for line in open("/proc/self/maps") if "/libOpenCL.so" in line)
second = ctypes.CDLL(shutil.copy(path, "./libOpenCL-copy.so"))
for loader in second, second, first:
    print(loader.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint())))
"""
real = on(lambda machine: machine.name in ("bmg", "pvc"))
on_arc = on(lambda machine: machine.name == "bmg")
on_max = on(lambda machine: machine.name == "pvc")


class OpenCL(ScenarioTest):
    def run_case(self, case, **options):
        return self.verify(case, program=CLIENT, **options).trace

    @on_max
    def test_devices_have_the_indices_of_level_zero(self):
        trace = self.run_case("each_device", variables={"XPUTRACE_DEVICES": "0,1.1"}, devices={0, 3})
        self.assertEqual(
            [(k["args"]["device"], k["args"]["grid"][0]) for k in trace.kernels], [(0, 100), (3, 103)]
        )

    @on(lambda machine: machine.name == "composite")
    def test_sub_devices_are_tiles(self):
        trace = self.run_case("tiles")
        self.assertEqual([(k["args"]["device"], k["args"]["tile"]) for k in trace.kernels], [(1, 0), (1, 1)])

    @real
    def test_the_program_reads_what_it_would_untraced(self):
        self.run_case("own_view", kernels=6)

    @real
    def test_transfers(self):
        trace = self.run_case("transfers", kernels=0)
        self.assertEqual(
            [
                (c["name"], c["args"].get("bytes"))
                for c in sorted(trace.commands, key=lambda c: c["args"]["correlation"])
            ],
            [
                ("Memcpy HtoD (Pageable -> Device)", 3 << 20),
                ("Memcpy DtoH (Device -> Pageable)", 64),
                ("Memcpy DtoD (Device -> Device)", 256),
                ("Memset (Device)", 4096),
                ("Memcpy HtoD (Pinned -> Device)", 2 << 20),
                ("Memset (Device)", 8192),
                ("Map", None),
                ("Unmap", None),
            ],
        )
        self.assert_has(trace.calls("clEnqueueCopyBufferRect")[0]["args"], region={"x": 16, "y": 8, "z": 2})
        self.assert_has(
            trace.calls("clEnqueueMapBuffer")[0]["args"],
            map_flags="CL_MAP_READ|CL_MAP_WRITE",
            blocking_map=True,
        )
        report = self.report(trace.path)
        self.assertEqual({row["name"] for row in report["copies"] if row["bytes"] is None}, {"Map", "Unmap"})
        memory = {row["kind"]: (row["peak_bytes"], row["leaked_bytes"]) for row in report["memory"]}
        self.assertEqual(memory, {"device": (20 << 20, 4 << 20), "host": (4 << 20, 0)})

    @real
    def test_shapes(self):
        chosen, flat, small, large = (
            k["args"] for k in self.run_case("shapes", kernels=4, usual_kernels=False).kernels
        )
        self.assertEqual(chosen["grid"][0] * chosen["block"][0], 65536)
        self.assert_has(flat, grid=[4, 6, 1], block=[16, 4, 1])
        self.assertEqual((small["slm_bytes"], large["slm_bytes"]), (1024, 2048))
        self.assertIn(flat["simd"], (16, 32))

    @on_arc
    def test_a_handle_that_is_used_again_has_its_new_name(self):
        self.run_case("reused_handles", kernels=20)

    @on_arc
    def test_calls(self):
        trace = self.run_case("calls", kernels=2)
        self.assert_has(trace.calls("clBuildProgram")[0]["args"], options="-cl-mad-enable", num_devices=1)
        self.assert_has(
            trace.calls("clGetDeviceIDs")[0]["args"], device_type="CL_DEVICE_TYPE_GPU", num_devices=1
        )
        self.assert_has(trace.calls("clCreateCommandQueue")[0]["args"], properties=0)
        self.assert_has(
            trace.calls("clCreateCommandQueueWithProperties")[0]["args"], properties=["0x1093", "0x1"]
        )
        self.assert_has(
            trace.calls("clCreateKernel")[-1]["args"],
            kernel_name="absent",
            errcode_ret="CL_INVALID_KERNEL_NAME",
            result="NULL",
        )
        refused, first, _ = (call["args"] for call in trace.calls("clEnqueueNDRangeKernel"))
        self.assert_has(refused, result="CL_INVALID_KERNEL")
        self.assert_has(first, global_work_size=[64 * 50000], local_work_size=[64])
        earlier, later = (kernel["args"] for kernel in trace.kernels)
        self.assertEqual(later["waited_for"], [earlier["kernel_id"]])
        polls = trace.calls("clGetEventInfo")
        self.assertEqual(sum(poll["args"].get("count", 1) for poll in polls), 1000)
        self.assertLess(len(polls), 100)
        self.assertNotIn("kernel void", trace.path.read_text())

    @real
    def test_callbacks_stay_on_the_drivers_threads(self):
        self.run_case("callbacks", kernels=300)

    @on_arc
    def test_a_flush_runs_no_callbacks(self):
        self.run_case("flushed_callbacks", kernels=400)

    @on_arc
    def test_a_context_is_destroyed_by_its_last_release(self):
        self.run_case("destructor", kernels=1)

    @real
    def test_a_long_wait_holds_up_neither_the_trace_nor_other_threads(self):
        self.run_case("dies_waiting", status=-signal.SIGKILL, cut_off=1, kernels=2, may_lose=["unfinished"])

    @real
    def test_other_calls_that_hold_their_queue_do_not_hold_up_the_trace(self):
        for case in "dies_releasing", "dies_launching":
            with self.subTest(case):
                self.run_case(case, status=-signal.SIGKILL, cut_off=1, kernels=2, may_lose=["unfinished"])

    @real
    def test_threads_share_a_queue(self):
        self.run_case("threads", kernels=200)

    @on_arc
    def test_a_blocking_copy_in_an_exit_handler_is_a_wait(self):
        self.assertEqual(len(self.run_case("exit_handler", kernels=1).commands), 2)

    @on_arc
    def test_a_map_with_nothing_to_copy_ends_within_its_call(self):
        trace = self.run_case("maps", kernels=0)
        calls = {call["args"].get("correlation"): call for call in trace.calls()}
        idle = sorted(trace.commands, key=lambda command: command["args"]["correlation"])[1:]
        late = [c["end_ns"] - calls[c["args"]["correlation"]]["end_ns"] > 100_000 for c in idle]
        self.assertEqual(late, [False] * 4)

    @on_arc
    def test_a_staged_copy_spans_its_parts(self):
        run = self.verify("staged", program=CLIENT, kernels=0)
        parts = [part for part in truth.read_lines(run.folder / "truth") if part["kind"] == "copy"]
        moved = [
            sum(p["amount"] for p in parts if c["start_ns"] - 100_000 < p["start_ns"] < c["end_ns"])
            for c in run.trace.commands
        ]
        # Now and then the start that the driver gives lies behind the first part.
        self.assertEqual([8 << 20 < size <= 16 << 20 for size in moved], [True] * 4, moved)

    @real
    def test_a_command_that_never_ran_has_no_times(self):
        self.run_case("aborted", kernels=1, lost={"driver_error": 1})

    @on_arc
    def test_a_function_from_dlsym(self):
        self.run_case("looked_up", kernels=1)

    @on_arc
    def test_two_loaders_are_both_traced(self):
        run = self.compare("-c", TWO_LOADERS, program=sys.executable)
        run.read_traces(1, 0)
        self.assertEqual(len(run.trace.calls("clGetPlatformIDs")), 3)

    @on_arc
    def test_no_platform(self):
        run = self.compare("calls", program=CLIENT, variables={"OCL_ICD_VENDORS": self.folder}, status=69)
        run.read_traces(1, 0)
        (call,) = run.trace.calls()
        self.assert_has(call["args"], result="CL_PLATFORM_NOT_FOUND_KHR")

    @on_arc
    def test_filters(self):
        variables = {"XPUTRACE_KERNELS": "saxpy", "XPUTRACE_CALLS": "OpenCL,-clSet*"}
        run = self.compare("reused_handles", program=CLIENT, variables=variables)
        run.read_traces(1, 0)
        self.assertEqual([kernel["name"] for kernel in run.trace.kernels], ["saxpy"] * 10)
        self.assertEqual((len(run.trace.calls("clFinish")), run.trace.calls("clSetKernelArg")), (20, []))

    @on_arc
    def test_ranges_stacks_pausing_and_the_log(self):
        variables = {"XPUTRACE_STACKS": "on", "XPUTRACE_LOG": self.folder / "log"}
        run = self.compare("annotated", program=CLIENT, variables=variables)
        run.read_traces(1, 0)
        self.assertEqual([command["args"]["grid"][0] for command in run.trace.commands], [10, 12])
        self.assertEqual([span["name"] for span in run.trace.of("gpu_user_annotation")], ["step"])
        self.assertRegex(run.trace.calls("clEnqueueNDRangeKernel")[0]["args"]["call_site"], r"client[+.]")
        self.assertEqual((self.folder / "log").read_text().count("clEnqueue"), 2)

    @on_arc
    def test_a_summary(self):
        run = self.compare("reused_handles", program=CLIENT, variables={"XPUTRACE_FORMAT": "summary"})
        (path,) = run.folder.glob("xputrace.*")
        kernels = self.report(path)["kernels"]
        self.assertEqual({row["name"]: row["count"] for row in kernels}, {"scale": 10, "saxpy": 10})

    @on_arc
    def test_a_blocking_copy_is_a_wait_in_a_summary_too(self):
        for kind in "json", "summary":
            variables = {"XPUTRACE_FORMAT": kind, "XPUTRACE_STACKS": "on"}
            (path,) = self.compare("batches", program=CLIENT, variables=variables).folder.glob("xputrace.*")
            self.assertEqual(sum(row["after_launch"] for row in self.report(path)["waits"]), 60, kind)

    @real
    def test_the_tracers_events_are_released_after_each_kind_of_wait_and_outside_the_call(self):
        trace = self.run_case("batches", kernels=6000)
        launches = trace.calls("clEnqueueNDRangeKernel")
        starts = [launch["ts"] for launch in launches]
        releases = [e for e in trace.events if e["name"] == "xputrace: releasing its OpenCL events"]
        following = [bisect(starts, release["ts"]) for release in releases]
        self.assertEqual({index % 100 for index in following}, {0})
        self.assertEqual({(index - 1) // 2000 for index in following}, {0, 1, 2})
        for release, index in zip(releases, following):
            self.assertLessEqual(release["ts"] + release["dur"], starts[index])

    def counters(self, **variables):
        variables = {f"XPUTRACE_{name.upper()}": value for name, value in variables.items()}
        trace = self.run_case("long_run", variables=variables | {"XPUTRACE_METRICS_LOCKS": self.folder})
        return trace, [event for event in trace.events if event["ph"] == "C"]

    @real
    def test_sensors(self):
        trace, counters = self.counters(sensors="frequency")
        self.assertEqual(
            {(c["pid"], *c["args"].values()) for c in counters}, {(trace.kernels[0]["pid"], 1000)}
        )
        self.assertEqual([call for call in trace.calls() if call["name"].startswith("ze")], [])

    @on_arc
    def test_metrics_for_each_kernel_are_a_counted_gap(self):
        trace = self.run_case(
            "long_run", variables={"XPUTRACE_METRICS": "ComputeBasic"}, warnings=["--sample"]
        )
        self.assertEqual({kernel["args"]["metric_gap"] for kernel in trace.kernels}, {"unavailable"})

    @unittest.skipUnless(os.environ.get("RIG_METRICS"), "RIG_METRICS is not set")
    @on_arc
    def test_sampled_counters(self):
        with mock.patch.dict(ENVIRONMENT, RIG_METRICS=os.environ["RIG_METRICS"]):
            _, counters = self.counters(sample="ComputeBasic,all")
        groups = [v for c in counters for name, v in c["args"].items() if "THREADGROUP_COUNT" in name]
        self.assertTrue(any(groups))
