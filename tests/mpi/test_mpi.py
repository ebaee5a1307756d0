"""What is recorded of real MPI programs."""

import importlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from collections import defaultdict
from pathlib import Path

from mpi_support import (
    HERE,
    LAUNCHERS,
    PRELOAD,
    RUN,
    calls_in,
    compile_with,
    is_installed,
    run,
    start,
    take_traces,
)
from support import BUILD, TIMEOUT, XPUTRACE, unsanitized
from tracefile import Trace

PARTS = ["blocking", "requests", "collectives", "communicators", "windows_and_files", "paused", "threads"]
DECLARATIONS = {
    "-": ".*",
    "buffer": r"void \*\w+",
    "count": r"COUNT \w*count",
    "counts": r"COUNT \w+counts\[\]",
    "type": r"MPI_Datatype \w+",
    "types": r"MPI_Datatype \w+\[\]",
    "peer": "int (dest|source|rank|target_rank)",
    "tag": r"int \w*tag",
    "root": "int root",
    "reduction": "MPI_Op op",
    "comm": r"MPI_(Comm|Win|File) \w+",
    "status": r"MPI_Status (\*\w+|\w+\[\])",
    "flag": r"int \*flag",
    "finished": r"int \*outcount",
    "indices": r"int (\*indx|array_of_indices\[\])",
    "requests": r"MPI_Request (\*request|\w+\[\])",
    **dict.fromkeys(["new_comm", "freed_comm"], r"MPI_(Comm|Win|File) \*\w+"),
    **dict.fromkeys(["request", "freed_request", "cancelled_request"], r"MPI_Request \*request"),
}
COUNTING_TOOL = r"""
#include <mpi.h>
#include <stdio.h>
static int barriers;
int MPI_Barrier(MPI_Comm comm) { return barriers++, PMPI_Barrier(comm); }
int MPI_Finalize(void) { return printf("%d barriers\n", barriers), fflush(stdout), PMPI_Finalize(); }
"""
LONG_LISTS = [400, 402, 1000, 2000, 4002, 4002, 4002]


def picked(calls, *keys):
    return [tuple(call.get(key) for key in keys) for call in calls]


class Library:
    """The tests, for either library. One job runs all the parts, with a mark before each."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="xputrace-test."))
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.launcher = [*LAUNCHERS[cls.library], "-n", "3"]
        cls.program = compile_with(f"mpicc.{cls.library}", "calls.c", cls.folder / "calls")
        run([*cls.launcher, *RUN, "--", cls.program, *PARTS], cls.folder)
        cls.traces = take_traces(cls.folder)

    def calls(self, part, rank, name=None):
        events = self.traces[rank]
        marks = {event["name"]: event["ts"] for event in events if event["name"] in [*PARTS, "end"]}
        end = min(ts for ts in marks.values() if ts > marks[part])
        return calls_in([event for event in events if marks[part] <= event.get("ts", 0) < end], name)

    def of_each_rank(self, part, name, *keys):
        return [picked(self.calls(part, rank, name), *keys)[0] for rank in range(3)]

    def test_each_rank_has_a_trace_without_any_gpu(self):
        self.assertEqual(
            picked([t[0]["args"] for t in self.traces], "rank", "world_size"), [(0, 3), (1, 3), (2, 3)]
        )
        for rank, events in enumerate(self.traces):
            first, *_, last = calls_in(events)
            self.assertEqual(
                picked([first], "name", "rank", "communicator_size"), [("MPI_Init_thread", rank, 3)]
            )
            self.assertEqual(picked([last], "name", "communicator"), [("MPI_Finalize", 0)])

    def test_sends_name_world_ranks_and_count_bytes(self):
        self.assertEqual(
            picked(self.calls("blocking", 0)[1:5], "name", "operation", "peer", "tag", "bytes", "on_device"),
            [
                ("MPI_Send", "send", 2, 7, 24, None),
                ("MPI_Ssend", "send", 2, 8, 20, None),
                ("MPI_Send", "send", None, 9, 0, None),
                ("MPI_Send", "send", 1, 10, 0, True),
            ],
        )

    def test_receives_show_what_came_even_without_a_status(self):
        self.assertEqual(
            picked(self.calls("blocking", 2)[1:5], "name", "operation", "peer", "tag", "bytes"),
            [
                ("MPI_Probe", "probe", 0, 7, 24),
                ("MPI_Recv", "receive", 0, 7, 24),
                ("MPI_Mprobe", "receive", 0, 8, 20),
                ("MPI_Mrecv", None, None, None, 20),
            ],
        )
        self.assertEqual(
            self.of_each_rank(
                "blocking", "MPI_Sendrecv", "peer", "tag", "bytes", "recv_peer", "recv_tag", "recv_bytes"
            ),
            [(1, 20, 4, 2, 22, 12), (2, 21, 8, 0, 20, 4), (0, 22, 12, 1, 21, 8)],
        )

    def test_a_failed_call_has_its_result_and_no_bytes(self):
        (call,) = self.calls("blocking", 0, "MPI_Bsend")
        self.assertEqual((call["peer"], "result" in call, "bytes" in call), (2, True, False))

    def test_a_wait_lists_what_it_finished(self):
        first, second, third = (call["request"] for call in self.calls("requests", 0, "MPI_Irecv"))
        self.assertEqual(
            [
                self.calls("requests", 0, name)[0]["completed"]
                for name in ("MPI_Waitany", "MPI_Waitsome", "MPI_Wait")
            ],
            [
                [{"request": first, "peer": 2, "tag": 1, "bytes": 12}],
                [{"request": second, "peer": 1, "tag": 2, "bytes": 500000}],
                [{"request": third, "cancelled": True}],
            ],
        )
        send, wait = (self.calls("requests", 1, name)[0] for name in ("MPI_Isend", "MPI_Wait"))
        self.assertEqual(wait["completed"], [{"request": send["request"]}])

    def test_polls_in_vain_are_folded(self):
        for name in ("MPI_Testall", "MPI_Iprobe"):
            polls = self.calls("requests", 0, name)
            self.assertLess(len(polls), 100)
            self.assertEqual(sum(poll.get("count", 1) for poll in polls), 1000)
            self.assertEqual({poll["result"] for poll in polls}, {"MPI_NOT_READY"})

    def test_each_start_of_a_persistent_request_is_an_operation(self):
        starts, waits = (self.calls("requests", 1, name) for name in ("MPI_Startall", "MPI_Waitall"))
        self.assertEqual(len({item["request"] for call in starts for item in call["started"]}), 6)
        for call, wait in zip(starts, waits):
            receive, send = call["started"]
            self.assertEqual(
                picked([receive, send], "operation", "communicator", "peer", "tag", "bytes"),
                [("receive", 0, None, 3, 256), ("send", 0, 2, 3, 16)],
            )
            self.assertEqual(
                wait["completed"],
                [
                    {"request": receive["request"], "peer": 0, "tag": 3, "bytes": 16},
                    {"request": send["request"]},
                ],
            )
        self.assertEqual(waits[3]["completed"], [])

    def test_the_bytes_and_roots_of_collectives(self):
        expected = {
            "MPI_Bcast": [(20, 20, 2), (20, 20, 2), (20, 0, 2)],
            "MPI_Allreduce": [(8, 8, None)] * 3,
            "MPI_Reduce": [(12, 0, 1), (12, 12, 1), (12, 0, 1)],
            "MPI_Gatherv": [(4, 24, 0), (8, 0, 0), (12, 0, 0)],
            "MPI_Scatter": [(24, 8, 0), (8, 8, 0), (8, 8, 0)],
            "MPI_Allgather": [(16, 48, None)] * 3,
            "MPI_Alltoallw": [(13, 3, None), (13, 12, None), (13, 24, None)],
            "MPI_Reduce_scatter": [(24, 4, None), (24, 8, None), (24, 12, None)],
            "MPI_Ialltoall": [(24, 24, None)] * 3,
            "MPI_Neighbor_allgather": [(12, 24, None)] * 3,
        }
        found = {
            name: self.of_each_rank("collectives", name, "bytes", "recv_bytes", "root") for name in expected
        }
        self.assertEqual(found, expected)

    def test_the_ranks_of_each_collective_agree_on_its_communicator_and_sequence(self):
        meetings = defaultdict(list)
        for rank, events in enumerate(self.traces):
            for call in calls_in(events):
                for item in call.get("started", [call]):
                    if "sequence" in item:
                        meetings[item["communicator"], item["sequence"]].append((rank, call["name"], item))
        self.assertGreater(len(meetings), 40)
        for meeting in meetings.values():
            ranks, names, items = zip(*meeting)
            self.assertEqual((len(set(ranks)), len(set(names))), (len(ranks), 1), meeting)
            self.assertEqual({item["communicator_size"] for item in items}, {len(ranks)}, meeting)

    def test_each_communicator_has_an_id_of_its_own(self):
        barriers = [call["communicator"] for call in self.calls("communicators", 2, "MPI_Barrier")]
        made = [
            call["new_communicator"] for call in self.calls("communicators", 2) if "new_communicator" in call
        ]
        self.assertEqual((len(set(barriers)), set(barriers) - set(made)), (7, {0}))
        self.assertEqual(
            self.of_each_rank("communicators", "MPI_Bcast", "root", "bytes"), [(None, 0), (2, 4), (2, 4)]
        )
        self.assertEqual(self.of_each_rank("communicators", "MPI_Reduce", "root"), [(2,)] * 3)

    def test_windows_and_files(self):
        self.assertEqual(
            picked(self.calls("windows_and_files", 0)[1:-1], "name", "operation", "peer", "bytes"),
            [
                ("MPI_Win_allocate", "collective", None, None),
                ("MPI_Win_fence", "collective", None, None),
                ("MPI_Put", "put", 2, 12),
                ("MPI_Win_fence", "collective", None, None),
                ("MPI_Win_lock", None, 2, None),
                ("MPI_Get", "get", 2, 8),
                ("MPI_Fetch_and_op", "put", 2, 0),
                ("MPI_Win_unlock", None, 2, None),
                ("MPI_Win_free", "collective", None, None),
                ("MPI_File_open", "collective", None, None),
                ("MPI_File_write_at_all", "collective", None, 16),
                ("MPI_Barrier", "all_to_all", None, None),
                ("MPI_File_read_at", "read", None, 40),
                ("MPI_File_close", "collective", None, None),
            ],
        )

    def test_what_happens_in_a_pause_is_not_recorded_but_counts(self):
        self.assertEqual(
            picked(self.calls("paused", 0)[:1], "name", "root", "sequence"), [("MPI_Bcast", 2, 1)]
        )

    def test_threads_keep_their_requests_apart(self):
        tags = dict(picked(self.calls("threads", 1, "MPI_Irecv"), "request", "tag"))
        finished = [call["completed"][0] for call in self.calls("threads", 1, "MPI_Waitall")]
        self.assertEqual(len(tags), 600)
        self.assertEqual(
            sorted(picked(finished, "request", "peer", "tag", "bytes")),
            sorted((request, 1, tag, 4 * tag) for request, tag in tags.items()),
        )

    def test_the_three_fortran_bindings(self):
        compiler, options = f"mpif90.{self.library}", ["-ffree-line-length-none", "-fallow-argument-mismatch"]
        run(
            [*self.launcher, *RUN, "--", compile_with(compiler, "ring.F90", self.folder / "ring", *options)],
            self.folder,
        )
        calls = calls_in(take_traces(self.folder)[1])
        exchange = ["MPI_Irecv", "MPI_Send", "MPI_Wait", "MPI_Allreduce"]
        self.assertEqual([call["name"] for call in calls], ["MPI_Init", *exchange * 3, "MPI_Finalize"])
        for tag in (1, 2, 3):
            _, send, wait, reduction = calls[4 * tag - 3 :][:4]
            self.assertEqual(
                picked([send, *wait["completed"]], "peer", "tag", "bytes"), [(2, tag, 12), (0, tag, 12)]
            )
            self.assertEqual(reduction["bytes"], 8)

    def test_another_tool_sees_the_calls_whether_it_is_ahead_or_behind(self):
        (self.folder / "tool.c").write_text(COUNTING_TOOL)
        tool = compile_with(
            f"mpicc.{self.library}", self.folder / "tool.c", self.folder / "tool.so", "-shared", "-fPIC"
        )
        tracer = PRELOAD[1].removeprefix("LD_PRELOAD=")
        for preload in (f"{tracer}:{tool}", f"{tool}:{tracer}"):
            out, _ = run(
                ["env", f"LD_PRELOAD={preload}", self.program, "a", "b"], self.folder, XPUTRACE_OUTPUT="job/"
            )
            (events,) = take_traces(self.folder)
            self.assertEqual((out, len(calls_in(events, "MPI_Barrier"))), ("2 barriers\n", 2))

    def test_mpi_gives_the_rank_if_no_launcher_does(self):
        run([*PRELOAD, self.program], self.folder, XPUTRACE_OUTPUT="job/")
        (events,) = take_traces(self.folder)
        self.assertEqual(picked([events[0]["args"]], "rank", "world_size"), [(0, 1)])
        self.assertGreater(next(event["dur"] for event in events if event["name"] == "MPI_Init_thread"), 100)

    def test_off_makes_no_trace(self):
        run([*RUN, "--mpi=off", "--", self.program, "a"], self.folder)
        self.assertEqual(take_traces(self.folder), [])

    def test_filters_stacks_the_log_and_untraced_ranks(self):
        options = ["--ranks=1", "--calls=mpi,-MPI_Barrier", "--stacks", "--log=log"]
        run([*self.launcher, *RUN, *options, "--", self.program, "blocking"], self.folder)
        (events,) = take_traces(self.folder)
        self.assertEqual(calls_in(events, "MPI_Barrier"), [])
        self.assertIn("blocking", calls_in(events, "MPI_Recv")[0]["call_site"])
        self.assertRegex(
            (self.folder / "log").read_text(), r"MPI_Recv\(peer ?= ?0, tag ?= ?10, .*MPI_SUCCESS"
        )

    def whole_lists(self, events, key):
        """Each call's list, with the parts that come before its slice."""
        lists, parts = [], []
        for event in (event for event in events if key in event.get("args", {})):
            if event["ph"] == "i":
                parts.append(event)
                continue
            before = [item for part in parts for item in part["args"][key]]
            self.assertEqual(event["args"].get("listed_before", 0), len(before))
            for part in parts:
                self.assertEqual(picked([part], "cat", "name", "tid"), picked([event], "cat", "name", "tid"))
                self.assertTrue(event["ts"] <= part["ts"] <= event["ts"] + event["dur"] + 0.01)
            lists.append(before + event["args"][key])
            parts = []
        return lists

    def test_long_lists_of_requests_are_whole(self):
        for name, options, ending in (
            ("plain.json", [], []),
            ("plain.pftrace", [], []),
            ("kept.json", ["--keep=60s"], []),
            ("killed.json", [], ["dies"]),
            ("killed.pftrace", ["--keep=64MiB"], ["dies"]),
        ):
            with self.subTest(name):
                command = [XPUTRACE, "run", f"--output={name}", *options, self.program, "long_lists", *ending]
                with start(command, self.folder) as process:
                    output = process.communicate(timeout=TIMEOUT)
                self.assertEqual(process.returncode, -signal.SIGKILL if ending else 0, output)
                run([XPUTRACE, "merge", name, "--force", "--output=merged.json"], self.folder)
                events = json.loads((self.folder / "merged.json").read_text())
                started, completed = (self.whole_lists(events, key) for key in ("started", "completed"))
                self.assertEqual(list(map(len, started)), LONG_LISTS)
                for items in started:
                    self.assertEqual([item["tag"] for item in items], [i & ~1 for i in range(len(items))])
                self.assertEqual(
                    sorted(picked(sum(completed, []), "request", "tag")),
                    [
                        (item["request"], item["tag"] if item["operation"] == "receive" else None)
                        for item in sum(started, [])
                    ],
                )

    def test_a_long_list_counts_as_one_call_with_all_its_bytes(self):
        for name in "totals.json", "totals.summary":
            run([XPUTRACE, "run", f"--output={name}", self.program, "long_lists"], self.folder)
            rows = json.loads(run([XPUTRACE, "report", "--json", name], self.folder)[0])["mpi"]
            self.assertIn(("MPI_Startall", 7, 4 * sum(LONG_LISTS)), picked(rows, "name", "count", "bytes"))

    def test_a_long_list_is_left_out_with_its_call(self):
        run([*RUN, "--calls=-MPI_Startall", "--", self.program, "long_lists"], self.folder)
        (events,) = take_traces(self.folder)
        self.assertEqual(calls_in(events, "MPI_Startall"), [])

    def test_a_hung_receive_shows_in_the_status_and_after_a_kill(self):
        with start([*RUN, "--", self.program, "hangs"], self.folder) as process:
            try:
                self.assertEqual(process.stdout.readline(), "waiting\n")
                (pid,) = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()[-1:]
                deadline, status = time.monotonic() + TIMEOUT, ""
                while "MPI_Recv" not in status and time.monotonic() < deadline:
                    status = subprocess.run([XPUTRACE, "status", pid], capture_output=True, text=True).stdout
                self.assertIn("in MPI_Recv(peer=0, tag=42) for", status)
                os.kill(int(pid), signal.SIGKILL)
                process.communicate(timeout=TIMEOUT)
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        (events,) = take_traces(self.folder)
        self.assertEqual(
            calls_in(events)[-1], {"name": "MPI_Recv", "peer": 0, "tag": 42, "never_returned": True}
        )


@unsanitized
@unittest.skipUnless(is_installed("mpich"), "needs Debian's libmpich-dev and gfortran")
class Mpich(Library, unittest.TestCase):
    library = "mpich"

    def test_each_signature_agrees_with_the_header(self):
        sys.path.append(str(HERE.parents[1] / "scripts/generator"))
        header = subprocess.check_output(
            ["mpicc.mpich", "-E", "-xc", "-"], input="#include <mpi.h>", text=True
        )
        declared = dict(re.findall(r"\bint MPI_(\w+)\(([^)]*)\)", header))
        for name, signature in importlib.import_module("mpi").signatures().items():
            parameters = [
                " ".join(text.split()).replace("* ", "*") for text in declared[name.capitalize()].split(",")
            ]
            words = [word for word in signature.split() if not word.isupper()]
            self.assertEqual(len(words), len(parameters) - (parameters == ["void"]), name)
            count = "MPI_Count" if "LARGE_COUNTS" in signature else "int"
            for word, parameter in zip(words, parameters):
                pattern = DECLARATIONS[word.split("+")[0].removeprefix("recv_")].replace("COUNT", count)
                self.assertRegex(parameter, f"^(const )?{pattern}$", name)

    def test_polls_of_a_gpu_inside_and_between_its_own_are_folded(self):
        program = compile_with("mpicc.mpich", "gpu_aware.c", self.folder / "gpu_aware", "-lze_loader")
        simulator = {"ZE_ENABLE_ALT_DRIVERS": str(BUILD / "libxputrace-sim.so")}
        run([*PRELOAD, program, "100000"], self.folder, XPUTRACE_OUTPUT="polls.json", **simulator)
        trace = Trace(self.folder / "polls.json")
        trace.check()
        tests = [call for call in trace.of("mpi") if call["name"] == "MPI_Test"]
        queries = trace.calls("zeEventQueryStatus")
        inner = [
            query
            for query in queries
            if any(test["start_ns"] < query["start_ns"] < test["end_ns"] for test in tests)
        ]
        counts = [sum(call["args"].get("count", 1) for call in calls) for calls in (tests, queries, inner)]
        self.assertEqual(counts, [100000, 200000, 100000])
        self.assertLess(len(tests) + len(queries), 1000)

    def test_a_persistent_collective_with_large_counts(self):
        (made,) = self.calls("collectives", 0, "MPI_Allreduce_init_c")
        started = [call["started"][0] for call in self.calls("collectives", 0, "MPI_Start")]
        self.assertEqual(
            picked(started, "operation", "communicator", "sequence", "bytes"),
            [("all_to_all", made["new_communicator"], sequence, 28) for sequence in (0, 1)],
        )


@unsanitized
@unittest.skipUnless(is_installed("openmpi"), "needs Debian's libopenmpi-dev and gfortran")
class OpenMpi(Library, unittest.TestCase):
    library = "openmpi"

    @unittest.skipUnless(
        Path("/usr/lib/python3/dist-packages/mpi4py").exists(), "needs Debian's python3-mpi4py"
    )
    def test_mpi4py(self):
        script = """from mpi4py.MPI import COMM_WORLD as world
world.Bcast(bytearray(100), root=1)
assert world.sendrecv(world.rank, (world.rank + 1) % 3, 5) == (world.rank + 2) % 3"""
        run([*self.launcher, *RUN, "--", "/usr/bin/python3", "-c", script], self.folder)
        events = take_traces(self.folder)[0]
        self.assertEqual(picked(calls_in(events, "MPI_Bcast"), "bytes", "root"), [(100, 1)])
        self.assertEqual(picked(calls_in(events, "MPI_Isend"), "peer", "tag"), [(1, 5)])
