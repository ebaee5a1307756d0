"""The stub GPU gives Intel's driver the values that tests/rig/README.md promises."""

import unittest

from workloads import RealMetricTest, on_each, with_counters


class Rig(RealMetricTest):
    def test_sysman_reads_each_tiles_frequency(self):
        trace = self.trace("device 3 step 100 1 sleep 300", model="pvc", cards=2, sensors="frequency")
        self.assertEqual(set(trace.values(3, "Sensor frequency (MHz)")), {1150})

    def test_a_kernel_that_takes_no_time_lasts_one_tick(self):
        trace = self.trace("device 0 record 1 20 replay", env={"STUBGPU_INLINE": 1})
        self.assertEqual(len(trace.kernels), 20)
        self.assertGreater(min(kernel["dur"] for kernel in trace.kernels), 0)

    @with_counters
    def test_the_counter_unit_counts_work_groups(self):
        trace = self.trace(on_each(range(2), "step {groups} 1"), cards=2, metrics="ComputeBasic")
        counts = {k["device"]: k["metrics"]["GPGPU_THREADGROUP_COUNT"] for k in trace.launches}
        self.assertEqual(counts, {0: 100, 1: 101})

    @with_counters
    def test_the_command_lists_intels_groups(self):
        self.assertIn("ComputeBasic", self.output("metrics"))


if __name__ == "__main__":
    unittest.main()
