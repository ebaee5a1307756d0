"""`xputrace diff`"""

import json
import random
import unittest

from traces import WORKLOADS, AnalysisTest, as_text, by_name, call, header, kernel, summary


def runs(name, durations, **args):
    return [kernel(name, 10000 * i, round(duration, 3), **args) for i, duration in enumerate(durations)]


class Diff(AnalysisTest):
    def diff(self, before, after, *options, status=0):
        done = self.xputrace(
            "diff", "--json", self.write(before, "a.json"), self.write(after, "b.json"), *options
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return json.loads(done.stdout)

    def test_verdicts_with_the_largest_change_first(self):
        diff = self.diff(
            runs("up", [100] * 9) + runs("down", [500] * 9) + runs("level", [9000] * 9) + runs("old", [5]),
            runs("up", [150] * 9) + runs("down", [100] * 9) + runs("level", [9100] * 9) + runs("new", [7]),
        )
        self.assertEqual(
            list(by_name(diff["kernels"], "verdict").items()),
            [("down", "faster"), ("up", "slower"), ("new", "added"), ("old", "removed"), ("level", "same")],
        )
        self.assertEqual(by_name(diff["kernels"], "change_percent")["up"], 50)

    def test_scatter_is_not_a_change_but_a_shift_is(self):
        rng = random.Random(3)

        def scattered(mean):
            return runs("k", [mean * rng.uniform(0.4, 1.6) for _ in range(50)])

        for _ in range(10):
            self.diff(scattered(100), scattered(100), "--fail-above=1")
        self.diff(scattered(100), scattered(160), "--fail-above=1", status=3)

    def test_a_mix_of_shapes_does_not_hide_a_change(self):
        def shapes(factor):
            return runs("k", [factor * 10] * 5, grid=[1, 1, 1]) + runs(
                "k", [factor * 1000] * 5, grid=[99, 1, 1]
            )

        self.assertEqual(self.diff(shapes(1), shapes(1.1))["kernels"][0]["verdict"], "slower")

    def test_the_threshold(self):
        before, after = runs("k", [100] * 9), runs("k", [108] * 9)
        self.assertEqual(self.diff(before, after, "--fail-above", "10%")["failures"], [])
        self.assertIn(
            "k went from 900 us to 972 us",
            self.diff(before, after, "--fail-above", "5", status=3)["failures"][1],
        )
        self.diff(before, after, "--fail-above=5", "--noise=9")
        self.diff(after, before, "--fail-above=0")

    def test_a_renamed_or_negligible_kernel_does_not_fail(self):
        self.diff(
            runs("a", [900] * 9) + runs("tiny", [2]),
            runs("b", [900] * 9) + runs("tiny", [8]),
            "--fail-above=5",
        )

    def test_calls_fail_only_on_request(self):
        before, after = ([call("zeModuleCreate", 0, us), kernel("k", 9000, 5)] for us in (5000, 9000))
        self.assertEqual(self.diff(before, after, "--fail-above=5")["calls"][0]["verdict"], "slower")
        self.diff(before, after, "--fail-above=5", "--fail-on-calls", status=3)

    def test_the_same_kernels_with_a_slower_host_fail(self):
        quick, slow = ([kernel("k", period * i, 500) for i in range(10)] for period in (1000, 6500))
        (failure,) = self.diff(quick, slow, "--fail-above=5", status=3)["failures"]
        self.assertIn("The elapsed time went from 9.50 ms to 59.0 ms", failure)
        self.diff(quick, slow, "--fail-above=5", "--ignore-elapsed")
        self.diff(slow, quick, "--fail-above=5")
        self.diff(slow, [kernel("k", 6900 * i, 500) for i in range(10)], "--fail-above=5")

    def test_a_run_without_kernels_fails(self):
        kernels, calls = runs("k", [100]), [call("zeInit", 0)]
        copies = runs("c", [100], category="gpu_memcpy")
        for before, after in (kernels, calls), (calls, calls), (kernels + copies, copies):
            self.assertIn("no kernels", self.diff(before, after, "--fail-above=5", status=3)["failures"][0])
        self.diff(copies, copies, "--fail-above=5")

    def test_a_slowdown_behind_many_names_or_shapes_fails(self):
        names = [kernel(f"k{i}", i, 1) for i in range(10050)]
        shapes = [kernel("late", i, 1, grid=[i + 2, 1, 1]) for i in range(10050)]
        for many in names, shapes:
            before, after = ([*many, kernel("late", 0, us, grid=[1, 1, 1])] for us in (9000, 24300))
            failures = self.diff(before, after, "--fail-above=5", "--ignore-elapsed", status=3)["failures"]
            self.assertIn("late went from", failures[-1])

    def test_more_shapes_than_it_can_compare_fail(self):
        many = [kernel("k", i, 1, grid=[i + 1, 1, 1]) for i in range(100001)]
        (failure,) = self.diff(runs("k", [200000]), many, "--fail-above=5", status=3)["failures"]
        self.assertIn("too many names or shapes", failure)

    def test_real_runs(self):
        first, same, slower = (
            self.record(WORKLOADS, "launches", "20", groups, "20", name=f"{i}.json")
            for i, groups in enumerate(["100", "100", "120"])
        )
        self.assertIn("Passed", self.output("diff", first, same, "--fail-above=5", "--ignore-elapsed"))
        done = self.xputrace("diff", first, slower, "--fail-above=5")
        self.assertEqual(done.returncode, 3)
        self.assertRegex(done.stdout, r"(?s)scale +slower +\+20\.0%.*Failed: scale")

    def test_a_crashed_run_does_not_pass_as_fast(self):
        good, crashed = (
            self.record(WORKLOADS, "launches", "9", "2", "9"),
            self.record(WORKLOADS, "crash", name="c.json", status=-9),
        )
        done = self.xputrace("diff", good, crashed, "--fail-above=5")
        self.assertEqual(done.returncode, 3)
        self.assertIn("incomplete", done.stdout)

    def test_an_excerpt_does_not_pass_as_faster_than_a_whole_run(self):
        whole = self.record(WORKLOADS, "launches", "9", "2", "9")
        filtered = self.record(
            WORKLOADS, "launches", "9", "2", "9", name="f.json", options=["--calls=-zeMemFree"]
        )
        paused = self.folder / "p.json"
        paused.write_text(as_text([header(), kernel("k", 0, 1), summary(paused=True)]))
        for excerpt in filtered, paused:
            for before, after, status, key, text in [
                (whole, excerpt, 3, "failures", "Only the second run's trace is an excerpt"),
                (excerpt, excerpt, 0, "notes", "Both traces are excerpts"),
            ]:
                done = self.xputrace("diff", "--json", before, after, "--fail-above=5")
                self.assertEqual(done.returncode, status, done.stdout)
                self.assertIn(text, " ".join(json.loads(done.stdout)[key]))
            self.assertIn("Only the second run's trace is an excerpt", self.output("diff", whole, excerpt))
            self.assertIn("Only the first run's trace is an excerpt", self.output("diff", excerpt, whole))

    def test_two_ranks_of_a_job_are_complete_but_half_a_job_is_not(self):
        ranks = [self.write(runs("k", [100]), f"{rank}/t.json", rank=rank, world_size=2) for rank in range(2)]
        self.assertIn("Passed", self.output("diff", *ranks, "--fail-above=5"))
        self.assertEqual(self.xputrace("diff", "0", "1", "--fail-above=5").returncode, 3)

    def test_some_ranks_do_not_pass_as_faster_than_all(self):
        for rank in range(2):
            self.write(runs("k", [100]), f"job/{rank}.json", rank=rank, world_size=2)
        for ranks, status in ("0", 3), ("0-1", 0):
            self.xputrace("merge", "job", f"--ranks={ranks}", f"--output={ranks}.json")
            done = self.xputrace("diff", "job", f"{ranks}.json", "--fail-above=5")
            self.assertEqual(done.returncode, status, done.stdout)
            self.assertEqual("is an excerpt" in done.stdout, status == 3)

    def test_usage_errors(self):
        self.assert_fails(self.xputrace("diff", "a"), 2, "name two")
        self.assert_fails(self.xputrace("diff", "a", "b", "--fail-above=2,5"), 2, '"2,5"')


if __name__ == "__main__":
    unittest.main()
