#!/usr/bin/env python3
"""Traces random legal Level Zero programs and holds each trace against the truth.

XT_BUILD_DIR names the build folder. Each seed runs on one of the machines, in turn. Up to one program in
a hundred may fail untraced on the real driver, which says nothing about the tracer.
"""

import argparse
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

sys.dont_write_bytecode = True
import harness  # noqa: E402
import machines  # noqa: E402

SHORT_KERNELS = {"XPUTRACE_SIM_NS_PER_GROUP": 200, "STUBGPU_NS_PER_GROUP": 200}


def check_seed(machine, seed, may_lose=()):
    """Returns the run. With an odd seed the kernels are short, so that the host leads less."""
    with tempfile.TemporaryDirectory(prefix="xputrace-random.") as folder:
        variables = SHORT_KERNELS if seed % 2 else {}
        return harness.verify(
            machine, folder, [harness.SCENARIOS, "random", seed], variables=variables, may_lose=may_lose
        )


def try_seed(job):
    machine, seed, may_lose = job
    try:
        trace = check_seed(machine, seed, may_lose).trace
    except AssertionError as fault:
        print(f"seed {seed} on {machine.name}: {fault}\n", flush=True)
        blames_driver = isinstance(fault, harness.UntracedFailure) and not machine.is_simulated
        return Counter(failed_untraced=1) if blames_driver else Counter(failed=1)
    return Counter(passed=1, commands=len(trace.commands), **trace.lost)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="how many seeds")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--machines", default="sim", help='names, or "sim" (the default) or "rig"')
    parser.add_argument(
        "--may-lose", action="append", default=[], metavar="REASON", help="accept counted losses"
    )
    parser.add_argument("--jobs", type=int, help="default: one for each processor")
    options = parser.parse_args()
    # The programs need calls that loader 1.8 cannot get from Intel's driver.
    chosen = [machine for machine in machines.select(options.machines) if machine.has_newer_calls]
    seeds = range(options.first, options.first + options.count)
    jobs = [(chosen[seed % len(chosen)], seed, options.may_lose) for seed in seeds]
    with ProcessPoolExecutor(options.jobs) as pool:
        totals = sum(pool.map(try_seed, jobs), Counter())
    print(", ".join(f"{count} {what}" for what, count in totals.items()))
    return 0 if totals["passed"] >= 0.99 * options.count > 0 and not totals["failed"] else 1


if __name__ == "__main__":
    sys.exit(main())
