#!/usr/bin/env python3
"""What any tracer with exact times has to add on Intel's real driver, beside what xputrace adds.

The program times its own launches, untraced, with just the driver's calls that this takes.
Metrics need RIG_METRICS.
"""

import argparse
import os
import statistics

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
    times = [cost("bmg", [*LEVEL_ZERO, "writes", "3000000"], UNTIMED, {})[0] for _ in runs]
    print(
        f"writing a call's text: {statistics.median(times):.0f} ns, from {min(times):.0f} to {max(times):.0f}"
    )


if __name__ == "__main__":
    main()
