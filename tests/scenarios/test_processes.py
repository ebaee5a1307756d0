"""Forks, execs, exits and deaths."""

import signal
import unittest

from harness import (
    SCENARIOS,
    Run,
    ScenarioTest,
    everywhere,
    forks_among_threads,
    on,
    once,
    simulated,
    simulated_once,
    with_newer_calls,
)
from machines import PROGRAMS, SANITIZER, TRACER


def kernel_counts(run):
    return [len(trace.kernels) for trace in run.traces]


class Children(ScenarioTest):
    @forks_among_threads
    @once
    def test_forked_helpers_neither_hang_nor_write_while_another_thread_traces(self):
        run = self.verify("fork_helpers", 200 if self.machine.is_simulated else 30)
        self.assertEqual(len(run.reports), 1)

    @forks_among_threads
    @with_newer_calls
    def test_a_forked_child_that_uses_the_gpu_has_its_own_trace(self):
        self.assertEqual(kernel_counts(self.verify("fork_worker", traces=2)), [4, 7])

    @everywhere
    def test_vfork_leaves_the_parents_trace_open(self):
        self.assertEqual(len(self.verify("vfork_helpers", kernels=25).reports), 1)

    @everywhere
    def test_exec_ends_a_trace_unless_it_fails(self):
        self.assertEqual(kernel_counts(self.verify("exec", traces=2)), [11, 7])

    @once
    def test_a_spawned_engine_that_is_terminated(self):
        self.assertEqual(kernel_counts(self.verify("spawn_and_terminate", traces=2, cut_off=1)), [4, 30])


class Endings(ScenarioTest):
    @everywhere
    def test_finished_work_is_there_although_the_program_never_waited(self):
        for how in "exit", "_exit", "quick_exit", "thread":
            with self.subTest(how):
                self.verify("ending", how, status=3, kernels=100)

    @everywhere
    def test_work_that_can_never_finish_is_counted_and_does_not_delay_the_exit(self):
        self.verify("unfinished", kernels=5, lost={"unfinished": 3})

    @unittest.skipIf("tsan" in SANITIZER, "ThreadSanitizer's own thread outlives all others")
    @simulated_once
    def test_the_process_ends_with_the_programs_last_thread(self):
        self.assertEqual(len(self.verify("last_thread_exits", kernels=0).trace.calls("zeInit")), 1)

    @once
    def test_a_killed_process_leaves_all_that_had_finished(self):
        for number in signal.SIGKILL, signal.SIGABRT, signal.SIGSEGV:
            with self.subTest(number.name):
                self.verify("killed", number.value, status=-number, cut_off=1, kernels=1100)

    @everywhere
    def test_threads_that_end_before_their_work(self):
        trace = self.verify("short_threads", kernels=1500).trace
        self.assertEqual(len({trace.sources[kernel["bind_id"]]["tid"] for kernel in trace.kernels}), 300)

    @simulated
    def test_exit_while_another_thread_appends(self):
        for _ in range(5):
            self.verify("exit_while_appending")

    @simulated
    def test_calls_from_exit_handlers_and_late_destructors(self):
        self.verify("late_calls", kernels=27)
        self.verify("only_late_calls", kernels=9)


@unittest.skipIf(SANITIZER, "a sanitizer objects to what these handlers call")
class FromSignalHandlers(ScenarioTest):
    def leave(self, how, lock):
        preload = [PROGRAMS / "liblock-signal.so", TRACER]
        run = Run(self.machine, self.folder, [SCENARIOS, "leave_from_handler", how, lock], preload, {}, False)
        with run.blamed():
            run.check_ending(3)
            run.read_traces(1, cut_off=0)
            summary = run.trace.summary
            self.assertGreaterEqual(summary["timed"], 20)
            self.assertEqual(summary["launched"], summary["timed"] + sum(summary["lost"].values()))

    @once
    def test_leaving_while_a_lock_of_the_tracers_is_held(self):
        for how in "_exit", "exit", "quick_exit", "exec", "fork":
            for lock in range(1, 13):
                with self.subTest(how, lock=lock):
                    self.leave(how, lock)

    @everywhere
    def test_leaving_at_any_moment(self):
        for how in ["_exit", "exec"] * 4:
            self.leave(how, 0)


class Surroundings(ScenarioTest):
    @once
    def test_a_relative_path_starts_where_the_process_began(self):
        self.verify("changed_directory", kernels=9, variables={"XPUTRACE_OUTPUT": "%p.json"})

    @everywhere
    def test_closed_and_reused_descriptors(self):
        run = self.verify("closed_descriptors", kernels=100)
        self.assertEqual((run.folder / "own").read_bytes(), b"")

    @everywhere
    def test_signals_children_and_environment_are_left_alone(self):
        self.assertIn(b"signal: 10", self.verify("surroundings").stdout)

    @on(lambda machine: not machine.is_simulated, once=True)
    def test_intels_driver_is_loaded_no_more_often_than_untraced(self):
        run = self.verify("plain", 1, variables={"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": "linker"})
        traced, untraced = (
            sum(
                "calling init" in line and "libze_intel_gpu" in line
                for log in each.folder.glob("linker.*")
                for line in log.read_text().splitlines()
            )
            for each in (run, run.untraced)
        )
        self.assertEqual((traced, untraced), (1, 1))
