"""Python's frames in the stacks. XT_PYTHONS is a folder of conda environments, each named by its version."""

import functools
import json
import os
import re
import sys
import unittest
from pathlib import Path

from api_support import SOURCES, ApiTest
from harness import on, simulated_once
from machines import SANITIZER

ENVIRONMENTS = Path(os.environ.get("XT_PYTHONS", "/nonexistent"))
KNOWN = sorted(ENVIRONMENTS.glob("3.1[0-4]/bin/python")) + [sys.executable] * (
    (3, 10) <= sys.version_info < (3, 15)
)
STACKS = {"XPUTRACE_STACKS": "on", "PYTHONDONTWRITEBYTECODE": 1, "PYTHONWARNINGS": "ignore"}
PYOPENCL = """import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
source = "kernel void scale(global float *y) { y[get_global_id(0)] *= 2; }"
scale = cl.Program(context, source).build(cache_dir=False).scale
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 1 << 20)
def step(groups):
    scale(queue, (64 * groups,), (64,), buffer)
step(10)
scale(queue, (64 * 20,), (64,), buffer)
queue.finish()
"""


def in_python(stack):
    return [frame for frame in stack if re.search(r":\d+\)$", frame)]


def with_each_python(test):
    @unittest.skipIf("tsan" in SANITIZER, "the interpreter is not built for ThreadSanitizer")
    @on(lambda machine: machine.name in ("sim-pvc", "bmg"))
    @functools.wraps(test)
    def run(self):
        for self.python in KNOWN:
            with self.subTest(python=self.python):
                test(self)

    return run


class Frames(ApiTest):
    def calls(self, case, traces=1, **options):
        """The arguments of each allocation, with `expected` for the stack that Python saw."""
        run = self.compare(SOURCES / "frames.py", case, program=self.python, variables=STACKS, **options)
        run.read_traces(traces, cut_off=0)
        noted = run.folder / "expected"
        expected = dict(map(json.loads, noted.read_text().splitlines())) if noted.exists() else {}
        calls = [call["args"] for trace in run.traces for call in trace.calls("zeMemAllocHost")]
        return [call | {"expected": expected.get(call["size"])} for call in calls]

    def check_as_python_saw(self, calls, count):
        self.assertEqual(len(calls), count)
        for call in calls:
            self.assertEqual(in_python(call["stack"]), call["expected"])
            self.assertEqual(call["call_site"], call["expected"][0])

    @with_each_python
    def test_generators_coroutines_threads_and_code_made_at_run_time(self):
        self.check_as_python_saw(self.calls("kinds"), 69)

    @with_each_python
    def test_the_call_site_is_outside_the_standard_library(self):
        (call,) = self.calls("in_library")
        self.assertIn("(contextlib.py:", in_python(call["stack"])[0])
        self.assertRegex(call["call_site"], r"^in_library \(frames.py:\d+\)$")

    @with_each_python
    def test_native_frames_keep_their_places(self):
        (call,) = self.calls("through_native_code")
        names = [frame.split()[0] for frame in call["stack"]]
        wanted = ["allocate", "<lambda>", "qsort_r", "through_native_code", "<module>"]
        self.assertEqual([name for name in names if name in wanted], wanted)
        self.assertNotIn("_PyEval_EvalFrameDefault", names)

    @with_each_python
    def test_a_deep_stack_is_cut(self):
        (call,) = self.calls("deep")
        self.assertEqual((len(call["stack"]), call["stack"][-1]), (129, "..."))
        self.assertEqual(in_python(call["stack"])[:100], call["expected"][:100])

    @simulated_once
    @unittest.skipIf(SANITIZER, "a sanitizer's runtime does not survive a fork among threads")
    def test_a_forked_worker(self):
        for self.python in KNOWN:
            self.check_as_python_saw(self.calls("forked", traces=2), 2)

    @simulated_once
    @unittest.skipUnless((ENVIRONMENTS / "3.14t").exists() and not SANITIZER, "needs XT_PYTHONS")
    def test_an_unknown_build_gets_native_frames_and_one_message(self):
        self.python = ENVIRONMENTS / "3.14t/bin/python"
        (call,) = self.calls("through_native_code", warnings=["native frames only"])
        self.assertEqual(in_python(call["stack"]), [])
        self.assertTrue(any(frame.startswith("qsort_r") for frame in call["stack"]))

    @on(lambda machine: machine.name == "bmg")
    @unittest.skipUnless((ENVIRONMENTS / "3.12").exists(), "needs XT_PYTHONS")
    def test_pyopencl(self):
        script = self.folder / "train.py"
        script.write_text(PYOPENCL)
        variables = STACKS | {"PYOPENCL_NO_CACHE": 1}
        trace = self.verify(
            script, program=ENVIRONMENTS / "3.12/bin/python", variables=variables, kernels=2
        ).trace
        sites = [trace.sources[kernel["bind_id"]]["args"]["call_site"] for kernel in trace.kernels]
        self.assertEqual(sites, ["step (train.py:8)", "<module> (train.py:10)"])
        report = self.report(trace.path)
        self.assertEqual([row["name"] for row in report["call_sites"][:2]], sites[::-1])
        self.assertEqual(report["peak_memory"][0]["name"], "<module> (train.py:6)")
        self.assertIn("<module> (train.py:11)", [row["name"] for row in report["waits"]])
