"""Runs workload.c under the tracer, on the simulated driver or the real one, and reads what comes of it."""

import os
import subprocess
import unittest
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path

import truth
from machines import TRACER, Machine
from support import BUILD, TIMEOUT, XPUTRACE, CommandTest, environment
from tracefile import Trace

DATA = Path(__file__).resolve().parent / "data"
PROGRAMS = BUILD / "tests/metrics"
WORKLOAD = [str(PROGRAMS / "workload"), "steps"]
SIMULATOR = BUILD / "libxputrace-sim.so"
GROUP_SIZE = 64
HIERARCHY = "ZE_FLAT_DEVICE_HIERARCHY"
with_counters = unittest.skipUnless(os.environ.get("RIG_METRICS"), "RIG_METRICS is not set")


def on_each(devices, steps):
    """The steps for each device in turn. They may use {n}, its index, and {groups}, which is its own."""
    return " ".join(f"device {n} " + steps.format(n=n, groups=100 + n) for n in devices)


def frequency_of(tile_number):
    return 1000 + 10 * tile_number


class MetricTrace(Trace):
    def __init__(self, path, messages, stdout):
        super().__init__(path)
        self.stdout = stdout
        self.report = messages[-1]
        self.warnings = messages[:-1]
        self.launches = [kernel["args"] | {"name": kernel["name"]} for kernel in self.kernels]
        self.stalls = [e["args"] | {"name": e["name"]} for e in self.events if e.get("cat") == "gpu_stall"]
        self.device_of = {
            e["pid"]: e["args"]["device"] for e in self.events if e["name"] == "xputrace_device"
        }
        self.tracks = defaultdict(list)
        for event in sorted((e for e in self.events if e["ph"] == "C"), key=lambda e: e["ts"]):
            for key, value in event["args"].items():
                at_ns = int(self.header["base_ns"]) + int(event["ts"] * 1000)
                number = float(value) if isinstance(value, Decimal) else value
                self.tracks[self.device_of[event["pid"]], f"{event['name']} {key}"].append((at_ns, number))

    def values(self, device, track):
        return [value for _, value in self.tracks.get((device, track), [])]

    @property
    def outcomes(self):
        return Counter(launch.get("metric_gap") or launch.get("metric_group") for launch in self.launches)


class MetricTest(CommandTest):
    def start(self, steps, preset="pvc16", env=None, faults="", program=WORKLOAD, **settings):
        """Settings are named as their variables are, in lower case and without XPUTRACE_."""
        settings = {"sim": preset, "sim_faults": faults} | settings
        return self.start_on(Machine("sim"), steps, env, program, settings)

    def start_on(self, machine, steps, env, program, settings):
        self.runs = getattr(self, "runs", 0) + 1
        path = self.folder / f"trace{self.runs}.json"
        variables = {
            "ASAN_OPTIONS": "detect_leaks=0",
            "TSAN_OPTIONS": "report_thread_leaks=0:atexit_sleep_ms=0:" + os.environ.get("TSAN_OPTIONS", ""),
            "XPUTRACE_OUTPUT": path,
            **{f"XPUTRACE_{name.upper()}": value for name, value in settings.items()},
            **(env or {}),
        }
        launcher = machine.command([TRACER], variables, machine.in_rig and path.with_suffix(".truth"))
        process = subprocess.Popen(
            launcher + program + (steps.split() if isinstance(steps, str) else steps),
            env=environment(),
            cwd=self.folder,
            text=True,
            **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
        )
        process.trace_path, process.machine = path, machine
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def hold(self, steps, **options):
        """Starts the steps, and returns once they have run. The process lives on until it is finished."""
        process = self.start(f"{steps} hold", **options)
        while (line := process.stdout.readline()) != "holding\n":
            self.assertTrue(line, "the workload has ended")
        return process

    def finish(self, process, warnings=()):
        """Whatever becomes of the metrics, the program succeeds and its timeline is whole."""
        stdout, stderr = process.communicate(timeout=TIMEOUT)
        self.assertEqual(process.returncode, 0, stderr)
        trace = MetricTrace(process.trace_path, stderr.splitlines(), stdout)
        trace.check()
        self.assertEqual(trace.lost, {})
        if warnings is not None:
            self.assertEqual(len(trace.warnings), len(warnings), stderr)
            for warning, cause in zip(trace.warnings, warnings):
                self.assertRegex(warning, cause)
        notes = [f"xputrace: {note['text']}" for note in trace.named("xputrace_note")]
        self.assertEqual(notes, trace.warnings)
        gaps = Counter(launch["metric_gap"] for launch in trace.launches if "metric_gap" in launch)
        counts = trace.summary.get("metrics", {"measured": 0, "gaps": {}})
        self.assertEqual(counts["gaps"], gaps)
        self.assertEqual(counts["measured"], sum("metrics" in launch for launch in trace.launches))
        return trace

    def trace(self, steps, warnings=(), **options):
        return self.finish(self.start(steps, **options), warnings)

    def assert_own_values(self, launch, tile_number):
        """The simulator's formulas for one launch of ComputeBasic on one tile."""
        groups, metrics = launch["grid"][0], launch["metrics"]
        self.assertEqual(
            [metrics[name] for name in ("GPGPU_THREADGROUP_COUNT", "GpuTime", "AvgGpuCoreFrequencyMHz")],
            [groups, 1000 * groups, frequency_of(tile_number)],
        )


def stub_gpu(model, cards, env):
    variables = {"STUBGPU_MODEL": model, "STUBGPU_CARDS": cards} | (env or {})
    return Machine(model, variables, tiles=2 if model == "pvc" else 1, in_rig=True)


class RealMetricTest(MetricTest):
    """Runs on Intel's driver in tests/rig. `env` takes the STUBGPU_ variables of its README."""

    def start(self, steps, model="bmg", cards=1, env=None, program=WORKLOAD, **settings):
        settings = {"clock": "monotonic_raw", "metrics_locks": self.folder} | settings
        return self.start_on(stub_gpu(model, cards, env), steps, env, program, settings)

    def finish(self, process, warnings=()):
        """Each kernel also has its true times. `trace.executions` are those that the stub GPU ran."""
        trace = super().finish(process, warnings)
        trace.executions = truth.read_executions(process.trace_path.with_suffix(".truth"), process.machine)
        truth.match(trace, trace.executions, process.machine)
        return trace

    def xputrace(self, *arguments, model="bmg", cards=1, env=None, **options):
        first, *launcher = stub_gpu(model, cards, env).command([], {}, None)
        return super().xputrace(*launcher, XPUTRACE, *arguments, executable=first, **options)
