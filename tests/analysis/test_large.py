"""Ten million polls and a million launches: https://github.com/google/perfetto/issues/3537"""

import json
import os
import subprocess
import tempfile
import unittest
from decimal import Decimal

from machines import SANITIZER
from support import XPUTRACE, environment
from traces import WORKLOADS, AnalysisTest, by_name, load, of

POLLS, LAUNCHES = 10**7, 10**6
MEMORY_LIMIT_KB = 200 << 10


@unittest.skipIf(SANITIZER, "a sanitizer multiplies memory and time")
class Large(AnalysisTest):
    def bounded(self, *arguments, **variables):
        """The stdout and stderr of a run that must succeed in bounded memory, its children included."""
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
            process = subprocess.Popen(
                [XPUTRACE, *arguments], cwd=self.folder, env=environment(**variables), stdout=out, stderr=err
            )
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = status
            out.seek(0)
            err.seek(0)
            self.assertEqual(status, 0)
            self.assertLess(usage.ru_maxrss, MEMORY_LIMIT_KB)
            return out.read(), err.read()

    def test_a_trace_too_big_for_the_browser_is_reported_flagged_and_cut(self):
        _, said = self.bounded(
            "run",
            "--simulate",
            "--output=big.json",
            "--",
            WORKLOADS,
            "polls",
            str(POLLS),
            str(LAUNCHES),
            XPUTRACE_SIM_INLINE="1",
        )
        self.assertIn("skipped the summary", said)

        report = json.loads(self.bounded("report", "--json", "big.json")[0])
        self.assertEqual(by_name(report["calls"], "count")["zeEventQueryStatus"], POLLS)
        self.assertEqual(sum(row["count"] for row in report["kernels"]), LAUNCHES)
        self.assertLess(report["events"], 2 * LAUNCHES + POLLS // 100)
        self.assertIn("too big for Perfetto", report["notes"][-1])
        self.assertIn("too big for Perfetto", self.bounded("merge", "big.json", "--output", os.devnull)[1])

        start = report["processes"][0]["span_ns"] // 1000 - 200000
        _, said = self.bounded(
            "merge", "big.json", f"--from={start}us", f"--to={start + 100000}us", "--output=cut.json"
        )
        self.assertNotIn("too big", said)
        events = load(self.folder / "cut.json")
        self.assert_imports(self.folder / "cut.json", sum(event["ph"] == "X" for event in events))
        kept = {
            event["args"]["correlation"]: event["ts"]
            for event in of(events, "xpu_driver")
            if "flow_out" in event
        }
        self.assertTrue(0 < len(kept) < LAUNCHES / 2)
        with open(self.folder / "big.json") as whole:
            needle = f'"bind_id":{min(kept)},"flow_out"'
            original = json.loads(
                next(line for line in whole if needle in line).rstrip(",\n"), parse_float=Decimal
            )
        self.assertEqual(kept[min(kept)], original["ts"])
        self.assertEqual({int(time * 1000) % 2 for time in kept.values()}, {0, 1})


if __name__ == "__main__":
    unittest.main()
