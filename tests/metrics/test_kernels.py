"""Metrics for each kernel: whose values they are, and which launches get them."""

import json
import unittest
from collections import Counter

from harness import SCENARIOS
from workloads import DATA, HIERARCHY, MetricTest, frequency_of, on_each

DAMP = "_ZN4demo4dampIfEEvPT_PKS1_S1_"
MATH = "XVE_INST_EXECUTED_MATH"  # one for each thread


class Devices(MetricTest):
    def test_each_kernel_has_its_own_values_on_sixteen_tiles(self):
        for hierarchy in "FLAT", "COMBINED":
            with self.subTest(hierarchy):
                steps = on_each(range(16), "launch {groups} 2 launch 7 1")
                trace = self.trace(steps, metrics="ComputeBasic", env={HIERARCHY: hierarchy})
                self.assertEqual(
                    Counter(launch["device"] for launch in trace.launches), dict.fromkeys(range(16), 3)
                )
                for launch in trace.launches:
                    self.assert_own_values(launch, launch["device"])
                self.assertTrue(trace.report.endswith("; metrics: 48 measured"))

    def test_only_devices_that_run_a_kernel_are_set_up(self):
        steps = on_each(range(12), "") + " " + on_each(range(12, 16), "launch {groups} 1")
        trace = self.trace(steps, metrics="ComputeBasic", faults="zetContextActivateMetricGroups=UNKNOWN@5+")
        self.assertEqual(trace.outcomes, {"ComputeBasic": 4})

    def test_the_affinity_mask_moves_indices_but_not_values(self):
        for hierarchy, mask in ("FLAT", "5,14"), ("COMBINED", "5,14"), ("COMPOSITE", "2.1,7.0"):
            with self.subTest(hierarchy):
                env = {HIERARCHY: hierarchy, "ZE_AFFINITY_MASK": mask}
                trace = self.trace(on_each(range(2), "launch {groups} 1"), metrics="ComputeBasic", env=env)
                self.assertEqual(len(trace.launches), 2)
                for launch in trace.launches:
                    self.assert_own_values(launch, [5, 14][launch["device"]])

    def test_a_card_has_values_for_each_tile_and_a_total(self):
        trace = self.trace(
            on_each(range(8), "launch 101 1"), metrics="ComputeBasic", env={HIERARCHY: "COMPOSITE"}
        )
        self.assertEqual(len(trace.launches), 8)
        for launch in trace.launches:
            parts = [
                s["args"] for s in trace.of("kernel_tile") if s["args"]["kernel_id"] == launch["kernel_id"]
            ]
            tiles = [part["metrics"] for part in sorted(parts, key=lambda part: part["tile"])]
            total, first = launch["metrics"], 2 * launch["device"]
            self.assertEqual([tile["GPGPU_THREADGROUP_COUNT"] for tile in tiles], [51, 50])
            self.assertEqual(
                [tile["AvgGpuCoreFrequencyMHz"] for tile in tiles],
                [frequency_of(first), frequency_of(first + 1)],
            )
            self.assertEqual((total["GPGPU_THREADGROUP_COUNT"], total["GpuTime"]), (101, 101000))
            self.assertEqual(total["AvgGpuCoreFrequencyMHz"], frequency_of(first) + 5)
            self.assertAlmostEqual(
                total["XVE_ACTIVE"], sum(tile["XVE_ACTIVE"] for tile in tiles) / 2, places=5
            )

    def test_a_card_and_its_tile_share_one_group_but_not_several(self):
        steps, env = "device 1 step 10 1 tile 1 1 step 20 1", {HIERARCHY: "COMPOSITE"}
        self.assert_own_values(self.trace(steps, metrics="ComputeBasic", env=env).launches[1], 3)
        trace = self.trace(
            steps,
            ["GPU 1, tile 1: .* busy with the kernels of GPU 1$", "MemProfile is missing"],
            metrics="ComputeBasic,MemProfile",
            env=env,
        )
        self.assertEqual(trace.launches[1]["metric_gap"], "busy")

    def test_models_resolve_names_each_for_itself(self):
        trace = self.trace(
            on_each(range(3), "launch {groups} 1"),
            [r'GPU 0,1 \(.*Max 1550.* lacks "SLM_ACCESS_COUNT"'],
            preset="mixed",
            metrics="SLM_ACCESS_COUNT,GpuTime",
        )
        self.assertEqual(
            {launch["device"]: launch["metrics"] for launch in trace.launches},
            {
                0: {"GpuTime": 100000},
                1: {"GpuTime": 101000},
                2: {"GpuTime": 102000, "SLM_ACCESS_COUNT": 102 * 1020 * 160 * 4 * 5 // 100 // 64},
            },
        )

    def test_ranks_masked_to_one_tile_each_get_that_tile(self):
        for hierarchy in "FLAT", "COMPOSITE":
            ranks = [
                self.start(
                    f"device 0 launch {100 + tile} 3",
                    metrics="ComputeBasic",
                    metrics_locks=self.folder,
                    env={
                        HIERARCHY: hierarchy,
                        "ZE_AFFINITY_MASK": tile if hierarchy == "FLAT" else f"{tile // 2}.{tile % 2}",
                    },
                )
                for tile in range(12)
            ]
            for tile, rank in enumerate(ranks):
                launches = self.finish(rank).launches
                self.assertEqual([launch["name"] for launch in launches], ["scale"] * 3)
                for launch in launches:
                    self.assert_own_values(launch, tile)


class Names(MetricTest):
    def test_names_as_people_type_them(self):
        trace = self.trace("device 0 launch 5 1", metrics=f" {MATH.lower()} , ,GPUTIME,{MATH},")
        self.assertEqual(trace.launches[0]["metrics"], {"GpuTime": 5000, MATH: 10})

    def test_the_trace_says_once_for_each_device_what_the_values_mean(self):
        meanings = {
            "GpuTime": {"units": "ns", "over_launches": "sum"},
            "XVE_ACTIVE": {"units": "percent", "over_launches": "mean"},
            "QueryBeginTime": {"units": "ns", "over_launches": "least"},
        }
        for settings in {}, {"keep": "4MB"}:
            trace = self.trace(on_each(range(2), "launch 5 3"), metrics=",".join(meanings), **settings)
            legends = [e for e in trace.events if e["name"] == "xputrace_metric_group"]
            self.assertEqual(sorted(trace.device_of[legend["pid"]] for legend in legends), [0, 1])
            for legend in legends:
                self.assertEqual(legend["args"], {"group": "ComputeBasic", "metrics": meanings})
                first = next(
                    e for e in trace.events if e.get("cat") == "kernel" and e["pid"] == legend["pid"]
                )
                self.assertLess(trace.events.index(legend), trace.events.index(first))

    def test_a_misspelt_name_gets_the_nearest_and_the_others_still_count(self):
        trace = self.trace(
            "device 0 launch 5 1", [r'lacks "XVE_STLAL" \(nearest: XVE_STALL'], metrics="XVE_STLAL,GpuTime"
        )
        self.assertEqual(trace.launches[0]["metrics"], {"GpuTime": 5000})

    def test_groups_take_turns_for_each_kernel(self):
        steps = "device 0 " + "kernel scale step 10 1 kernel saxpy step 20 1 " * 6
        trace = self.trace(steps, metrics=f"{MATH},GPGPU_THREADGROUP_COUNT,GpuTime")
        turns = Counter((launch["name"], launch["metric_group"]) for launch in trace.launches)
        self.assertEqual(list(turns.values()), [3] * 4)
        for launch in trace.launches:
            groups = launch["grid"][0]
            own = {
                "VectorEngine138": {MATH: 2 * groups},
                "ComputeBasic": {"GPGPU_THREADGROUP_COUNT": groups},
            }
            self.assertEqual(launch["metrics"], own[launch["metric_group"]] | {"GpuTime": 1000 * groups})


class Turns(MetricTest):
    def both(self, steps, warnings=(), **settings):
        trace = self.trace(steps, warnings, metrics="ComputeBasic,VectorEngine138", **settings)
        for launch in trace.launches:
            if launch.get("metric_group") == "ComputeBasic":
                self.assert_own_values(launch, 0)
            elif "metrics" in launch:
                self.assertEqual(launch["metrics"][MATH], 2 * launch["grid"][0])
        return trace

    def test_each_shape_gets_each_group(self):
        trace = self.both("device 0 " + "step 10 1 step 20 1 " * 2)
        self.assertEqual(len({(k["grid"][0], k["metric_group"]) for k in trace.launches}), 4)

    def test_a_kernel_that_runs_once_gets_the_first_group_and_the_end_names_the_other(self):
        missing = "^xputrace: VectorEngine138 is missing for saxpy; .* --passes"
        trace = self.both("device 0 step 5 2 kernel saxpy step 5 1", [missing])
        self.assertEqual(trace.launches[2]["metric_group"], "ComputeBasic")

    def test_the_group_changes_ever_more_rarely(self):
        groups = [launch["metric_group"] for launch in self.both("device 0 step 1 1000").launches]
        self.assertLess(sum(a != b for a, b in zip(groups, groups[1:])), 30)
        self.assertGreater(min(Counter(groups).values()), 400)

    def test_a_queue_that_does_not_move_costs_few_launches(self):
        trace = self.both("device 0 gate launch 1 3000 open wait launch 1 1")
        self.assertEqual(trace.outcomes, {"ComputeBasic": 2744, "switching_group": 256, "VectorEngine138": 1})

    def test_a_queue_that_never_empties_still_gives_each_group(self):
        trace = self.both("device 0 " + "launch 3000 2 sleep 4 " * 40)
        self.assertGreaterEqual(trace.outcomes["VectorEngine138"], 1)

    def test_no_launch_is_left_out_once_each_group_has_come(self):
        trace = self.both("device 0 step 1 2 gate launch 1 300 open")
        self.assertNotIn("switching_group", trace.outcomes)

    def test_the_runs_of_a_recorded_list_take_turns_with_each_other_and_with_other_launches(self):
        trace = self.both("device 0 record 5 2 " + "replay wait step 9 1 " * 4)
        turns = Counter((launch["grid"][0], launch["metric_group"]) for launch in trace.launches)
        self.assertEqual(list(turns.values()), [2] * 6)

    def test_runs_that_overlap_keep_their_group(self):
        trace = self.both("device 0 gate record 5 1 replay replay replay open wait replay")
        outcomes = [launch.get("metric_gap") or launch["metric_group"] for launch in trace.launches]
        self.assertEqual(outcomes, ["replay_overlap"] * 2 + ["ComputeBasic", "VectorEngine138"])

    def test_bottlenecks_means_what_each_model_needs(self):
        trace = self.trace(on_each([0, 2], "step 5 3"), preset="mixed", metrics=" Bottlenecks")
        self.assertEqual(
            [(launch["device"], launch["metric_group"]) for launch in trace.launches],
            [(0, "ComputeBasic"), (0, "VectorEngine138"), (0, "L1ProfileSlmBankConflicts")]
            + [(2, "ComputeBasic"), (2, "VectorEngineProfile"), (2, "VectorEngineProfile")],
        )


class Launches(MetricTest):
    def measured(self, **settings):
        steps = f"device 0 launch 1 1 kernel saxpy launch 2 1 kernel {DAMP} launch 3 1"
        trace = self.trace(steps, metrics="GpuTime", **settings)
        measured = [launch["grid"][0] for launch in trace.launches if "metrics" in launch]
        self.assertEqual(
            trace.summary["metrics"], {"measured": len(measured), "filtered": 3 - len(measured), "gaps": {}}
        )
        return measured

    def test_filters_match_either_form_of_the_name(self):
        self.assertEqual(self.measured(metrics_kernels="SAX, *demo::*<float>*"), [2, 3])
        self.assertEqual(self.measured(metrics_kernels="4damp"), [3])
        self.assertEqual(self.measured(metrics_kernels="-demo::"), [1, 2])
        self.assertEqual(self.measured(metrics_kernels="s*,-scale"), [2])

    def test_every_nth_launch_of_each_kernel_on_each_device(self):
        steps = on_each(
            range(2), " ".join(f"kernel scale launch {i} 1 kernel saxpy launch {i} 1" for i in range(1, 8))
        )
        trace = self.trace(steps, metrics="GpuTime", metrics_every=3)
        measured = Counter(launch["grid"][0] for launch in trace.launches if "metrics" in launch)
        self.assertEqual(measured, {1: 4, 4: 4, 7: 4})

    def test_only_kernels_on_a_list_that_could_overlap_are_marked(self):
        trace = self.trace("device 0 launch 50 2 out-of-order device 1 launch 50 4", metrics="ComputeBasic")
        for launch in trace.launches:
            self.assertEqual(launch.get("serialised", False), launch["device"] == 1)
            self.assert_own_values(launch, launch["device"])
        self.assertEqual(len(trace.launches), 6)

    def test_each_run_of_a_recorded_list_is_measured(self):
        trace = self.trace("device 3 record 10 3" + " replay wait" * 4, metrics="ComputeBasic")
        self.assertEqual(len({launch["metrics"]["QueryBeginTime"] for launch in trace.launches}), 12)
        for launch in trace.launches:
            self.assert_own_values(launch, 3)

    def test_a_periodic_report_inside_one_run_leaves_the_later_runs_right(self):
        trace = self.trace("device 0 record 110000 1" + " replay wait" * 3, metrics="ComputeBasic")
        self.assertEqual(len(trace.launches), 3)
        for launch in trace.launches:
            self.assert_own_values(launch, 0)

    def test_a_run_that_the_next_overwrites_is_a_gap(self):
        trace = self.trace("device 0 gate record 10 2 replay replay replay open", metrics="ComputeBasic")
        self.assertEqual(
            [launch.get("metric_gap") for launch in trace.launches], ["replay_overlap"] * 4 + [None] * 2
        )
        self.assert_own_values(trace.launches[-1], 0)

    def test_kernels_in_a_graph_are_gaps(self):
        trace = self.trace("forked_graph", program=[SCENARIOS], metrics="ComputeBasic")
        self.assertEqual(trace.outcomes, {"unsupported_launch": 12, "ComputeBasic": 1})

    def test_more_launches_in_flight_than_a_pool_holds(self):
        trace = self.trace(
            "device 0 gate launch 3 700 open wait launch 4 700 destroy device 0 launch 5 1",
            metrics="ComputeBasic",
        )
        self.assertEqual(len(trace.launches), 1401)
        for launch in trace.launches:
            self.assert_own_values(launch, 0)

    def test_a_trace_that_is_cut_to_size_counts_each_kernel_once(self):
        trace = self.trace("device 0 launch 3 5", metrics="GpuTime", keep="4MB")
        self.assertEqual(trace.summary["metrics"]["measured"], 5)

    def test_a_kernel_shows_its_registers_and_when_it_was_compiled(self):
        process = self.start(f"device 0 step 1 1 module {DATA / 'lines.bin'} kernel relax step 1 1")
        launches = self.finish(process).launches
        self.assertEqual([(k["registers"], k["aot"]) for k in launches], [(128, False), (128, True)])
        shapes = json.loads(self.output("report", "--json", process.trace_path))["shapes"]
        self.assertEqual(
            sorted((k["registers"], k["compiled"]) for k in shapes), [(128, "aot"), (128, "jit")]
        )

    def test_nothing_is_asked_of_the_counters_by_default(self):
        trace = self.trace("device 0 launch 3 1", faults="zetMetricGroupGet=UNKNOWN,zesInit=UNKNOWN")
        self.assertNotIn("metrics", trace.summary)
        self.assertEqual([key for key in trace.launches[0] if "metric" in key], [])


class Overlaps(MetricTest):
    """Each `device 0` opens another list, and the simulator runs lists side by side."""

    def gaps(self, steps, **settings):
        trace = self.trace(steps, metrics="ComputeBasic", **settings)
        for launch in trace.launches:
            if "metrics" in launch:
                self.assertEqual(launch["metrics"]["GPGPU_THREADGROUP_COUNT"], launch["grid"][0])
        return {launch["grid"][0]: launch.get("metric_gap") for launch in trace.launches}

    def test_kernels_that_run_side_by_side_are_gaps_and_those_around_them_are_not(self):
        steps = "device 0 step 1 1 gate launch 300000 1 device 0 open step 2 1 wait step 3 1"
        self.assertEqual(self.gaps(steps), {1: None, 300000: "overlapped", 2: "overlapped", 3: None})

    def test_any_work_on_a_compute_engine_intrudes(self):
        for work in "fill", "record 7 1 replay", "kernel saxpy launch 7 1":
            for settings in {}, {"metrics_kernels": "scale"}:
                with self.subTest(work, **settings):
                    steps = f"device 0 launch 400000 1 device 0 {work}"
                    self.assertEqual(self.gaps(steps, **settings)[400000], "overlapped")

    def test_a_kernel_that_is_left_out_of_the_trace_intrudes_too(self):
        for work in "launch 7 1", "record 7 1 replay":
            steps = f"device 0 launch 400000 1 device 0 kernel saxpy {work} wait kernel scale step 3 1"
            self.assertEqual(self.gaps(steps, kernels="scale"), {400000: "overlapped", 3: None})

    def test_a_tile_intrudes_on_its_card_but_not_on_the_other_tile(self):
        env = {HIERARCHY: "COMPOSITE"}
        gaps = self.gaps("device 0 launch 400000 1 tile 0 1 launch 7 1", env=env)
        self.assertEqual(gaps, {400000: "overlapped", 7: "overlapped"})
        gaps = self.gaps("tile 0 0 launch 200000 1 tile 0 1 launch 7 1", env=env)
        self.assertEqual(gaps, {200000: None, 7: None})

    def test_lists_that_take_turns_are_all_measured(self):
        self.assertEqual(
            set(self.gaps("device 0 step 1 5 device 0 step 2 5 device 0 step 3 5").values()), {None}
        )

    def test_a_list_that_waits_leaves_the_others_measured(self):
        steps = "device 0 gate launch 1 1 device 0 step 2 1 sleep 400 open"
        self.assertEqual(self.gaps(steps), {1: None, 2: None})

    def test_threads_get_no_count_that_is_not_their_own(self):
        self.assertEqual(len(self.gaps("device 0 device 0 device 0 threads 300")), 3)


class Timeline(MetricTest):
    def test_an_event_that_is_reset_before_the_query_ends_costs_nothing(self):
        for step in "stamped", "signalled":
            for order in "", "out-of-order":
                with self.subTest(step, order=order):
                    env = {"XPUTRACE_SIM_QUERY_END_NS": 10**7}
                    trace = self.trace(f"{order} device 0 {step} 5 10", metrics="ComputeBasic", env=env)
                    self.assertEqual(trace.outcomes, {"ComputeBasic": 10})

    def test_a_query_that_lasts_far_longer_than_its_kernel_is_a_gap(self):
        trace = self.trace("device 0 step 5 1", metrics="GpuTime", env={"XPUTRACE_SIM_QUERY_END_NS": 10**8})
        self.assertEqual(trace.outcomes, {"held_up": 1})

    def test_a_kernel_is_timed_if_the_program_ends_before_its_query(self):
        env = {"XPUTRACE_SIM_QUERY_END_NS": 10**9}
        trace = self.trace("device 0 stamped 5 1 quit", metrics="ComputeBasic", env=env)
        self.assertEqual(trace.outcomes, {"report_lost": 1})


if __name__ == "__main__":
    unittest.main()
