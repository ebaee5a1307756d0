"""Sampling over time, stall samples and the commands, on Intel's driver and metrics libraries."""

import json
import shutil
import signal
import subprocess
import time
import unittest
from collections import Counter

from workloads import DATA, WORKLOAD, RealMetricTest, stub_gpu, with_counters

GROUPS = "ComputeBasic GPGPU_THREADGROUP_COUNT"
BUSY, PARANOID = {"STUBGPU_STALLS_BUSY": 1}, {"STUBGPU_PARANOID": 1}
NO_PERMISSION = "no permission.*observation_paranoid=0"
CAUSES = [(BUSY, "another process is sampling stalls"), (PARANOID, NO_PERMISSION)]


@with_counters
class Streams(RealMetricTest):
    def test_each_value_counts_the_work_of_the_interval_that_starts_there(self):
        steps = "device 0 " + "step 3000 1 sleep 3 " * 20
        for env in {}, {"STUBGPU_WRAP_AFTER_MS": 150, "STUBGPU_DRIFT_PPM": 100}:
            trace = self.trace(steps, sample="ComputeBasic,all", env=env)
            rows = list(zip(trace.tracks[0, GROUPS], trace.values(0, "ComputeBasic GpuTime"), strict=True))
            self.assertEqual(sum(trace.values(0, GROUPS)), 20 * 3000)
            for (start, groups), length in rows:
                overlap = sum(
                    max(0, min(start + length, run.end_ns) - max(start, run.start_ns))
                    for run in trace.executions
                )
                self.assertAlmostEqual(1000 * groups, overlap, delta=length / 10)

    def test_an_overflow_is_a_gap_and_no_value(self):
        process = self.hold("device 0 step 100 1 sleep 50", sample="GpuTime", sample_interval="10us")
        process.send_signal(signal.SIGSTOP)
        time.sleep(2.5)
        process.send_signal(signal.SIGCONT)
        trace = self.finish(process, ["has dropped samples"])
        self.assertLess(max(trace.values(0, "ComputeBasic GpuTime")), 20000)
        self.assertEqual(trace.values(0, "ComputeBasic samples dropped")[:2], [1, 0])

    def test_no_value_reaches_back_over_a_pause(self):
        trace = self.trace("device 0 record 100 1 replay sleep 1500", sample="GpuTime", delay="700ms")
        self.assertLess(max(trace.values(0, "ComputeBasic GpuTime")), 1000000)
        self.assertNotIn("stream_gaps", trace.summary)

    def test_stall_samples_go_to_their_card_and_kernel(self):
        steps = "device 0 step 2000 1 device 1 kernel saxpy step 5000 1"
        counts = Counter()
        for stall in self.trace(steps, cards=2, sample="stalls").stalls:
            counts[stall["device"], stall["name"]] += stall["samples"].get("SendStall", 0)
        self.assertEqual(set(counts), {(0, "scale"), (1, "saxpy")})
        self.assertAlmostEqual(counts[0, "scale"], 30 * 200, delta=30)
        self.assertAlmostEqual(counts[1, "saxpy"], 30 * 500, delta=30)

    def test_stall_samples_have_the_lines_that_todays_compiler_writes(self):
        shutil.copy(DATA / "lines.cl", self.folder)
        compiler = "ocloc compile -q -file lines.cl -device bmg -options -g -output lines -output_no_suffix"
        launcher = stub_gpu("bmg", 1, None).command([], {}, None)
        subprocess.run(launcher + compiler.split(), cwd=self.folder, check=True)
        steps = "device 0 module lines.bin kernel scale step 500 1 kernel relax step 500 1"
        places = {(s["name"], s["file"], s["line"]) for s in self.trace(steps, sample="stalls").stalls}
        self.assertEqual(places, {("scale", "lines.cl", 1), ("relax", "lines.cl", 9)})


@with_counters
class Refusals(RealMetricTest):
    def test_counters_are_measured_while_another_process_samples_stalls(self):
        trace = self.trace("device 0 step 3000 1", sample="ComputeBasic,all", env=BUSY)
        self.assertEqual(sum(trace.values(0, GROUPS)), 3000)
        self.assertIn(
            "ComputeBasic", self.trace("device 0 step 5 3", metrics="ComputeBasic", env=BUSY).outcomes
        )

    def test_the_tracer_names_the_cause(self):
        for env, cause in CAUSES:
            self.trace("device 0 step 5 1", [cause], sample="stalls", env=env)
        for mode in "sample", "metrics":
            self.trace("device 0 step 5 1", [NO_PERMISSION], env=PARANOID, **{mode: "ComputeBasic"})

    def test_the_commands_name_the_cause(self):
        run = ["run", "--sample", "stalls", "--", *WORKLOAD, "device", "0", "step", "5", "1"]
        for env, cause in CAUSES:
            for command, status in (run, 0), (["metrics"], 0), (["doctor", "--json"], 1):
                with self.subTest(env=env, command=command[0]):
                    done = self.xputrace(*command, env=env | {"XPUTRACE_METRICS_LOCKS": self.folder})
                    self.assertEqual(done.returncode, status, done.stderr)
                    self.assertRegex((done.stdout + done.stderr).replace("\n", " "), cause)

    def test_the_users_own_variable_hangs_no_command(self):
        self.assertTrue(json.loads(self.output("devices", "--json", env=BUSY | {"ZET_ENABLE_METRICS": 1})))


@with_counters
class Commands(RealMetricTest):
    def test_each_group_is_listed_once_with_what_only_one_way_gives(self):
        (model,) = json.loads(self.output("metrics", "--json", "ComputeBasic"))
        (group,) = model["groups"]
        metrics = {metric["name"]: (metric["units"], metric.get("only")) for metric in group["metrics"]}
        self.assertEqual((group["per_kernel"], group["over_time"]), (True, True))
        self.assertEqual(
            [metrics[name] for name in ("GpuTime", "ReportLost", "StreamMarker")],
            [("ns", None), ("", "per_kernel"), ("", "over_time")],
        )


if __name__ == "__main__":
    unittest.main()
