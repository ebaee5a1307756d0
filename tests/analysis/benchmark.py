"""Times the analysis commands on a real trace of XT_BENCHMARK_MB (default 2000), on 1,000 rank files,
and on XT_BENCHMARK_SUMMARIES (default 100000) summaries."""

import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from support import XPUTRACE, environment
from traces import BASE_NS, DEMO, WORKLOADS, as_text, header, host_slice, summary

BYTES_PER_LAUNCH = 720
RANKS, DESCRIPTORS = 1000, 256


def record(path, *command, **variables):
    run = [XPUTRACE, "run", "--simulate", "--no-report", f"--output={path}", "--", *command]
    subprocess.run(run, env=environment(**variables), check=True, capture_output=True)


def limit_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, DESCRIPTORS))


def measure(title, size, *arguments, events=0):
    start = time.monotonic()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([XPUTRACE, *arguments], preexec_fn=limit_descriptors, **quiet)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - start
    if process.returncode:
        raise SystemExit(f"{title} failed")
    print(
        f"{title:<26}{size / 1e6:6.0f} MB {seconds:6.2f} s {size / 1e6 / seconds:6.0f} MB/s "
        f"{usage.ru_utime + usage.ru_stime:6.2f} s of CPU {usage.ru_maxrss / 1024:5.0f} MiB at most"
        + (
            f" {events / 1e6 / (usage.ru_utime + usage.ru_stime):5.2f} million events a second of CPU"
            if events
            else ""
        ),
        flush=True,
    )


def one_large_trace(folder):
    trace, output = folder / "large.json", folder / "output"
    launches = int(os.environ.get("XT_BENCHMARK_MB", 2000)) * 10**6 // BYTES_PER_LAUNCH
    record(trace, WORKLOADS, "launches", str(launches), "1", "256")
    record(native := folder / "large.pftrace", WORKLOADS, "launches", str(launches), "1", "256")
    os.sync()
    subprocess.run(["cat", trace], stdout=subprocess.DEVNULL, check=True)  # into the page cache
    size = trace.stat().st_size
    measure("report", size, "report", trace, events=2 * launches)
    measure("report of .pftrace", native.stat().st_size, "report", native, events=2 * launches)
    measure(
        "export --format sqlite",
        size,
        "export",
        "--format=sqlite",
        trace,
        "--output",
        output,
        events=2 * launches,
    )
    output.unlink()
    measure("merge", size, "merge", trace, "--output", output)
    output.unlink()
    measure("export --format perfetto", size, "export", "--format=perfetto", trace, "--output", output)


def many_ranks(folder):
    record(folder / "rank.json", DEMO, PMI_RANK="0", PMI_SIZE=str(RANKS))
    text, job = (folder / "rank.json").read_text(), folder / "job"
    job.mkdir()
    for rank in range(RANKS):
        (job / f"{rank}.json").write_text(text.replace('"rank":0', f'"rank":{rank}'))
    measure(f"report of {RANKS} ranks", RANKS * len(text), "report", job)
    measure(f"merge of {RANKS} ranks", RANKS * len(text), "merge", job, "--output", folder / "merged.json")


def many_messages(folder):
    """A ring of ranks, 12 to a host, whose clocks differ."""
    steps = int(os.environ.get("XT_BENCHMARK_STEPS", 1000))
    (job := folder / "job").mkdir()
    for rank in range(RANKS):
        first = header(
            rank=rank, world_size=RANKS, host=f"n{rank // 12}", base_ns=str(BASE_NS + rank // 12 % 7 * 10**6)
        )
        sides = {"peer": (rank + 1) % RANKS, "recv_peer": (rank - 1) % RANKS, "tag": 0, "recv_tag": 0}
        event = host_slice(
            "mpi", "MPI_Sendrecv", "TIME", 10, operation="send_receive", communicator=0, **sides
        )
        call = ",\n" + as_text([event])[1:-1].replace('"TIME"', "%d")
        calls = "".join(call % (1000 * step) for step in range(steps))
        (job / f"{rank}.json").write_text(as_text([first])[:-1] + calls + ",\n" + as_text([summary()])[1:])
    size, title = sum(path.stat().st_size for path in job.iterdir()), f"{RANKS * steps} messages"
    measure(f"report of {title}", size, "report", job)
    measure(f"merge of {title}", size, "merge", job, "--output", folder / "merged.json")


def many_summaries(folder):
    """Each rank has a tile, 12 to a host."""
    count = int(os.environ.get("XT_BENCHMARK_SUMMARIES", 100000))
    record(folder / "rank.summary", DEMO, PMI_RANK="0", PMI_SIZE=str(count), ZE_AFFINITY_MASK="0")
    text, job = (folder / "rank.summary").read_text(), folder / "job"
    job.mkdir()
    for rank in range(count):
        own = text.replace('"rank":0', f'"rank":{rank}').replace('"host":"', f'"host":"{rank // 12}.')
        (job / f"{rank}.summary").write_text(own.replace('"tile":0', f'"tile":{rank % 12}'))
    measure(f"report of {count} summaries", count * len(text), "report", job)


if __name__ == "__main__":
    for benchmark in one_large_trace, many_ranks, many_messages, many_summaries:
        with tempfile.TemporaryDirectory(prefix="xputrace-benchmark.") as scratch:
            benchmark(Path(scratch))
