"""`xputrace doctor --self-test` passes on a sound machine, and each of its checks can fail."""

import re
import shutil
import signal
import subprocess
import time

from harness import ENVIRONMENT, ScenarioTest, everywhere, on
from machines import BUILD, SANITIZER

on_one_gpu = on(lambda machine: machine.name == "sim-bmg")
on_two_gpus = on(lambda machine: machine.name == "sim-composite")

# Stands in for the scenarios. Its arguments are --self-test, the GPU and the scenario's.
IMPOSTOR = """#!/bin/sh
real() {{ "{real}" "$@"; }}
case $LD_PRELOAD in *libxputrace.so*) run=traced ;; *) run=untraced ;; esac
case "$run $3 $4 $5" in
{cases}
*) real "$@" ;;
esac
"""

# For a check: its scenario, what goes wrong in its traced run, and what the self-test must say.
SPOILED = {
    "immediate list": ("'plain  '", "sed -i 1d facts", "made 199 kernel runs, the trace has 200"),
    "replayed lists": ("'replay queue'*", "sed -i 's/after_ns.:/&9/' facts", "us before its submission"),
    "unwaited replays": ("*without_waiting*", "sed -i /appended/d facts", "made 0 launch calls"),
    "nested lists": ("*nested*", "sed -i 's/\\(before_ns.:\\)[0-9]*/\\11/' facts", "us after the wait"),
    "graphs": ("*graph*", "sed -i 's/groups.:/&9/' facts", "of 990 groups is shown with 90"),
    "plain events": ("*'host plain'", "echo more", "prints something else"),
    "timestamp events": ("*'host timestamp'", "sed -i 's/\"ns\":/&1/' facts", "the program timed a kernel"),
    "counter events": ("*counter_timestamp", "kill -KILL $$", "only when traced: Killed"),
    "blocked work": ("*signal_late*", "truncate -s -9 trace.json", "not valid JSON"),
    "copies": ("'transfers in'*", "sed -i s/gpu_memset/other/ trace.json", "the trace has 8"),
    "copy engine": ("'transfers copy'*", "rm trace.json", "there is no trace"),
    "threads": ("threads*", 'sed -i \'s/"device":0/"device":7/\' trace.json', "shown on GPU 7"),
    "metrics": (
        "'plain 50 '",
        "sed -i '/grid/s/GROUP_COUNT.:/&1/' trace.json",
        "120 work groups are counted",
    ),
    "overhead": ("'plain 2000 '", "sed -i s/xputrace_summary/other/ trace.json", "has no summary"),
}


class SelfTest(ScenarioTest):
    def setUp(self):
        super().setUp()
        self.scratch = self.folder / "a user"
        self.scratch.mkdir()
        self.xputrace = BUILD / "xputrace"

    def start(self, preload=(), **variables):
        words = self.machine.command(preload, {"TMPDIR": self.scratch} | variables, None)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*words, self.xputrace, "doctor", "--self-test"]
        return subprocess.Popen(command, env=ENVIRONMENT, cwd=self.scratch, text=True, **pipes)

    def finish(self, process, status):
        """Returns each check's grade and remark."""
        self.stdout, self.stderr = process.communicate()
        self.assertEqual(process.returncode, status, self.stdout + self.stderr)
        self.assertEqual(list(self.scratch.iterdir()), [])
        self.assertNotIn("user", self.stdout)
        lines = re.findall(r"^(ok|skipped|FAILED) +(.+?) +(GPU .*)", self.stdout, re.M)
        return {name: (grade, remark) for grade, name, remark in lines}

    def self_test(self, status, **variables):
        return self.finish(self.start(**variables), status)

    def impersonate(self, *cases):
        if "tsan" in (SANITIZER or ""):
            self.skipTest("a shell does not start with this sanitizer's runtime preloaded")
        for name in "xputrace", "libxputrace.so":
            shutil.copy(BUILD / name, self.folder)
        self.xputrace, impostor = self.folder / "xputrace", self.folder / "xputrace-scenarios"
        impostor.write_text(IMPOSTOR.format(real=BUILD / impostor.name, cases="\n".join(cases)))
        impostor.chmod(0o755)

    def assert_graded(self, check, grade, cause):
        self.assertEqual(check[0], grade, self.stdout)
        self.assertIn(cause, check[1])

    @everywhere
    def test_passes_whatever_the_users_settings(self):
        checks = self.self_test(0, XPUTRACE_KERNELS="none", XPUTRACE_START="paused")
        skipped = [] if self.machine.has_newer_calls else ["nested lists", "graphs"]
        skipped += [] if self.machine.is_simulated else ["metrics"]
        self.assertEqual(
            {name: grade for name, (grade, _) in checks.items()},
            {name: "skipped" if name in skipped else "ok" for name in SPOILED},
            self.stdout,
        )
        self.assertRegex(checks["overhead"][1], r"launch [0-9.]+ -> [0-9.]+ us, 2000 kernels")
        self.assertRegex(self.stdout, r"GPU [-0-9]+: Intel.*, driver \d.*, libze_loader\.so\.\d")
        self.assertIn("PASSED (simulated):" if self.machine.is_simulated else "PASSED:", self.stdout)

    @on_one_gpu
    def test_fails_under_the_drivers_faults(self):
        for fault, name, cause in [
            ("timestamps=zero", "immediate list", "200 lost as bad_timestamp"),
            ("timestamps=backward@5", "replayed lists", "1 lost as bad_timestamp"),
            ("zeDeviceGetGlobalTimestamps=UNKNOWN", "copies", "lost as no_clock"),
            ("zeEventPoolCreate=OUT_OF_HOST_MEMORY", "threads", "zeEventPoolCreate"),
            ("zetMetricQueryGetData=UNKNOWN@3", "metrics", "zetMetricQueryGetData"),
        ]:
            with self.subTest(fault):
                self.assert_graded(self.self_test(1, XPUTRACE_SIM_FAULTS=fault)[name], "FAILED", cause)
                self.assertIn("\nFAILED (simulated):", self.stdout)

    @on_one_gpu
    def test_each_disagreement_is_noticed(self):
        self.impersonate(
            *(f"'traced '{words}) real \"$@\"; {harm} ;;" for words, harm, _ in SPOILED.values())
        )
        checks = self.self_test(1)
        for name, (_, _, cause) in SPOILED.items():
            with self.subTest(name):
                self.assert_graded(checks[name], "FAILED", cause)

    @on_one_gpu
    def test_unsound_metrics_are_noticed(self):
        for script, cause in [
            ('/grid/s/GpuTime.:[0-9]*/GpuTime":1/', "GpuTime is 1 ns"),
            ('s/"metrics":/"other":/', "neither GpuTime nor"),
        ]:
            with self.subTest(cause):
                self.impersonate(f"'traced plain 50 ') real \"$@\"; sed -i '{script}' trace.json ;;")
                self.assert_graded(self.self_test(1)["metrics"], "FAILED", cause)

    @on_one_gpu
    def test_missing_metrics_are_skipped(self):
        self.assert_graded(
            self.self_test(0, XPUTRACE_SIM_FAULTS="metrics=missing")["metrics"], "skipped", "libigdmd"
        )

    @on_one_gpu
    def test_no_gpu_is_no_pass(self):
        self.assertEqual(self.self_test(1, XPUTRACE_SIM_FAULTS="zeDeviceGet=UNKNOWN"), {})
        self.assertIn("NOT TESTED", self.stdout)

    @on_two_gpus
    def test_a_gpu_that_runs_nothing_is_no_pass(self):
        self.impersonate('*) [ $2 = 0 ] || { echo "cannot open $PWD/file" >&2; exit 3; }; real "$@" ;;')
        self.assertEqual(
            set(self.self_test(1).values()),
            {("skipped", "GPU 1: fails untraced: exit status 3: cannot open file")},
        )
        self.assertIn("NOT TESTED", self.stdout)

    @on_one_gpu
    def test_a_hang_is_cut_short(self):
        self.impersonate("'traced threads'* | *'graph ') exec sleep 100 ;;", "*) ;;")
        checks = self.self_test(1, XT_HANG_SECONDS=2)
        self.assert_graded(checks["threads"], "FAILED", "only when traced: no end after 2 s")
        self.assert_graded(checks["graphs"], "skipped", "fails untraced: no end after 2 s")

    @on_one_gpu
    def test_a_signal_leaves_nothing_behind(self):
        self.impersonate("'traced '*) touch begun; exec sleep 100 ;;")
        process = self.start()
        while not any(self.scratch.glob("*/*/begun")) and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        self.assertEqual(self.finish(process, -signal.SIGTERM), {})

    @on_one_gpu
    def test_refuses_what_would_spoil_it(self):
        for status, cause, options in [
            (2, "out of LD_PRELOAD", {"preload": [BUILD / "libxputrace.so"]}),
            (2, "XT_HANG_SECONDS", {"XT_HANG_SECONDS": "soon"}),
            (1, "set TMPDIR", {"TMPDIR": self.folder / "missing"}),
        ]:
            with self.subTest(cause):
                self.assertEqual(self.self_test(status, **options), {})
                self.assertIn(cause, self.stderr)
