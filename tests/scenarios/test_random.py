"""A quick run of the random programs. random_programs.py runs many."""

import unittest

from harness import ScenarioTest, with_newer_calls
from random_programs import check_seed


class Random(ScenarioTest):
    @with_newer_calls
    def test_trace_and_truth_agree(self):
        commands = 0
        for seed in range(40 if self.machine.is_simulated else 10):
            with self.subTest(seed=seed):
                commands += len(check_seed(self.machine, seed).trace.commands)
        self.assertGreater(commands, 100)


if __name__ == "__main__":
    unittest.main()
