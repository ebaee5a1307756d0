"""Ranges and marks, on their threads and over the device's work."""

from api_support import ApiTest, marks, names, ranges_by_size
from harness import everywhere, forks_among_threads, once, simulated_once


class Ranges(ApiTest):
    @everywhere
    def test_work_belongs_to_the_range_that_submitted_it_on_every_route(self):
        trace = self.verify("ranges").trace
        self.check_ranges(trace)
        self.assertEqual(
            names(trace.of("user_annotation"))[:4], ["in_order", "inner", "out_of_order", "inner"]
        )
        self.assertEqual(marks(trace), ["submitted"] * (len(trace.kernels) // 2))
        self.assertEqual([kernel["args"]["range"] for kernel in trace.kernels[:2]], ["in_order", "inner"])

    @everywhere
    def test_random_ranges_on_several_threads_and_streams(self):
        for seed in range(3):
            trace = self.verify("random_ranges", seed).trace
            self.check_ranges(trace)
            self.assertGreater(len(trace.of("gpu_user_annotation")), 100)

    @once
    def test_ranges_from_before_the_first_call_and_open_at_exit(self):
        trace = self.verify("ranges_around_start_and_exit", kernels=2).trace
        self.check_ranges(trace)
        self.assertEqual(
            [(each["name"], each["tid"] == trace.pid) for each in trace.of("user_annotation")],
            [("early", True), ("early thread", False), ("never popped", True), ("late thread", False)],
        )
        self.assertEqual(marks(trace), ["early mark"])

    @simulated_once
    def test_a_range_covers_each_list_that_came_and_went_inside_it(self):
        trace = self.verify("long_range", 200, 2, kernels=400).trace
        self.check_ranges(trace)
        self.assertEqual(names(trace.of("gpu_user_annotation")).count("whole"), 200)

    @simulated_once
    def test_the_ranges_of_dropped_lists_take_no_room_from_what_is_kept(self):
        variables = {"XPUTRACE_KEEP": "1MB", "XPUTRACE_SIM_NS_PER_GROUP": 10}
        run = self.compare("long_range", 4000, 1, variables=variables)
        run.read_traces(1, cut_off=0)
        self.assertIn(run.trace.path.stat().st_size, range(750_000, 1_000_001))

    @simulated_once
    def test_kept_work_stays_in_a_range_whose_beginning_was_dropped(self):
        variables = {"XPUTRACE_KEEP": "1MB", "XPUTRACE_SIM_NS_PER_GROUP": 10}
        run = self.compare("long_range", 1, 20000, variables=variables)
        run.read_traces(1, cut_off=0)
        self.assertGreater(run.trace.lost["not_kept"], 10000)
        self.assertEqual(ranges_by_size(run.trace), {10: "whole", 11: "short"})
        self.assertEqual(names(run.trace.of("gpu_user_annotation")).count("whole"), 1)
        self.assertLess(len(run.trace.of("user_annotation")), len(run.trace.kernels) // 2 + 5)

    @once
    def test_ranges_alone_make_no_file(self):
        run = self.compare("ranges_around_start_and_exit", "stop")
        self.assertEqual(list(run.folder.iterdir()), [])

    @once
    def test_ranges_before_the_first_call_take_bounded_memory(self):
        run = self.verify("many_early_ranges", kernels=0, warnings=["did not fit into 4 MB"])
        left_out = int(run.warnings[0].split()[1])
        self.assertEqual(len(run.trace.of("user_annotation")) + left_out, 100_000)

    @once
    def test_odd_names_and_too_many_levels(self):
        trace = self.verify("odd_ranges", warnings=["nested more than 400 deep"]).trace
        self.assertEqual(
            names(trace.of("user_annotation")),
            ["", 'quote " newline \n stray \ufffd', "n" * 4093 + "...", "outermost", *["deep"] * 399],
        )
        self.assertEqual(ranges_by_size(trace), {20: "outermost"})

    @once
    def test_polls_are_not_folded_across_the_edge_of_a_range(self):
        trace = self.verify("polls_across_ranges", kernels=0).trace
        self.assertEqual(sum(call["args"].get("count", 1) for call in trace.calls("zeEventQueryStatus")), 30)
        self.assertGreaterEqual(len(trace.calls("zeEventQueryStatus")), 3)

    @forks_among_threads
    @simulated_once
    def test_a_forked_child_is_still_inside_the_range_to_capture(self):
        run = self.verify("fork_in_range", traces=2, kernels=5, variables={"XPUTRACE_CAPTURE_RANGE": "step"})
        for trace in run.traces:
            self.check_ranges(trace)
            self.assertEqual(set(ranges_by_size(trace).values()), {"step"})

    @forks_among_threads
    @simulated_once
    def test_a_forked_child_is_still_paused(self):
        run = self.compare("fork_in_range", "paused")
        run.read_traces(2, cut_off=0)
        self.assertEqual(sorted(len(trace.kernels) for trace in run.traces), [0, 2])
