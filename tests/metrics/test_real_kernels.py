"""Metrics for each kernel on Intel's driver and metrics libraries, where a kernel's count is its grid."""

import json
import unittest

from workloads import WORKLOAD, RealMetricTest, on_each, with_counters

COUNT = "GPGPU_THREADGROUP_COUNT"


@with_counters
class Kernels(RealMetricTest):
    def start(self, steps, **options):
        return super().start(steps, metrics_locks=self.folder, **options)

    def measure(self, steps, share=0.99, metrics="ComputeBasic", **options):
        """The driver loses a query at the end of each command buffer, with a warning."""
        trace = self.trace(steps, None, metrics=metrics, **options)
        measured = [launch for launch in trace.launches if "metrics" in launch]
        self.assertEqual([k for k in measured if k["metrics"][COUNT] != k["grid"][0]], [])
        self.assertGreaterEqual(len(measured), share * len(trace.launches), trace.outcomes)
        return trace

    def test_four_cards_give_each_kernel_its_own_count(self):
        self.measure(on_each(range(4), "launch {groups} 20"), 0.9, cards=4)

    def test_the_report_finds_every_counter_and_peak_of_a_verdict(self):
        trace = self.measure("device 0 step 30000 6", 0.5, "bottlenecks")
        (gpu,) = trace.named("xputrace_device")
        self.assertEqual((gpu["family"], gpu["engines"], gpu["peaks"]["memory"]), ("battlemage", 160, 456e9))
        self.assertEqual(gpu["peaks"]["matrix_bf16"], 160 * 256 * gpu["clock_mhz"] * 1e6)
        (row,) = json.loads(self.xputrace("report", "--json", "trace1.json").stdout)["bottlenecks"]
        # The stub's counts are tiny, and give more L1 hits than accesses.
        self.assertEqual(row["bound"], "occupancy")
        self.assertEqual(
            {member for member, value in row.items() if value is None},
            {"fp64_per_s", "fp64_percent", "peak_l3_bytes_per_s", "l1_hit_percent", "occupancy_limit"},
        )

    def test_a_lost_report_is_a_gap(self):
        for metrics in "ComputeBasic", COUNT:
            trace = self.measure(
                "device 0 launch 30 100", 0.8, metrics, env={"STUBGPU_LOSE_REPORT_EVERY": 21}
            )
            self.assertGreaterEqual(trace.outcomes["report_lost"], 9)

    def test_a_query_that_is_split_by_a_new_command_buffer_gives_no_wrong_count(self):
        for kilobytes in 8, 64, 128, 192:
            env = {"OverrideCmdListCmdBufferSizeInKb": kilobytes}
            trace = self.measure("device 0 launch 30 400 launch 31 400", 0.9, env=env)
            self.assertIn("driver_error", trace.outcomes)

    def test_threads_keep_out_of_each_others_queries(self):
        self.measure("device 0 device 0 device 0 threads 300", 0.9)

    def test_runs_after_a_periodic_report_are_right(self):
        trace = self.measure("device 0 record 500000 1" + " replay wait" * 10, 0.9)
        self.assertTrue(any(launch.get("metrics", {}).get("MidQueryTimer") for launch in trace.launches[:-1]))

    def test_resetting_an_event_ahead_of_the_query_loses_nothing(self):
        self.assertEqual(len(self.measure("device 0 stamped 1 10000").launches), 10000)
        self.measure("out-of-order device 0 signalled 1 3000")

    def test_groups_take_turns_and_are_described(self):
        trace = self.trace("device 0 step 30 6", metrics="computebasic, MemoryProfile")
        self.assertEqual(trace.outcomes, {"ComputeBasic": 3, "MemoryProfile": 3})
        groups = {group["group"]: group["metrics"] for group in trace.named("xputrace_metric_group")}
        for launch in trace.launches:
            self.assertEqual(list(launch["metrics"]), list(groups[launch["metric_group"]]))
            self.assertEqual(launch["metrics"].get(COUNT, 30), 30)
        meanings = {
            "GpuTime": ["ns", "sum"],
            "XVE_ACTIVE": ["percent", "mean"],
            "GPU_MEMORY_BYTE_READ": ["bytes", "sum"],
            "GPU_MEMORY_BYTE_READ_RATE": ["GBpS", "mean"],
            "ReportId": ["", "none"],
        }
        self.assertEqual({name: list(groups["ComputeBasic"][name].values()) for name in meanings}, meanings)

    def test_a_recorded_list_gets_what_a_verdict_needs(self):
        trace = self.measure("device 0 record 30 2" + " replay wait" * 4, 0.8, "bottlenecks")
        self.assertLessEqual({"ComputeBasic", "VectorEngineProfile"}, set(trace.outcomes))
        self.assertEqual({(launch["registers"], launch["aot"]) for launch in trace.launches}, {(128, False)})

    def test_passes_give_a_single_launch_every_group(self):
        options = "--passes", "--metrics=bottlenecks", "--output=t.json", f"--metrics-locks={self.folder}"
        steps = "device 0 step 30 1 step 40 1"
        done = self.xputrace("run", *options, "--", *WORKLOAD, *steps.split())
        self.assertEqual(done.returncode, 0, done.stderr)
        events = json.loads((self.folder / "t.json").read_text())
        launches = [event["args"] for event in events if event.get("cat") == "kernel"]
        self.assertIn("ComputeBasic,VectorEngineProfile", [launch["metric_group"] for launch in launches])
        self.assertEqual([launch["metrics"][COUNT] for launch in launches], [30, 40])

    def test_a_custom_metric_keeps_its_name(self):
        recipe = self.folder / "group.json"
        metric = {"name": "Hit0", "programmable": "L3_HIT", "parameters": {"Disaggregation": 0}}
        recipe.write_text(json.dumps({"metrics": [metric]}))
        trace = self.trace("device 0 step 30 3", None, metrics="hit0", metrics_file=recipe)
        self.assertEqual(list(trace.named("xputrace_metric_group")[0]["metrics"]), ["Hit0"])

    def test_a_custom_group_counts(self):
        recipe = self.folder / "group.json"
        recipe.write_text(json.dumps({"metrics": [{"programmable": COUNT}]}))
        trace = self.measure("device 0 step 30 10", 0.9, "Custom", metrics_file=recipe)
        self.assertEqual(trace.named("xputrace_metric_group")[0]["group"], "Custom")


if __name__ == "__main__":
    unittest.main()
