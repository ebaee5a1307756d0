"""The trace's clock, tools' clocks and the devices' ticks, against the truth."""

import time

from api_support import ApiTest
from harness import everywhere
from test_settings import CLOCKS
from tracefile import size_of
from truth import START_NS


def on_trace_clock(raw, readings):
    """Between the two readings around it, since the system may be slewing its clock."""
    before, after = next((a, b) for a, b in zip(readings, readings[1:]) if a["raw"] <= raw <= b["raw"])
    return before["time"] + (raw - before["raw"]) * (after["time"] - before["time"]) // (
        after["raw"] - before["raw"]
    )


class Clocks(ApiTest):
    @everywhere
    def test_each_clock_places_kernels_within_a_microsecond(self):
        for name in CLOCKS:
            with self.subTest(name):
                run = self.compare("timestamps", variables={"XPUTRACE_CLOCK": name})
                run.read_traces(1, cut_off=0)
                starts = {size_of(kernel): kernel["start_ns"] for kernel in run.trace.kernels}
                self.assertEqual(
                    (run.trace.header["clock"], len(starts), len(run.executions)), (name, 20, 20)
                )
                for execution in run.executions:
                    true_start = on_trace_clock(execution.start_ns, run.facts_of("reading"))
                    self.assertLessEqual(abs(starts[execution.size] - true_start), START_NS)
                self.check_system_clocks(run, name)

    def check_system_clocks(self, run, chosen):
        """The header's leads hold for its own moment, and slewing moves the clocks apart by up to 500 ppm."""
        readings = {fact["clock"]: fact for fact in run.facts_of("system")}
        for name, number in CLOCKS.items():
            reading, lead = readings[number], int(run.trace.header["clocks_ahead_ns"][name])
            slack = START_NS + (name != chosen) * (reading["after"] - run.trace.slices[0]["start_ns"]) // 2000
            self.assertIn(
                reading["now"] - lead, range(reading["before"] - slack, reading["after"] + slack), name
            )

    @everywhere
    def test_a_tools_clock_of_any_epoch_and_rate(self):
        for epoch, ticks_per_ms in (2**63 + 12345, 2_718_281), (17, 31_415), (2**62, 900_000_000):
            with self.subTest(epoch=epoch, ticks_per_ms=ticks_per_ms):
                self.check_tool_clock(epoch, ticks_per_ms)

    def check_tool_clock(self, epoch, ticks_per_ms):
        def assert_near(ticks, true_ns):
            self.assertLessEqual(abs((ticks - epoch) % 2**64 * 10**6 // ticks_per_ms - true_ns), START_NS)

        # On a machine that has been up for months, the fastest clock would overflow.
        up_ms = time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW) // 10**6
        ticks_per_ms = min(ticks_per_ms, (2**64 - 2**50 - epoch) // up_ms)
        run = self.verify("tool_clock", epoch, ticks_per_ms, kernels=21)
        truths = {execution.size: execution for execution in run.executions}
        records = [record for record in run.facts_of("record") if record["groups"]]
        self.assertEqual(sorted(record["groups"] for record in records), list(range(20, 40)))
        for record in records:
            assert_near(record["start"], truths[record["groups"]].start_ns)
            assert_near(record["end"], truths[record["groups"]].end_ns)
            self.assertLess(record["submitted"], record["end"])
        self.assertEqual(len(run.facts_of("converted")), 20)
        for fact in run.facts_of("converted"):
            true_start = min(truths[fact["groups"]].tiles.values())[0]
            assert_near(fact["start"], true_start)
            assert_near(fact["back"], true_start)
            self.assertLessEqual(abs(fact["on_trace"] - true_start), START_NS)
            self.assertLessEqual(abs(fact["ticks_off"]), 2)
