#!/usr/bin/env python3
"""What a tracer adds to each kernel on the device, counted in the batch buffers of Intel's real driver."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "scenarios"))
from machines import PROGRAMS, TRACER, select
from truth import commands_between_kernels

COUNT, TIMED_OUT = 200, 124
CASES = [
    *(("in_order", event) for event in ("none", "plain", "timestamp", "counter", "counter_timestamp")),
    *(("out_of_order", event) for event in ("none", "plain", "timestamp", "ipc")),
    *(("queue_in_order", event) for event in ("none", "plain")),
    *(("queue_out_of_order", event) for event in ("none", "plain", "timestamp")),
]


def count(machine, case, preload=(), prefix=(), variables=None):
    """The commands, stalls, flushes and waits for each kernel; None if the program hangs."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "commands"
        launcher = machine.command(preload, {"STUBGPU_COMMANDS": log} | (variables or {}), None)
        program = [PROGRAMS / "scenarios", "independent", *case, str(COUNT)]
        command = ["timeout", "10", *launcher, *prefix, *program]
        status = subprocess.run(command, cwd=folder, capture_output=True).returncode
        if status == TIMED_OUT:
            return None
        if status:
            raise SystemExit(f"{case}: exit status {status}")
        letters = "".join(commands_between_kernels(log))
    kinds = [set(letters), "SB", "FB", "W"]
    return [sum(map(letters.count, kind)) / (COUNT - 1) for kind in kinds]


def describe(counts, base):
    return "/".join(f"{round(a - b, 1) + 0:g}" for a, b in zip(counts, base)) if counts else "hangs"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--machine", choices=["bmg", "pvc"], default="bmg")
    parser.add_argument("--unitrace", type=Path, help="path of a unitrace executable")
    options = parser.parse_args()
    (machine,) = select(options.machine)
    tools = {"xputrace": {"preload": [TRACER]}}
    if options.unitrace:
        tools["unitrace"] = {"prefix": [options.unitrace.resolve(), "--chrome-kernel-logging"]}

    print("commands/stalls/flushes/waits for each kernel; the tracers' are added to the untraced")
    print(f"{'list':20}{'event':19}" + "".join(f"{name:>22}" for name in ["untraced", *tools]))
    for case in CASES:
        untraced = count(machine, case)
        traced = [count(machine, case, **tool) for tool in tools.values()]
        cells = [describe(untraced, [0] * len(untraced)), *(describe(row, untraced) for row in traced)]
        print(f"{case[0]:20}{case[1]:19}" + "".join(f"{cell:>22}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
