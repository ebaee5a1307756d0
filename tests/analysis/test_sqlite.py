"""`export --format sqlite`, and the page that describes it."""

import contextlib
import json
import os
import re
import resource
import sqlite3
import unittest
from pathlib import Path

from traces import BASE_NS, DEMO, AnalysisTest, by_name, call, host_slice, kernel, metadata

PAGE = (Path(__file__).resolve().parents[2] / "docs/sqlite.md").read_text()
RELEASED = Path(__file__).resolve().parent / "released"


class Database(AnalysisTest):
    def export(self, *arguments):
        self.succeed("export", *arguments, "--output=t.sqlite", "--force")

    def rows(self, sql, name="t.sqlite"):
        with contextlib.closing(sqlite3.connect(self.folder / name)) as database:
            return database.execute(sql).fetchall()

    def test_the_pages_queries_give_rows_and_its_columns_are_the_databases(self):
        self.export(self.record(DEMO, options=["--metrics", "ComputeBasic"]))
        queries = re.search(r"```sqlite\n(.*?);\n```", PAGE, re.S)[1].split(";")
        self.assertGreater(len(queries), 5)
        for query in queries:
            with self.subTest(query):
                self.assertIsNotNone(self.rows(query)[0][-1])
        documented = {
            name: ["process", *re.findall(r"`(\w+)`", columns)]
            for name, columns in re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", PAGE, re.M)
        }
        views = [name for (name,) in self.rows("select name from sqlite_master where type = 'view'")]
        self.assertEqual({v: [c[1] for c in self.rows(f"pragma table_info({v})")] for v in views}, documented)

    def test_a_stack_that_repeats_is_stored_once(self):
        stack = ['say "é" (a.py:1)', "main (app+0x10)"]
        calls = [call("zeInit", at, flags=1, stack=stack, call_site=stack[0]) for at in range(3)]
        self.export(self.write([*calls, call("zeInit", 5, flags=2)]))
        self.assertEqual(
            [
                (s and json.loads(s), json.loads(args))
                for s, args in self.rows("select stack, args from calls")
            ],
            [(stack, {"flags": 1, "call_site": stack[0]})] * 3 + [(None, {"flags": 2})],
        )
        self.assertEqual((self.folder / "t.sqlite").read_bytes().count(b"app+0x10"), 1)

    def test_totals_are_the_reports(self):
        for trace in RELEASED / "demo.pftrace", RELEASED / "steps.json.gz":
            self.export(trace)
            report = self.report(trace)
            for table in "kernels", "copies":
                rows = self.rows(f"select name, count(*), sum(duration_ns) from {table} group by name")
                self.assertEqual(
                    {row[0]: row[1:] for row in rows}, by_name(report[table], "count", "total_ns")
                )
            ranges = self.rows(
                "select name, sum(duration_ns) from ranges where duration_ns >= 0 group by name"
            )
            self.assertEqual(dict(ranges), by_name(report["ranges"], "host_ns"))
            self.assertEqual(self.rows("select simulated from processes"), [(1,)])

    def test_each_value_is_in_its_column(self):
        name = "k'); drop table strings; -- é"
        arguments = {
            "kernel_id": 4,
            "correlation": 3,
            "grid": [7, 8, 9],
            "since_submit": 1.5,
            "source": "a.cpp:3",
        }
        events = [
            metadata("xputrace_device", pid=4194306, device=1, model="Max"),
            call("zeInit", 10, 2, result="ZE_RESULT_ERROR_UNKNOWN", flags=[1]),
            kernel(name, 20.001, 5, device=1, metrics={"Whole": 2**60 + 1, "Share": 0.5}, **arguments),
            {"ph": "C", "name": "Sensor", "pid": 4194306, "ts": 30, "args": {"power (W)": 1.5, "other": -2}},
            host_slice("cpu_op", "aten::mm", 40, 1),
        ]
        self.export(self.write(events, rank=3))
        for sql, expected in {
            "process, rank, host, zero_ns, imported from processes": [(1, 3, "node", BASE_NS + 10_000, 0)],
            "name, start_ns, duration_ns, device, tile from kernels": [(name, 10_001, 5000, 1, None)],
            "grid_x, grid_z, block_x, since_submit_ns, source from kernels": [(7, 9, None, 1500, "a.cpp:3")],
            "result, thread, json_extract(args, '$.flags[0]') from calls": [
                ("ZE_RESULT_ERROR_UNKNOWN", 100, 1)
            ],
            "kernel_id, metric, value from metrics": [(4, "Whole", 2**60 + 1), (4, "Share", 0.5)],
            "device, name, value from counters": [(1, "Sensor power (W)", 1.5), (1, "Sensor other", -2)],
            "name, start_ns from other_events": [("aten::mm", 30_000), ("xputrace_summary", None)],
        }.items():
            self.assertEqual(self.rows(f"select {sql}"), expected)

    def test_a_file_is_replaced_only_when_asked_and_only_by_a_whole_one(self):
        def small_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

        trace = self.write([kernel("k", 0, 1)])
        (self.folder / "bad.json").write_text(trace.read_text().replace('"launched":0', '"launched":x'))
        (self.folder / "t.db").write_text("old")
        self.assert_fails(self.xputrace("export", trace, "--output=t.db"), 1, "--force")
        self.assert_fails(self.xputrace("export", "bad.json", "--output=t.db", "--force"), 1, "damaged")
        done = self.xputrace("export", trace, "--output=t.db", "--force", preexec_fn=small_disk)
        self.assert_fails(done, 1, "cannot write t.db")
        for output in "-", "t.db.gz", "/dev/null":
            self.assert_fails(
                self.xputrace("export", trace, "--format=sqlite", f"--output={output}"), 1, "regular"
            )
        self.assertEqual((self.folder / "t.db").read_text(), "old")
        self.assertCountEqual(os.listdir(self.folder), ["trace.json", "bad.json", "t.db"])

    def test_any_name_is_a_file(self):
        self.succeed(
            "export", self.write([kernel("k", 0, 1)]), "--format=SQLite", "--output=file:a?mode=memory"
        )
        self.assertEqual(self.rows("select name from kernels", "file:a?mode=memory"), [("k",)])


if __name__ == "__main__":
    unittest.main()
