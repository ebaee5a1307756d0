"""Sensor tracks, on the simulated driver."""

import resource
import unittest

from workloads import HIERARCHY, WORKLOAD, MetricTest, frequency_of, on_each

KERNELS_OWN_MIB = 64


def setUpModule():
    """Sixteen tiles' engines hold 768 descriptors, which must be no more than a quarter of all."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def sensors_of(trace, device):
    return {name for owner, name in trace.tracks if owner == device and "ensor" in name}


def assert_set_up_is_the_tracers(test, trace, devices, samples=False):
    """For two launches on each device. Sampling also sets up after a module and each of its two kernels."""
    letters = {"zeInit": "I", "zeInitDrivers": "I", "zeModuleCreate": "M", "zeKernelCreate": "K"}
    letters |= {"zeCommandListAppendLaunchKernel": "L", "xputrace: setting up metrics and sensors": "-"}
    slices = sorted(
        (e for e in trace.events if e["ph"] == "X" and e["name"] in letters), key=lambda e: e["ts"]
    )
    each_device = "M-K-K--LL" if samples else "MKK-LL"
    test.assertEqual("".join(letters[e["name"]] for e in slices), "I-" + each_device * devices)
    test.assertEqual({e["cat"] for e in slices if letters[e["name"]] == "-"}, {"overhead"})
    for earlier, later in zip(slices, slices[1:]):
        test.assertLessEqual(earlier["ts"] + earlier["dur"], later["ts"])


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
                self.assertEqual(peak["memory (MiB)"], KERNELS_OWN_MIB + 16 + 16 * busy)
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
            ["no activity readings on .*Max 1550.*needs root"],
            sensors="all",
            faults="zesDeviceEnumEngineGroups=INSUFFICIENT_PERMISSIONS",
        )
        self.assertEqual(trace.values(0, "Sensor memory (MiB)")[0], KERNELS_OWN_MIB + 16)
        self.trace(steps, ["sysman is not available"], sensors="all", faults="zesInit=UNINITIALIZED")

    def test_a_tile_never_shows_its_cards_power(self):
        trace = self.trace("device 0 step 1 1 device 1 step 1 1 sleep 50", sensors="power", sim_card_power=1)
        self.assertEqual(sensors_of(trace, 0) | sensors_of(trace, 1), {"Card sensor power (W)"})
        self.assertAlmostEqual(min(trace.values(0, "Card sensor power (W)")), 50 + 100 + 101, delta=1)

    def test_without_privileges_nothing_is_made_up_and_each_lack_is_said(self):
        causes = [f"no {sensor} readings .*root" for sensor in ("temperature", "memory", "activity")]
        trace = self.trace(
            "device 0 step 1 1 sleep 50", causes, preset="bmg", sensors="all", sim_unprivileged=1
        )
        self.assertEqual(sensors_of(trace, 0), {"Sensor power (W)", "Sensor frequency (MHz)"})

    def test_the_hosts_memory_is_not_the_gpus(self):
        trace = self.trace("device 0 step 1 1", ["no memory of its own"], sensors="memory", sim_host_memory=1)
        self.assertEqual(sensors_of(trace, 0), set())

    def test_a_pause_ends_the_last_reading(self):
        steps = "device 0 step 1 1 sleep 1500"
        trace = self.trace(steps, sensors="power", sensor_interval="10ms", duration="1s")
        [(marked, value)] = trace.tracks[0, "Sensor power missing"]
        self.assertEqual(value, 1)
        self.assertGreater(marked, trace.tracks[0, "Sensor power (W)"][-1][0])

    def test_a_reading_that_fails_is_marked_and_said(self):
        trace = self.trace(
            "device 0 step 1 1 sleep 400",
            ["gaps in the temperature readings.*ZE_RESULT_ERROR_UNKNOWN"],
            preset="bmg",
            sensors="temperature",
            sensor_interval="10ms",
            faults="zesTemperatureGetState=UNKNOWN@3",
        )
        (_, first), (second_at, _), *_ = trace.tracks[0, "Sensor temperature (C)"]
        (_, opened), closed = trace.tracks[0, "Sensor temperature missing"]
        self.assertEqual((first, opened, closed), (30, 1, (second_at, 0)))

    def test_the_program_keeps_its_descriptors(self):
        trace = self.trace(
            on_each(range(16), "step 1 1") + " sleep 50 files 750",
            ["no activity readings.*ulimit -n"],
            program=["prlimit", "--nofile=1024", *WORKLOAD],
            sensors="all",
        )
        self.assertIn("Sensor activity (%)", sensors_of(trace, 0))
        self.assertIn("Sensor frequency (MHz)", sensors_of(trace, 15))

    def test_sysman_starts_with_the_driver_before_a_profiler_can(self):
        self.assertEqual(self.trace("sysman", sensors="all").stdout, "sysman is on\n")
        self.assertEqual(self.trace("sysman").stdout, "sysman is off\n")

    def test_setting_up_is_overhead_and_no_part_of_a_call(self):
        for settings in {"sensors": "all"}, {"metrics": "GpuTime"}, {"sample": "GpuTime"}:
            trace = self.trace(on_each(range(3), "step 1 2"), **settings)
            assert_set_up_is_the_tracers(self, trace, 3, samples="sample" in settings)


if __name__ == "__main__":
    unittest.main()
