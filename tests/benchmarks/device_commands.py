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

COUNT = 200
CASES = [
    *(("in_order", event) for event in ("none", "plain", "timestamp", "counter")),
    *(("out_of_order", event) for event in ("none", "plain", "timestamp", "ipc")),
    *(("queue_in_order", event) for event in ("none", "plain")),
    *(("queue_out_of_order", event) for event in ("none", "plain", "timestamp")),
]


def count(machine, case, preload=(), prefix=(), variables=None):
    """The commands, stalls, flushes and waits for each kernel."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "commands"
        launcher = machine.command(preload, {"STUBGPU_COMMANDS": log} | (variables or {}), None)
        program = [PROGRAMS / "scenarios", "independent", *case, str(COUNT)]
        subprocess.run(
            [*launcher, *prefix, *program], cwd=folder, check=True, capture_output=True, timeout=60
        )
        letters = "".join(commands_between_kernels(log))
    kinds = [set(letters), "SB", "FB", "W"]
    return [sum(map(letters.count, kind)) / (COUNT - 1) for kind in kinds]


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
    print(f"{'list':20}{'event':11}" + "".join(f"{name:>22}" for name in ["untraced", *tools]))
    for case in CASES:
        untraced = count(machine, case)
        added = [[a - b for a, b in zip(count(machine, case, **tool), untraced)] for tool in tools.values()]
        cells = ("/".join(f"{round(value, 1) + 0:g}" for value in row) for row in [untraced, *added])
        print(f"{case[0]:20}{case[1]:11}" + "".join(f"{cell:>22}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
