#!/usr/bin/env python3
"""What the package and Python's frames cost the calling thread, with each interpreter of XT_PYTHONS."""

import json
import sys
import tempfile

from api_support import SOURCES
from harness import Run
from machines import BUILD, SOURCE, TRACER, Machine
from test_python import KNOWN

LIMITS_NS = dict.fromkeys(["range", "mark", "pause", "resume", "flush"], 200) | {"frames": 2000}
VARIABLES = {"PYTHONPATH": SOURCE / "python", "PYTHONDONTWRITEBYTECODE": 1}


def measure(python, preload, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        command = [python, SOURCES / "python_costs.py", *arguments]
        run = Run(Machine("sim", {}), folder, command, preload, VARIABLES, False)
        run.check_ending(0)
        return json.loads(run.stdout)


def main():
    faults = []
    for python in KNOWN:
        costs = measure(python, [], BUILD / "tests/api/libpython_reader.so") | measure(python, [TRACER])
        print(f"{python}, ns:", ", ".join(f"{name} {ns:.0f}" for name, ns in costs.items()), flush=True)
        faults += [f"{python}: {name} is over {ns} ns" for name, ns in LIMITS_NS.items() if costs[name] > ns]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
