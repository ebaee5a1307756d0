"""`xputrace merge` and `xputrace export`"""

import json
import math
import re
import resource
import unittest
from collections import Counter
from decimal import Decimal

import pftrace
from traces import (
    BASE_NS,
    DEMO,
    HOST_PID,
    TRACE_PROCESSOR,
    AnalysisTest,
    by_name,
    call,
    host_slice,
    kernel,
    load,
    named,
    of,
    query,
)

WORK = ("kernel", "gpu_memcpy", "gpu_memset", "gpu_barrier")
QUARTER_NS = 7889238 * 10**9


def torch_trace(base_ns=BASE_NS, start=20, **properties):
    """In torch.profiler's shape: odd ids, flow events, and the base after the events."""
    flow = {"cat": "fwdbwd", "name": "fwdbwd", "id": 1, "pid": HOST_PID, "tid": HOST_PID}
    events = [
        host_slice("cpu_op", "aten::mul", start, 3, **{"External id": 2}),
        host_slice("cpu_op", "aten::linear", start, 10, **{"External id": 1}),
        host_slice("cpu_op", "MulBackward0", start + 20, 5),
        flow | {"ph": "s", "ts": start},
        flow | {"ph": "f", "ts": start + 20, "bp": "e"},
        kernel("its own kernel", start, 1) | {"pid": 0, "tid": 0},
        {
            "ph": "M",
            "name": "process_name",
            "ts": start,
            "pid": HOST_PID,
            "tid": 0,
            "args": {"name": "python"},
        },
        {
            "ph": "X",
            "cat": "Trace",
            "name": "PyTorch Profiler (0)",
            "pid": "Spans",
            "tid": "PyTorch Profiler",
            "ts": start,
            "dur": 30,
        },
        {"ph": "i", "s": "g", "name": "Record Window End", "pid": "", "tid": "", "ts": start + 31},
    ]
    base = {"baseTimeNanoseconds": base_ns} if base_ns else {}
    return json.dumps({"schemaVersion": 1, **properties, "traceEvents": events, **base}, indent=1)


def absolute_ns(events, event):
    return int(events[0]["args"]["base_ns"]) + int(event["ts"] * 1000)


class RanksTest(AnalysisTest):
    def ranks(self, count=3):
        variables = [{"PMI_RANK": str(rank), "PMI_SIZE": str(count)} for rank in range(count)]
        return [self.record(DEMO, name=f"r{rank}.json", env=env) for rank, env in enumerate(variables)]


class Merge(RanksTest):
    def test_ranks_keep_their_events_and_share_no_id(self):
        paths = self.ranks()
        events = self.merge(*paths[::-1])
        originals = [event for path in paths for event in load(path) if event["ph"] == "X"]
        slices = [event for event in events if event["ph"] == "X"]
        self.assertEqual(
            [(e["name"], e["ts"], e["dur"]) for e in slices],
            [(e["name"], e["ts"], e["dur"]) for e in originals],
        )
        self.assertEqual(len({event["pid"] for event in events}), 3 * 5)
        sources = {event["bind_id"]: event for event in slices if event.get("flow_out")}
        self.assertEqual(len(sources), sum("flow_out" in event for event in slices))
        work = {
            event["args"].get("kernel_id") or event["args"]["command_id"]: event
            for event in of(events, *WORK)
        }
        self.assertEqual(len(work), len(of(originals, *WORK)))
        for command in work.values():
            source = sources[command["bind_id"]]
            self.assertEqual(source["args"]["correlation"], command["args"]["correlation"])
            self.assertEqual(command["ts"] - source["ts"], command["args"]["since_submit"])
            for awaited in command["args"].get("waited_for", []):
                self.assertEqual(work[awaited]["pid"], command["pid"])
        titles = [event["args"]["name"] for event in named(events, "process_name")]
        self.assertTrue(
            any(re.match(r"rank 2 on \S+: GPU 1: .*0000:18:00.0, tile 1", title) for title in titles), titles
        )

    def test_a_merged_trace_gives_the_same_report_and_merges_again(self):
        paths = self.ranks()
        expected = self.report(*paths)
        once = self.merge(*paths[:2], name="once.json")
        twice = self.merge("once.json", paths[2], name="twice.json")
        self.assertEqual(named(twice, "process_name")[:10], named(once, "process_name"))
        report = self.report("twice.json")
        for table in "kernels", "calls", "devices", "memory", "complete", "missing_ranks":
            self.assertEqual(report[table], expected[table])

    def test_equal_pids_and_different_bases(self):
        early = self.write([call("a", 7889237999999.999)], "a.json", host="one")
        late = self.write([call("b", 0.001, 2)], "b.json", host="two", base_ns=str(BASE_NS + QUARTER_NS))
        first, second = of(self.merge(early, late), "xpu_driver")
        self.assertEqual(second["ts"] - first["ts"], Decimal("0.002"))
        self.assertNotEqual(first["pid"], second["pid"])
        self.assertEqual(second["tid"], second["pid"])

    def test_what_merge_does_not_know_passes_through(self):
        strange = [
            {"ph": "C", "name": "power", "pid": HOST_PID, "tid": 0, "ts": 1, "args": {"W": 5}},
            host_slice('a "category"', "y", 1, 1),
            host_slice("new_category", "x", 2, 1, stack=["a", "b"], metrics={"m": 1}, nested=[{"k": None}])
            | {"cname": "red"},
        ]
        self.assertEqual(self.merge(self.write(strange))[1:-1], strange)

    def test_traces_on_different_clocks_move_to_realtime(self):
        clocks = ["monotonic", "realtime", "boottime"]
        events = self.merge(*(self.record(DEMO, name=f"{c}.json", options=[f"--clock={c}"]) for c in clocks))
        starts = [event["ts"] for event in named(events, "zeInit")]
        self.assertEqual(starts, sorted(starts))
        self.assertLess(starts[-1] - starts[0], 60 * 10**6)
        self.assertEqual([event["args"]["clock"] for event in named(events, "xputrace")], ["realtime"] * 3)

    def test_clocks_that_cannot_be_compared(self):
        paths = [
            self.write([call("c", 100 * i + 5)], f"{i}.json", clock="monotonic", host=f"n{i}")
            for i in range(2)
        ]
        self.assert_fails(
            self.xputrace("merge", *paths, "--output=m.json"), 1, "0.json", "(monotonic)", "--align-starts"
        )
        self.assertEqual(
            [event["ts"] for event in of(self.merge(*paths, "--align-starts"), "xpu_driver")], [5, 5]
        )

    def test_a_thousand_ranks_with_few_descriptors(self):
        for rank in range(1003):
            if rank not in (5, 998, 999):
                self.write([kernel("k", rank, 1 + rank)], f"job/{rank}.json", rank=rank, world_size=1004)
        limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))}
        merged = json.loads(self.succeed("merge", "job", "--output=m.json", "--json", **limit).stdout)
        report = json.loads(self.succeed("report", "job", "--json", **limit).stdout)
        self.assertEqual((merged["processes"], report["kernels"][0]["count"]), (1000, 1000))
        self.assertEqual({merged["missing_ranks"], report["missing_ranks"]}, {"5,998-999,1003"})

    def test_usage_errors(self):
        for arguments, cause in [
            (["merge", "t"], "--output"),
            (["merge", "t", "--output=m", "--from=5"], "us, ms, s"),
            (["merge", "t", "--output=m", "--from=2s", "--to=1500ms"], "later than"),
            (["merge", "t", "--output=m", "--ranks=3-1"], '"3-1"'),
            (["export", "t", "--output=m"], "--format"),
            (["export", "t", "--output=m", "--format=ctf"], "perfetto, sqlite, kineto"),
        ]:
            with self.subTest(arguments):
                self.assert_fails(self.xputrace(*arguments), 2, cause)


class Torch(AnalysisTest):
    def setUp(self):
        super().setUp()
        launch = call("zeCommandListAppendLaunchKernel", 21, correlation=1) | {"bind_id": 1, "flow_out": True}
        self.ours = self.write(
            [launch, kernel("k", 25, 4, correlation=1, since_submit=4) | {"bind_id": 1, "flow_in": True}]
        )

    def test_one_timeline_whatever_the_base(self):
        for base_ns, start in (
            (BASE_NS, 20),
            (BASE_NS - QUARTER_NS, 20 + QUARTER_NS // 1000),
            (0, 20 + BASE_NS // 1000),
        ):
            with self.subTest(base_ns):
                (self.folder / "torch.json").write_text(torch_trace(base_ns, start))
                events = self.merge("torch.json", self.ours)
                self.assertEqual(absolute_ns(events, named(events, "aten::linear")[0]), BASE_NS + 20000)
                self.assertEqual(absolute_ns(events, named(events, "k")[0]), BASE_NS + 25000)
                self.assertTrue(
                    all(
                        isinstance(e["pid"], int) and e["pid"] > 0 and isinstance(e["tid"], int)
                        for e in events
                    )
                )
                if TRACE_PROCESSOR:
                    self.assertEqual(
                        query(self.folder / "merged.json", "select count(*) from flow"), [("2",)]
                    )

    def test_its_kernels_are_not_counted_twice(self):
        (self.folder / "torch.json").write_text(torch_trace())
        self.merge(self.ours, "torch.json")
        report = self.report("merged.json")
        self.assertEqual(by_name(report["kernels"], "count"), {"k": 1})
        self.assertIn("another tool", report["notes"][0])

    def test_the_report_gives_work_to_the_innermost_operator_of_its_thread(self):
        (self.folder / "torch.json").write_text(torch_trace())
        events = []
        for number, (start, tid) in enumerate(
            [(21, 100), (25, 100), (26, 100), (21, 7), (35, 100), (41, 100)]
        ):
            events.append(kernel("k", 100 * number + 50, 2**number, correlation=number))
            events.append(call("zeCommandListAppendLaunchKernel", start, tid=tid, correlation=number))
        report = self.report(self.write(events), "torch.json")
        self.assertEqual(
            by_name(report["operators"], "device_ns"),
            {"aten::mul": 1000, "aten::linear": 6000, "MulBackward0": 32000},
        )
        self.assertEqual((by_name(report["kernels"], "count"), report["notes"]), ({"k": 6}, []))

    def test_the_report_finds_operators_when_only_torch_knows_the_rank(self):
        for rank in 1, 2:
            (self.folder / f"torch{rank}.json").write_text(torch_trace(distributedInfo={"rank": rank}))
        self.assertEqual(
            by_name(self.report(self.ours, "torch1.json")["operators"], "device_ns"), {"aten::mul": 4000}
        )
        with self.subTest("two ranks have that thread id"):
            self.assertEqual(self.report(self.ours, "torch1.json", "torch2.json")["operators"], [])
        with self.subTest("ours is of another rank"):
            other = self.write(json.loads(self.ours.read_text())[1:-1], "other.json", rank=0)
            self.assertEqual(self.report(other, "torch1.json")["operators"], [])

    def test_the_native_format_nests_slices_that_start_together(self):
        (self.folder / "torch.json").write_text(torch_trace())
        self.assertIn(
            "left out 2 events", self.succeed("export", self.ours, "torch.json", "--output=t.pftrace").stderr
        )
        names = [s["name"] for s in pftrace.read(self.folder / "t.pftrace")[0]]
        self.assertLess(names.index("aten::linear"), names.index("aten::mul"))
        if TRACE_PROCESSOR:
            rows = query(
                self.folder / "t.pftrace",
                "select name, dur, depth from slice where name glob 'aten*' order by 3",
            )
            self.assertEqual(rows, [("aten::linear", "10000", "0"), ("aten::mul", "3000", "1")])


class Cut(RanksTest):
    def test_by_time_keeps_whole_slices_and_no_dangling_arrow(self):
        trace = self.record(DEMO)
        whole = load(trace)
        start, middle = of(whole, "xpu_driver")[0]["ts"], named(whole, "relax_grid")[3]["ts"] + 100
        events = self.merge(trace, f"--from={middle - start}us", f"--to={(middle - start + 2500) / 1000}ms")
        expected = [
            e for e in whole if e["ph"] == "X" and e["ts"] <= middle + 2500 and e["ts"] + e["dur"] >= middle
        ]
        self.assertEqual(
            [(e["ts"], e["dur"]) for e in events if e["ph"] == "X"], [(e["ts"], e["dur"]) for e in expected]
        )
        self.assertLessEqual(
            {e["bind_id"] for e in events if "flow_in" in e},
            {e["bind_id"] for e in events if "flow_out" in e},
        )
        report = self.report("merged.json")
        self.assertIn("excerpt", report["notes"][0])
        self.assertTrue(all(row["leaked_bytes"] is None for row in report["memory"]))

    def test_by_rank_also_out_of_a_merged_trace(self):
        paths = self.ranks()
        self.merge(*paths, name="all.json")
        for sources in paths, ["all.json"]:
            self.merge(*sources, "--ranks=0,2")
            report = self.report("merged.json")
            self.assertEqual(
                ([p["rank"] for p in report["processes"]], report["missing_ranks"]), ([0, 2], "")
            )

    def test_a_process_whose_pid_was_replaced_keeps_its_summary(self):
        paths = [
            self.write([call("c", 0), kernel("k", 1, 1)], f"{rank}.json", rank=rank) for rank in range(2)
        ]
        self.merge(*paths, name="all.json")
        events = self.merge("all.json", "--categories=kernel")
        headers = named(events, "xputrace")
        self.assertEqual([e["pid"] for e in named(events, "xputrace_summary")], [e["pid"] for e in headers])
        self.assertEqual([e["args"]["pid"] for e in headers], [HOST_PID] * 2)
        self.assertEqual([p["ending"] for p in self.report("merged.json")["processes"]], ["normal"] * 2)

    def test_by_device_and_category(self):
        events = self.merge(self.record(DEMO), "--devices=1,3", "--categories", "kernel, gpu_memset")
        kept = Counter((e["cat"], e["args"]["device"]) for e in events if e["ph"] == "X")
        self.assertEqual(
            kept, {("kernel", 1): 8, ("kernel", 3): 8, ("gpu_memset", 1): 1, ("gpu_memset", 3): 1}
        )
        self.assertEqual(
            [
                event["args"]["device"]
                for event in sorted(named(events, "xputrace_device"), key=lambda e: e["pid"])
            ],
            [1, 3],
        )
        self.assertFalse(any("bind_id" in event for event in events))

    def test_categories_are_read_like_other_lists_of_words(self):
        trace = self.write([call("c", 0), kernel("k", 1, 1), host_slice("Trace", "t", 2, 1)])
        done = self.succeed("merge", trace, "--categories= Kernel,,kernel,trace,ker", "--output=m.json")
        self.assertEqual([e["name"] for e in load(self.folder / "m.json") if e["ph"] == "X"], ["k", "t"])
        self.assertEqual(re.findall(r'no event has the category "(.*)"', done.stderr), ["ker"])

    def test_a_begin_and_its_end_stay_together(self):
        marks = [
            {"ph": ph, "name": "s", "pid": HOST_PID, "tid": 1, "ts": ts}
            for ph, ts in zip("BBEE", [0, 10, 30, 40])
        ]
        self.assertEqual(
            [e["ts"] for e in named(self.merge(self.write(marks), "--from=5us", "--to=20us"), "s")], [10, 30]
        )

    def test_a_selection_that_keeps_nothing(self):
        trace = self.write([kernel("k", 0, 1)])
        for option, *causes in (
            ("--from=1s", "no event matches"),
            ("--categories=kernels", '"kernels"'),
            ("--ranks=4", "--ranks"),
        ):
            self.assert_fails(self.xputrace("merge", trace, option, "--output=m.json"), 1, *causes)
            self.assertFalse((self.folder / "m.json").exists())


class Export(RanksTest):
    def test_the_native_format_holds_the_same_slices_arrows_and_arguments(self):
        paths = self.ranks(2)
        events = self.merge(*paths)
        native, text = self.folder / "t.pftrace", self.folder / "merged.json"
        result = json.loads(self.succeed("export", *paths, "--output", native, "--json").stdout)
        self.assertEqual((result["events"], result["simulated"]), (len(events), True))
        slices, _ = pftrace.read(native)
        self.assertEqual(
            sorted((s["start"], s["dur"], s["name"], s["args"].get("grid", [])) for s in slices),
            sorted(
                (e["ts"] * 1000, e["dur"] * 1000, e["name"], e["args"].get("grid", []))
                for e in events
                if e["ph"] == "X"
            ),
        )
        sources, targets = (sorted(arrow for s in slices for arrow in s[end]) for end in ("out", "in"))
        self.assertEqual((sources, len(set(targets))), (targets, len(of(events, *WORK))))
        self.assertLess(native.stat().st_size, text.stat().st_size / 4)
        self.assert_imports(native, sum(event["ph"] == "X" for event in events))
        for sql in [
            "select s.name, category, s.ts, p.name from slice s join thread_track t on track_id = t.id "
            "join thread using (utid) join process p using (upid) order by 3, 4, 1",
            "select a.ts, b.ts from flow join slice a on a.id = slice_out "
            "join slice b on b.id = slice_in order by 1, 2",
            "select ts, extract_arg(arg_set_id, '{}.grid[1]') from slice "
            "where category = 'kernel' order by 1, 2",
        ] * bool(TRACE_PROCESSOR):
            self.assertEqual(query(native, sql.format("debug")), query(text, sql.format("args")))
        if TRACE_PROCESSOR:
            # Perfetto reads a duration in JSON as a double and rounds it down, which can cost a nanosecond.
            exact, read = (query(path, "select dur from slice order by dur") for path in (native, text))
            self.assertLessEqual({int(a) - int(b) for (a,), (b,) in zip(exact, read)}, {0, 1})

    def test_kineto_has_a_file_for_each_rank_with_launches_under_cuda_names(self):
        paths = self.ranks(2)
        self.succeed("export", "--format=kineto", *paths, "--output=hta")
        for rank, original in enumerate(paths):
            path = self.folder / f"hta/rank-{rank}.json"
            self.assertEqual(re.search(r'"rank":\s+(\d+)', path.read_text())[1], str(rank))
            events = load(path)
            self.assertEqual(
                [e["dur"] for e in of(events, "kernel")], [e["dur"] for e in of(load(original), "kernel")]
            )
            calls = {
                e["args"]["correlation"]: e for e in of(events, "cuda_runtime") if "correlation" in e["args"]
            }
            pairs = {(e["cat"], calls[e["args"]["correlation"]]["name"]) for e in of(events, *WORK)}
            self.assertEqual(
                pairs,
                {
                    ("kernel", "cudaLaunchKernel"),
                    ("gpu_memcpy", "cudaMemcpyAsync"),
                    ("gpu_memset", "cudaMemsetAsync"),
                },
            )
            self.assertTrue(all(e["args"]["function"].startswith("ze") for e in calls.values()))
            self.assert_imports(path, sum(event["ph"] == "X" for event in events))

    def test_kineto_holds_nothing_that_holistic_trace_analysis_misreads(self):
        waits = {
            "zeEventHostSynchronize": "cudaEventSynchronize",
            "zeCommandListHostSynchronize": "cudaStreamSynchronize",
            "zeCommandQueueSynchronize": "cudaStreamSynchronize",
            "zeFenceHostSynchronize": "cudaStreamSynchronize",
            "zeDeviceSynchronize": "cudaDeviceSynchronize",
        }
        events = [
            call("zeKernelSetArgumentValue", 1.2, 0.3),
            call("zeCommandListAppendLaunchKernel", 1.6, 0.2, correlation=1),
            kernel("k", 5.1, 0.5, correlation=1, stream=1),
            kernel("step", 5.1, 20, category="gpu_user_annotation", stream=1),
            *(call(name, 30 + 10 * i, 5.5) for i, name in enumerate(waits)),
        ]
        self.succeed("export", "--format=kineto", self.write(events), "--output=hta")
        slices = [e for e in load(self.folder / "hta/rank-0.json") if e["ph"] == "X"]
        self.assertEqual(len(slices), len(events))
        self.assertEqual([e["name"] for e in slices if "stream" in e["args"]], ["k"])
        self.assertEqual([e for e in slices if math.ceil(e["ts"]) > math.floor(e["ts"] + e["dur"])], [])
        self.assertEqual({e["args"]["function"]: e["name"] for e in slices[4:]}, waits)

    def test_kineto_keeps_a_short_call_before_its_kernel(self):
        events = [
            call("zeCommandListAppendLaunchKernel", 1.2, 0.3) | {"bind_id": 1, "flow_out": True},
            kernel("k", 1.7, 5) | {"bind_id": 1, "flow_in": True},
        ]
        self.succeed("export", "--format=kineto", self.write(events), "--output=hta")
        source, target = (e for e in load(self.folder / "hta/rank-0.json") if e["ph"] == "X")
        self.assertLess(source["ts"], target["ts"])

    def test_kineto_puts_a_ranks_torch_trace_in_its_file(self):
        (self.folder / "torch.json").write_text(torch_trace(distributedInfo={"rank": 1}))
        ours = [self.write([kernel("k", 0, 1)], f"{rank}.json", rank=rank) for rank in range(3)]
        self.succeed("export", "--format=kineto", "torch.json", *ours, "--output=hta")
        self.assertEqual(
            [len(of(load(self.folder / f"hta/rank-{rank}.json"), "cpu_op")) for rank in range(3)], [0, 3, 0]
        )

    def kineto_files(self, our_ranks, torch_properties, pids=(201, 202, 203), hosts="nnn"):
        """Each file's kernels and operators, from a trace of ours and one of PyTorch's for each pid."""
        for i, pid in enumerate(pids):
            ours = self.write([kernel(f"k{i}", 0, 1)], f"job/ours{i}.json", rank=our_ranks[i], host=hosts[i])
            ours.write_text(ours.read_text().replace(f'"pid":{HOST_PID},', f'"pid":{pid},'))
            events = [
                kernel("its own", 0, 1, category="gpu_memset") | {"pid": 1},
                host_slice("cpu_op", f"op{i}", 0, 1) | {"pid": pid},
            ]
            torch = {"baseTimeNanoseconds": BASE_NS, **torch_properties[i], "traceEvents": events}
            (self.folder / f"job/a-torch{9 - i}.json").write_text(json.dumps(torch))
        self.succeed("export", "--format=kineto", "job", "--output=hta")
        return {
            path.name: [event["name"] for event in of(load(path), "kernel", "cpu_op")]
            for path in (self.folder / "hta").iterdir()
        }

    def assert_pairs(self, files, ranks):
        self.assertEqual(files, {f"rank-{rank}.json": [f"k{i}", f"op{i}"] for i, rank in enumerate(ranks)})

    def test_kineto_puts_a_torch_trace_without_a_rank_with_its_process(self):
        self.assert_pairs(self.kineto_files([0, 1, 2], [{}] * 3), [0, 1, 2])

    def test_kineto_pairs_processes_when_neither_trace_has_a_rank(self):
        self.assert_pairs(self.kineto_files([None] * 3, [{}] * 3), [0, 1, 2])

    def test_kineto_takes_a_rank_that_only_torch_knows(self):
        jobs = [{"distributedInfo": {"rank": rank}} for rank in (2, 0, 1)]
        self.assert_pairs(self.kineto_files([None] * 3, jobs), [2, 0, 1])

    def test_kineto_tells_equal_pids_apart_by_host(self):
        hosts = [{"host_name": host} for host in "ab"]
        self.assert_pairs(self.kineto_files([0, 1], hosts, pids=(7, 7), hosts="ab"), [0, 1])

    def test_kineto_does_not_guess_between_equal_pids(self):
        files = self.kineto_files([0, 1], [{}] * 2, pids=(7, 7), hosts="ab")
        self.assertEqual((files["rank-0.json"], files["rank-1.json"]), (["k0"], ["k1"]))


if __name__ == "__main__":
    unittest.main()
