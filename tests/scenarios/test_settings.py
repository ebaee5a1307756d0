"""The settings, under plain LD_PRELOAD."""

import time

from harness import ScenarioTest, on, once, simulated_once

four_devices = on(lambda machine: machine.name in ("sim-pvc", "pvc"))
CLOCKS = {
    "realtime": time.CLOCK_REALTIME,
    "monotonic": time.CLOCK_MONOTONIC,
    "monotonic_raw": time.CLOCK_MONOTONIC_RAW,
    "boottime": time.CLOCK_BOOTTIME,
    "tai": time.CLOCK_TAI,
}


class Devices(ScenarioTest):
    def select(self, text, devices, **options):
        run = self.verify("all_devices", variables={"XPUTRACE_DEVICES": text}, devices=devices, **options)
        self.assertEqual({device["device"] for device in run.trace.named("xputrace_device")}, devices)
        return run

    @four_devices
    def test_forms(self):
        forms = {
            "0,2,3": {0, 2, 3},
            "0, ,2,": {0, 2},
            "0,0,2": {0, 2},
            "1-3": {1, 2, 3},
            " Auto ": {0, 1, 2, 3},
        }
        for text, devices in forms.items():
            with self.subTest(text):
                self.select(text, devices)

    @four_devices
    def test_pci_address_and_tile(self):
        pci = self.select("3", {3}).trace.named("xputrace_device")[0]["pci"]
        self.select(pci.upper(), {2, 3})
        self.select("1.0", {2})

    @four_devices
    def test_a_bad_item_is_named_with_the_devices_there_are(self):
        for item in "4", "gpu":
            with self.subTest(item):
                run = self.select(f"1,{item}", {1}, warnings=[f'"{item}"'])
                self.assertRegex(run.warnings[0], r"0 \(.*1 \(.*2 \(.*3 \(")
                self.assertIn(run.trace.named("xputrace_note")[0]["text"], run.warnings[0])

    @simulated_once
    def test_other_devices_get_no_injected_event(self):
        variables = {"XPUTRACE_DEVICES": 1, "XPUTRACE_SIM_FAULTS": "zeEventPoolCreate=OUT_OF_HOST_MEMORY"}
        run = self.verify("plain", variables=variables, devices={1}, kernels=0)
        self.assertEqual(run.trace.summary["launched"], 0)

    @simulated_once
    def test_unset_means_those_in_use(self):
        self.assertEqual(
            [device["device"] for device in self.verify("plain").trace.named("xputrace_device")], [0]
        )


class Clocks(ScenarioTest):
    @once
    def test_slices_lie_between_the_programs_readings_of_each_clock(self):
        for name, clock in CLOCKS.items():
            with self.subTest(name):
                run = self.compare("clock", clock, variables={"XPUTRACE_CLOCK": name.upper()})
                run.read_traces(1, cut_off=0)
                before, after = (fact["ns"] for fact in run.facts_of("clock"))
                self.assertEqual(run.trace.header["clock"], name)
                self.assertEqual(int(run.trace.header["base_ns"]) % (7889238 * 10**9), 0)
                for event in *run.trace.kernels, *run.trace.calls("zeCommandListAppendLaunchKernel"):
                    self.assertLess(before - 2000, event["start_ns"])
                    self.assertLess(event["end_ns"], after + 2000)

    @once
    def test_times_keep_single_nanoseconds_on_the_real_time_clock(self):
        run = self.compare("plain", variables={"XPUTRACE_CLOCK": ""})
        run.read_traces(1, cut_off=0)
        self.assert_has(run.trace.header, clock="realtime", format=1, program="scenarios")
        self.assertEqual({event["start_ns"] % 4 for event in run.trace.slices}, {0, 1, 2, 3})


class BadValues(ScenarioTest):
    @once
    def test_an_unknown_name_gets_one_message_and_the_program_runs_on(self):
        run = self.verify("plain", variables={"XPUTRACE_DEVICE": 0}, warnings=["XPUTRACE_DEVICE is not"])
        self.assertEqual(len(run.trace.named("xputrace_note")), 1)
