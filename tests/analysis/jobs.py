"""Made-up MPI jobs, whose true times are known. Times are microseconds."""

import json
from collections import Counter

from traces import AnalysisTest, as_text, by_name, header, host_slice, summary

LATENCY = 5


class Job:
    """Each rank has a time of its own, which its calls advance as MPI would."""

    def __init__(self, size):
        self.ranks = range(size)
        self.now = [100_000] * size
        self.events = [[] for _ in self.ranks]
        self.sequences, self.requests = Counter(), 0
        for rank in self.ranks:
            arguments = {"operation": "collective", "rank": rank, "communicator_size": size}
            self.call(rank, "MPI_Init", self.now[rank] + 100, **arguments)

    def call(self, who, name, end=0, category="mpi", **args):
        end = max(end, self.now[who] + 1)
        self.events[who].append(host_slice(category, name, self.now[who], end - self.now[who], **args))
        self.now[who] = end

    def work(self, rank, duration, name="compute", category="user_annotation"):
        self.call(rank, name, self.now[rank] + duration, category)

    def collective(
        self, name="MPI_Allreduce", operation="all_to_all", ranks=None, number=0, cost=LATENCY, **args
    ):
        ranks = ranks or self.ranks
        last = max(self.now[rank] for rank in ranks)
        args |= {"communicator": number, "sequence": self.sequences[number], "communicator_size": len(ranks)}
        self.sequences[number] += 1
        for rank in ranks:
            ready = self.now[args["root"]] if operation == "one_to_all" and rank != args["root"] else last
            ready = self.now[rank] if operation == "one_to_all" and rank == args["root"] else ready
            self.call(rank, name, ready + cost, operation=operation, **{"bytes": 8} | args)

    def message(self, sender, receiver, tag=0, size=64):
        """A send that does not block, and a receive that does."""
        sent, args = self.now[sender], {"communicator": 0, "tag": tag, "bytes": size}
        self.call(sender, "MPI_Send", operation="send", peer=receiver, **args)
        self.call(receiver, "MPI_Recv", sent + LATENCY, operation="receive", peer=sender, **args)

    def start(self, rank, name, operation, **args):
        self.requests += 1
        self.call(rank, name, operation=operation, communicator=0, request=self.requests, **args)
        return self.requests

    def halo(self, size=64, polls=False):
        """Each rank sends to both neighbours, and receives from any rank."""
        sent, completed = [], []
        for rank in self.ranks:
            sides = [(rank - 1) % len(self.ranks), (rank + 1) % len(self.ranks)]
            done = [
                {
                    "request": self.start(rank, "MPI_Irecv", "receive", bytes=size),
                    "peer": peer,
                    "tag": 1 - tag,
                    "bytes": size,
                }
                for tag, peer in enumerate(sides)
            ]
            done += [
                {"request": self.start(rank, "MPI_Isend", "send", peer=peer, tag=tag, bytes=size)}
                for tag, peer in enumerate(sides)
            ]
            sent.append(self.now[rank])
            completed.append(done)
        for rank, done in enumerate(completed):
            end = max(sent[entry["peer"]] for entry in done[:2]) + LATENCY
            if polls and end > self.now[rank] + 9:
                spin = end - 1 - self.now[rank]
                self.call(
                    rank, "MPI_Testall", end - 1, result="MPI_NOT_READY", count=spin, in_calls_ns=400 * spin
                )
            self.call(rank, "MPI_Testall" if polls else "MPI_Waitall", end, completed=done)


def stepped(size, communicate, late=(), steps=10, category="user_annotation", name="load"):
    """Each step is 1 ms of work, before which the late ranks take 2 ms more."""
    job = Job(size)
    for _ in range(steps):
        for rank in job.ranks:
            if rank in late:
                job.work(rank, 2000, name, category)
            job.work(rank, 1000)
        communicate(job)
    return job


def halos_in_parts():
    """Rank 0's waits list three requests ahead of their slices, with another thread's call in between."""
    job = stepped(2, Job.halo, late=[1])
    events, job.events[0] = job.events[0], []
    for event in events:
        if listed := event["args"].get("completed"):
            for items in listed[:2], listed[2:3]:
                job.events[0].append(event | {"ph": "i", "args": {"completed": items}})
                job.events[0].append(event | {"tid": 7, "dur": 0, "args": {"completed": []}})
            event["args"] = {"listed_before": 3, "completed": listed[3:]}
        job.events[0].append(event)
    return job


class JobTest(AnalysisTest):
    def assert_summary_gives(self, report, paths):
        """It cannot split communication, but has its totals."""
        if len(paths) == 1 and not str(paths[0]).endswith(".summary"):
            self.succeed("export", "--force", "--output=same.summary", *paths)
            again = json.loads(self.succeed("report", "--json", "same.summary").stdout)
            totals = [by_name(each["mpi"], "count", "bytes", "total_ns") for each in (report, again)]
            self.assertEqual(*totals)

    def save(self, job, without=(), clocks=None, endings=None, folder="job", **header_args):
        """`clocks` gives each rank a host of its own, with an offset and a drift."""
        (self.folder / folder).mkdir(exist_ok=True)
        for old in (self.folder / folder).iterdir():
            old.unlink()
        for rank in set(job.ranks) - set(without):
            offset, drift = clocks[rank] if clocks else (0, 0)
            events = [
                e
                | {
                    "ts": round(e["ts"] * (1 + drift) + offset, 3),
                    "dur": round(e["dur"] * (1 + drift) - 0.002 * bool(drift), 3),
                }
                for e in job.events[rank]
            ]
            first = header(
                rank=rank, world_size=len(job.ranks), host=f"n{rank if clocks else 0}", **header_args
            )
            last = (endings or {}).get(rank, [summary()])
            (self.folder / folder / f"{rank}.json").write_text(as_text([first, *events, *last]))
        return folder
