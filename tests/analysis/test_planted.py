"""Each finding comes first for a program that has its problem. The fixed program and a near miss get none."""

import json
import subprocess
import unittest

from machines import SELECTED, SOURCE, TRACER
from support import environment, unsanitized
from traces import WORKLOADS, AnalysisTest, by_name

MACHINE = next((machine for machine in SELECTED if machine.name in ("pvc", "sim-pvc")), None)
# A machine that stalls a program gives it real gaps, which the report is right to find.
ATTEMPTS = 4
HEAVY = """
#define EACH _Pragma("unroll") for (int i = 0; i < VALUES; i++)
kernel void heavy(global float *y, global const float *x, float a) {
    float v[VALUES];
    EACH v[i] = x[get_global_id(0) + 64 * i];
    for (int round = 0; round < a; round++)
        EACH v[i] = v[i] * v[(i + 7) % VALUES] + a;
    EACH y[get_global_id(0) + 64 * i] = v[i];
}
"""


@unsanitized
class Planted(AnalysisTest):
    def setUp(self):
        if not MACHINE:
            self.skipTest("no machine with two devices is selected")
        super().setUp()
        self.run_count = 0

    def need_compiler(self):
        if MACHINE.is_simulated:
            self.skipTest("the simulator compiles nothing")

    def need_driver_costs(self):
        if MACHINE.is_simulated:
            self.skipTest(
                "the simulator's calls are so quick that a busy machine decides where a loop's time goes"
            )

    def start(self, *arguments, **variables):
        self.run_count += 1
        trace = self.folder / f"{self.run_count}.json"
        # The first run of all fills the driver's cache, which the later ones share.
        cache = {"NEO_CACHE_PERSISTENT": 1, "NEO_CACHE_DIR": WORKLOADS.parent}
        words = MACHINE.command([TRACER], cache | {"XPUTRACE_OUTPUT": trace} | variables, None)
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        process = subprocess.Popen(
            [*words, WORKLOADS, *map(str, arguments)], env=environment(), cwd=self.folder, text=True, **pipes
        )
        self.addCleanup(process.kill)
        return process, trace

    def finish(self, process, trace):
        _, errors = process.communicate(timeout=60)
        self.assertEqual(process.returncode, 0, errors)
        return trace

    def expect(self, first, record):
        """The report on what `record` gives, whose first finding is that one, or which has none."""
        for _ in range(ATTEMPTS):
            report = self.report(*record())
            self.assertEqual(sum(part["total_ns"] for part in report["breakdown"]), report["elapsed_ns"])
            found = [finding["id"] for finding in report["findings"]][:1]
            if found == ([first] if first else []):
                return report
        self.fail(f"expected {first}: {json.dumps([report['findings'], report['breakdown']], indent=1)}")

    def judge(self, first, *arguments, **variables):
        return self.expect(first, lambda: [self.finish(*self.start(*arguments, **variables))])

    def check(self, name, **variables):
        for variant in "fixed", "near":
            with self.subTest(variant):
                self.judge(None, name, variant)
        return self.judge(name, name, "planted", **variables)["findings"][0]

    def job(self, first, *ranks, at_once=True):
        """Each rank is a device and a kernel's milliseconds."""

        def record():
            runs = []
            for rank, arguments in enumerate(ranks):
                runs.append(self.start("rank", *arguments, PMI_RANK=rank, PMI_SIZE=len(ranks)))
                if not at_once:
                    self.finish(*runs[-1])
            for process, _ in runs * at_once:
                process.stdout.readline()
            for process, _ in runs * at_once:
                process.stdin.close()
                process.stdin = None
            return [self.finish(*run) if at_once else run[1] for run in runs]

        return self.expect(first, record)

    def test_compilation(self):
        self.need_compiler()
        self.assertIn(
            "NEO_CACHE_PERSISTENT=1", self.check("compilation", NEO_CACHE_PERSISTENT=0)["next_step"]
        )

    def test_repeated_compilation(self):
        self.need_compiler()
        self.assertIn("built 301 times", self.check("repeated_compilation")["evidence"])

    def test_register_spills(self):
        self.need_compiler()
        for name, values in ("many", 160), ("few", 16):
            (self.folder / f"{name}.cl").write_text(HEAVY.replace("VALUES", str(values)))
            ocloc = [
                "ocloc",
                "-q",
                "-device",
                "pvc",
                "-file",
                f"{name}.cl",
                "-output",
                name,
                "-output_no_suffix",
            ]
            subprocess.run([SOURCE / "tests/rig/run", *ocloc], cwd=self.folder, check=True, timeout=120)
        report = self.judge("register_spills", "register_spills", "planted", "many.bin")
        self.assertEqual(report["findings"][0]["where"], "in heavy")
        self.judge(None, "register_spills", "fixed", "few.bin")
        self.judge(None, "register_spills", "near", "many.bin")

    def test_host_bound(self):
        finding = self.check("host_bound", XPUTRACE_STACKS=1)
        self.assertEqual(finding["range"], "load")
        self.assertRegex(finding["site"], r"route\.c|launch")
        self.assertGreaterEqual(finding["at_stake_ns"], 5 * 20_000_000)

    def test_steps(self):
        steps = self.judge("host_bound", "host_bound", "planted")["steps"]
        self.assertEqual(
            (by_name(steps, "source"), sum(row["count"] for row in steps)), ({"step": "range"}, 6)
        )

    def test_host_setup(self):
        self.assertGreaterEqual(self.check("host_setup")["at_stake_ns"], 600_000_000)

    def test_repeated_allocation(self):
        self.need_driver_costs()
        self.assertIn("19 times", self.check("repeated_allocation")["evidence"])

    def test_wait_after_launch(self):
        self.need_driver_costs()
        self.assertIn("10000 waits", self.check("wait_after_launch")["evidence"])

    def test_launch_bound(self):
        self.need_driver_costs()
        self.assertIn("40000 kernels", self.check("launch_bound")["evidence"])

    def test_small_copies(self):
        self.need_driver_costs()
        self.assertIn("20000 copies move 128 B", self.check("small_copies")["evidence"])

    def test_unpinned_copies(self):
        self.assertIn("480 MiB", self.check("unpinned_copies")["evidence"])

    def test_serial_copies(self):
        self.assertIn("take turns 7 times", self.check("serial_copies")["evidence"])

    def test_unused_devices(self):
        self.assertRegex(self.check("unused_devices")["evidence"], "^Of 2 devices .* only 1 gets work")

    def test_devices_that_the_user_selected(self):
        for variable in "ZE_AFFINITY_MASK", "XPUTRACE_DEVICES":
            report = self.judge("unused_devices", "unused_devices", "near", **{variable: "0,1"})
            self.assertIn("Of 2 devices", report["findings"][0]["evidence"])
            self.judge(None, "unused_devices", "near", **{variable: "0"})

    def test_a_pause_is_not_the_hosts_work(self):
        report = self.judge(None, "paused")
        self.assertGreaterEqual(by_name(report["breakdown"], "total_ns")["unrecorded"], 100_000_000)

    def test_a_long_pause_hides_no_cost(self):
        for name in "run.json", "run.pftrace", "run.summary":
            path = self.folder / name / name

            def record(path=path):
                self.finish(*self.start("mostly_paused", XPUTRACE_OUTPUT=path))
                return [max(path.parent.iterdir(), key=lambda trace: trace.stat().st_mtime)]

            report = self.expect("host_bound", record)
            self.assertGreaterEqual(by_name(report["breakdown"], "total_ns")["unrecorded"], 1_000_000_000)
            self.assertLess(report["gaps"][0]["duration_ns"], 1_000_000_000)
            self.assertIn("Nothing was recorded for", report["verdict"])

    def test_shared_device(self):
        report = self.job("shared_device", (0, 300), (0, 300))
        self.assertEqual(report["findings"][0]["ranks"], [0, 1])
        self.job(None, (0, 300), (1, 300))
        self.job(None, (0, 200), (0, 200), at_once=False)

    def test_straggler(self):
        self.assertEqual(self.job("straggler", (0, 150), (1, 300))["findings"][0]["ranks"], [1])
        self.job(None, (0, 280), (1, 300))


if __name__ == "__main__":
    unittest.main()
