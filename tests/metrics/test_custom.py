"""Custom groups."""

import json
import unittest

from workloads import DATA, GROUP_SIZE, HIERARCHY, MetricTest, frequency_of, on_each

FILE = DATA / "group.json"
CLOSED_ORDER = [
    "GpuTime",
    "GpuCoreClocks",
    "AvgGpuCoreFrequencyMHz",
    "Bank0Hits",
    "Bank3HitBytes",
    "THREAD_EVENTS",
]
CLOSED_ORDER += ["QueryBeginTime", "ReportReason"]


class Custom(MetricTest):
    def write(self, *metrics):
        """A file that has its Nth metric on line N + 1."""
        path = self.folder / "group.json"
        path.write_text('{"name": "Mine", "metrics": [\n' + ",\n".join(map(json.dumps, metrics)) + "]}")
        return path

    def test_values_follow_the_closed_order_on_sixteen_tiles(self):
        trace = self.trace(on_each(range(16), "launch {groups} 1"), metrics_file=FILE)
        self.assertEqual(trace.outcomes, {"CacheBanks": 16})
        for launch in trace.launches:
            groups, metrics = launch["grid"][0], launch["metrics"]
            hits = 3 * GROUP_SIZE * groups
            self.assertEqual(list(metrics), CLOSED_ORDER)
            self.assertEqual(
                list(metrics.values())[2:6],
                [frequency_of(launch["device"]), hits // 10, 4 * hits // 10 * 64, 2 * groups],
            )

    def test_on_a_card_in_turn_with_a_group_of_the_drivers_and_over_time(self):
        trace = self.trace(
            "device 1 step 10 2",
            metrics_file=FILE,
            metrics="thread_events,GPGPU_THREADGROUP_COUNT",
            env={HIERARCHY: "COMPOSITE"},
        )
        self.assertEqual(
            [launch["metrics"] for launch in trace.launches],
            [{"GPGPU_THREADGROUP_COUNT": 10}, {"THREAD_EVENTS": 20}],
        )
        trace = self.trace("device 1 step 3000 1", metrics_file=FILE, sample="cachebanks")
        self.assertEqual(sum(trace.values(1, "CacheBanks THREAD_EVENTS")), 6000)

    def test_names_stay_text(self):
        name = '=1+1 "é" \\ \u0001'
        trace = self.trace(
            "device 0 launch 5 1", metrics_file=self.write({"name": name, "programmable": "THREAD_EVENTS"})
        )
        self.assertEqual(trace.launches[0]["metrics"][name], 10)

    def test_one_tile_that_refuses_leaves_none_with_the_group(self):
        calls = {
            "zetMetricCreateFromProgrammableExp2": 20,
            "zetDeviceCreateMetricGroupsFromMetricsExp": 7,
            "zetMetricGroupAddMetricExp": 14,
            "zetMetricGroupCloseExp": 7,
        }
        for call, nth in calls.items():
            with self.subTest(call):
                trace = self.trace(
                    on_each([0, 6, 15], "launch 5 1"),
                    ["GPU 6 .*built on no device"],
                    metrics_file=FILE,
                    faults=f"{call}=INVALID_ARGUMENT@{nth}",
                )
                self.assertEqual(trace.outcomes, {"unavailable": 3})

    def test_tiles_that_disagree_after_close(self):
        causes = {
            "FLAT": "GPU 1 .*metric 8 is nothing, but on GPU 0 it is ReportReason",
            "COMPOSITE": "GPU 0 .*ZE_RESULT_ERROR_UNKNOWN",
        }
        for hierarchy, cause in causes.items():
            trace = self.trace(
                "device 0 launch 5 1",
                [cause],
                metrics_file=FILE,
                sim_uneven_tiles=1,
                env={HIERARCHY: hierarchy},
            )
            self.assertEqual(trace.outcomes, {"unavailable": 1})

    def test_a_model_vetoes_the_group_only_if_it_is_chosen(self):
        options = {"preset": "mixed", "metrics_file": self.write({"programmable": "L3_MISS_EVENTS"})}
        lacks = ['line 2: GPU 2 .*B580.* no programmable metric "L3_MISS_EVENTS"']
        self.assertEqual(self.trace("device 0 launch 5 1", **options).outcomes, {"Mine": 1})
        self.assertEqual(
            self.trace("device 0 launch 5 1", lacks, devices="0,2", **options).outcomes, {"unavailable": 1}
        )
        self.assertEqual(
            self.trace(on_each([0, 2], "step 5 1"), lacks, **options).outcomes, {"Mine": 1, "unavailable": 1}
        )

    def test_run_refuses_with_the_line_and_the_cause(self):
        hits, threads = {"programmable": "L3_HIT_EVENTS"}, {"programmable": "THREAD_EVENTS"}
        faults = [
            ([threads, {"programmable": "L3_HIT_EVENT"}], "line 3: ", "nearest: L3_HIT_EVENTS"),
            (
                [hits | {"parameters": {"Bnak": 1}}],
                "line 2: ",
                'no parameter "Bnak"',
                "takes Bank (0 to 3), Bytes (0, 1)",
            ),
            (
                [threads, hits | {"parameters": {"Bank": 4}}],
                "line 3: ",
                "cannot make this metric",
                "Bank (0 to 3)",
            ),
            ([hits | {"parameters": {"Bank": -1}}], "line 2: ", 'cannot set "Bank" to -1'),
            ([hits | {"parameters": {"Bank": 1.5}}], "line 2: ", 'cannot set "Bank" to 1.5'),
            ([hits | {"name": str(n)} for n in range(5)], "line 6: ", "no counter is left"),
            ([threads, threads], "line 3: line 2 has a metric called"),
        ]
        for metrics, *causes in faults:
            with self.subTest(causes):
                done = self.xputrace(
                    "run", "--simulate", "--metrics-file", self.write(*metrics), "--", "echo", "ran"
                )
                self.assert_fails(done, 2, *causes)
        path = self.write({"programmable": "DISPATCH_EVENTS"})
        done = self.xputrace(
            "run", "--simulate", "--metrics-file", path, "--sample", "Mine", "--", "echo", "ran"
        )
        self.assert_fails(done, 2, "cannot count DISPATCH_EVENTS over time")

    def test_a_bad_file_under_plain_preloading_costs_only_the_metrics(self):
        (self.folder / "cut.json").write_text('{\n"metrics": [\n')
        for name, cause in (
            ("cut.json", "cut.json: line 3: "),
            ("absent", "absent: No such file"),
            (".", "Is a directory"),
        ):
            self.assertEqual(
                self.trace("device 0 launch 5 1", [cause], metrics_file=name).outcomes, {"unavailable": 1}
            )

    def test_the_command_lists_the_closed_group(self):
        models = json.loads(self.output("metrics", "--simulate=mixed", "--metrics-file", FILE, "--json"))
        self.assertEqual(
            [[metric["name"] for metric in model["groups"][0]["metrics"]] for model in models],
            [CLOSED_ORDER] * 2,
        )


if __name__ == "__main__":
    unittest.main()
