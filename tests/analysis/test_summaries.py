"""The summary format: from the tracer, from `export`, and as input.

AnalysisTest.report checks for every other test that a summary of its traces gives the same report."""

import gzip
import json
import os
import shutil
import subprocess
import threading
import time
import unittest

from machines import SOURCE
from support import TIMEOUT, XPUTRACE, environment, unsanitized
from traces import (
    DEMO,
    TRACING,
    WORKLOADS,
    AnalysisTest,
    as_text,
    by_name,
    call,
    kernel,
    named,
    tables_of,
)

KEPT = SOURCE / "tests/analysis/released"
KILLED = -9


def runs(report):
    return sum(row["count"] for row in report["kernels"])


class Recording(AnalysisTest):
    def script(self, *steps, name="run.summary", **options):
        return self.record(WORKLOADS, "script", *steps, name=name, **options)

    def process(self, path):
        report = self.report(path)
        (process,) = report["processes"]
        self.assertEqual(process["timed"], runs(report))
        return process

    def test_the_tracer_counts_what_a_trace_holds(self):
        counted = {
            "kernels": ["count", "grid", "block", "simd", "spill_bytes"],
            "copies": ["count", "bytes"],
            "ranges": ["count", "commands"],
            "call_sites": ["count", "commands", "leaked_bytes"],
            "failures": ["result", "count"],
        }
        for number, command in enumerate([[DEMO], [WORKLOADS, "steps"], [WORKLOADS, "builds", "3"]]):
            options = ["--stacks", "--metrics=ComputeBasic"]
            trace, summary = (
                self.report(self.record(*command, name=f"{number}.{suffix}", options=options))
                for suffix in ("json", "summary")
            )
            self.assertEqual(list(summary), list(trace))
            for table, keys in counted.items():
                self.assertEqual(by_name(summary[table], *keys), by_name(trace[table], *keys), table)
            self.assertEqual(by_name(summary["calls"], "failures"), by_name(trace["calls"], "failures"))
            for table, keys in (
                ("memory", ["kind", "peak_bytes", "leaked_bytes"]),
                ("metrics", ["name", "metric", "count"]),
            ):
                rows = [sorted([row[key] for key in keys] for row in one[table]) for one in (trace, summary)]
                self.assertTrue(rows[0])
                self.assertEqual(rows[1], rows[0])
            self.assertTrue(summary["complete"] and summary["simulated"])

    def test_calls_and_launches_that_repeat_count_in_their_own_rows(self):
        def counts(report):
            return (
                by_name(report["calls"], "count", "failures"),
                by_name(report["kernels"], "count", "shapes", "simd"),
                sorted((row["grid"], row["count"]) for row in report["shapes"]),
            )

        trace, summary = (
            self.report(self.record(WORKLOADS, "polls", "0", "3001", name=f"run.{suffix}"))
            for suffix in ("json", "summary")
        )
        self.assertEqual(counts(summary), counts(trace))
        self.assertEqual(counts(summary)[2], [([1, 1, 1], 1500), ([2, 1, 1], 1501)])

    def test_samples_after_a_pause_are_called_not_recorded(self):
        report = self.report(
            self.record(WORKLOADS, "paused", name="run.summary", options=["--sample=ComputeBasic"])
        )
        self.assertIn("(not recorded)", {row["name"] for row in report["samples"]})

    def test_no_tally_reads_the_parameters_that_the_tracer_skips(self):
        trace = self.record(DEMO, options=["--stacks"])
        whole = self.report(trace)
        read = {
            "numWaitEvents",
            "result",
            "correlation",
            "count",
            "in_calls_ns",
            "away_ns",
            "stack",
            "call_site",
        }
        events = json.loads(trace.read_bytes())
        for event in events:
            if event.get("cat") == "xpu_driver" and not event["name"].startswith(("zeMem", "zeModuleCreate")):
                event["args"] = {key: value for key, value in event["args"].items() if key in read}
        trace.write_text(as_text(events))
        self.assertEqual(self.report(trace), whole)

    def test_the_format_by_flag_variable_or_suffix(self):
        self.record(DEMO, name="flag/", options=["--format", " Summary"])
        self.record(DEMO, name="variable/", env={"XPUTRACE_FORMAT": "summary"})
        self.record(DEMO, name="suffix/a.SUMMARY.gz")
        self.assertEqual([path.suffix for path in (self.folder / "flag").iterdir()], [".summary"])
        json.loads(gzip.decompress((self.folder / "suffix/a.SUMMARY.gz").read_bytes()))
        for folder in "flag", "variable", "suffix":
            self.assertEqual(runs(self.report(folder)), 32)
            self.assert_fails(self.xputrace("merge", folder, "--output=m.json"), 1, "is a summary")

    def test_many_names_are_folded_and_the_totals_stay(self):
        path = self.script("names=3000")
        report = self.report(path)
        self.assertLess(path.stat().st_size, 10**6)
        self.assertGreater(len(report["ranges"]), 300)
        self.assertIn("(other)", by_name(report["ranges"], "count"))
        for key, total in (
            ("count", 3000),
            ("commands", 3000),
            ("device_ns", report["kernels"][0]["total_ns"]),
        ):
            self.assertEqual(sum(row[key] for row in report["ranges"]), total)
        self.assertIn("To keep a summary small", " ".join(report["notes"]))
        self.assertIn("a change may go unseen", self.xputrace("diff", path, path).stdout)

    def test_a_killed_process_leaves_its_last_update(self):
        for name in "run.summary", "run.summary.gz":
            process = self.process(
                self.script("launch=50", "flush", "launch=5", "kill", name=name, status=KILLED)
            )
            self.assertIn("was killed", process["ending"])
            self.assertGreaterEqual(process["timed"], 50)
            self.assertEqual((process["launched"], process["timed"] + process["lost"]), (55, 55))
        self.assertEqual(len(list(self.folder.iterdir())), 2)

    def test_a_hung_process_is_current_unasked_and_run_names_its_call(self):
        path = self.folder / "run.summary"
        run = [XPUTRACE, "run", "--simulate", "--no-report", f"--output={path}", "--"]
        job = subprocess.Popen(
            [*run, WORKLOADS, "script", "launch=20", "hang"],
            env=environment(**TRACING),
            stderr=subprocess.DEVNULL,
        )
        try:
            launches, deadline = 0, time.monotonic() + TIMEOUT
            while launches < 21 and time.monotonic() < deadline:
                time.sleep(0.1)
                if path.exists() and path.stat().st_size:
                    report = json.loads(self.output("report", "--json", path))
                    launches = by_name(report["calls"], "count").get("zeCommandListAppendLaunchKernel", 0)
            self.assertEqual((launches, report["complete"]), (21, False))
        finally:
            job.terminate()
            job.wait(TIMEOUT)
        (last,) = self.report(path)["last_calls"]
        self.assertEqual((last["name"][-11:], last["returned"]), ("Synchronize", False))

    @unsanitized  # ThreadSanitizer lets no child of a fork start threads.
    def test_each_process_of_a_fork_or_exec_has_its_own(self):
        self.script(
            "launch=5", "fork=3", "exec=/absent", "launch=6", f"exec={WORKLOADS}", name="job/run.summary"
        )
        report = self.report("job")
        self.assertEqual(sorted(process["timed"] for process in report["processes"]), [3, 7, 11])
        self.assertTrue(report["complete"])

    def test_a_pause_makes_it_an_excerpt(self):
        report = self.report(self.script("launch=2", "pause", "launch=10", "flush", "resume", "launch=3"))
        self.assertEqual((runs(report), report["excerpt"]), (5, True))

    def test_keep_is_refused(self):
        for choice in "--format=summary", "--output=a.summary":
            done = self.xputrace("run", "--simulate", "--keep=1s", choice, "--", DEMO)
            self.assert_fails(done, 2, "keep", "a summary adds up the whole run")

    def test_a_pipe_gets_it_once_at_the_end(self):
        pipe, received = self.folder / "pipe", self.folder / "received"
        os.mkfifo(pipe)
        reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
        writer = os.open(pipe, os.O_WRONLY)
        os.set_blocking(reader, True)
        with open(reader, "rb") as stream:
            thread = threading.Thread(target=lambda: received.write_bytes(stream.read()))
            thread.start()
            try:
                self.script("launch=2", "flush", "launch=3", name="pipe", options=["--format=summary"])
            finally:
                os.close(writer)
                thread.join()
        self.assertEqual(self.process(received)["timed"], 5)

    def test_a_full_disk_keeps_the_last_update_until_there_is_room(self):
        steps = ["launch=4", "flush", "limit=50000", "names=100", "flush"]
        process = self.process(self.script(*steps, name="full.summary"))
        self.assertGreaterEqual(process["timed"], 4)
        self.assertEqual(process["lost_by_reason"], {"output_failed": 104 - process["timed"]})
        process = self.process(self.script(*steps, "limit=0", name="freed.summary"))
        self.assertEqual((process["timed"], process["complete"]), (104, True))
        self.assertEqual(len(list(self.folder.iterdir())), 2)

    def test_one_that_is_removed_or_moved_is_whole_at_the_end(self):
        for command, name in ("rm -r job", "job/run.summary"), ("mv job moved", "moved/run.summary"):
            steps = ["launch=4", "flush", f"shell={command}", "launch=2", "flush", "launch=1"]
            self.script(*steps, name="job/run.summary")
            self.assertEqual(self.process(name)["timed"], 7)
            shutil.rmtree((self.folder / name).parent)


class Jobs(AnalysisTest):
    def write_job(self, lengths):
        for rank, length in enumerate(lengths):
            events = [call("zeInit", 0, 100000), kernel("k", 10, length), kernel(f"own {rank % 3}", 90000, 5)]
            self.write(events, f"job/{rank}.json", rank=rank, world_size=len(lengths))

    def export(self, *arguments, **variables):
        return self.xputrace("export", "--format=summary", *arguments, env=variables)

    def test_summaries_of_summaries_and_of_traces_add_up_alike(self):
        self.write_job([1000, 2000, 3000])
        self.succeed("export", "job/0.json", "job/1.json", "--output", "two.summary")
        self.succeed("export", "two.summary", "job/2.json", "--output", "all.summary.gz")
        self.assertEqual(tables_of(self.report("all.summary.gz")), tables_of(self.report("job")))
        compared = [self.xputrace("diff", "--json", a, "job/1.json") for a in ("job", "all.summary.gz")]
        self.assertEqual(json.loads(compared[1].stdout)["kernels"], json.loads(compared[0].stdout)["kernels"])

    def test_what_needs_a_timeline_is_refused(self):
        self.write_job([1000, 2000])
        self.succeed("export", "job", "--output", "a.summary")
        for options in ["--from=1ms"], ["--devices=0"], ["--range=step"]:
            self.assert_fails(self.xputrace("report", "a.summary", *options), 1, "needs a trace's timeline")
        self.assert_fails(self.xputrace("report", "a.summary", "--ranks=1"), 1, "several ranks")
        self.assert_fails(self.export("job", "--to=1ms", "--output=b"), 2, "whole files")
        for rank in range(2):
            self.succeed("export", f"job/{rank}.json", "--output", f"{rank}.summary")
        self.assertEqual(
            [p["rank"] for p in self.report("0.summary", "1.summary", "--ranks=1")["processes"]], [1]
        )

    def test_each_rank_of_a_launcher_takes_its_share(self):
        self.write_job([1000] * 5)
        for size in 2, 7:
            for rank in range(size):
                done = self.export("job", f"--output={size}", PMI_RANK=str(rank), PMI_SIZE=str(size))
                self.assertEqual(done.returncode, 0, done.stderr)
            self.assertEqual(len(list((self.folder / str(size)).iterdir())), min(size, 5))
            self.assertEqual(tables_of(self.report(str(size))), tables_of(self.report("job")))
        for output, cause in (
            ("2", "another number of ranks"),
            ("job", "holds inputs"),
            ("a.summary", "folder"),
        ):
            self.assert_fails(
                self.export("job", "--force", f"--output={output}", PMI_RANK="0", PMI_SIZE="3"), 1, cause
            )

    def test_a_launcher_that_does_not_say_its_size(self):
        self.write_job([1000] * 4)
        for rank in "01":
            self.assertEqual(self.export("job", "--output=one.summary", PALS_RANKID=rank).returncode, 0)
            self.assertEqual(
                self.export("job", "--output=parts", PALS_RANKID=rank, WORLD_SIZE="2").returncode, 0
            )
        self.assertEqual([len(self.report(path)["processes"]) for path in ("one.summary", "parts")], [4, 4])

    @unittest.skipUnless(shutil.which("mpirun.mpich"), "needs Debian's mpich")
    @unsanitized
    def test_under_mpirun(self):
        self.write_job([1000] * 5)
        launcher = [
            "-hosts",
            "127.0.0.1",
            "-localhost",
            "127.0.0.1",
            "-launcher",
            "fork",
            "-n",
            "3",
            XPUTRACE,
        ]
        self.succeed(
            *launcher, "export", "--format=summary", "job", "--output=parts", executable="mpirun.mpich"
        )
        self.assertEqual(len(list((self.folder / "parts").iterdir())), 3)
        self.assertEqual(runs(self.report("parts")), 10)

    def test_ranks_that_behave_alike_share_a_line(self):
        self.write_job([20000, 21000, 22000, 60000, 20000, 61000])
        groups = [(row["ranks"], row["count"], row["working_ns"]) for row in self.report("job")["groups"]]
        self.assertEqual(groups, [("0-2,4", 4, 20755000), ("3,5", 2, 60505000)])
        self.assertRegex(self.output("report", "job"), r"\n *0-2,4 +4 ")

    def test_a_large_job_lists_one_process_of_each_group(self):
        self.write_job([20000, 60000])
        self.succeed("export", "job", "--output", "a.summary")
        events = json.loads((self.folder / "a.summary").read_bytes())
        (header, _), processes = named(events, "xputrace"), named(events, "xputrace_process")
        count = 10001
        for process in processes:
            process["args"] = {key: process["args"][key] for key in ("last", "summary", "command_count")}
        processes[1]["args"]["command_count"] = 100
        ranks = []
        for rank in range(count):
            arguments = header["args"] | {"rank": rank, "world_size": count, "summary_processes": count}
            ranks += [header | {"args": arguments}, processes[rank == 77]]
        (self.folder / "a.summary").write_text(as_text(ranks))
        report = json.loads(self.output("report", "--json", "a.summary"))
        self.assertEqual([row["ranks"] for row in report["groups"]], ["0-76,78-10000", "77"])
        self.assertEqual([row["rank"] for row in report["processes"]], [0, 77])
        self.assertIn("10001 processes", self.output("report", "a.summary"))


class Reading(AnalysisTest):
    def setUp(self):
        super().setUp()
        self.text = gzip.decompress((KEPT / "format1.summary.gz").read_bytes()).decode()

    def changed(self, old, new):
        self.assertIn(old, self.text)
        path = self.folder / "changed.summary"
        path.write_text(self.text.replace(old, new, 1))
        return path

    def test_the_first_format_gives_what_its_traces_gave(self):
        released = json.loads(gzip.decompress((KEPT / "report.json.gz").read_bytes()))
        report = self.report(KEPT / "format1.summary.gz")
        for table in "kernels", "shapes", "copies", "calls", "ranges", "call_sites", "devices", "memory":
            self.assertTrue(released[table])
            rows = [{key: row[key] for key in released[table][0]} for row in report[table]]
            self.assertCountEqual(rows, released[table], table)

    def test_unknown_members_are_skipped_and_missing_ones_are_zero(self):
        whole = tables_of(self.report(self.changed("[", "[")))
        later = '"later":{"kernels":[1,{"a":null}]},"kernels":[{"newer":[[]],"key"'
        self.assertEqual(tables_of(self.report(self.changed('"kernels":[{"key"', later))), whole)
        event = '{"ph":"M","name":"xputrace_later","args":{"kernels":1}},\n{"ph":"M","name":"xputrace_totals"'
        self.assertEqual(
            tables_of(self.report(self.changed('{"ph":"M","name":"xputrace_totals"', event))), whole
        )
        copies = self.report(self.changed('"bytes":', '"gone":'))["copies"]
        self.assertIn(None, [row["bytes"] for row in copies])

    def test_damage_gets_its_place_and_cause(self):
        for old, new, cause in [
            ('"count":', '"count":"', "line 2, byte"),
            ('"count":', '"count":1.5,"x":', '"count" is not a whole number'),
            ('"count":', '"count":9', '"durations" has buckets that do not match'),
            ('"durations":', '"gone":', '"kernels" lacks a member'),
            ('"shapes":', '"gone":', '"kernels" lacks a member'),
            ('"min":', '"min":-', "negative time"),
            ('"key":[', '"key":[1,', '"shapes" has a row without a valid key'),
            ('"xputrace_process"', '"other"', '"xputrace_process" is missing'),
            ('"summary_format":1', '"summary_format":2', "use a newer one"),
            (self.text[self.text.rindex('{"ph":"M","name":"xputrace"') :], "", "cut off"),
        ]:
            done = self.xputrace("report", self.changed(old, new))
            self.assert_fails(done, 1, "changed.summary", cause)
            self.assertRegex(done.stderr, r"byte \d+|newer")


if __name__ == "__main__":
    unittest.main()
