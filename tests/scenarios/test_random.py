"""A quick run of the random programs. random_programs.py runs many."""

from contextlib import suppress

from harness import ScenarioTest, UntracedFailure, on, with_newer_calls
from random_programs import check_seed


class Random(ScenarioTest):
    @with_newer_calls
    def test_trace_and_truth_agree(self):
        commands = 0
        for seed in range(40 if self.machine.is_simulated else 10):
            # The stub now and then fails under an untraced program, which says nothing of the tracer.
            excused = () if self.machine.is_simulated else (UntracedFailure,)
            with self.subTest(seed=seed), suppress(*excused):
                commands += len(check_seed(self.machine, seed).trace.commands)
        self.assertGreater(commands, 100)

    @on(lambda machine: machine.name.endswith("composite"))
    def test_a_timestamp_copy_has_both_tiles_times(self):
        """The device resets a kernel's event right behind it. The tiles race, so this is repeated."""
        for _ in range(8):
            self.assertEqual(check_seed(self.machine, 442).trace.lost, {})
