"""The host's cost for each measured kernel, from 1 to 16 simulated tiles on which work takes no time.

With UNITRACE set to that program, which needs a recent loader, also the cost of its query mode. A tool's
figures are the median nanoseconds that it adds to an untraced launch: on the launching thread, to the whole
run until its output is written, and in CPU time of all threads.
"""

import os
import resource
import statistics
import subprocess
import tempfile
import time

from messages import refuse_repeated_messages
from support import XPUTRACE, environment
from workloads import SIMULATOR, WORKLOAD, on_each

LAUNCHES = int(os.environ.get("XT_LAUNCHES", 48000))
ROUNDS = int(os.environ.get("XT_ROUNDS", 5))
MACHINE = {"ZE_ENABLE_ALT_DRIVERS": str(SIMULATOR), "XPUTRACE_SIM": "pvc16", "XPUTRACE_SIM_INLINE": "1"}


def children_cpu_ns():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1e9 * (usage.ru_utime + usage.ru_stime)


def run(tool, tiles, launches):
    """Nanoseconds for one launch on the launching thread, for the whole run, and of CPU time."""
    steps = f"{on_each(range(tiles), 'step 1 1')} time {launches}".split()
    with tempfile.TemporaryDirectory() as folder:
        start, cpu = time.monotonic_ns(), children_cpu_ns()
        done = subprocess.run(
            tool + WORKLOAD + steps, env=environment(**MACHINE), cwd=folder, capture_output=True, check=True
        )
        took = time.monotonic_ns() - start
    refuse_repeated_messages(tool, done.stderr.decode())
    if tool[:1] == [XPUTRACE] and not done.stderr.endswith(
        f"metrics: {launches + tiles} measured\n".encode()
    ):
        raise SystemExit(f"not every kernel was measured: {done.stderr.decode()}")
    return int(done.stdout.split()[0]), took, children_cpu_ns() - cpu


def cost(tool, tiles):
    """A short run stands for what starting and ending cost."""
    short = 100 * tiles
    (thread, *long_run), (_, *short_run) = run(tool, tiles, LAUNCHES), run(tool, tiles, short)
    return [thread] + [(a - b) / (LAUNCHES - short) for a, b in zip(long_run, short_run)]


def main():
    ours = [XPUTRACE, "run", "--no-report", "--metrics", "ComputeBasic"]
    tools = {"untraced": [], "xputrace": [*ours, "--"], "xputrace, no calls": [*ours, "--calls=-*", "--"]}
    if os.environ.get("UNITRACE"):
        query = [os.environ["UNITRACE"], "--metric-query", "--output", "metrics.csv"]
        tools["unitrace, query alone"] = query
        tools["unitrace, with timeline"] = [*query, "--chrome-call-logging", "--chrome-kernel-logging"]
    print(f"tiles  {'tool':24}   thread    whole      CPU")
    for tiles in 1, 4, 16:
        rounds = [{name: cost(tool, tiles) for name, tool in tools.items()} for _ in range(ROUNDS)]
        medians = {name: list(map(statistics.median, zip(*(r[name] for r in rounds)))) for name in tools}
        for name, figures in medians.items():
            added = figures if name == "untraced" else [a - b for a, b in zip(figures, medians["untraced"])]
            print(f"{tiles:5}  {name:24}" + "".join(f"{figure:9.0f}" for figure in added), flush=True)


if __name__ == "__main__":
    main()
