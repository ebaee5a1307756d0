"""The ITT collector. With XT_ITT_PREFIX naming an installation of ittapi, also through Intel's own client."""

import os
import unittest
from collections import Counter

from api_support import SOURCES, XPUTRACE, ApiTest, marks, names, ranges_by_size
from harness import everywhere, once
from machines import TRACER

VARIABLE = "INTEL_LIBITTNOTIFY64"
PREFIX = os.environ.get("XT_ITT_PREFIX")


class StandInClient(ApiTest):
    client = ()

    def compare(self, *arguments, **options):
        return super().compare(*arguments, after=self.client, **options)

    def verify(self, *arguments, **options):
        return super().verify(*arguments, after=self.client, **options)

    @everywhere
    def test_totals_in_nested_tasks_exclude_waits_and_count_each_kernel_once(self):
        run = self.verify("itt_tasks", kernels=8)
        self.check_ranges(run.trace)
        totals, truths = Counter(), Counter()
        for execution in run.executions:
            truths["matmul" if execution.size >= 3000 else "aten::linear"] += (
                execution.end_ns - execution.start_ns
            )
        for kernel in run.trace.kernels:
            totals[kernel["args"]["range"]] += kernel["end_ns"] - kernel["start_ns"]
        self.assertEqual(set(totals), set(truths))
        for name, total in totals.items():
            self.assertAlmostEqual(total, truths[name], delta=800 + 3e-4 * total)
        self.assertEqual(names(run.trace.of("user_annotation")), ["model", *["aten::linear", "matmul"] * 4])
        self.assertEqual(marks(run.trace), ["submitted"])

    @once
    def test_events_that_overlap_are_cut_so_that_they_nest(self):
        trace = self.verify("itt_overlaps", kernels=5).trace
        send = "a longer name: send"
        self.check_ranges(trace)
        self.assertEqual(names(trace.of("user_annotation")), ["reduce", send, "task", send, "task"])
        self.assertEqual(ranges_by_size(trace), {10: "reduce", 11: "task", 12: "task", 13: send, 14: None})

    @once
    def test_pause_and_resume(self):
        run = self.verify_part("itt_pause", sizes=[10, 12])
        self.assertEqual(ranges_by_size(run.trace), {10: None, 12: "task 0x1234"})

    @once
    def test_oneccls_level_is_the_users_alone(self):
        for variables, level in ({}, ""), ({"CCL_ITT_LEVEL": 0}, "0"), ({"CCL_ITT_LEVEL": 1}, "1"):
            self.assertEqual(self.compare("itt_pause", variables=variables).facts[0]["level"], level)

    @once
    def test_a_task_to_capture(self):
        self.verify_part("itt_tasks", variables={"XPUTRACE_CAPTURE_RANGE": "matmul"}, sizes=range(3000, 3004))

    @once
    def test_it_can_be_turned_off(self):
        launcher = [XPUTRACE, "run", "--itt=off", "--"]
        self.verify("itt_pause", launcher=launcher, kernels=4)
        self.assertEqual(self.verify("itt_tasks", launcher=launcher).trace.of("user_annotation"), [])

    @once
    def test_the_users_collector_is_told_the_same_and_each_range_is_recorded_once(self):
        for style in "-DNEW_STYLE", "-DOLD_STYLE":
            collector = self.build_library("other.so", style, SOURCES / "other_collector.c")
            variables = {VARIABLE: collector, "INTEL_ITTNOTIFY_GROUPS": "all"}
            with self.subTest(style):
                run = self.verify("itt_tasks", variables=variables, launcher=[XPUTRACE, "run", "--"] * 2)
                self.assertEqual(run.stdout.count(b"begin matmul in dnnl\n"), 4)
                self.assertEqual(len(run.trace.of("user_annotation")), 9)
                self.assertIn(b"start 6114\n", self.verify("itt_overlaps", variables=variables).stdout)
                self.assertIn(
                    b"pause\n", self.verify_part("itt_pause", variables=variables, sizes=[10, 12]).stdout
                )

    @once
    def test_a_variable_that_names_nothing_or_the_tracer(self):
        for path, warnings in ("/absent.so", ["cannot load the ITT collector"]), ("", []), (TRACER, []):
            trace = self.verify("itt_tasks", variables={VARIABLE: path}, warnings=warnings).trace
            self.assertEqual(len(trace.of("user_annotation")), 9)

    @once
    def test_names_take_bounded_memory(self):
        trace = self.verify("itt_many_names", warnings=["ITT names fill 32 MB"]).trace
        self.assertEqual(ranges_by_size(trace), {10: "(too many ITT names)"})

    @once
    def test_without_level_zero_there_is_no_thread_file_or_variable(self):
        run = self.compare("itt_without_level_zero", variables={"XPUTRACE_SYCL": "on"})
        self.assertEqual(list(run.folder.iterdir()), [])
        self.assertRegex(run.stdout, rb"^\d+\n$")


@unittest.skipUnless(PREFIX, "needs XT_ITT_PREFIX")
class IntelsClient(StandInClient):
    def setUp(self):
        super().setUp()
        real = ["-DREAL_ITT", f"-I{PREFIX}/include", SOURCES / "annotator.c", f"{PREFIX}/lib/libittnotify.a"]
        self.client = [self.build_library("annotator.so", *real)]
