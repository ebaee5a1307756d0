"""Runs a program with and without the tracer, and checks the promises that hold for every run."""

import contextlib
import functools
import json
import os
import re
import shlex
import signal
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

import truth
from machines import BUILD, PROGRAMS, SANITIZER, SELECTED, TRACER
from tracefile import Trace, require

SCENARIOS = PROGRAMS / "scenarios"
HANG_SECONDS = int(os.environ.get("XT_HANG_SECONDS", 120 if SANITIZER else 60))
SHORT_REPORT = re.compile(
    r"^\nVerdict: (?:.*\n)*?.*: \d+ process.*\n(?:.*\n)*?`xputrace report TRACE`.*\n", re.MULTILINE
)
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("XPUTRACE_", "ZE", "LD_PRELOAD", "RIG_METRICS"))
}
# The scenarios leave their objects to the exit, and some are meant to die of a fault. GCC 12's
# runtime misjudges the size of thread-local blocks that happen to lie 16 bytes into a page.
for options, ours in [
    ("ASAN_OPTIONS", "detect_leaks=0:handle_segv=0"),
    (
        "TSAN_OPTIONS",
        "die_after_fork=0:handle_segv=0:atexit_sleep_ms=0:report_thread_leaks=0:intercept_tls_get_addr=0",
    ),
]:
    ENVIRONMENT[options] = f"{ours}:{ENVIRONMENT.get(options, '')}"


class UntracedFailure(AssertionError):
    """The program fails without the tracer."""


def where_threads_wait(pid):
    lines = []
    for task in Path(f"/proc/{pid}/task").glob("*"):
        with contextlib.suppress(OSError):
            lines.append(": ".join((task / name).read_text().strip() for name in ("comm", "wchan")))
    return "\n".join(lines)


class Run:
    """One run of a command, in a folder of its own."""

    def __init__(self, machine, folder, command, preload, variables, logs_truth=True):
        self.machine, self.folder = machine, Path(tempfile.mkdtemp(dir=folder))
        words = machine.command(preload, variables, logs_truth and self.folder / "truth")
        words += [word if isinstance(word, bytes) else str(word) for word in command]
        self.command = shlex.join(os.fsdecode(word)[:300] for word in words).replace(f"{self.folder}/", "")
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(
            words, env=ENVIRONMENT, cwd=self.folder, start_new_session=True, **pipes
        ) as process:
            try:
                self.stdout, stderr = process.communicate(timeout=HANG_SECONDS)
            except subprocess.TimeoutExpired:
                threads = where_threads_wait(process.pid)
                os.killpg(process.pid, signal.SIGKILL)
                raise AssertionError(f"hangs: {self.command}\n{threads}") from None
        self.status = process.returncode
        lines = SHORT_REPORT.sub("", stderr.decode(errors="replace")).splitlines()
        self.stderr = [line for line in lines if not line.startswith("xputrace:")]
        self.reports = [line for line in lines if line.startswith("xputrace:") and " launched, " in line]
        told = [line for line in lines if line.startswith("xputrace:") and line not in self.reports]
        # Whether a kernel comes in time to be held up depends on the machine's load.
        self.warnings = [line for line in told if "`serialised`" not in line]
        self.tells_of_barriers = self.warnings != told
        self.facts = truth.read_lines(self.folder / "facts")
        self.executions = truth.read_executions(self.folder / "truth", machine)
        self.traces = []

    @property
    def trace(self):
        (only,) = self.traces
        return only

    def facts_of(self, kind):
        return [fact for fact in self.facts if fact["fact"] == kind]

    @contextlib.contextmanager
    def blamed(self):
        """Adds the command line to a failure."""
        try:
            yield
        except AssertionError as fault:
            raise AssertionError(f"{fault}\nin: {self.command}") from None

    def check_ending(self, status):
        require(
            self.status == status,
            f"exit status {self.status}: " + "\n".join(self.stderr[:60] + self.warnings),
        )

    def check_same_as(self, untraced):
        self.check_ending(untraced.status)
        require(
            self.stdout == untraced.stdout,
            f"stdout is {self.stdout[:2000]}, untraced {untraced.stdout[:2000]}",
        )
        require(self.stderr == untraced.stderr, "stderr differs:\n" + "\n".join(self.stderr[:60]))

    def check_warnings(self, causes):
        """One message for each cause, and no other."""
        found = [sum(cause in warning for warning in self.warnings) for cause in causes]
        require(
            found == [1] * len(self.warnings), f"expected one message each on {causes}, got {self.warnings}"
        )

    def read_traces(self, count, cut_off):
        """`cut_off` of them may lack their end."""
        paths = list(self.folder.glob("*.json"))
        require(len(paths) == count, f"{len(paths)} traces, not {count}")
        unclosed = [path for path in paths if not path.read_bytes().endswith(b"]")][:cut_off]
        self.traces = [Trace(path, path in unclosed) for path in paths]
        self.traces.sort(key=lambda trace: [first["start_ns"] for first in trace.slices[:1]])
        for trace in self.traces:
            trace.check()
            if trace.summary:
                counts = "{launched} launched, {timed} timed".format(**trace.summary)
                require(
                    any(trace.path.name in line and counts in line for line in self.reports),
                    f"no line with {counts}: {self.reports}",
                )

    def check_truth(self, lost, may_lose, devices, slack_ns):
        """Each command that ran is in a trace once, or is counted as lost for an expected reason."""
        ran = [e for e in self.executions if devices is None or e.device in devices]
        counted, missing = Counter(), ran
        for trace in self.traces:
            truth.match(trace, [e for e in ran if e.pid == trace.pid], self.machine, slack_ns)
            truth.check_dependencies(trace, self.facts, self.machine)
            missing = truth.find_missing(trace, missing, self.machine)
            counted.update(trace.lost if trace.summary else {})
        excuses = self.facts_of("may_lose")
        sizes = sorted({e.size for e in missing} - {excuse["command"] for excuse in excuses})[:20]
        require(lost or may_lose or not sizes, f"missing sizes: {sizes}; lost: {dict(counted)}")
        may_lose = [*may_lose, *(excuse["reason"] for excuse in excuses)]
        unexpected = {reason: count for reason, count in counted.items() if reason not in may_lose}
        require(unexpected == lost, f"lost {dict(counted)}, expected {lost}; missing sizes: {sizes}")
        require(
            len(missing) <= sum(counted.values()), f"{len(missing)} ran and are not counted; sizes: {sizes}"
        )
        truth.check_own_timestamps(self.executions, self.facts)


def compare(
    machine,
    folder,
    command,
    *,
    variables=None,
    before=(),
    after=(),
    status=0,
    warnings=(),
    logs_truth=True,
    launcher=(),
    alone=False,
):
    """Runs the command untraced and then traced. Returns the second run, which must go the same way.

    `before` and `after` are libraries to preload around the tracer. A launcher preloads it instead.
    With `alone`, the untraced run has none of them.
    """
    variables = {"XPUTRACE_CLOCK": "monotonic_raw"} | (variables or {})
    try:
        untraced = Run(machine, folder, command, [] if alone else [*before, *after], variables, logs_truth)
        with untraced.blamed():
            untraced.check_ending(status)
            truth.check_own_timestamps(untraced.executions, untraced.facts)
    except AssertionError as fault:
        raise UntracedFailure(f"untraced: {fault}") from None
    preload = [*before, *([] if launcher else [TRACER]), *after]
    run = Run(machine, folder, [*launcher, *command], preload, variables, logs_truth)
    run.untraced = untraced
    with run.blamed():
        run.check_same_as(untraced)
        if warnings is not None:
            run.check_warnings(warnings)
    return run


def verify(
    machine,
    folder,
    command,
    *,
    traces=1,
    cut_off=0,
    lost=None,
    may_lose=(),
    devices=None,
    slack_ns=0,
    usual_kernels=True,
    **options,
):
    """As `compare`, and holds the traces against the truth. Only work on `devices` may be in them."""
    run = compare(machine, folder, command, **options)
    with run.blamed():
        run.read_traces(traces, cut_off)
        run.check_truth(lost or {}, may_lose, devices, slack_ns)
        for trace in run.traces if usual_kernels else []:
            truth.check_names(trace)
    return run


def on(condition=lambda machine: True, once=False):
    """Runs a test on each selected machine that meets the condition, or only on the first."""

    def decorate(test):
        machines = [machine for machine in SELECTED if condition(machine)][: 1 if once else None]

        @unittest.skipUnless(machines, "needs a machine that is not selected")
        @functools.wraps(test)
        def on_each(self):
            for self.machine in machines:
                with self.subTest(machine=self.machine.name):
                    test(self)

        return on_each

    return decorate


forks_among_threads = unittest.skipIf(SANITIZER, "GCC 12's sanitizers may fork with their allocator locked")
everywhere = on()
once = on(once=True)
with_newer_calls = on(lambda machine: machine.has_newer_calls)
simulated = on(lambda machine: machine.is_simulated)
simulated_once = on(lambda machine: machine.name in ("sim-pvc", "sim-new-loader"), once=True)


class ScenarioTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="xputrace-scenario.")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def compare(self, *arguments, program=SCENARIOS, **options):
        return compare(self.machine, self.folder, [program, *arguments], **options)

    def verify(self, *arguments, program=SCENARIOS, kernels=None, **options):
        """Unless `kernels` gives their number, there must be some."""
        run = verify(self.machine, self.folder, [program, *arguments], **options)
        count = sum(len(trace.kernels) for trace in run.traces)
        with run.blamed():
            require(
                count == kernels or (kernels is None and count),
                f"{count} kernels, expected {kernels or 'some'}",
            )
        return run

    def report(self, path):
        return json.loads(subprocess.check_output([BUILD / "xputrace", "report", "--json", path]))

    def assert_has(self, got, **expected):
        self.assertEqual({key: got.get(key) for key in expected}, expected)
