"""xputrace run --passes."""

import json
import shlex
import unittest

from machines import SANITIZER
from support import BUILD
from workloads import HIERARCHY, WORKLOAD, MetricTest

MATH = "XVE_INST_EXECUTED_MATH"  # one for each thread
MAX_GROUPS = "ComputeBasic,VectorEngine138,L1ProfileSlmBankConflicts"


def workload(steps):
    return f"{shlex.join(WORKLOAD)} {steps}"


class Passes(MetricTest):
    def passes(self, script, *options, env=None, **streams):
        env = {"LD_PRELOAD": SANITIZER, "ASAN_OPTIONS": "detect_leaks=0"} | (env or {})
        options = "--simulate=mixed", "--no-report", "--metrics=bottlenecks", "--output=100%%.json", *options
        return self.xputrace("run", "--passes", *options, "--", "sh", "-c", script, env=env, **streams)

    def joined(self, script, *options, category="kernel", **settings):
        self.done = self.passes(script, *options, **settings)
        self.assertEqual(self.done.returncode, 0, self.done.stderr)
        self.events = json.loads((self.folder / "100%.json").read_text())
        return [event["args"] for event in self.events if event.get("cat") == category]

    def assert_whole(self, launches, count):
        self.assertEqual(len(launches), count)
        for launch in launches:
            metrics = launch["metrics"]
            self.assertEqual(metrics[MATH], 2 * metrics["GPGPU_THREADGROUP_COUNT"])

    def assert_only_passes_stay(self, count):
        self.assertEqual([path.name for path in self.folder.iterdir()], ["100%.json.passes"])
        self.assertEqual(len(list(self.folder.glob("*.passes/*/*.json"))), count)

    def test_each_launch_has_every_group_of_its_model(self):
        launches = self.joined(f"{BUILD}/xputrace-demo")
        self.assertEqual(
            {(launch["device"], launch["metric_group"]) for launch in launches},
            {(0, MAX_GROUPS), (1, MAX_GROUPS), (2, "ComputeBasic,VectorEngineProfile")},
        )
        self.assertIn("24 of 24 kernels have the values of every pass", self.done.stderr)
        legends = [
            (e["pid"], e["args"]["group"]) for e in self.events if e["name"] == "xputrace_metric_group"
        ]
        self.assertEqual((len(legends), len(set(legends))), (8, 8))

    def test_tiles_are_joined_too(self):
        script, env = workload("device 0 launch 101 2"), {HIERARCHY: "COMPOSITE"}
        self.assert_whole(self.joined(script, env=env, category="kernel_tile"), 4)

    def test_shapes_are_matched_whatever_their_order(self):
        steps = (
            "device 0 launch $((XPUTRACE_METRICS_PASS % 2 + 5)) 2 launch $((6 - XPUTRACE_METRICS_PASS % 2)) 2"
        )
        self.assert_whole(self.joined(workload(steps)), 4)

    def test_launches_of_one_shape_are_matched_in_order_and_a_gap_costs_one_group(self):
        script = "export XPUTRACE_SIM_FAULTS=reports=lost@$XPUTRACE_METRICS_PASS; " + workload(
            "device 0 step 5 4"
        )
        groups = MAX_GROUPS.split(",")
        self.assertEqual(
            [launch["metric_group"].split(",") for launch in self.joined(script)],
            [groups[:lost] + groups[lost + 1 :] for lost in range(4)],
        )
        self.assertIn("1 of 4 kernels", self.done.stderr)

    def test_ranks_and_other_processes_are_joined_into_one_trace(self):
        ranks = [f"PMI_RANK={n} PMI_SIZE=2 " + workload(f"device 0 launch {5 + n} 2 &") for n in range(2)]
        masked = [f"ZE_AFFINITY_MASK={n} " + workload(f"device 0 launch 9 {n + 1} &") for n in range(2)]
        self.assert_whole(self.joined(" ".join(ranks + masked) + " wait", "--simulate=pvc16"), 7)

    def test_runs_that_differ_are_refused(self):
        done = self.passes(workload("device 0 launch 5 $XPUTRACE_METRICS_PASS"))
        self.assert_fails(
            done, 125, "scale on GPU 0", "grid 5x1x1, block 64x1x1: 1 in pass 1, but 2 in pass 2"
        )
        self.assert_only_passes_stay(3)

    def test_a_failing_pass_is_the_last_and_gives_its_status(self):
        done = self.passes(workload("device 0 launch 5 1; [ $XPUTRACE_METRICS_PASS = 1 ] || exit 7"))
        self.assert_fails(done, 7, "failed in pass 2")
        self.assert_only_passes_stay(2)

    def test_a_file_is_read_each_time_and_the_output_comes_once(self):
        (self.folder / "input").write_text("5\n")
        with open(self.folder / "input") as file:
            launches = self.joined("read n; echo $n; " + workload("device 0 launch $n 1"), stdin=file)
        self.assert_whole(launches, 1)
        self.assertEqual(self.done.stdout, "5\n")
        self.assertEqual((self.folder / "100%.json.passes/3.stdout").read_text(), "5\n")

    def test_what_cannot_work_is_refused_before_the_program_starts(self):
        for options, env, cause in [
            (["--metrics= "], {}, "needs --metrics"),
            (["--output=a.pftrace"], {}, "writes JSON"),
            (["--keep=4MB"], {}, "--keep"),
            ([], {"PMI_RANK": "1", "PMI_SIZE": "2"}, "outside the launcher"),
        ]:
            self.assert_fails(self.passes("echo ran", *options, env=env), 2, cause)


if __name__ == "__main__":
    unittest.main()
