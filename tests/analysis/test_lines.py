"""What the report makes of --stacks: the rankings of call sites, the findings' lines and the flame graph."""

import html
import random
import re
import unittest
from collections import Counter

from test_page import MARKUP, PageTest
from traces import DEMO, AnalysisTest, by_name, call, kernel

LAUNCH, WAIT = "zeCommandListAppendLaunchKernel", "zeEventHostSynchronize"
GRAPH_WIDTH, ROW = 1060, 20


class Rankings(AnalysisTest):
    def test_waits_and_blocking_copies_are_ranked_by_their_time(self):
        events = [
            call(LAUNCH, 0, 900, correlation=1, call_site="launch"),
            call(WAIT, 1000, 10, call_site="often"),
            call(WAIT, 1100, 20, call_site="often"),
            call("clEnqueueReadBuffer", 1200, 70, blocking_read=True, correlation=2, call_site="get"),
            call("clEnqueueReadBuffer", 1300, 500, blocking_read=False, correlation=3, call_site="later"),
        ]
        rows = by_name(
            self.report(self.write(events))["waits"], "total_ns", "count", "after_launch", "percent"
        )
        self.assertEqual(list(rows.items()), [("get", (70000, 1, 0, 70)), ("often", (30000, 2, 1, 30))])

    def test_memory_at_the_peak_is_what_a_replay_of_the_calls_finds(self):
        choose, events, expected = random.Random(17), [], Counter()
        for kind, more in ("device", {}), ("host", {"host_desc": {}}):
            live, at_peak = {}, {}
            for _ in range(400):
                at = 10 * len(events) + 10
                if live and choose.random() < 0.5:
                    address = choose.choice(list(live))
                    del live[address]
                    events.append(call("zeMemFree", at, ptr=hex(address)))
                    continue
                site, size = live[at] = f"line {choose.randrange(6)}", choose.randrange(1, 999)
                name = "zeMemAlloc" + kind.title()
                events.append(call(name, at, size=size, pptr=hex(at), call_site=site, **more))
                at_peak = max(at_peak, dict(live), key=lambda held: sum(size for _, size in held.values()))
            self.assertNotEqual(at_peak, live)
            for site, size in at_peak.values():
                expected[site, kind] += 2 * size
        for rank in range(2):
            self.write(events, f"job/{rank}.json", rank=rank)
        rows = self.report(self.folder / "job")["peak_memory"]
        self.assertEqual({(row["name"], row["kind"]): row["bytes"] for row in rows}, expected)
        self.assertEqual([row["bytes"] for row in rows], sorted(expected.values(), reverse=True))
        self.assertAlmostEqual(sum(row["percent"] for row in rows), 200, places=1)


class Findings(PageTest):
    def finding(self, name, host_us, words):
        events = []
        for step in range(60):
            at = step * (host_us + 40)
            events += [
                call(LAUNCH, at, 5, correlation=step + 1, call_site="step (train.py:7)"),
                kernel("scale", at + 10, 20, correlation=step + 1),
                call(WAIT, at + 6, 30, call_site="log (train.py:9)"),
            ]
        path = self.write(events)
        (finding,) = [row for row in self.report(path)["findings"] if row["id"] == name]
        for text in self.output("report", path), self.page(path).text, str(finding):
            self.assertIn(words, " ".join(text.split()))
        return finding

    def test_host_work_lies_between_two_lines(self):
        words = "runs after log (train.py:9) and before step (train.py:7)"
        self.assertEqual(self.finding("host_bound", 500, words)["site"], "step (train.py:7)")

    def test_a_wait_after_each_launch_names_the_waits_line(self):
        finding = self.finding("wait_after_launch", 10, "at log (train.py:9)")
        self.assertEqual(finding["site"], "log (train.py:9)")


class FlameGraph(PageTest):
    def trace(self, *stacks):
        """Each is the work's microseconds, the call site's index, and the frames."""
        events, at = [], 0
        for number, (length, site, *frames) in enumerate(stacks, 1):
            pair = [
                call(LAUNCH, at, correlation=number, stack=frames, call_site=frames[site]),
                kernel("k", at + 1, length, correlation=number),
            ]
            events += pair[:: 1 if number % 2 else -1]
            at += length + 1
        return self.write(events)

    def boxes(self, path):
        """Each box's row, frame, and its left and right edges in percent."""
        pattern = r'<title>([^\n]*)\n[^<]*</title><rect x="(.*?)" y="(.*?)" width="(.*?)"'
        return [
            (int(y) // ROW, html.unescape(name))
            + tuple(round(100 * edge / GRAPH_WIDTH) for edge in (float(x), float(x) + float(width) + 1))
            for name, x, y, width in re.findall(pattern, self.page(path).section("flame").source)
        ]

    def test_native_stacks_join_by_function_in_a_trace_and_in_its_summary(self):
        start = ["libc.so.6+0x29", "__libc_start_main (libc.so.6+0x2a)", "_start (app+0x1)"]
        path = self.trace(
            (10, 0, "main (app+0x10)", *start),
            (20, 0, "app+0x99", "main (app+0x20)", *start),
            (30, 1, "urEnqueue (libur.so+0x1)", "operator+(A) (app+0x50)", "main (app+0x30)", *start),
            (40, 0, "operator+(A) (app+0x60)", "main (app+0x40)", *start),
        )
        self.succeed("export", path, "--output", "t.summary")
        for source in path, "t.summary":
            self.assertEqual(
                self.boxes(source),
                [
                    (0, "all", 0, 100),
                    (1, "main (app)", 0, 100),
                    (2, "operator+(A) (app)", 0, 70),
                    (2, "app", 70, 90),
                ],
            )

    def test_python_keeps_its_lines_and_text_stays_text(self):
        odd = MARKUP + " (a+0x1.py:3)"
        path = self.trace(
            (75, 2, "at::add (libtorch.so+0x1)", odd, "step (t.py:4)"), (25, 0, "two\nlines (t.py:5)")
        )
        self.assertEqual(
            self.boxes(path)[1:],
            [(1, "step (t.py:4)", 0, 75), (1, "two lines (t.py:5)", 75, 100), (2, odd, 0, 75)],
        )

    def test_very_many_stacks_keep_their_total_and_a_small_page(self):
        many = [(1, 0, f"f{number} (t.py:1)") for number in range(12500)]
        self.assertEqual(self.boxes(self.trace(*many)), [(0, "all", 0, 100), (1, "(other)", 0, 20)])
        deep = [(1, 0, *(f"{'f' * 200}{n} (t.py:{line})" for line in range(128))) for n in range(100)]
        path = self.trace(*deep)
        self.assertLess(len(self.boxes(path)), 2600)
        self.assertIn("deepest frames are left out", self.page(path).text)

    def test_a_recorded_program_has_one_only_with_stacks(self):
        self.assertNotIn("flame", self.page(self.record(DEMO)).ids)
        section = self.page(self.record(DEMO, name="t.pftrace", options=["--stacks"])).section("flame")
        self.assertIn("main (xputrace-demo)", section.text)
        self.assertNotIn("Python", section.text)
        self.assertIn("which is 100% of all", section.text)


if __name__ == "__main__":
    unittest.main()
