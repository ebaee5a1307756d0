"""Sensor tracks, on the simulated driver."""

import unittest

from workloads import HIERARCHY, MetricTest, frequency_of, on_each


class Sensors(MetricTest):
    def test_load_shows_on_its_own_tile_only(self):
        steps = on_each(range(16), "step 1 1") + " device 5 step 300000 1"
        for env in {}, {"ZES_ENABLE_SYSMAN": 1}:
            trace = self.trace(steps, sensors="all", sensor_interval="50ms", metrics="GpuTime", env=env)
            for tile in range(16):
                busy = tile == 5
                peak = {
                    name[len("Sensor ") :]: max(trace.values(tile, name))
                    for device, name in trace.tracks
                    if device == tile and name.startswith("Sensor")
                }
                self.assertAlmostEqual(peak["activity (%)"], 100 * busy, delta=1)
                self.assertAlmostEqual(peak["power (W)"], 100 + tile + 200 * busy, delta=1)
                self.assertEqual(peak["memory (MiB)"], 16 + 16 * busy)
                self.assertIn(30 + tile + 25 * busy, trace.values(tile, "Sensor temperature (C)"))
                self.assertIn(
                    frequency_of(tile) if busy else 300, trace.values(tile, "Sensor frequency (MHz)")
                )
            self.assertAlmostEqual(
                max(trace.values(4, "Card sensor power (W)")), 50 + 104 + 105 + 200, delta=1
            )

    def test_only_those_asked_for_on_a_card_and_a_single_tile_model(self):
        trace = self.trace(
            "device 0 step 1 1 device 1 step 1 1",
            preset="mixed",
            sensors=" Temperature,,",
            env={HIERARCHY: "COMPOSITE"},
        )
        self.assertEqual(
            {track: trace.values(*track)[-1] for track in trace.tracks if "Sensor" in track[1]},
            {
                (0, "Tile 0 Sensor temperature (C)"): 30,
                (0, "Tile 1 Sensor temperature (C)"): 31,
                (1, "Sensor temperature (C)"): 32,
            },
        )

    def test_what_sysman_lacks_is_said_once(self):
        steps = on_each(range(4), "step 1 1")
        trace = self.trace(
            steps,
            ["shows no activity.*root"],
            sensors="all",
            faults="zesDeviceEnumEngineGroups=INSUFFICIENT_PERMISSIONS",
        )
        self.assertEqual(trace.values(0, "Sensor memory (MiB)")[0], 16)
        self.trace(steps, ["sysman is not available"], sensors="all", faults="zesInit=UNINITIALIZED")


if __name__ == "__main__":
    unittest.main()
