"""Traces that the last release wrote, with the report that it gave: see released/README.md."""

import gzip
import json
import unittest
from pathlib import Path

import pftrace
from traces import AnalysisTest

RELEASED = Path(__file__).resolve().parent / "released"


class Released(AnalysisTest):
    def setUp(self):
        super().setUp()
        self.expected = json.loads(gzip.decompress((RELEASED / "report.json.gz").read_bytes()))

    def test_the_report_gives_the_same_numbers_also_after_a_merge(self):
        traces = [RELEASED / "demo.json.gz", RELEASED / "steps.json.gz"]
        self.merge(*traces)
        # A percentage has no total, and its mean goes by each run's time.
        ignored = {"metrics": {"total", "mean"}, "processes": {"file"}}
        for report in self.report("--all-metrics", *traces), self.report("--all-metrics", "merged.json"):
            for table, rows in self.expected.items():
                if not isinstance(rows, list) or table == "notes":
                    continue
                keys = sorted(set(rows[0] if rows else []) - ignored.get(table, set()))
                with self.subTest(table):
                    self.assertCountEqual(
                        [[row[key] for key in keys] for row in report[table]],
                        [[row[key] for key in keys] for row in rows],
                    )

    def test_counts_keep_their_totals_and_percentages_lose_them(self):
        def totals(report, metric):
            return {row["name"]: row["total"] for row in report["metrics"] if row["metric"] == metric}

        report = self.report(RELEASED / "demo.json.gz", RELEASED / "steps.json.gz")
        for metric in "GpuTime", "GPGPU_THREADGROUP_COUNT":
            self.assertEqual(totals(report, metric), totals(self.expected, metric))
        self.assertEqual(totals(report, "XVE_ACTIVE"), {"scale": None, "saxpy": None})

    def test_the_native_trace_holds_the_demos_kernels(self):
        slices, _ = pftrace.read(RELEASED / "demo.pftrace")
        self.assertEqual(sum("kernel_id" in s["args"] for s in slices), 32)
        self.assert_imports(RELEASED / "demo.pftrace", len(slices))


if __name__ == "__main__":
    unittest.main()
