"""Each kind of event in each use, and the dependencies that events make."""

import itertools

from harness import ScenarioTest, everywhere, on, simulated, with_newer_calls
from machines import PROGRAMS
from tracefile import size_of

ORDINARY = ["plain", "device_only", "ipc", "timestamp", "mapped_timestamp"]
COUNTERS = [
    "counter",
    "counter_extension",
    "counter_pool",
    "counter_timestamp",
    "counter_pool_timestamp",
    "counter_host_timestamp",
]


def usable(kinds, machine):
    """Intel's driver crashes on launching with a host-timestamp counter, also untraced."""
    lacks = {"counter": not machine.has_newer_calls, "counter_host_timestamp": not machine.is_simulated}
    return [kind for kind in kinds if not lacks.get(kind)]


class Uses(ScenarioTest):
    def try_each(self, use, kinds=ORDINARY + COUNTERS):
        for kind in usable(kinds, self.machine):
            with self.subTest(event=kind):
                self.verify("event_use", use, kind)

    @everywhere
    def test_reset_on_the_host(self):
        self.try_each("reset_on_host")

    @everywhere
    def test_reset_on_the_device_between_two_kernels(self):
        self.try_each("reset_on_device", ORDINARY)

    @everywhere
    def test_reuse_without_reset(self):
        self.try_each("reuse_without_reset")

    @everywhere
    def test_destroyed_early_and_handle_reused(self):
        self.try_each("destroy_early")

    @everywhere
    def test_no_call_blocks_on_work_that_waits_for_a_later_signal(self):
        self.try_each("signal_late")

    @everywhere
    def test_awaited_by_another_list(self):
        self.try_each("wait_on_other_list")

    @everywhere
    def test_in_a_replayed_list(self):
        self.try_each("replay")

    @everywhere
    def test_in_a_list_replayed_without_waiting(self):
        self.try_each("replay_without_waiting")

    @everywhere
    def test_timestamps_copied_by_the_device(self):
        self.try_each("query_on_device", [kind for kind in ORDINARY + COUNTERS if "timestamp" in kind])


class Situations(ScenarioTest):
    @everywhere
    def test_recycled_events_lose_no_kernel_however_the_program_waits(self):
        for ending in "event", "list", "polling":
            with self.subTest(ending):
                self.verify("recycled_events", ending, kernels=100)

    @everywhere
    def test_nothing_blocks_beside_a_blocked_list(self):
        self.verify("work_beside_a_blocked_list", kernels=302)

    @with_newer_calls
    def test_refused_appends_fail_alike_and_launch_nothing(self):
        self.verify("refused_appends", kernels=1)

    @with_newer_calls
    def test_pools_and_events_keep_their_flags(self):
        self.verify("event_properties", kernels=len(usable(ORDINARY + COUNTERS, self.machine)))

    @everywhere
    def test_counter_in_the_programs_memory(self):
        self.verify("external_counter", kernels=1)

    @simulated
    def test_two_processes_wait_for_each_other_through_ipc_events(self):
        for kind in "plain", "timestamp":
            with self.subTest(kind):
                self.verify("ipc_exporter", kind, traces=2, kernels=10)

    @simulated
    def test_kernel_output_appears_at_the_wait_that_prints_it_untraced(self):
        for kind in "plain", "timestamp", "counter", "counter_timestamp":
            with self.subTest(kind):
                run = self.verify("kernel_printf", kind, usual_kernels=False)
                self.assertIn(b"in_order: before the wait\nprintf", run.stdout)


class StandIns(ScenarioTest):
    USES = (
        "query wait_in_vain reset_on_host signal_on_host reset_on_device signal_again replace "
        "wait_in_recording wait_on_other_list wait_on_other_device wait_unseen wait_at_exit use_in_order "
        "wait_long reset_early_and_reuse submit_at_exit"
    )

    @with_newer_calls
    def test_the_event_behaves_as_untraced_whatever_is_first_done_with_it(self):
        for use, state in itertools.product(self.USES.split(), ["running", "finished"]):
            with self.subTest(use=use, state=state):
                kernels = self.verify("first_use", use, state).trace.kernels
                (first,) = (kernel for kernel in kernels if size_of(kernel) != 11)
                for dependent in (kernel for kernel in kernels if kernel is not first):
                    self.assertGreater(dependent["end_ns"], first["end_ns"])

    @with_newer_calls
    def test_a_chain_over_two_lists_keeps_its_order(self):
        kernels = sorted(self.verify("chain", kernels=600).trace.kernels, key=size_of)
        for earlier, later in zip(kernels, kernels[1:]):
            self.assertGreater(later["end_ns"], earlier["end_ns"])

    @simulated
    def test_independent_kernels_still_overlap(self):
        short, long = sorted(self.verify("independent_kernels", kernels=2).trace.kernels, key=size_of)
        self.assertLess(short["end_ns"], long["end_ns"])


class Surroundings(ScenarioTest):
    @everywhere
    def test_a_sandbox_that_forbids_reading_memory_through_the_kernel(self):
        run = self.verify(
            "event_use", "reuse_without_reset", "counter_pool", after=[PROGRAMS / "libsandbox.so"]
        )
        pools = run.trace.calls("zeEventPoolCreate")
        self.assertIn("COUNTER_BASED", str([pool["args"]["desc"]["pNext"] for pool in pools]))

    @on(lambda machine: machine.name in ("sim-new-loader", "bmg", "pvc"))
    def test_a_timer_flushes_caches_only_where_the_program_relies_on_it(self):
        run = self.verify("scopes", kernels=4, after=[PROGRAMS / "libscope-spy.so"])
        host = 4
        self.assertEqual(
            {fact["groups"]: fact["flags"] for fact in run.facts_of("scope")}, {1: 0, 2: 0, 3: host, 4: host}
        )


class Dependencies(ScenarioTest):
    @everywhere
    def test_wait_lists_appended_waits_and_appended_signals(self):
        trace = self.verify("dependencies").trace
        self.assertEqual(len(next(k for k in trace.kernels if size_of(k) == 103)["args"]["waited_for"]), 2)

    @everywhere
    def test_wait_appended_before_its_signal(self):
        self.verify("wait_before_its_signal", kernels=1)

    @everywhere
    def test_append_and_submission_times_are_those_of_the_calls(self):
        trace = self.verify("recorded_long_before", kernels=3).trace
        recorded, immediate = trace.calls("zeCommandListAppendLaunchKernel")
        submissions = [*trace.calls("zeCommandQueueExecuteCommandLists"), immediate]
        self.assertNotIn("correlation", recorded["args"])
        for kernel, append, submission in zip(trace.kernels, [recorded, recorded, immediate], submissions):
            self.assertEqual(kernel["start_ns"] - 1000 * kernel["args"]["since_append"], append["start_ns"])
            self.assertEqual(kernel["bind_id"], submission["bind_id"])
