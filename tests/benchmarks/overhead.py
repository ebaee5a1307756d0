#!/usr/bin/env python3
"""What the tracer adds to each operation, over a wide range of programs: medians of interleaved runs."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "scenarios"))
from machines import BUILD, TRACER, Machine
from messages import refuse_repeated_messages

SIMULATOR = Machine("sim", {"XPUTRACE_SIM": "pvc16", "XPUTRACE_SIM_INLINE": 1, "XPUTRACE_SIM_STRICT": 0})
RIG = Machine("pvc", {"STUBGPU_MODEL": "pvc", "STUBGPU_CARDS": 8, "STUBGPU_INLINE": 1}, in_rig=True)
PAUSED, FILTERED = {"XPUTRACE_START": "paused"}, {"XPUTRACE_CALLS": "-zeKernelSetArgumentValue"}

# Label, workload, operations, size, settings.
CASES = [
    *((f"call, {n} threads", "calls", 256_000, n, {}) for n in (1, 2, 64)),
    ("call, 20 times as many", "calls", 5_120_000, 1, {}),
    ("call, paused", "calls", 20_000_000, 1, PAUSED),
    ("call, filtered out", "calls", 20_000_000, 1, FILTERED),
    ("call, with the log", "calls", 256_000, 1, {"XPUTRACE_LOG": "log"}),
    ("poll", "polls", 2_000_000, 1, {}),
    *((f"launch, {n} threads", "launches", 128_000, n, {}) for n in (1, 2, 64)),
    ("launch, 10 times as many", "launches", 1_280_000, 1, {}),
    ("launch, as .pftrace", "launches", 128_000, 1, {"XPUTRACE_OUTPUT": "trace.pftrace"}),
    ("launch, keeping 10 MB", "launches", 1_280_000, 1, {"XPUTRACE_KEEP": "10MB"}),
    *((f"launch, {n} devices", "devices", 128_000, n, {}) for n in (1, 16)),
    *((f"launch, {n} names of 4 KB", "long_names", 50_000, n, {}) for n in (10, 10_000)),
    *((f"launch, {n} in flight", "in_flight", 100_000, n, {}) for n in (100, 50_000)),
    *((f"launch, waits for {n}", "wait_lists", 20_000, n, {}) for n in (1, 256)),
    *((f"launch and wait, {n} events", "live_events", 100_000, n, {}) for n in (1, 50_000)),
    ("copy", "copies", 100_000, 1, {}),
    *((f"allocation, {n} live", "allocations", 100_000, n, {}) for n in (1, 50_000)),
    ("idle, for each ms", "idle", 2000, 1, {}),
]


def run(command, variables, traced, machine):
    """Returns the stdout, the elapsed nanoseconds and the bytes written."""
    launcher = machine.command([TRACER] * traced, variables, None)
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter_ns()
        done = subprocess.run([*launcher, *command], cwd=folder, capture_output=True, text=True)
        elapsed = time.perf_counter_ns() - began
        status, errors = done.returncode, done.stderr
        refuse_repeated_messages(command, errors)
        # A tracer that drops work must not look fast.
        if status or (traced and errors and " 0 lost" not in errors and "not_kept" not in errors):
            raise SystemExit(f"{command}: status {status}: {errors}")
        return done.stdout, elapsed, sum(file.stat().st_size for file in Path(folder).iterdir())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the cases whose label has one of these")
    parser.add_argument("--rig", action="store_true", help="on Intel's real driver in place of the simulator")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    machine = RIG if options.rig else SIMULATOR
    program = [BUILD / "tests/benchmarks/workloads", "measure"]

    def wanted(label):
        return not options.words or any(word in label for word in options.words)

    def added(command, variables, runs, figures):
        pairs = [
            [figures(*run(command, variables, traced, machine)) for traced in (False, True)]
            for _ in range(runs)
        ]
        return [
            statistics.median(traced[i] - plain[i] for plain, traced in pairs)
            for i in range(len(pairs[0][0]))
        ]

    print(f"{'added to each operation':32}{'thread ns':>10}{'on disk ns':>11}{'MB':>5}{'bytes':>7}")
    for label, workload, count, size, variables in filter(lambda case: wanted(case[0]), CASES):
        thread, memory, elapsed, written = added(
            [*program, workload, str(count), str(size)],
            variables,
            options.runs,
            lambda out, *rest: (*map(float, out.split()), *rest),
        )
        print(
            f"{label:32}{thread:10.1f}{elapsed / count:11.0f}{memory:5.0f}{written / count:7.0f}", flush=True
        )
    for label, command in (
        ("start-up, no Level Zero", ["true"]),
        ("start-up and exit", [*program, "launches", "1", "1"]),
    ):
        if wanted(label):
            (elapsed,) = added(command, {}, 30 * options.runs, lambda _, elapsed, *rest: (elapsed,))
            print(f"{label:32}{elapsed / 1e6:21.2f} ms")


if __name__ == "__main__":
    main()
