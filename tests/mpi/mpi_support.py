"""Builds and starts programs with each of Debian's MPI libraries."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

from support import BUILD, XPUTRACE, environment

HERE = Path(__file__).resolve().parent
PRELOAD = ["env", f"LD_PRELOAD={BUILD / 'libxputrace.so'}"]
RUN = [XPUTRACE, "run", "--output=job/"]
# Shared memory and the loopback interface only, and no spinning for a rank that has no core.
VARIABLES = {
    "UCX_TLS": "self,sm",
    "HWLOC_COMPONENTS": "-gl,-opencl,-levelzero",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}
LAUNCHERS = {
    "mpich": ["mpirun.mpich", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1", "-launcher", "fork"],
    "openmpi": ["mpirun.openmpi", "--oversubscribe", "--bind-to", "none"],
}


def is_installed(library):
    return not subprocess.run(["pkg-config", {"openmpi": "ompi"}.get(library, library)]).returncode and all(
        map(shutil.which, [LAUNCHERS[library][0], "gfortran"])
    )


def compile_with(compiler, source, output, *options):
    command = [compiler, f"-I{HERE.parents[1]}", HERE / source, *options, "-o", output]
    done = subprocess.run(command, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return output


def start(command, folder, **variables):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # Lone Open MPI processes share a temporary folder, which each removes as it ends.
    env = environment(**VARIABLES | {"TMPDIR": str(folder)} | variables)
    return subprocess.Popen(command, cwd=folder, env=env, text=True, start_new_session=True, **pipes)


def run(command, folder, **variables):
    """Returns stdout and stderr of a command that must succeed."""
    with start(command, folder, **variables) as process:
        try:
            output = process.communicate(timeout=90)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGTERM)
            raise
    assert not process.returncode, output
    return output


def take_traces(folder):
    """The events of each trace, in the order of the ranks. Removes the files."""
    traces = [json.loads(path.read_text()) for path in Path(folder).glob("job/*.json")]
    shutil.rmtree(Path(folder) / "job", ignore_errors=True)
    return sorted(traces, key=lambda events: events[0]["args"]["rank"])


def calls_in(events, name=None):
    """Each MPI call's arguments, with its name as one of them."""
    calls = [event for event in events if event.get("cat") == "mpi" and name in (None, event["name"])]
    return [{"name": call["name"], **call.get("args", {})} for call in calls]
