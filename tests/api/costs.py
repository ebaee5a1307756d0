#!/usr/bin/env python3
"""What ranges, subscribers, stacks and the log cost the calling thread: medians, on the simulator."""

import resource
import statistics
import sys
import tempfile

from harness import Run
from machines import BUILD, TRACER, Machine

RUNS, RANGE_LIMIT_NS = 7, 60
MACHINE = Machine("sim", {"XPUTRACE_SIM_INLINE": 1})
RANGE = "range: push and pop"

# Label, the arguments of programs/costs.c, and settings.
CASES = [
    (RANGE, ["range", 200_000], {}),
    ("range, 10 times as many", ["range", 2_000_000], {}),
    ("range, paused", ["range", 2_000_000], {"XPUTRACE_START": "paused"}),
    ("timestamp", ["timestamp", 1_000_000], {}),
    ("call", ["call", 200_000], {}),
    ("call, with a subscriber to others", ["call", 200_000, "zeMem*"], {}),
    ("call, with a subscriber to it", ["call", 200_000, "zeKernel*"], {}),
    ("call, with the log", ["call", 200_000], {"XPUTRACE_LOG": "log"}),
    (
        "call, with the unbuffered log",
        ["call", 2000],
        {"XPUTRACE_LOG": "log", "XPUTRACE_LOG_MODE": "unbuffered"},
    ),
    ("launch", ["launch", 30_000], {}),
    ("launch, in a range of its own", ["launch_in_range", 30_000], {}),
    ("launch, with its stack", ["launch", 30_000], {"XPUTRACE_STACKS": "on"}),
]


def processor_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(arguments, preload, variables):
    """Returns the nanoseconds for each operation on the calling thread, and in the whole process."""
    with tempfile.TemporaryDirectory() as folder:
        before = processor_seconds()
        run = Run(
            MACHINE, folder, [BUILD / "tests/api/costs", "measure", *arguments], preload, variables, False
        )
        run.check_ending(0)
        run.check_warnings([])
        return float(run.stdout), (processor_seconds() - before) * 1e9 / arguments[1]


def main():
    print(f"{'ns for each operation':36}{'untraced':>9}{'traced':>9}{'in all':>9}")
    medians = {}
    for label, arguments, variables in CASES:
        runs = [(measure(arguments, [], {}), measure(arguments, [TRACER], variables)) for _ in range(RUNS)]
        figures = [(untraced[0], *traced) for untraced, traced in runs]
        untraced, medians[label], in_all = map(statistics.median, zip(*figures))
        print(f"{label:36}{untraced:9.1f}{medians[label]:9.1f}{in_all:9.0f}", flush=True)
    if medians[RANGE] >= RANGE_LIMIT_NS:
        sys.exit(f"a range costs more than {RANGE_LIMIT_NS} ns")


if __name__ == "__main__":
    main()
