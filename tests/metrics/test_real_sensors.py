"""Sensors on Intel's real sysman. tests/rig/README.md has the values that the stub GPU gives."""

import json
import unittest
from statistics import median

from test_sensors import assert_set_up_is_the_tracers
from workloads import HIERARCHY, WORKLOAD, MetricTest, RealMetricTest, on_each, with_counters

TRACKS = {
    "frequency_mhz": "Sensor frequency (MHz)",
    "temperature_c": "Sensor temperature (C)",
    "memory_mib": "Sensor memory (MiB)",
    "activity_percent": "Sensor activity (%)",
}


def values_of(card, tile):
    return {
        "frequency_mhz": 1000 + 100 * card + 50 * tile,
        "temperature_c": 40 + 2 * card + tile,
        "memory_mib": 3000 + 100 * card + 50 * tile,
        "activity_percent": 60 + 2 * card + 5 * tile,
    }


def tile_tracks(card, tile, prefix=""):
    return {prefix + TRACKS[key]: value for key, value in values_of(card, tile).items()}


def card_power(card):
    return {"Card sensor power (W)": 100 + 10 * card}


class Tracks(RealMetricTest):
    def assert_tracks(self, expected, steps="", **options):
        """`expected` has the value of each sensor track, for each device."""
        launches = on_each(range(len(expected)), "step 1 1")
        process = self.start(f"{launches} sleep 350 {steps}", sensors="all", **options)
        trace = MetricTest.finish(self, process)  # the stub's log knows nothing of affinity masks
        found = [{} for _ in expected]
        for device, name in trace.tracks:
            if "ensor" in name:
                found[device][name] = round(median(trace.values(device, name)))
        self.assertEqual(found, expected)

    def test_cards_of_one_tile(self):
        expected = [tile_tracks(card, 0) | {"Sensor power (W)": 100 + 10 * card} for card in range(2)]
        for env in {}, {"ZES_ENABLE_SYSMAN": 1}:
            self.assert_tracks(expected, cards=2, env=env)

    def test_sixteen_tiles_leave_the_program_its_descriptors(self):
        places = [divmod(number, 2) for number in range(16)]
        expected = [tile_tracks(card, tile) | ({} if tile else card_power(card)) for card, tile in places]
        program = ["prlimit", "--nofile=1024", *WORKLOAD]
        self.assert_tracks(expected, "files 800", model="pvc", cards=8, program=program)

    def test_whole_cards(self):
        expected = [
            tile_tracks(card, 0, "Tile 0 ") | tile_tracks(card, 1, "Tile 1 ") | card_power(card)
            for card in range(2)
        ]
        self.assert_tracks(expected, model="pvc", cards=2, env={HIERARCHY: "COMPOSITE"})

    def test_a_masked_tile_has_its_own_values(self):
        for hierarchy, mask in ("FLAT", "3"), ("COMPOSITE", "1.1"):
            env = {HIERARCHY: hierarchy, "ZE_AFFINITY_MASK": mask}
            self.assert_tracks([tile_tracks(1, 1) | card_power(1)], model="pvc", cards=2, env=env)

    def test_a_profiler_in_the_program_sees_every_launch(self):
        self.assertEqual(self.trace("profile device 0 step 1 3", sensors="all").stdout, "launch\n" * 3)

    def test_setting_up_sensors_is_overhead(self):
        trace = self.trace(on_each(range(2), "step 1 2"), cards=2, sensors="all")
        assert_set_up_is_the_tracers(self, trace, 2)

    @with_counters
    def test_setting_up_metrics_is_overhead(self):
        trace = self.trace(
            on_each(range(2), "step 1 2"), cards=2, metrics="ComputeBasic", metrics_locks=self.folder
        )
        assert_set_up_is_the_tracers(self, trace, 2)


class Monitor(RealMetricTest):
    def rows(self, *options, **machine):
        done = self.xputrace("monitor", "--json", "--count=1", "--interval=500ms", *options, **machine)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()], done.stderr

    def test_each_tile_has_its_own_values_and_not_its_cards_power(self):
        rows, messages = self.rows(model="pvc", cards=2)
        self.assertEqual(
            [({key: round(row[key]) for key in TRACKS}, row["power_w"]) for row in rows],
            [(values_of(card, tile), None) for card in range(2) for tile in range(2)],
        )
        self.assertRegex(messages, "^.*no power sensor of their own; see --per card\n$")

    def test_a_card_is_whole_whatever_the_mask(self):
        [row], messages = self.rows("--per=card", model="pvc", cards=2, env={"ZE_AFFINITY_MASK": "2"})
        self.assertEqual((row["memory_mib"], messages), (3100 + 3150, ""))
        self.assertAlmostEqual(row["activity_percent"], 64.5, delta=0.1)
        self.assertAlmostEqual(row["power_w"], 110, delta=10)


if __name__ == "__main__":
    unittest.main()
