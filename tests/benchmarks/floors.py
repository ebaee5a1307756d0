#!/usr/bin/env python3
"""What any tracer with exact times has to add on Intel's real driver, beside what xputrace adds.

The program times its own launches, untraced, with just the driver's calls that this takes.
"""

import argparse
import statistics

from overhead import BUILD, Machine, run

LAUNCHES, CALLS, BYTES_OF_A_CALL = 102_400, 3_000_000, 211
UNTIMED, SIGNALLED, READ = 1, 2, 3  # enum timing in workloads.c


def thread_ns(machine, workload, count, size, traced=False):
    command = [BUILD / "tests/benchmarks/workloads", "measure", workload, str(count), str(size)]
    return float(run(command, {}, traced, machine)[0].split()[0])


def added_ns(machine, workload):
    """By signalling a timestamp event, by reading it as well, and by xputrace."""
    ways = [(UNTIMED, False), (SIGNALLED, False), (READ, False), (UNTIMED, True)]
    plain, *others = (thread_ns(machine, workload, LAUNCHES, *way) for way in ways)
    return [other - plain for other in others]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    runs = range(parser.parse_args().runs)

    print(f"{'ns of the thread':24}{'signalled':>10}{'and read':>10}{'xputrace':>10}")
    for model in "bmg", "pvc":
        machine = Machine(model, {"STUBGPU_MODEL": model, "STUBGPU_INLINE": 1}, in_rig=True)
        for label, workload in ("launch", "timed_launches"), ("launch and wait", "timed_waits"):
            columns = zip(*(added_ns(machine, workload) for _ in runs))
            print(
                f"{model} {label:20}" + "".join(f"{statistics.median(c):10.0f}" for c in columns), flush=True
            )
    times = [thread_ns(machine, "writes", CALLS, BYTES_OF_A_CALL) for _ in runs]
    print(
        f"writing a call's text: {statistics.median(times):.0f} ns, from {min(times):.0f} to {max(times):.0f}"
    )


if __name__ == "__main__":
    main()
