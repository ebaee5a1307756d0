"""`xputrace run`: what the program is given, and what is refused before it starts."""

import json
import os
import shutil

from support import BUILD, XPUTRACE, CommandTest, unsanitized

TRACER = BUILD / "libxputrace.so"
SIMULATOR = BUILD / "libxputrace-sim.so"


class Run(CommandTest):
    def variables(self, *options, env=None):
        entries = self.output("run", *options, "--", "env", "-0", env=env).split("\0")[:-1]
        return dict(entry.split("=", 1) for entry in entries)

    def copy_to(self, folder, *files):
        (self.folder / folder).mkdir()
        return [shutil.copy(file, self.folder / folder) for file in files][0]

    def test_flags_become_variables_and_override_inherited_ones(self):
        inherited = {"XPUTRACE_CLOCK": "sundial", "XPUTRACE_METRICS": "ComputeBasic"}
        variables = self.variables("--clock", "TAI", "--output=%p.json", env=inherited)
        self.assertEqual(variables["XPUTRACE_CLOCK"], "TAI")
        self.assertEqual(variables["XPUTRACE_OUTPUT"], "%p.json")
        self.assertEqual(variables["XPUTRACE_METRICS"], "ComputeBasic")

    def test_arguments_and_input_reach_the_program_untouched(self):
        self.assertEqual(self.output("run", "printf", "[%s]", "--clock", "", "a b"), "[--clock][][a b]")
        self.assertEqual(self.output("run", "--", "cat", input="text"), "text")

    def test_bad_settings_are_refused_before_the_program_starts(self):
        for options, inherited, causes in [
            (["--clock=sundial"], {}, ["sundial", "monotonic_raw"]),
            ([], {"XPUTRACE_CLOCK": "sundial"}, ["XPUTRACE_CLOCK", "sundial"]),
            ([], {"XPUTRACE_DEVICE": "0"}, ["XPUTRACE_DEVICE is not", "XPUTRACE_DEVICES"]),
            (["--output=%z"], {}, ["%z", "%q{VAR}"]),
            (["--simulate=h100"], {}, ["h100", "pvc16"]),
            (["--simulate=pvc16", "--devices=0,16"], {}, ['"16" is out of range', ", 15 ("]),
            (["--simulate", "--devices=0-2000000000"], {}, ["out of range"]),
            (["--simulate"], {"XPUTRACE_DEVICES": "all"}, ['"all"', "the devices are 0 ("]),
        ]:
            with self.subTest(options=options, inherited=inherited):
                done = self.xputrace("run", *options, "--", "echo", "started", env=inherited)
                self.assert_fails(done, 2, *causes)

    def test_level_zero_is_asked_only_when_devices_are_named(self):
        failing = self.loader_from(os.environ["XT_FAILING_LOADER"])
        self.assertEqual(self.output("run", "--devices=auto", "echo", "started", env=failing), "started\n")
        done = self.xputrace("run", "--devices=0", "echo", "started", env=failing)
        self.assert_fails(done, 2, "cannot list the devices")

    def test_simulate_names_the_driver_and_the_preset(self):
        variables = self.variables("--devices=0, ,2,15,7.1", "--simulate=PVC16")
        self.assertTrue(SIMULATOR.samefile(variables["ZE_ENABLE_ALT_DRIVERS"]))
        self.assertEqual(variables["XPUTRACE_SIM"], "pvc16")
        self.assertEqual(self.variables("--simulate")["XPUTRACE_SIM"], "default")

    @unsanitized
    def test_preload_is_extended(self):
        self.assertEqual(self.variables()["LD_PRELOAD"], str(TRACER))
        self.assertEqual(self.variables(env={"LD_PRELOAD": "libm.so.6"})["LD_PRELOAD"], f"libm.so.6:{TRACER}")

    @unsanitized
    def test_preload_never_holds_the_tracer_twice(self):
        (self.folder / "alias.so").symlink_to(TRACER)
        for present in [TRACER, self.copy_to("other", TRACER), self.folder / "alias.so"]:
            preload = f"libm.so.6 {present}"
            self.assertEqual(self.variables(env={"LD_PRELOAD": preload})["LD_PRELOAD"], preload)

    def test_libraries_are_found_from_any_folder_name_and_through_a_link(self):
        for number, name in enumerate(["plain", "a space", "a:colon", "a,comma", "$LIB"]):
            with self.subTest(name):
                command = self.copy_to(name, XPUTRACE, TRACER, SIMULATOR)
                link = self.folder / f"link{number}"
                link.symlink_to(command)
                maps = self.output("run", "sh", "-c", "cd / && cat /proc/self/maps", executable=link)
                self.assertIn(f"/{name}/libxputrace.so", maps)
                listing = self.output("devices", "--json", "--simulate=bmg", executable=link)
                self.assertEqual(len(json.loads(listing)), 1)

    def test_missing_library(self):
        done = self.xputrace("run", "echo", "started", executable=self.copy_to("alone", XPUTRACE))
        self.assert_fails(done, 125, "cannot find libxputrace.so", "alone")

    def test_exit_status_is_the_programs_or_a_shells(self):
        (self.folder / "data").touch()
        self.assert_fails(self.xputrace("run", "sh", "-c", "exit 42"), 42)
        self.assert_fails(self.xputrace("run", "./absent"), 127, "./absent", "No such file")
        self.assert_fails(self.xputrace("run", "./data"), 126, "./data", "Permission denied")
