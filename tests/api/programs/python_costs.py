"""Usage: python_costs.py READER untraced, and without READER traced. Prints nanoseconds by operation."""

import ctypes
import json
import sys
import time
import timeit

import xputrace  # noqa: F401, for the statements

TIMES, DEPTH = 20_000, 30
STATEMENTS = {
    "range": 'with xputrace.range("step"): pass',
    "mark": 'xputrace.mark("here")',
    "pause": "xputrace.pause()",
    "resume": "xputrace.resume()",
    "flush": "xputrace.flush()",
}
# As in a framework: a long path, and a function with a table of lines longer than the part that is hashed.
LAYER = (
    "def _wrapped_call_impl(depth, action):\n"
    + "    depth += 0\n" * 40
    + "    return _wrapped_call_impl(depth - 1, action) if depth else action()\n"
)
PATH = "/home/someone/miniforge3/envs/training/lib/python3.12/site-packages/torch/nn/modules/module.py"


def least(statement):
    timer = timeit.Timer(statement, timer=time.thread_time_ns, globals=globals())
    return min(timer.repeat(7, TIMES)) / TIMES


def read_frames():
    began = time.thread_time_ns()
    assert reader.read_frames(TIMES) == DEPTH
    return (time.thread_time_ns() - began) / TIMES


if len(sys.argv) > 1:
    costs = {name: least(statement) for name, statement in STATEMENTS.items()}
    reader, scope, runs = ctypes.CDLL(sys.argv[1]), {}, []
    exec(compile(LAYER, PATH, "exec"), scope)
    for _ in range(7):
        runs.append(scope["_wrapped_call_impl"](DEPTH - 3, read_frames))
    costs["frames"] = min(runs)
else:
    ctypes.CDLL("libze_loader.so.1").zeInit(0)
    costs = {f"traced {name}": least(STATEMENTS[name]) for name in ("range", "mark")}
print(json.dumps(costs))
