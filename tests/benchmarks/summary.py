#!/usr/bin/env python3
"""The processor time that keeping totals adds in all threads, on Intel's real driver, beside unitrace's."""

import argparse
import resource
import statistics
from pathlib import Path

from overhead import BUILD, Machine, run

ARC = Machine("bmg", {"STUBGPU_MODEL": "bmg", "STUBGPU_INLINE": 1}, in_rig=True)

# Label, workload, operations.
CASES = [
    ("call", "calls", 3_000_000),
    ("launch", "launches", 128_000),
    ("launch, 10 times as many", "launches", 1_280_000),
    ("launch and wait", "live_events", 128_000),
]


def processor_ns():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1e9


def cost(workload, count, prefix=(), traced=False):
    """Nanoseconds for each operation in all threads and in the calling one, and the megabytes."""
    command = [*prefix, BUILD / "tests/benchmarks/workloads", "measure", workload, str(count), "1"]
    before = processor_ns()
    printed, _, _ = run(command, {"XPUTRACE_FORMAT": "summary"}, traced, ARC)
    return [(processor_ns() - before) / count, *map(float, printed.split())]


def added(workload, count, tools):
    plain = cost(workload, count)
    return [figure - base for tool in tools for figure, base in zip(cost(workload, count, **tool), plain)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unitrace", type=Path, help="path of a unitrace executable")
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    tools = {"xputrace": {"traced": True}}
    if options.unitrace:
        tools["unitrace"] = {"prefix": [options.unitrace.resolve(), "-d", "-h", "--output", "totals"]}

    print(f"{'':26}" + "".join(f"{name:>30}" for name in tools))
    print(f"{'added to each operation':26}" + f"{'all, ns':>12}{'thread, ns':>12}{'MB':>6}" * len(tools))
    for label, *case in CASES:
        columns = zip(*(added(*case, tools.values()) for _ in range(options.runs)))
        cells = ("{:12.0f}{:12.0f}{:6.0f}" * len(tools)).format(*map(statistics.median, columns))
        print(f"{label:26}{cells}", flush=True)


if __name__ == "__main__":
    main()
