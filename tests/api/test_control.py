"""Pausing, resuming, flushing and filtering."""

import os
import shutil
import subprocess
import time
import unittest
from collections import Counter

import truth
from api_support import COMMAND, LAUNCH, XPUTRACE, ApiTest, names
from harness import SCENARIOS, everywhere, once, simulated_once
from tracefile import Trace, size_of

PAUSED = {"XPUTRACE_START": " Paused "}


class Windows(ApiTest):
    @everywhere
    def test_a_list_recorded_while_paused_is_timed_when_replayed_after_resume(self):
        routes = range(5, 9 if self.machine.has_newer_calls else 7)
        sizes = [10 * route + i for route in routes for i in range(3)] * 5
        self.verify_part("recorded_while_paused", variables=PAUSED, sizes=sizes)

    @everywhere
    def test_a_paused_run_does_not_pass_for_the_next(self):
        self.verify_part("run_in_a_pause", sizes=[10] * 3)

    @simulated_once
    def test_the_timers_of_a_list_whose_runs_overlapped_are_used_again(self):
        room = {"XPUTRACE_SIM_FAULTS": f"memory={(16 << 20) + 300 * 64}"}  # a buffer, and one pool of timers
        self.verify("overlaps_and_then_none", variables=room, kernels=100, lost={"replay_overlap": 1200})

    @everywhere
    def test_the_first_and_last_kernel_of_a_window_are_kept(self):
        for arguments in [], ["without waiting"]:
            trace = self.verify_part("window", *arguments, variables=PAUSED, sizes=range(20000, 20010)).trace
            self.assertEqual((len(trace.calls(LAUNCH)), trace.calls("zeInit")), (10, []))

    @everywhere
    def test_the_programs_events_work_across_pauses(self):
        self.verify_part("events_across_pauses", sizes=[100, 102, 104] * 5)

    @once
    def test_each_pause_is_shown_and_ends_a_run_of_polls(self):
        trace = self.verify_part("polls_between_pauses", variables=PAUSED).trace
        pauses = trace.of("xputrace_gap")
        self.assertEqual(
            Counter(names(pauses)),
            {"xputrace: recording begins": 1, "xputrace: pausing": 3, "xputrace: paused": 2},
        )
        polls = trace.calls("zeEventQueryStatus")
        self.assertEqual(sum(poll["args"].get("count", 1) for poll in polls), 30)
        for poll in polls:
            self.assertFalse([p for p in pauses if poll["start_ns"] < p["start_ns"] < poll["end_ns"]])

    @once
    def test_a_report_claims_no_leak_after_a_pause(self):
        trace = self.verify_part("events_across_pauses", sizes=[100, 102, 104] * 5).trace
        report = self.report(trace.path)
        self.assertEqual({row["leaked_bytes"] for row in report["memory"]}, {None})

    @once
    def test_a_range_to_capture(self):
        trace = self.verify_part(
            "steps", variables={"XPUTRACE_CAPTURE_RANGE": "wanted step"}, sizes=[11]
        ).trace
        self.assertEqual(names(trace.of("user_annotation")), ["Wanted Step", "inner"])
        self.check_ranges(trace)

    @once
    def test_a_delay_and_a_duration_make_one_window(self):
        variables = {"XPUTRACE_DELAY": "3", "XPUTRACE_DURATION": "500 ms"}
        began = time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW)
        run = self.verify_part("until_window_closes", variables=variables)
        sizes = list(map(size_of, run.trace.kernels))
        self.assertEqual(sizes, list(range(sizes[0], sizes[-1] + 1)))
        self.assertLess(sizes[-1], run.executions[-1].size)
        self.assertGreater(run.trace.slices[0]["start_ns"] - began, 2.99e9)
        self.assertGreater(run.executions[-1].start_ns - began, 3.49e9)

    @once
    def test_a_delay_longer_than_the_run(self):
        self.assertEqual(self.verify_part("steps", variables={"XPUTRACE_DELAY": "1h"}).trace.slices, [])


class FromOutside(ApiTest):
    @once
    def test_pause_and_resume(self):
        self.verify_part("controlled_from_outside", variables=COMMAND, sizes=[10, 12])

    @simulated_once
    def test_pause_and_resume_under_a_limit_on_file_sizes(self):
        launcher = ["prlimit", "--fsize=1000000", "--nofile=64", XPUTRACE, "run", "--"]
        self.verify_part("controlled_from_outside", variables=COMMAND, launcher=launcher, sizes=[10, 12])

    @once
    def test_status_does_not_call_work_finished_that_it_has_not_followed(self):
        for arguments, cause in ([], "recording is paused"), (["resume"], "an earlier pause"):
            run = self.compare("unfinished_in_a_pause", *arguments, variables=COMMAND)
            answer = (run.folder / "answer").read_text()
            self.assertRegex(answer, f"{cause}.* is unknown")
            self.assertNotIn("no device command is unfinished", answer)
            self.assertEqual("not in a traced call" in answer, bool(arguments))
        run = self.compare("hang", variables=COMMAND | {"XPUTRACE_KERNELS": "absent"})
        self.assertRegex((run.folder / "answer").read_text(), r"--kernels .* is unknown\n$")

    @once
    def test_finished_work_is_in_the_file_when_a_flush_returns(self):
        for arguments in [], ["by command"]:
            run = self.verify("flush", *arguments, variables=COMMAND | {"XPUTRACE_OUTPUT": "trace.json"})
            self.assertEqual(run.facts_of("flushed")[0]["kernels"], 20)
            self.assertEqual("xputrace: flushing" in names(run.trace.of("overhead")), not arguments)

    @unittest.skipUnless(os.geteuid() == 0 and shutil.which("setpriv"), "needs to act as another user")
    @once
    def test_another_user_is_refused(self):
        self.folder.chmod(0o755)
        script = self.folder / "as-nobody"
        command = f"env -u LD_PRELOAD setpriv --reuid=65534 {shutil.copy(XPUTRACE, self.folder)}"
        script.write_text(f'#!/bin/sh\n! {command} "$@" 2>&1\n')
        script.chmod(0o755)
        run = self.verify("controlled_from_outside", variables={"XT_COMMAND": script}, kernels=3)
        self.assertIn("only its own user may", (run.folder / "answer").read_text())

    def test_a_process_that_is_not_traced(self):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as idle:
            for command in "pause", "resume", "flush", "status":
                done = subprocess.run([XPUTRACE, command, str(idle.pid)], capture_output=True, text=True)
                self.assertEqual(done.returncode, 1)
                self.assertIn("is not being traced", done.stderr)


class Filters(ApiTest):
    @everywhere
    def test_kernels_by_name(self):
        for patterns in "AXP", "-scale", "s*,-*e":
            variables = {"XPUTRACE_KERNELS": patterns}
            trace = self.verify_part(
                "plain", 10, program=SCENARIOS, variables=variables, sizes=range(21, 30, 2)
            ).trace
            self.assertEqual(len(trace.calls(LAUNCH)), 10)

    @everywhere
    def test_kernels_in_recorded_lists_by_name(self):
        run = self.verify_part("replay", program=SCENARIOS, variables={"XPUTRACE_KERNELS": "scale"})
        wanted = Counter(execution.size for execution in run.executions if execution.size % 2 == 0)
        self.assertEqual(Counter(map(size_of, run.trace.kernels)), wanted)

    @once
    def test_work_is_timed_although_its_calls_are_left_out(self):
        variables = {"XPUTRACE_CALLS": "zeKernel*, zeinit, -*SetArg*"}
        run = self.compare("plain", 10, program=SCENARIOS, variables=variables)
        trace = Trace(next(run.folder.glob("*.json")))
        truth.match(trace, run.executions, self.machine)
        self.assertEqual(set(names(trace.calls())), {"zeInit", "zeKernelCreate", "zeKernelSetGroupSize"})
        self.assertEqual([kernel.get("flow_in") for kernel in trace.kernels], [None] * 10)

    @once
    def test_bad_values_get_a_message_and_leave_all_recorded(self):
        variables = {"XPUTRACE_CALLS": "zeInnit", "XPUTRACE_DELAY": "soon", "XPUTRACE_STACKS": "maybe"}
        warnings = ["matches no traced function", "is not a duration", "neither on nor off"]
        self.verify("steps", variables=variables, warnings=warnings, kernels=6)
