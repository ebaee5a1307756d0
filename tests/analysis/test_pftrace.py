"""Every command reads Perfetto's native format, and gives the numbers that it gives for JSON."""

import gzip
import json
import unittest
from pathlib import Path

import pftrace
from traces import DEMO, WORKLOADS, AnalysisTest, by_name, call, kernel, named, of

RELEASED = Path(__file__).resolve().parent / "released"
# The last is rounded from a sum that depends on the order of the events.
IGNORED = "file", "events", "total_error_ns"


def rounded(value):
    """JSON has eight decimals of a metric."""
    if isinstance(value, dict):
        return {key: rounded(part) for key, part in value.items() if key not in IGNORED}
    if isinstance(value, list):
        return sorted((rounded(part) for part in value), key=repr)
    return float(f"{value:.5g}") if isinstance(value, float) else value


class Native(AnalysisTest):
    def assert_same_report(self, first, second):
        self.assertEqual(rounded(self.report(first)), rounded(self.report(second)))

    def test_an_export_reports_as_its_source(self):
        steps = self.record(WORKLOADS, "steps", options=["--stacks", "--metrics", "ComputeBasic"])
        for source in steps, RELEASED / "demo.json.gz":
            self.succeed("export", source, "--output=t.pftrace", "--force")
            self.assert_same_report(source, "t.pftrace")

    def test_the_ranks_of_an_export_stay_apart(self):
        for rank in range(3):
            work = [kernel("k", 10 * i + rank, 1 + rank) for i in range(5)]
            self.write([call("zeInit", 0), *work], f"job/{rank}.json", rank=rank)
        self.succeed("export", "job", "--output=t.pftrace")
        busy = {row["rank"]: row["busy_ns"] for row in self.report("t.pftrace")["devices"]}
        self.assertEqual(busy, {0: 5000, 1: 10000, 2: 15000})

    def test_a_released_export_that_interleaves_two_processes(self):
        self.merge(RELEASED / "demo.json.gz", RELEASED / "steps.json.gz", "--align-starts")
        self.assert_same_report("merged.json", RELEASED / "both.pftrace")

    def test_the_tracers_own_file_and_the_released_one(self):
        for path in self.record(DEMO, name="t.pftrace"), RELEASED / "demo.pftrace":
            slices, _ = pftrace.read(path)
            report, events = self.report(path), self.merge(path)
            self.assertEqual((report["complete"], report["simulated"]), (True, True))
            self.assertEqual(sum(by_name(report["kernels"], "count").values()), 32)
            self.assertCountEqual([e["name"] for e in events if e["ph"] in "Xi"], [s["name"] for s in slices])
            self.assertEqual(named(events, "xputrace")[0]["pid"], of(events, "xpu_driver")[0]["pid"])
            devices = {(e["args"]["device"], e["pid"]) for e in named(events, "xputrace_device")}
            self.assertLessEqual({(e["args"]["device"], e["pid"]) for e in of(events, "kernel")}, devices)
            self.assertTrue(all(event["flow_in"] for event in of(events, "kernel")))
            counter = of(events, "gpu_counter")[0]
            self.assertEqual((counter["name"], *counter["args"]), ("Allocated", "device memory (bytes)"))
            self.assert_same_report(path, "merged.json")
            self.succeed("diff", path, "merged.json", "--fail-above=0")

    def test_folders_gzip_and_pipes(self):
        content = (RELEASED / "demo.pftrace").read_bytes()
        (self.folder / "job").mkdir()
        (self.folder / "job/T.PFTRACE.gz").write_bytes(gzip.compress(content))
        self.assert_same_report("job", RELEASED / "demo.pftrace")
        with open(RELEASED / "demo.pftrace", "rb") as source:
            self.assertIn("32 kernel runs", self.succeed("report", "-", stdin=source).stdout)

    def test_a_file_that_a_crash_cut_off_gives_what_it_has(self):
        content = self.record(WORKLOADS, "launches", "20000", "1", "256", name="t.pftrace").read_bytes()
        half = content[: len(content) // 2]
        for cut in half, half + bytes(len(content)):
            (self.folder / "cut").write_bytes(cut)
            done = self.succeed("report", "--json", "cut")
            report = json.loads(done.stdout)
            self.assertIn("is cut off", done.stderr)
            self.assertFalse(report["complete"])
            self.assertGreater(report["events"], 100)

    def test_damage_and_another_tools_file_get_the_cause(self):
        good = (RELEASED / "demo.pftrace").read_bytes()
        clock_snapshot = bytes.fromhex("0a 0a 32 06 0a 04 08 06 10 01 50 01")
        for content, *causes in [
            (good[:300] + b"\xff\xff" + good[302:], "packet at byte 1,", "compressed data is not valid"),
            (good + b"more", f"byte {len(good) + 1},", "no packet starts here"),
            (good + b"\n\xff\xff\xff\xff\x7f", "limit of 64 MiB"),
            (good + clock_snapshot, "a kind that xputrace does not write"),
            (clock_snapshot, "Perfetto's native format", "xputrace did not write it"),
        ]:
            (self.folder / "bad").write_bytes(content)
            for command in ["report"], ["merge", "--output=out.json"]:
                with self.subTest(causes=causes, command=command):
                    self.assert_fails(self.xputrace(*command, "bad"), 1, "bad", *causes)


if __name__ == "__main__":
    unittest.main()
