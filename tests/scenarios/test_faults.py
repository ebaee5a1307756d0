"""A failing driver or disk leaves the program unharmed, with one message and the right counts."""

import os

import harness
from harness import SCENARIOS, ScenarioTest, once, simulated, simulated_once
from tracefile import Trace

# Calls that the tracer may make and that the scenarios below do not.
OWN_CALLS = [
    "zeCommandListAppendQueryKernelTimestamps",
    "zeCommandListAppendEventReset",
    "zeDeviceGetGlobalTimestamps",
    "zeDeviceGetSubDevices",
    "zeDevicePciGetPropertiesExt",
    "zeEventHostReset",
    "zeEventHostSynchronize",
    "zeEventPoolCreate",
    "zeEventCreate",
    "zeEventQueryKernelTimestamp",
    "zeEventQueryTimestampsExp",
    "zeKernelGetProperties",
    "zeMemAllocHost",
    "zeModuleGetNativeBinary",
]
DRIVER_LOSSES = ["driver_error", "no_clock", "replay_overlap"]


class Driver(ScenarioTest):
    def with_fault(self, fault, *scenario, **options):
        return self.verify(*scenario, variables={"XPUTRACE_SIM_FAULTS": fault}, **options)

    def check_survives(self, function, when, *scenario):
        variables = {"XPUTRACE_SIM_FAULTS": f"{function}=OUT_OF_HOST_MEMORY{when}"}
        run = harness.verify(
            self.machine,
            self.folder,
            [SCENARIOS, *scenario],
            variables=variables,
            may_lose=DRIVER_LOSSES,
            warnings=None,
        )
        with run.blamed():
            barriers = len(run.trace.calls("zeCommandListAppendBarrier"))
            self.assertEqual(run.trace.summary["launched"], len(run.executions) + barriers)
            if run.trace.lost or run.warnings:
                run.check_warnings([function])

    @harness.on(lambda machine: machine.is_simulated and machine.tiles > 1)
    def test_any_of_the_tracers_own_calls_fails(self):
        for function in OWN_CALLS:
            for when in "", "@2":
                for scenario in ["plain", 300], ["many_replays", "queue_in_order"]:
                    with self.subTest(function + when, scenario=scenario):
                        self.check_survives(function, when, *scenario)

    @simulated_once
    def test_the_call_that_forwards_a_signal_fails(self):
        for function in "zeCommandListAppendSignalEvent", "zeCommandListAppendBarrier":
            with self.subTest(function):
                self.check_survives(function, "@3", "recycled_events", "event")
                self.check_survives(function, "@3", "event_use", "reset_on_host", "plain", "in_order")

    @simulated_once
    def test_no_timestamp_can_be_read(self):
        function = "zeEventQueryKernelTimestamp"
        run = self.with_fault(
            f"{function}=UNKNOWN", "plain", 10, kernels=0, lost={"driver_error": 10}, warnings=[function]
        )
        self.assertIn("10 launched, 0 timed", run.reports[0])

    @simulated_once
    def test_a_launch_that_the_driver_refuses_is_not_counted(self):
        # The program exits at once, so its first three kernels may or may not have finished.
        variables = {"XPUTRACE_SIM_FAULTS": "zeCommandListAppendLaunchKernel=OUT_OF_DEVICE_MEMORY@4+"}
        run = self.compare("plain", 10, status=70, variables=variables)
        run.read_traces(1, cut_off=0)
        self.assertEqual(run.trace.summary["launched"], 3)
        self.assertLessEqual(set(run.trace.lost), {"unfinished"})

    @simulated
    def test_bad_timestamps_are_counted_and_never_drawn(self):
        for fault, count in ("zero", 10), ("backward", 10), ("zero@5", 1), ("backward@5", 1):
            with self.subTest(fault):
                run = self.with_fault(
                    f"timestamps={fault}",
                    "plain",
                    10,
                    kernels=10 - count,
                    lost={"bad_timestamp": count},
                    warnings=None,
                )
                self.assertIn("bad_timestamp", run.reports[0])

    @simulated
    def test_device_lost(self):
        """A lost device's clock cannot be read again, and its first reading holds for 5 ms."""
        fault = {"XPUTRACE_SIM_FAULTS": "device_lost=4"}
        expected = {"lost": {"device_lost": 6}, "may_lose": ["no_clock"], "warnings": ["was lost"]}
        run = harness.verify(self.machine, self.folder, [SCENARIOS, "tolerant"], variables=fault, **expected)
        self.assertEqual(len(run.trace.kernels) + run.trace.lost.get("no_clock", 0), 4)
        known_until = run.trace.calls()[0]["start_ns"] + 5_000_000
        self.assertEqual([e for e in run.executions if e.end_ns < known_until and not e.slice], [])

    @simulated_once
    def test_no_memory_for_timing_events(self):
        budget = (16 << 20) + 64  # the program's buffer and its one event
        self.with_fault(
            f"memory={budget}", "tolerant", kernels=0, lost={"driver_error": 10}, warnings=["_MEMORY"]
        )


class Output(ScenarioTest):
    def write_to(self, path, *scenario, **options):
        return self.compare(*scenario, variables={"XPUTRACE_OUTPUT": path}, **options)

    @once
    def test_unwritable_path(self):
        (self.folder / "file").touch()
        run = self.write_to(self.folder / "file/trace.json", "plain", warnings=["file/trace.json"])
        self.assertEqual(len(run.executions), 200)

    @once
    def test_an_existing_file_is_not_overwritten(self):
        (self.folder / "trace.json").write_text("precious")
        self.write_to(self.folder / "trace.json", "plain", 3)
        self.assertEqual((self.folder / "trace.json").read_text(), "precious")
        (other,) = set(self.folder.glob("trace*")) - {self.folder / "trace.json"}
        self.assertEqual(len(Trace(other).kernels), 3)

    @simulated_once
    def test_a_full_disk_leaves_a_trace_that_opens(self):
        run = self.compare("full_disk", 100000, warnings=["cannot write"], logs_truth=False)
        run.read_traces(1, cut_off=1)
        self.assertLess(len(run.trace.kernels), 509)
        self.assertIn(f"509 launched, {len(run.trace.kernels)} timed", run.reports[0])

    @simulated_once
    def test_a_pipe_without_a_reader(self):
        os.mkfifo(self.folder / "pipe")
        self.write_to(self.folder / "pipe", "plain", warnings=["nothing is reading"])

    @simulated_once
    def test_a_stalled_reader(self):
        os.mkfifo(self.folder / "pipe")
        self.addCleanup(os.close, os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK))
        run = self.write_to(self.folder / "pipe", "errno_kept", warnings=["stalled"])
        self.assertIn("1 launched", run.reports[0])
