#!/usr/bin/env python3
"""What any tracer with exact times has to add on Intel's real driver, beside what xputrace adds.

The program times its own launches, untraced, with just the driver's calls that this takes.
Metrics need RIG_METRICS, and the last lines Linux 6.14.
"""

import argparse
import os
import statistics
import time

from overhead import BUILD, Machine, run

UNTIMED, SIGNALLED, READ = 1, 2, 3  # enum timing in cost.h
LEVEL_ZERO = [BUILD / "tests/benchmarks/workloads", "floor"]
COUNTING = {"ZET_ENABLE_METRICS": 1}, {"XPUTRACE_METRICS": "ComputeBasic"}

# Label, GPU, program, and the settings for timing by itself and for being traced.
CASES = [
    *(("launch", model, [*LEVEL_ZERO, "launches", "102400"], {}, {}) for model in ("bmg", "pvc")),
    *(("launch and wait", model, [*LEVEL_ZERO, "waits", "102400"], {}, {}) for model in ("bmg", "pvc")),
    ("OpenCL launch", "bmg", [BUILD / "tests/benchmarks/opencl_floor", "51200"], {}, {}),
]
WITH_METRICS = ("launch with metrics", "bmg", [*LEVEL_ZERO, "metrics", "20480"], *COUNTING)
CALLS = 3_000_000
WRITES = [
    "writing a call's text past the page cache",
    "straight to the disk, 4 MB at a time",
    "into the cache, after 5 s of rest",
    "into memory that was just in use",
    "xputrace then, until the trace is on disk",
]


def cost(model, program, timing, variables, traced=False):
    """The thread's nanoseconds for each operation, and the megabytes."""
    machine = Machine(model, {"STUBGPU_MODEL": model, "STUBGPU_INLINE": 1}, in_rig=True)
    return [float(word) for word in run([*program, str(timing)], variables, traced, machine)[0].split()]


def added(model, program, own_variables, traced_variables):
    """By signalling a timestamp event, by reading it as well, and by xputrace: times, then memory."""
    ways = [
        (UNTIMED, {}),
        (SIGNALLED, own_variables),
        (READ, own_variables),
        (UNTIMED, traced_variables, True),
    ]
    plain, *others = (cost(model, program, *way) for way in ways)
    return [other[figure] - plain[figure] for figure in (0, 1) for other in others]


def write_calls():
    """Elapsed nanoseconds for each of a long run's calls, as WRITES names them.

    A virtual machine may give memory that has been free for seconds back to its host.
    """

    def write(way):
        return cost("bmg", [*LEVEL_ZERO, way, str(CALLS)], UNTIMED, {})[0]

    def elapsed(traced):
        machine = Machine("bmg", {"STUBGPU_MODEL": "bmg"}, in_rig=True)
        return run([LEVEL_ZERO[0], "measure", "calls", str(CALLS), "1"], {}, traced, machine)[1] / CALLS

    time.sleep(5)
    ways = "uncached_writes", "direct_writes", "writes", "writes"
    return *map(write, ways), elapsed(True) - elapsed(False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    runs = range(parser.parse_args().runs)

    print(
        f"{'':24}{'ns of the thread':>30}{'MB':>30}\n{'':24}"
        + f"{'signalled':>10}{'and read':>10}{'xputrace':>10}" * 2
    )
    for label, model, *case in CASES + [WITH_METRICS] * ("RIG_METRICS" in os.environ):
        columns = zip(*(added(model, *case) for _ in runs))
        print(f"{model} {label:20}" + "".join(f"{statistics.median(c):10.0f}" for c in columns), flush=True)
    for label, times in zip(WRITES, zip(*(write_calls() for _ in runs))):
        print(f"{label}: {statistics.median(times):.0f} ns, from {min(times):.0f} to {max(times):.0f}")


if __name__ == "__main__":
    main()
