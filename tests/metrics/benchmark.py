"""The host's cost for each measured kernel, from 1 to 16 simulated tiles on which work takes no time.

With UNITRACE set to that program, also the cost of its query mode. Each figure is the median of what is added to an
untraced launch, in nanoseconds: to the launching thread, and to the whole run until its output is written.
"""

import os
import statistics
import subprocess
import tempfile
import time

from support import XPUTRACE, environment
from workloads import SIMULATOR, WORKLOAD, on_each

LAUNCHES = int(os.environ.get("XT_LAUNCHES", 48000))
ROUNDS = int(os.environ.get("XT_ROUNDS", 5))
MACHINE = {"ZE_ENABLE_ALT_DRIVERS": str(SIMULATOR), "XPUTRACE_SIM": "pvc16", "XPUTRACE_SIM_INLINE": "1"}


def run(tool, tiles, launches):
    """Nanoseconds for one launch on the launching thread, and for the whole run."""
    steps = f"{on_each(range(tiles), 'step 1 1')} time {launches}".split()
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic_ns()
        done = subprocess.run(
            tool + WORKLOAD + steps, env=environment(**MACHINE), cwd=folder, capture_output=True, check=True
        )
        took = time.monotonic_ns() - start
    if tool[:1] == [XPUTRACE] and not done.stderr.endswith(
        f"metrics: {launches + tiles} measured\n".encode()
    ):
        raise SystemExit(f"not every kernel was measured: {done.stderr.decode()}")
    return int(done.stdout.split()[0]), took


def cost(tool, tiles):
    """A short run stands for what starting and ending cost."""
    short = 100 * tiles
    thread, whole = run(tool, tiles, LAUNCHES)
    return thread, (whole - run(tool, tiles, short)[1]) / (LAUNCHES - short)


def main():
    tools = {"untraced": [], "xputrace": [XPUTRACE, "run", "--metrics", "ComputeBasic", "--"]}
    if os.environ.get("UNITRACE"):
        tools["unitrace"] = [
            os.environ["UNITRACE"],
            "--metric-query",
            "--group",
            "ComputeBasic",
            "--output",
            "metrics.csv",
        ]
    print(f"{'tiles':>5}  {'tool':8}  {'thread':>7}  {'whole':>7}")
    for tiles in 1, 4, 16:
        rounds = [{name: cost(tool, tiles) for name, tool in tools.items()} for _ in range(ROUNDS)]
        medians = {name: [statistics.median(r[name][i] for r in rounds) for i in (0, 1)] for name in tools}
        for name, figures in medians.items():
            thread, whole = (
                figure - (name != "untraced") * base for figure, base in zip(figures, medians["untraced"])
            )
            print(f"{tiles:5}  {name:8}  {thread:7.0f}  {whole:7.0f}", flush=True)


if __name__ == "__main__":
    main()
