"""Metrics that cannot be had, and counters that someone else uses."""

import os
import unittest

from workloads import HIERARCHY, PROGRAMS, SIMULATOR, MetricTest, on_each


class Driver(MetricTest):
    def test_four_causes_give_four_messages_and_a_whole_timeline(self):
        causes = [
            ("metrics=missing", "libraries are missing.*libigdmd.so.1", "unavailable"),
            (
                "zetMetricQueryPoolCreate=INSUFFICIENT_PERMISSIONS",
                "no permission.*observation_paranoid=0",
                "unavailable",
            ),
            ("zetMetricGroupGet=UNKNOWN", "lists no metric groups", "unavailable"),
            ("zetMetricQueryPoolCreate=NOT_AVAILABLE", "on GPU 0: .*busy with another profiler", "busy"),
        ]
        for fault, message, gap in causes:
            with self.subTest(fault):
                trace = self.trace(
                    "device 0 launch 5 3", [message], preset="bmg", metrics="ComputeBasic", faults=fault
                )
                self.assertEqual(trace.outcomes, {gap: 3})
                self.assertEqual("paranoid" in trace.warnings[0], "PERMISSIONS" in fault)

    def test_sixteen_devices_without_libraries_share_one_message(self):
        for mode in "metrics", "sample":
            self.trace(
                on_each(range(16), "launch 5 1"),
                ["libraries are missing"],
                faults="metrics=missing",
                **{mode: "ComputeBasic"},
            )

    def test_one_device_that_fails_leaves_the_others(self):
        trace = self.trace(
            on_each(range(3), "step {groups} 2"),
            ["on GPU 1: "],
            metrics="ComputeBasic",
            faults="zetMetricQueryPoolCreate=NOT_AVAILABLE@2",
        )
        self.assertEqual(
            [launch.get("metric_gap") for launch in trace.launches], [None, None, "busy", "busy", None, None]
        )

    def test_a_failed_create_and_a_failed_read_are_counted(self):
        trace = self.trace(
            "device 0 gate launch 3 300 device 1 gate launch 4 300 open",
            ["zetMetricQueryPoolCreate failed with .*OUT_OF_DEVICE_MEMORY", "zetMetricQueryGetData failed"],
            metrics="ComputeBasic",
            faults="zetMetricQueryPoolCreate=OUT_OF_DEVICE_MEMORY@2,zetMetricQueryGetData=UNKNOWN@20",
        )
        self.assertEqual(trace.outcomes, {"ComputeBasic": 598, "no_query": 1, "driver_error": 1})
        self.assertTrue(trace.report.endswith("metrics: 598 measured, 1 no_query, 1 driver_error"))
        for launch in trace.launches:
            if "metrics" in launch:
                self.assert_own_values(launch, launch["device"])

    def test_a_lost_report_is_a_gap_whichever_metrics_are_named(self):
        for hierarchy, metrics in ("FLAT", "ComputeBasic"), ("FLAT", "GpuTime"), ("COMPOSITE", "GpuTime"):
            with self.subTest(hierarchy, metrics=metrics):
                trace = self.trace(
                    "device 0 launch 6 3",
                    metrics=metrics,
                    faults="reports=lost@2",
                    env={HIERARCHY: hierarchy},
                )
                self.assertEqual(
                    [launch.get("metric_gap") for launch in trace.launches], [None, "report_lost", None]
                )
                tiles = ["metrics" in part["args"] for part in trace.of("kernel_tile")]
                self.assertEqual(sum(tiles), 4 * (hierarchy == "COMPOSITE"))

    def test_a_run_is_a_gap_if_its_query_could_not_be_made_ready(self):
        trace = self.trace(
            "device 0 record 110000 1" + " replay wait" * 3,
            ["zetCommandListAppendMetricQueryBegin failed"],
            metrics="ComputeBasic",
            faults="zetCommandListAppendMetricQueryBegin=UNKNOWN@2",
        )
        self.assertEqual(
            [launch.get("metric_gap") for launch in trace.launches], [None, "driver_error", None]
        )
        self.assert_own_values(trace.launches[2], 0)

    def test_queries_are_used_again_when_the_driver_gives_no_more(self):
        steps = "device 0 gate launch 3 300 open wait destroy"
        trace = self.trace(
            steps, None, metrics="ComputeBasic", faults="zetMetricQueryPoolCreate=OUT_OF_DEVICE_MEMORY@2+"
        )
        self.assertEqual(trace.outcomes, {"ComputeBasic": 256, "no_query": 44})
        trace = self.trace(
            "device 0" + " step 1 100 sleep 100" * 4,
            metrics="ComputeBasic",
            faults="zetMetricQueryPoolCreate=UNKNOWN@2+",
        )
        self.assertEqual(trace.outcomes, {"ComputeBasic": 400})

    def test_any_call_of_a_query_may_fail_once(self):
        calls = {
            "zetMetricQueryCreate": "no_query",
            "zetCommandListAppendMetricQueryBegin": "driver_error",
            "zetCommandListAppendMetricQueryEnd": "driver_error",
        }
        for call, gap in calls.items():
            with self.subTest(call):
                trace = self.trace(
                    "device 0 gate launch 5 4 open",
                    [call],
                    metrics="ComputeBasic",
                    faults=f"{call}=UNKNOWN@2",
                )
                self.assertEqual(
                    [launch.get("metric_gap") for launch in trace.launches], [None, gap, None, None]
                )

    def test_values_that_cannot_be_calculated_are_gaps_and_one_failure_costs_at_most_one(self):
        call, steps = "zetMetricGroupCalculateMultipleMetricValuesExp", "device 0 gate launch 5 40 open"
        trace = self.trace(steps, [call], metrics="ComputeBasic", faults=f"{call}=UNKNOWN")
        self.assertEqual(trace.outcomes, {"driver_error": 40})
        trace = self.trace(steps, None, metrics="ComputeBasic", faults=f"{call}=UNKNOWN@1")
        self.assertGreaterEqual(trace.outcomes["ComputeBasic"], 39)


class OldDriver(MetricTest):
    """A driver under Intel's name that takes metrics only from ZET_ENABLE_METRICS."""

    def run_with(self, libraries, warnings, faults=""):
        driver = self.folder / "libze_intel_gpu.so.1"
        driver.symlink_to(SIMULATOR)
        for name in libraries:
            (self.folder / name).symlink_to(PROGRAMS / "libmetrics-libraries.so")
        for name in {"libigdmd.so.1", "libigdml.so.1"} - set(libraries):
            (self.folder / name).write_text("hides a library that this machine may have")
        env = {
            "ZE_ENABLE_ALT_DRIVERS": driver,
            "LD_LIBRARY_PATH": f"{self.folder}:{os.environ.get('LD_LIBRARY_PATH', '')}",
        }
        faults += ",zetDeviceEnableMetricsExp=UNSUPPORTED_FEATURE"
        return self.trace(
            "device 0 launch 5 1 getenv ZET_ENABLE_METRICS",
            warnings,
            metrics="ComputeBasic",
            faults=faults,
            env=env,
        )

    def test_the_variable_is_set_for_the_driver_alone(self):
        trace = self.run_with(["libigdmd.so.1", "libigdml.so.1"], [])
        self.assertEqual((trace.outcomes, trace.stdout), ({"ComputeBasic": 1}, "unset\n"))

    def test_the_variable_never_hides_the_gpu(self):
        trace = self.run_with(["libigdmd.so.1"], ["libraries are missing"], faults="metrics=missing")
        self.assertEqual(trace.outcomes, {"unavailable": 1})


class Program(MetricTest):
    HANDED_OVER = "the program uses the counters of GPU 0 itself"

    def handed_over(self, steps, warnings=(HANDED_OVER,), env=None, **settings):
        return self.trace(steps, warnings, env={"ZET_ENABLE_METRICS": 1} | (env or {}), **settings)

    def test_its_own_query_gets_its_own_values(self):
        trace = self.handed_over(
            "device 0 step 5 2 own-query 77 step 5 1 device 1 step 6 1", metrics="ComputeBasic"
        )
        self.assertEqual(trace.stdout, "GpuTime 77000\n")
        self.assertEqual(
            [launch.get("metric_gap") for launch in trace.launches],
            [None, None, "handed_over", "handed_over", None],
        )

    def test_it_may_come_first(self):
        trace = self.handed_over("device 0 own-streamer step 5 1", metrics="ComputeBasic")
        self.assertEqual((trace.stdout, trace.outcomes), ("streamer 0\n", {"handed_over": 1}))

    def test_its_streamer_opens_behind_kernels_in_flight(self):
        trace = self.handed_over("device 0 step 5 1 launch 300000 1 own-streamer", metrics="ComputeBasic")
        self.assertEqual(
            (trace.stdout, trace.outcomes), ("streamer 0\n", {"ComputeBasic": 1, "handed_over": 1})
        )

    def test_it_is_told_when_a_recorded_list_stands_in_the_way(self):
        trace = self.handed_over(
            "device 0 record 5 1 own-streamer replay",
            [self.HANDED_OVER, "lists still hold"],
            metrics="ComputeBasic",
        )
        self.assertEqual(trace.outcomes, {"handed_over": 1})

    def test_a_tile_takes_its_card_along(self):
        steps, env = (
            "device 0 step 5 1 tile 0 1 step 5 1 tile 0 0 own-streamer tile 0 1 step 5 1",
            {HIERARCHY: "COMPOSITE"},
        )
        trace = self.handed_over(steps, ["GPU 0, tile 0 itself"], env=env, metrics="ComputeBasic")
        self.assertEqual(
            (trace.stdout, trace.outcomes), ("streamer 0\n", {"ComputeBasic": 2, "handed_over": 1})
        )

    def test_sampling_stops_for_it_and_keeps_what_it_has(self):
        for step, output in ("own-streamer", "streamer 0\n"), ("own-query 9", "GpuTime 9000\n"):
            trace = self.handed_over(f"device 0 step 3000 1 {step} step 500 1", sample="ComputeBasic,all")
            self.assertEqual(
                (trace.stdout, sum(trace.values(0, "ComputeBasic GPGPU_THREADGROUP_COUNT"))), (output, 3000)
            )


class Ranks(MetricTest):
    def test_the_first_on_a_tile_owns_it_until_it_ends(self):
        options = {"metrics": "ComputeBasic", "metrics_locks": self.folder}
        owner = self.hold("device 5 step 5 1 device 9 step 5 1", **options)
        lost = [f"process {owner.pid} shares it"]
        trace = self.trace(on_each([0, 1], "step 5 1"), lost, env={"ZE_AFFINITY_MASK": "4,5"}, **options)
        self.assertEqual([launch.get("metric_gap") for launch in trace.launches], [None, "busy"])
        trace = self.trace(
            "device 2 step 5 1 device 3 step 5 1", lost, env={HIERARCHY: "COMPOSITE"}, **options
        )
        self.assertEqual([launch.get("metric_gap") for launch in trace.launches], ["busy", None])
        owner.kill()
        owner.wait()
        self.assertEqual(self.trace("device 5 step 5 1", **options).outcomes, {"ComputeBasic": 1})

    def test_ranks_that_start_together_have_one_owner(self):
        ranks = [
            self.start("device 0 step 5 1 hold", metrics="ComputeBasic", metrics_locks=self.folder)
            for _ in range(6)
        ]
        self.assertEqual([rank.stdout.readline() for rank in ranks], ["holding\n"] * 6)
        outcomes = sorted(outcome for rank in ranks for outcome in self.finish(rank, None).outcomes)
        self.assertEqual(outcomes, ["ComputeBasic"] + ["busy"] * 5)

    def test_a_folder_that_is_not_there_costs_only_the_agreement(self):
        trace = self.trace(
            "device 0 step 5 1", ["cannot use .*No such file"], metrics="ComputeBasic", metrics_locks="absent"
        )
        self.assertEqual(trace.outcomes, {"ComputeBasic": 1})


if __name__ == "__main__":
    unittest.main()
