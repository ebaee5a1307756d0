"""xputrace metrics, monitor and doctor, and what xputrace run checks of metrics."""

import csv
import json
import shutil
import unittest

from machines import SANITIZER, TRACER
from support import BUILD
from workloads import HIERARCHY, PROGRAMS, WORKLOAD, MetricTest


def faults(text):
    return {"XPUTRACE_SIM_FAULTS": text}


class Metrics(MetricTest):
    def names(self, *arguments):
        models = json.loads(self.output("metrics", "--simulate=mixed", "--json", *arguments))
        return [{g["name"]: [m["name"] for m in g["metrics"]] for g in model["groups"]} for model in models]

    def test_each_model_lists_its_groups_once(self):
        pvc, bmg = json.loads(self.output("metrics", "--simulate=mixed", "--json"))
        self.assertEqual((pvc["devices"], bmg["devices"], pvc["simulated"]), ([0, 1], [2], True))
        ways = [(group["name"], group["per_kernel"], group["over_time"]) for group in pvc["groups"]]
        names = "ComputeBasic", "MemProfile", "L1ProfileSlmBankConflicts", "VectorEngine138"
        both = [(name, True, True) for name in names]
        self.assertEqual(ways, both + [("EuStallSampling", False, True)])
        metric = {
            "name": "L3_HIT",
            "description": "Accesses that hit the L3 cache (simulated)",
            "units": "events",
            "total": "sum",
        }
        self.assertIn(metric, bmg["groups"][1]["metrics"])
        only = {metric["name"]: metric.get("only") for metric in bmg["groups"][1]["metrics"]}
        self.assertEqual(only["ReportLost"], "per_kernel")

    def test_every_text_must_occur(self):
        self.assertEqual(self.names("CACHE", "miss", "memoryprofile"), [{"MemoryProfile": ["L3_MISS"]}])
        self.assertEqual(self.names("psdep"), [{"EuStallSampling": ["PSDepStall"]}])
        self.assertEqual(
            self.names("mhz", "--devices", "2", "--", "memoryprofile"),
            [{"MemoryProfile": ["AvgGpuCoreFrequencyMHz"]}],
        )
        self.assert_fails(
            self.xputrace("metrics", "--simulate", "--json", "--", "--none"), 1, "no metric matches"
        )

    def test_the_text_has_units_descriptions_and_parameters(self):
        self.assertRegex(
            self.output("metrics", "--simulate=bmg", "l3_hit"), r"\n  L3_HIT +events +Accesses that hit"
        )
        self.assertIn(
            "over time]\n  Bank: 0 to 3\n  Bytes: 0, 1\n",
            self.output("metrics", "--simulate", "--programmable"),
        )

    def test_a_machine_without_metrics_is_an_error(self):
        self.assert_fails(
            self.xputrace("metrics", "--simulate", "--json", env=faults("metrics=missing")),
            1,
            "libigdmd.so.1",
        )


class Run(MetricTest):
    def test_bad_values_are_refused_before_the_program_starts(self):
        causes = [
            (["--metrics", "GpuTime,computebasci"], '"computebasci" (nearest: ComputeBasic'),
            (["--metrics", "SendStall"], "per kernel"),
            (["--sample", "stall"], "nearest: stalls"),
            (["--metrics", "GpuTime", "--sample", "GpuTime"], "make two runs"),
            (["--sample-interval", "100"], "then us, ms or s"),
            (["--sensors", "power,fan"], '"fan" is not a sensor'),
            (["--metrics-every", "0"], "from 1 up"),
        ]
        for options, cause in causes:
            with self.subTest(options):
                self.assert_fails(self.xputrace("run", "--simulate", *options, "--", "echo", "ran"), 2, cause)

    def test_what_only_one_model_has_or_the_machine_cannot_tell_is_let_through(self):
        for metrics, env in ("SLM_ACCESS_COUNT", {}), ("Anything", faults("metrics=missing")):
            env |= {"LD_PRELOAD": SANITIZER, "ASAN_OPTIONS": "detect_leaks=0"}
            done = self.xputrace(
                "run",
                "--simulate=mixed",
                "--metrics",
                metrics,
                "--",
                *WORKLOAD,
                "getenv",
                "XPUTRACE_METRICS",
                env=env,
            )
            self.assertEqual((done.returncode, done.stdout), (0, metrics + "\n"), done.stderr)


class Monitor(MetricTest):
    def monitor(self, *options, **env):
        shared = {"XPUTRACE_SIM_SHARED": str(self.folder / "machine")}
        return self.output("monitor", "--simulate=pvc16", "--interval", "50ms", *options, env=shared | env)

    def rows(self, *options, **env):
        return [
            json.loads(line) for line in self.monitor("--json", "--count", "1", *options, **env).splitlines()
        ]

    def test_another_processs_load_shows_on_its_tile_only(self):
        self.hold("device 5 launch 60000000 1", sim_shared=self.folder / "machine")
        for hierarchy in "FLAT", "COMPOSITE", "COMBINED":
            rows = self.rows(**{HIERARCHY: hierarchy})
            self.assertEqual([(row["card"], row["tile"]) for row in rows], [divmod(n, 2) for n in range(16)])
            for number, row in enumerate(rows):
                busy = number == 5
                self.assertAlmostEqual(row["activity_percent"], 100 * busy, delta=0.1)
                self.assertAlmostEqual(row["power_w"], 100 + number + 200 * busy, delta=0.1)
                self.assertEqual((row["memory_mib"], row["frequency_mhz"]), (80, 1050) if busy else (64, 300))
            card = self.rows("--per", "Card", **{HIERARCHY: hierarchy})[2]
            self.assertEqual(
                [round(card[key]) for key in ("power_w", "activity_percent", "temperature_c")], [459, 50, 60]
            )

    def test_csv_has_the_chosen_fields_devices_and_count(self):
        rows = list(
            csv.reader(
                self.monitor(
                    "--csv", "--count", " 3", "--fields", "Temperature, ,memory", "--devices", "1.1,0"
                ).splitlines()
            )
        )
        self.assertEqual(rows[0], ["time", "card", "tile", "pci", "temperature_c", "memory_mib", "simulated"])
        self.assertEqual(
            [row[1:] for row in rows[1:]],
            [
                ["0", "0", "0000:18:00.0", "30.0", "64.0", "true"],
                ["1", "1", "0000:26:00.0", "33.0", "64.0", "true"],
            ]
            * 3,
        )

    def test_an_unknown_value_is_never_a_zero(self):
        options, env = (
            ["--count", "1", "--devices", "3", "--fields", "activity,temperature"],
            faults("zesEngineGetActivity=UNKNOWN"),
        )
        for form, ending in [
            ([], r"simulated\.\n.*\n1\.1 +0000:26:00\.0 +- +33\.0\n$"),
            (["--csv"], r",,33\.0,true\n$"),
            (["--json"], '"activity_percent": null'),
        ]:
            done = self.xputrace("monitor", "--simulate", "--interval", "50ms", *form, *options, env=env)
            self.assertRegex(done.stdout, ending)
            self.assertRegex(done.stderr, "^xputrace: gaps in the activity readings.*UNKNOWN\n$")

    def test_bad_options_and_a_machine_without_sysman(self):
        for *options, cause in [
            ("--interval", "0", "from 10ms to 3600s"),
            ("--count", "-1", "from 1 up"),
            ("--per", "node", "neither tile nor card"),
            ("--fields", "volts", "choose from all, power"),
            ("--csv", "--json", "not both"),
            ("--devices", "99", "99"),
        ]:
            self.assert_fails(self.xputrace("monitor", "--simulate", *options), 2, cause)
        self.assert_fails(
            self.xputrace("monitor", "--simulate", env=faults("zesDevicePciGetProperties=UNKNOWN")),
            1,
            "sysman is not available",
        )


class Doctor(MetricTest):
    def failures(self, *options, env):
        done = self.xputrace("doctor", "--json", *options, env=env)
        failed = {
            check["check"]: f"{check['detail']} {check['fix']}"
            for check in json.loads(done.stdout)
            if check["status"] == "failed"
        }
        self.assertEqual(done.returncode, int(bool(failed)))
        return failed

    def assert_only(self, check, text, *options, env):
        failed = self.failures(*options, env=env)
        self.assertEqual(list(failed), [check])
        self.assertRegex(failed[check], text)

    def test_a_sound_machine(self):
        self.assertEqual(
            {line.split()[0] for line in self.output("doctor", "--simulate=mixed").splitlines()}, {"ok"}
        )

    def test_a_missing_loader_or_driver(self):
        self.assert_only("driver", "absent.so.*libze-intel-gpu1", env={"ZE_ENABLE_ALT_DRIVERS": "absent.so"})
        (self.folder / "junk").write_text("no library")
        self.assert_only(
            "loader", "install the Level Zero loader", env=self.loader_from(self.folder / "junk")
        )

    def test_each_cause_has_its_own_check_and_fix(self):
        for env, check, text in [
            ({"ZE_AFFINITY_MASK": "99"}, "devices", "finds no GPU.*ZE_AFFINITY_MASK"),
            (faults("metrics=missing"), "metrics library", "install .*libigdmd.so.1"),
            (
                faults("metrics=missing") | {"ZET_ENABLE_METRICS": "1"},
                "metrics library",
                "unset ZET_ENABLE_METRICS",
            ),
            (faults("zetMetricGroupGet=UNKNOWN@3"), "metric groups", "^GPU 1: .*no metric groups"),
            (
                faults("zetMetricStreamerOpen=INSUFFICIENT_PERMISSIONS"),
                "permission",
                "observation_paranoid=0",
            ),
            (
                faults("zetMetricStreamerOpen=HANDLE_OBJECT_IN_USE@3"),
                "busy device",
                "^GPU 2: .*end the other profiler",
            ),
            (faults("zesDevicePciGetProperties=UNKNOWN"), "sensors", "ZES_ENABLE_SYSMAN"),
        ]:
            with self.subTest(env):
                self.assert_only(check, text, "--simulate", env=env)

    def test_a_tile_that_another_process_measures(self):
        env = {
            "XPUTRACE_METRICS_LOCKS": f" {self.folder} ",
            "XPUTRACE_SIM_SHARED": str(self.folder / "machine"),
        }
        owner = self.hold("device 3 step 1 1", metrics="GpuTime", env=env)
        self.assert_only("busy device", f"^GPU 3: .*process {owner.pid} ", "--simulate", env=env)
        self.assertEqual(self.failures("--simulate", "--devices", "0-2", env=env), {})


class Simulated(MetricTest):
    def test_a_renamed_simulator_still_marks_what_comes_of_it(self):
        env = {
            "ZE_ENABLE_ALT_DRIVERS": str(shutil.copy(BUILD / "libxputrace-sim.so", self.folder / "gpu.so"))
        }
        self.assertIs(self.trace("device 0 step 5 1", env=env).header["simulated"], True)
        self.assertIs(json.loads(self.output("metrics", "--json", env=env))[0]["simulated"], True)


class Refusals(MetricTest):
    """Intel's driver opens the stall sampler to list its groups, and waits for ever while that is busy."""

    CAUSES = {
        "busy": "another process is sampling stalls",
        "permission": "no permission.*observation_paranoid=0",
    }

    def kernel(self, refusal, tracer="", **more):
        preload = f"{SANITIZER}:{tracer}:{PROGRAMS / 'libmetrics-kernel.so'}"
        return {"LD_PRELOAD": preload, "ASAN_OPTIONS": "detect_leaks=0", "KERNEL_REFUSAL": refusal, **more}

    def trace(self, steps, warnings=(), env=None, **options):
        program = ["env", *(f"{name}={value}" for name, value in env.items()), *WORKLOAD]
        return super().trace(steps, warnings, program=program, **options)

    def test_counters_are_measured_while_another_process_samples_stalls(self):
        env = self.kernel("busy", TRACER)
        trace = self.trace("device 0 step 5 2", metrics="ComputeBasic", env=env)
        self.assertEqual(trace.outcomes, {"ComputeBasic": 2})
        trace = self.trace("device 0 step 500 1", sample="ComputeBasic,all", env=env)
        self.assertEqual(sum(trace.values(0, "ComputeBasic GPGPU_THREADGROUP_COUNT")), 500)

    def test_a_sampler_that_is_busy_for_a_moment_is_waited_for(self):
        env = self.kernel("busy", TRACER, KERNEL_REFUSALS=1)
        self.assertTrue(self.trace("device 0 step 4000 1", sample="stalls", env=env).stalls)

    def test_the_tracer_names_the_cause(self):
        for refusal, cause in self.CAUSES.items():
            for name in "stalls", "SendStall":
                self.trace("device 0 step 5 1", [cause], sample=name, env=self.kernel(refusal, TRACER))
        env = self.kernel("permission", TRACER)
        self.trace("device 0 step 5 1", [self.CAUSES["permission"]], sample="ComputeBasic", env=env)

    def test_the_commands_name_the_cause(self):
        for refusal, cause in self.CAUSES.items():
            env = self.kernel(refusal)
            for command, status in [
                (
                    [
                        "run",
                        "--simulate=bmg",
                        "--sample",
                        "stalls",
                        "--",
                        *WORKLOAD,
                        *["device", "0", "step", "5", "1"],
                    ],
                    0,
                ),
                (["metrics", "--simulate=bmg"], 0),
                (["doctor", "--simulate=bmg", "--json"], 1),
            ]:
                with self.subTest(refusal=refusal, command=command[0]):
                    done = self.xputrace(*command, env=env)
                    self.assertEqual(done.returncode, status, done.stderr)
                    self.assertRegex((done.stdout + done.stderr).replace("\n", " "), cause)
            done = self.xputrace("run", "--simulate=bmg", "--sample", "ComputBasic", "--", "true", env=env)
            self.assert_fails(done, 2, "nearest: ComputeBasic")


if __name__ == "__main__":
    unittest.main()
