"""`report` and `diff` on part of a job."""

import json
import unittest

from traces import BASE_NS, HOST_PID, WORKLOADS, AnalysisTest, by_name, call, host_slice, kernel


def scope(name, start, duration, **fields):
    return host_slice("user_annotation", name, start, duration, **fields)


def launch(name, number, submitted, start, duration, tid=HOST_PID, **args):
    """The work comes first, as it may in a trace."""
    return [
        kernel(name, start, duration, correlation=number, since_submit=start - submitted, **args),
        call("zeCommandListAppendLaunchKernel", submitted, correlation=number, tid=tid),
    ]


def spans(report):
    return [row["span_ns"] for row in report["processes"]]


class Window(AnalysisTest):
    def setUp(self):
        super().setUp()
        copy = kernel("Memcpy HtoD", 1700, 200, category="gpu_memcpy", bytes=2000)
        work = [*launch("a", 1, 1050, 1100, 200, metrics={"GpuTime": 5}), *launch("b", 2, 1150, 1500, 100)]
        self.trace = self.write([call("zeInit", 1000), *work, copy, scope("main", 1000, 1000)])

    def test_slices_count_with_their_part_in_the_window(self):
        report = self.report(self.trace, "--from=200us", "--to=800us")
        (device,) = report["devices"]
        self.assertEqual(spans(report), [600_000])
        self.assertEqual(by_name(report["kernels"], "total_ns"), {"a": 100_000, "b": 100_000})
        self.assertEqual(by_name(report["copies"], "bytes", "gb_per_s"), {"Memcpy HtoD": (1000, 0.01)})
        self.assertEqual(by_name(report["ranges"], "host_ns"), {"main": 600_000})
        self.assertEqual((device["busy_percent"], device["idle_queued_ns"]), (50, 200_000))
        self.assertEqual((report["metrics"], report["calls"], report["excerpt"]), ([], [], True))

    def test_idle_edges_count_and_time_beyond_the_trace_does_not(self):
        trace = self.write([call("zeInit", 0), kernel("k", 400, 100), kernel("k", 900, 100)], "idle.json")
        self.assertEqual(spans(self.report(trace, "--from=100us", "--to=700us")), [600_000])
        self.assertEqual(spans(self.report(trace, "--from=100us", "--to=1h")), [900_000])

    def test_times_count_from_the_earliest_rank_as_in_a_merge(self):
        self.write([call("zeInit", 0), kernel("early", 100, 50)], "job/0.json", rank=0)
        late = [kernel("late", 0, 50), kernel("later", 300, 50)]
        self.write(late, "job/1.json", rank=1, base_ns=str(BASE_NS + 200_000))
        options = "--from=190us", "--to=300us"
        self.merge("job", *options)
        for report in self.report("job", *options), self.report("merged.json"):
            self.assertEqual(by_name(report["kernels"], "total_ns"), {"late": 50_000})

    def test_diff_selects_in_both_runs(self):
        slow_start = self.write([kernel("a", 0, 9000), kernel("b", 10000, 500)], "slow.json")
        fast_start = self.write([kernel("a", 0, 1000), kernel("b", 10000, 500)], "fast.json")
        self.assertEqual(self.xputrace("diff", fast_start, slow_start, "--fail-above=5").returncode, 3)
        self.succeed("diff", fast_start, slow_start, "--fail-above=5", "--from=9.5ms")

    def test_values_as_people_type_them(self):
        clean = self.report(self.trace, "--from=200us", "--ranks=0", "--devices=0", "--range=main")
        typed = "--from", " 0.2 MS ", "--ranks", " 0, ", "--devices", ",0 ", "--range", " MAIN, ,"
        self.assertEqual(self.report(self.trace, *typed), clean)

    def test_what_matches_nothing_or_is_no_value_is_refused(self):
        for options, status, cause in [
            (["--from=1s"], 1, "no event matches"),
            (["--devices=3"], 1, "no event matches"),
            (["--ranks=3"], 1, "no trace is of a rank"),
            (["--range=step"], 1, 'no range is named "step"'),
            (["--from=5"], 2, "is not a time"),
            (["--to=1s", "--from=2s"], 2, "later than"),
            (["--ranks=3-1"], 2, "is not a list"),
            (["--range= ,"], 2, "names between commas"),
        ]:
            for command in ["report"], ["diff", self.trace]:
                with self.subTest(options=options, command=command[0]):
                    done = self.xputrace(*command, self.trace, *options)
                    self.assertEqual((done.returncode, done.stdout), (status, ""))
                    self.assertIn(cause, done.stderr)


class RanksAndDevices(AnalysisTest):
    def test_they_select_as_in_a_merge(self):
        for rank in range(4):
            work = [kernel(f"k{rank}", 10, 5), kernel("second", 10, 100, device=1)]
            self.write([call("zeInit", 0), *work], f"job/{rank}.json", rank=rank, world_size=4)
        self.merge("job")
        for source in "job", "merged.json":
            report = self.report(source, "--ranks=1,3", "--devices=0")
            self.assertEqual(by_name(report["kernels"], "count"), {"k1": 1, "k3": 1})
            self.assertEqual((spans(report), report["missing_ranks"]), ([110_000] * 2, ""))

    def test_a_pipe_can_be_selected_by_rank_but_not_by_time(self):
        text = self.write([kernel("k", 0, 1)]).read_text()
        self.succeed("report", "-", "--ranks=0", "--devices=0", input=text)
        self.assert_fails(self.xputrace("report", "-", "--to=1s", input=text), 1, "save it first")


class Ranges(AnalysisTest):
    def test_the_runs_of_a_range_are_joined_and_last_until_their_work_ends(self):
        events = [call("zeInit", 0)]
        for step in 1, 2:
            at = 1000 * step
            events += [
                *launch("inner", step, at + 10, at + 50, 150, range="layer"),
                scope("layer", at + 5, 20),
            ]
            events += [scope(f"step {step}", at, 100), *launch("between", 10 + step, at + 110, at + 200, 300)]
        report = self.report(self.write([*events, scope("epoch", 500, 5000)]), "--range=Step *")
        self.assertEqual(by_name(report["kernels"], "count", "total_ns"), {"inner": (2, 300_000)})
        self.assertEqual((spans(report), report["devices"][0]["busy_percent"]), ([400_000], 75))
        self.assertEqual(by_name(report["calls"], "count"), {"zeCommandListAppendLaunchKernel": 2})
        self.assertEqual(by_name(report["ranges"], "host_ns")["epoch"], 400_000)

    def test_another_threads_work_counts_unless_it_is_in_a_range_of_its_own(self):
        backward = launch("backward", 1, 10, 20, 5, tid=7)
        loading = [*launch("load", 2, 30, 40, 5, tid=8, range="loader"), scope("loader", 25, 30, tid=8)]
        trace = self.write([*backward, *loading, scope("a, b", 0, 100)])
        self.assertEqual(by_name(self.report(trace, "--range=a, b")["kernels"], "count"), {"backward": 1})

    def test_the_device_time_is_the_ranges_inclusive_time(self):
        for name in "t.json", "t.pftrace":
            trace = self.record(WORKLOADS, "steps", name=name)
            ranges = by_name(self.report(trace)["ranges"], "inclusive_device_ns")
            self.assertGreater(len(ranges), 1)
            for range_name, inclusive in ranges.items():
                report = self.report(trace, "--range", range_name)
                self.assertEqual(
                    sum(row["total_ns"] for row in report["kernels"] + report["copies"]), inclusive
                )

    def test_torch_profilers_work_goes_by_its_launch(self):
        events = [scope("ProfilerStep#1", 0, 100), scope("other", 100, 100)]
        for number, submitted in (1, 10), (2, 110):
            events.append(
                host_slice("xpu_runtime", "urEnqueueKernelLaunch", submitted, 1, correlation=number)
            )
            events.append(kernel(f"k{number}", 140 + 10 * number, 10, correlation=number))
        (self.folder / "torch.json").write_text(json.dumps({"traceEvents": events}))
        report = self.report("torch.json", "--range=profilerstep#*")
        self.assertEqual(by_name(report["kernels"], "total_ns"), {"k1": 10_000})


if __name__ == "__main__":
    unittest.main()
