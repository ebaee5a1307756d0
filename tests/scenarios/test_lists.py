"""Lists, graphs, devices and threads."""

import os
from collections import Counter

from harness import ScenarioTest, everywhere, on, once, simulated, simulated_once, with_newer_calls
from machines import PROGRAMS
from tracefile import size_of
from truth import commands_between_kernels

SYCL = os.environ.get("XT_SYCL_PROGRAM")
composite = on(lambda machine: machine.is_composite)


class Overlap(ScenarioTest):
    @on(lambda machine: machine.name == "bmg")
    def test_a_harvester_on_a_busy_core_holds_nobody_until_the_device_has_run_out_of_work(self):
        options = {"after": [PROGRAMS / "libbusy-core.so"], "variables": {"STUBGPU_NS_PER_GROUP": 30_000}}
        for route in "in_order", "out_of_order":
            with self.subTest(route):
                run = self.verify("independent", route, "none", 12_000, **options)
                trace, launches = run.trace, run.trace.calls("zeCommandListAppendLaunchKernel")
                self.assertTrue((run.folder / "harvester-yielded").exists())
                for hold in trace.of("overhead"):
                    submitted = sum(launch["start_ns"] < hold["start_ns"] for launch in launches)
                    self.assertGreater(trace.kernels[submitted - 1]["end_ns"], hold["end_ns"])

    @on(lambda machine: machine.name in ("bmg", "pvc"))
    def test_nothing_comes_between_the_kernels_of_an_out_of_order_list(self):
        cases = [("out_of_order", event) for event in ("none", "plain", "timestamp")]
        for case in [*cases, ("queue_out_of_order", "none"), ("queue_out_of_order", "timestamp")]:
            with self.subTest(case):
                run = self.verify("independent", *case, 50, variables={"STUBGPU_COMMANDS": "commands"})
                between = commands_between_kernels(run.folder / "commands")
                self.assertEqual(len(between), 49)
                self.assertLessEqual(set("".join(between)), {"."})
                self.assertFalse(run.tells_of_barriers or "serialised" in str(run.trace.kernels))

    @everywhere
    def test_kernels_behind_a_barrier_of_the_tracers_are_marked_and_told_of(self):
        run = self.verify("independent", "queue_out_of_order", "plain", 5, kernels=5)
        self.assertEqual([k["args"].get("serialised") for k in run.trace.kernels], [None] + [True] * 4)
        self.assertTrue(run.tells_of_barriers)

    @everywhere
    def test_an_in_order_list_has_no_overlap_to_lose(self):
        self.assertFalse(self.verify("independent", "queue_in_order", "plain", 5).tells_of_barriers)


class Lists(ScenarioTest):
    @everywhere
    def test_a_run_that_stops_halfway_has_none_of_the_times_of_the_run_before(self):
        for order in "", "in_order":
            self.verify("replay_stuck_halfway", order, kernels=18, lost={"unfinished": 2})

    @everywhere
    def test_an_in_order_list_is_one_track(self):
        trace = self.verify("plain", kernels=200).trace
        self.assertEqual(len({kernel["args"]["stream"] for kernel in trace.kernels}), 1)
        if not self.machine.is_composite:
            self.assertEqual(len({kernel["tid"] for kernel in trace.kernels}), 1)

    @everywhere
    def test_replayed_reset_and_recorded_again(self):
        self.verify("replay")

    @everywhere
    def test_a_thousand_replays_with_few_waits(self):
        self.assertEqual(
            set(Counter(map(size_of, self.verify("many_replays").trace.kernels)).values()), {500}
        )

    @on(lambda machine: machine.name == "bmg")
    def test_destroying_a_list_does_not_wait_for_another_threads_free(self):
        self.verify("destroyed_beside_a_free", kernels=4)

    @everywhere
    def test_what_is_recorded_and_never_run_is_not_launched(self):
        self.verify("never_executed")

    @everywhere
    def test_several_lists_in_one_call_and_on_two_queues(self):
        trace = self.verify("batches").trace
        streams = Counter(kernel["args"]["stream"] for kernel in trace.kernels)
        self.assertEqual(sorted(streams.values()), [3, 5])

    @simulated
    def test_a_list_twice_in_one_call_is_counted(self):
        self.assertEqual(
            self.verify("list_twice_in_one_call", may_lose=["replay_overlap"]).trace.summary["launched"], 4
        )

    @everywhere
    def test_handles_reused_after_destroys_in_either_order(self):
        self.verify("handles_reused", kernels=18)

    @with_newer_calls
    def test_graph_over_two_lists_instantiated_twice(self):
        self.verify("forked_graph", kernels=13)

    @with_newer_calls
    def test_instances_of_a_graph_that_take_turns_on_two_lists(self):
        self.verify("graph_on_two_lists", "ordered", kernels=12)

    # On the stub GPU the two lists share an engine, and the program hangs untraced.
    @simulated
    def test_instances_of_a_graph_that_overlap_are_counted(self):
        self.verify("graph_on_two_lists", kernels=0, lost={"replay_overlap": 12})

    @with_newer_calls
    def test_mutable_group_count(self):
        for kind in "plain", "timestamp", "counter":
            with self.subTest(kind):
                self.verify("mutable_list", kind, kernels=9)

    # On the stub's single Max tile the replacement event is not signalled, also untraced.
    @on(lambda machine: machine.has_newer_calls and machine.name != "pvc")
    def test_mutable_signal_event(self):
        self.verify("mutable_list", "timestamp", "signal", kernels=9)
        # A signal that may be replaced cannot be forwarded, and this event has no timestamps.
        self.verify("mutable_list", "plain", "signal", kernels=6, lost={"mutable_event": 3})

    @simulated
    def test_overlapping_kernels_go_to_lanes(self):
        trace = self.verify("overlapping", kernels=8).trace
        self.assertIn(len({kernel["tid"] for kernel in trace.kernels}), range(2, 6))

    @simulated_once
    def test_kernels_of_no_length_import(self):
        self.verify("plain", kernels=200, variables={"XPUTRACE_SIM_INLINE": 1})

    @once
    def test_tens_of_thousands_in_flight(self):
        count = 30000 if self.machine.is_simulated else 20000
        self.verify("deep_queue", count, kernels=count)

    @everywhere
    def test_threads_in_one_context(self):
        trace = self.verify("threads", kernels=600).trace
        pairs = {(trace.sources[k["bind_id"]]["tid"], k["args"]["stream"]) for k in trace.kernels}
        self.assertEqual(len(pairs), 6)


class Devices(ScenarioTest):
    @everywhere
    def test_each_device_is_a_named_process(self):
        trace = self.verify("all_devices").trace
        names = {e["pid"]: e["args"]["name"] for e in trace.events if e["name"] == "process_name"}
        for kernel in trace.kernels:
            self.assertRegex(names[kernel["pid"]], rf"^GPU {kernel['args']['device']}: .+, 0000:\w\w:00\.0")
        marks = [trace.header, *trace.named("xputrace_device")]
        self.assertEqual({mark["simulated"] for mark in marks}, {self.machine.is_simulated})

    @simulated_once
    def test_two_drivers(self):
        self.verify("all_devices", kernels=33, variables={"XPUTRACE_SIM": "mixed"})

    @composite
    def test_implicit_scaling_gives_a_slice_for_each_tile(self):
        for scenario in ["plain"], ["replay"], ["event_use", "reset_on_host", "timestamp"]:
            with self.subTest(scenario):
                trace = self.verify(*scenario).trace
                self.assertEqual(len(trace.of("kernel_tile")), 2 * len(trace.kernels))

    @composite
    def test_sub_devices_beside_their_card(self):
        trace = self.verify("sub_devices", kernels=5).trace
        self.assertEqual([kernel["args"].get("tile") for kernel in trace.kernels], [0, 1, None, None, None])

    @on(lambda machine: machine.name in ("sim-pvc", "bmg", "pvc"))
    def test_times_hold_across_wrap_drift_and_jitter(self):
        jitter = 2000 * self.machine.is_simulated
        clocks = {"XPUTRACE_SIM_WRAP_AFTER_MS": 700, "XPUTRACE_SIM_JITTER_NS": jitter}
        trace = self.verify("long_run", kernels=40, variables=clocks, slack_ns=jitter).trace
        for kernel, wait in zip(trace.kernels[9::10], trace.calls("zeCommandListHostSynchronize")):
            self.assertLessEqual(kernel["end_ns"], wait["end_ns"] + 1000 + jitter)


class Sycl(ScenarioTest):
    @on(lambda machine: SYCL and not machine.is_simulated and machine.has_newer_calls)
    def test_queues_and_graphs(self):
        for mode in "in-order", "out-of-order", "profiled", "graph", "unwaited-graph":
            with self.subTest(mode):
                self.verify(mode, program=SYCL, kernels=100)
