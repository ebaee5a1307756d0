"""What the tracer adds to an MPI call on the calling thread: medians of bursts, over interleaved runs."""

import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from mpi_support import LAUNCHERS, PRELOAD, compile_with, is_installed, run

print(f"{'ns for each call':32}{'untraced':>10}{'added':>8}")
for library in filter(is_installed, LAUNCHERS):
    times = defaultdict(lambda: ([], []))
    with tempfile.TemporaryDirectory() as folder:
        program = compile_with(f"mpicc.{library}", "cost.c", Path(folder) / "cost", "-O2")
        for is_traced in [False, True] * 3:
            for line in run([*PRELOAD * is_traced, program], folder, OMPI_MCA_mpi_yield_when_idle="0")[
                0
            ].splitlines():
                label, time = line.split("\t")
                times[label][is_traced].append(float(time))
    for label, (plain, traced) in times.items():
        print(f"{library + ': ' + label:32}{median(plain):10.0f}{median(traced) - median(plain):8.0f}")
