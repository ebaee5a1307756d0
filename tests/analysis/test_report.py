"""`xputrace report`: its numbers, and the forms they come in."""

import csv
import io
import json
import os
import pty
import random
import re
import select
import subprocess
import time
import unittest
from collections import Counter

import truth
from machines import SELECTED, TRACER
from support import XPUTRACE, environment
from traces import (
    BASE_NS,
    DEMO,
    TRACE_PROCESSOR,
    TRACING,
    WORKLOADS,
    AnalysisTest,
    as_text,
    by_name,
    call,
    counter,
    header,
    host_slice,
    kernel,
    load,
    metadata,
    named,
    of,
    query,
    summary,
)

IDLE = ("idle_dependency_ns", "idle_queued_ns", "idle_compiling_ns", "idle_nothing_submitted_ns")
LONG_NAME = (
    "void at::native::xpu::vectorized_elementwise_kernel<4, at::native::xpu::AddFunctor<float, "
    "std::pair<long, long> >, std::array<char*, 3ul> >(int, at::native::xpu::AddFunctor<float>, char**)"
)


class Totals(AnalysisTest):
    def test_kernels_are_what_the_device_ran(self):
        for machine in SELECTED:
            with self.subTest(machine.name):
                trace, log = self.folder / f"{machine.name}.json", self.folder / f"{machine.name}.truth"
                command = machine.command([TRACER], {"XPUTRACE_OUTPUT": trace}, log)
                subprocess.run(
                    [*command, WORKLOADS, "launches", "40", "300", "8"],
                    env=environment(**TRACING | {"LD_PRELOAD": ""}),
                    check=True,
                    capture_output=True,
                )
                ran = truth.read_executions(log, machine)
                report = self.report(trace)
                (row,) = report["kernels"]
                self.assertEqual((row["name"], row["count"], row["grid"]), ("scale", len(ran), [300, 1, 1]))
                self.assertAlmostEqual(
                    row["total_ns"], sum(e.end_ns - e.start_ns for e in ran), delta=300 * len(ran)
                )
                self.assertEqual((report["simulated"], report["complete"]), (machine.is_simulated, True))

    def test_sums_equal_the_traces_own(self):
        trace = self.record(DEMO)
        report = self.report(trace)
        for table, categories in [
            ("kernels", ["kernel"]),
            ("calls", ["xpu_driver"]),
            ("copies", ["gpu_memcpy", "gpu_memset"]),
        ]:
            events = of(load(trace), *categories)
            totals = Counter()
            for event in events:
                totals[event["name"]] += int(event["dur"] * 1000)
            self.assertEqual(by_name(report[table], "total_ns"), totals)
            self.assertEqual(by_name(report[table], "count"), Counter(event["name"] for event in events))
            if TRACE_PROCESSOR:
                listed = ",".join(f"'{category}'" for category in categories)
                rows = query(
                    trace, f"select name, sum(dur) from slice where category in ({listed}) group by name"
                )
                self.assertEqual(dict(rows).keys(), totals.keys())
                for name, total in rows:  # Perfetto may round each duration down by a nanosecond.
                    self.assertIn(totals[name] - int(total), range(len(named(events, name)) + 1))

    def test_percentiles_and_shapes(self):
        runs = [kernel("k", 1000 * i, i, grid=[1 + (i > 90), 1, 1], block=[8, 8, 1]) for i in range(1, 101)]
        report = self.report(self.write(runs))
        (row,) = report["kernels"]
        self.assertEqual(
            (row["mean_ns"], row["min_ns"], row["max_ns"], row["shapes"]), (50500, 1000, 100000, 2)
        )
        for percent in 50, 90, 99:
            self.assertAlmostEqual(row[f"p{percent}_ns"], 1000 * percent, delta=16 * percent)
        self.assertEqual([(s["grid"][0], s["count"]) for s in report["shapes"]], [(1, 90), (2, 10)])

    def test_failures_and_folded_polls(self):
        report = self.report(
            self.write(
                [
                    call(
                        "zeMemAllocDevice",
                        0,
                        size=8,
                        pptr="0x7ffc",
                        result="ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY",
                    ),
                    call("zeEventQueryStatus", 1, 50, result="ZE_RESULT_NOT_READY", count=1000),
                    call("zeKernelGetSourceAttributes", 60, count=7),
                ]
            )
        )
        self.assertEqual(
            by_name(report["calls"], "count", "failures"),
            {
                "zeMemAllocDevice": (1, 1),
                "zeEventQueryStatus": (1000, 0),
                "zeKernelGetSourceAttributes": (1, 0),
            },
        )
        self.assertEqual(
            by_name(report["failures"], "result"),
            {"zeMemAllocDevice": "ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY"},
        )
        self.assertEqual(report["memory"], [])

    def test_folded_polls_count_their_time_in_calls_or_else_their_span(self):
        folded = {"result": "ZE_RESULT_NOT_READY", "count": 10}
        trace = self.write(
            [
                call("zeEventQueryStatus", 0, 5000, **folded, in_calls_ns=2500, call_site="poll"),
                call("zeFenceQueryStatus", 6000, 50, **folded),
            ]
        )
        self.merge(trace)
        for report in self.report(trace), self.report("merged.json"):
            self.assertEqual(
                by_name(report["calls"], "count", "total_ns", "max_ns"),
                {"zeEventQueryStatus": (10, 2500, 250), "zeFenceQueryStatus": (10, 50000, 5000)},
            )
            self.assertEqual(by_name(report["call_sites"], "host_ns"), {"poll": 2500})
            self.assertEqual(report["processes"][0]["span_ns"], 6050000)

    def test_bandwidth_leaves_out_copies_of_unknown_size(self):
        copies = [
            kernel("c", 0, 100, category="gpu_memcpy", bytes=10**6),
            kernel("c", 200, 900, category="gpu_memcpy"),
        ]
        self.assertEqual(
            by_name(self.report(self.write(copies))["copies"], "bytes", "gb_per_s"), {"c": (10**6, 10)}
        )

    def test_source_lines_get_the_work_that_they_submitted(self):
        copy = kernel("Memcpy HtoD", 20, 7, category="gpu_memcpy", source="main.cpp:9")
        work = [kernel("k", 5 * i, 2, source="main.cpp:12") for i in range(3)]
        trace = self.write([*work, copy, kernel("k", 40, 1)])
        rows = [tuple(row.values()) for row in self.report(trace)["sources"]]
        self.assertEqual(rows, [("main.cpp:9", 1, 7000, 7000), ("main.cpp:12", 3, 6000, 2000)])
        self.assertRegex(self.succeed("report", trace).stdout, r"main.cpp:12 +6.00 us +3 ")

    def test_ranges_and_call_sites_in_either_order(self):
        events = [
            host_slice("user_annotation", "step", 0, 500),
            call("zeCommandListAppendLaunchKernel", 1, 2, correlation=1, call_site="solve (a.c:7)"),
            call("zeMemAllocDevice", 5, 3, size=64, pptr="0x10", call_site="setup (a.c:2)"),
            kernel("k", 10, 30, correlation=1, range="step"),
            kernel("k", 50, 40, correlation=1),
            kernel("step", 10, 30, category="gpu_user_annotation"),
        ]
        for order in events, events[::-1]:
            report = self.report(self.write(order))
            self.assertEqual(
                by_name(report["ranges"], "host_ns", "device_ns", "commands"), {"step": (500000, 30000, 1)}
            )
            self.assertEqual(
                by_name(report["call_sites"], "host_ns", "device_ns", "leaked_bytes"),
                {"solve (a.c:7)": (2000, 70000, 0), "setup (a.c:2)": (3000, 0, 64)},
            )
            self.assertEqual(report["devices"][0]["busy_ns"], 70000)

    def test_ranges_and_metrics_of_a_real_program_also_after_a_merge(self):
        trace = self.record(WORKLOADS, "steps", options=["--metrics=GPGPU_THREADGROUP_COUNT"])
        self.merge(trace)
        for report in self.report(trace), self.report("merged.json"):
            kernels = by_name(report["kernels"], "total_ns")
            self.assertEqual(
                by_name(report["ranges"], "count", "device_ns"),
                {"step": (3, kernels["scale"]), "inner": (3, kernels["saxpy"])},
            )
            self.assertEqual(by_name(report["ranges"], "inclusive_device_ns")["step"], sum(kernels.values()))
            self.assertEqual(by_name(report["metrics"], "mean"), {"scale": 100, "saxpy": 301})

    def test_call_sites_of_a_real_program_account_for_its_work_and_its_leak(self):
        report = self.report(self.record(WORKLOADS, "steps", options=["--stacks"]))
        sites = report["call_sites"]
        self.assertEqual(
            sum(site["device_ns"] for site in sites), sum(row["total_ns"] for row in report["kernels"])
        )
        (leaky,) = (site for site in sites if site["leaked_bytes"])
        self.assertEqual(leaky["leaked_bytes"], 16 << 20)
        self.assertIn("gpu_open", leaky["name"])

    def metrics(self, first, second, *events):
        """Each metric's mean and total, over a run of 1 us and one of 3 us."""
        runs = [kernel("k", 0, 1, metrics=first), kernel("k", 10, 3, metrics=second)]
        rows = self.report(self.write([*events, *runs]))["metrics"]
        return {row["metric"]: (row["mean"], row["total"], row["units"]) for row in rows}

    def test_metrics_add_up_by_the_rule_in_the_trace(self):
        rules = {"share": ("percent", "mean"), "GPU_BUSY": ("events", "sum"), "begin": ("ns", "least")}
        said = {name: {"units": units, "over_launches": rule} for name, (units, rule) in rules.items()}
        legend = metadata("xputrace_metric_group", group="G", metrics=said)
        self.assertEqual(
            self.metrics(dict.fromkeys(rules, 10), dict.fromkeys(rules, 90), legend),
            {"share": (70, None, "percent"), "GPU_BUSY": (50, 100, "events"), "begin": (50, None, "ns")},
        )

    def test_without_a_rule_only_counts_have_a_total(self):
        counts = ["GpuTime", "GPU_MEMORY_BYTE_READ", "GPGPU_THREADGROUP_COUNT", "XVE_INST_EXECUTED_ALU0_ALL"]
        shares = ["XVE_ACTIVE", "AvgGpuCoreFrequencyMHz", "XVE_INST_EXECUTED_ALU0_ALL_UTILIZATION"]
        names = [*counts, *shares, "ReportId"]
        self.assertEqual(
            self.metrics(
                dict.fromkeys(names, 10) | {"new": 0.5, "odd": "NaN"}, dict.fromkeys(names, 90) | {"new": 4.5}
            ),
            {
                name: (50, 100, units)
                for name, units in zip(counts, ["ns", "bytes", "events", "events"], strict=True)
            }
            | {
                name: (70, None, units)
                for name, units in zip(shares, ["percent", "MHz", "percent"], strict=True)
            }
            | {"ReportId": (50, None, None), "new": (3.5, None, None)},
        )

    def test_a_range_includes_inner_ranges_and_threads_without_one(self):
        def launch(number, start, tid, us, **args):
            return [
                call("zeCommandListAppendLaunchKernel", start, tid=tid, correlation=number),
                kernel("k", 5000, us, correlation=number, since_submit=5000 - start, **args),
            ]

        events = [
            *launch(1, 110, 100, 300, range="forward"),
            host_slice("user_annotation", "forward", 105, 20),
            *launch(2, 200, 101, 900),
            *launch(3, 300, 102, 40, range="loader"),
            host_slice("user_annotation", "loader", 290, 20, tid=102),
            host_slice("user_annotation", "step", 100, 400),
            *launch(4, 600, 101, 7),
        ]
        for order in events, events[::-1]:
            self.assertEqual(
                by_name(self.report(self.write(order))["ranges"], "device_ns", "inclusive_device_ns"),
                {"step": (0, 1200000), "forward": (300000, 300000), "loader": (40000, 40000)},
            )

    def test_names_beyond_the_limit_share_a_row(self):
        report = self.report(self.write([kernel(f"k{i}", 2 * i, 1) for i in range(10100)]))
        self.assertEqual(by_name(report["kernels"], "count")["(other)"], 100)
        self.assertEqual(sum(row["total_ns"] for row in report["kernels"]), 10100 * 1000)
        self.assertIn("share one row", report["notes"][0])


class Devices(AnalysisTest):
    def test_idle_time_goes_to_its_cause(self):
        events = [
            call("zeModuleCreate", 0, 100),
            kernel("producer", 150, 200, device=1, kernel_id=1, since_submit=5),
            kernel("consumer", 360, 40, kernel_id=2, since_submit=160, waited_for=[1]),
            kernel("beside", 380, 70, kernel_id=3, since_submit=1),
            call("zeContextDestroy", 999, 1),
        ]
        device = self.report(self.write(events))["devices"][0]
        self.assertEqual([device[key] // 1000 for key in ("busy_ns", *IDLE)], [90, 150, 10, 100, 650])

    def test_a_chain_of_waits_in_one_stream_is_no_dependency(self):
        def idle(stream_count):
            events = []
            for i in range(1, 11):
                waits = {"waited_for": [i - 1]} if i > 1 else {}
                ids = {"kernel_id": i, "stream": i % stream_count}
                events += [kernel("k", 100 * i, 10, since_submit=100 * i, **ids, **waits)]
            (device,) = self.report(self.write([call("zeInit", 0, 1), *events]))["devices"]
            return [device[key] // 1000 for key in IDLE]

        self.assertEqual((idle(1), idle(2)), ([0, 910, 0, 0], [820, 90, 0, 0]))

    def test_a_wait_for_the_host_is_a_dependency(self):
        events = [
            call("zeCommandListAppendLaunchKernel", 0, correlation=1, numWaitEvents=1),
            kernel("k", 500, 10, correlation=1, since_submit=500),
        ]
        self.assertEqual(self.report(self.write(events))["devices"][0]["idle_dependency_ns"], 500000)

    def test_busy_time_is_the_union_in_any_order(self):
        rng = random.Random(7)
        spans = [(rng.randrange(20000), rng.randrange(1, 30)) for _ in range(1500)]
        (device,) = self.report(self.write([kernel("k", start, length) for start, length in spans]))[
            "devices"
        ]
        self.assertEqual(
            device["busy_ns"],
            1000 * len({t for start, length in spans for t in range(start, start + length)}),
        )
        self.assertEqual(device["idle_ns"], sum(device[key] for key in IDLE))

    def test_work_far_out_of_order_is_flagged(self):
        report = self.report(self.write([kernel("k", 2 * i, 1) for i in range(70000, 0, -1)]))
        self.assertTrue(report["devices"][0]["approximate"])
        self.assertIn("approximate", report["notes"][0])


class Memory(AnalysisTest):
    def test_peak_and_leak_of_a_real_program(self):
        (row,) = self.report(self.record(WORKLOADS, "builds", "3"))["memory"]
        self.assertEqual(
            [row[key] for key in ("kind", "allocations", "peak_bytes", "leaked_bytes")],
            ["device", 4, 32 << 20, 16 << 20],
        )

    def test_a_trace_without_the_frees_claims_no_leak(self):
        report = self.report(self.record(DEMO, options=["--calls=-zeMemFree"]))
        self.assertEqual([row["leaked_bytes"] for row in report["memory"]], [None, None])
        self.assertIn("excerpt", report["notes"][0])

    def test_a_call_site_claims_no_leak_unless_every_free_was_seen(self):
        allocation = call("zeMemAllocDevice", 5, size=64, pptr="0x10", call_site="setup")
        whole = self.write([allocation])
        for events in (
            [header(excerpt=True), allocation, summary()],
            [header(), allocation, summary(paused=True)],
            [header(), allocation, summary(ending="killed by SIGKILL")],
            [header(), allocation],
        ):
            (self.folder / "part.json").write_text(as_text(events))
            for paths in ["part.json"], ["part.json", whole]:
                self.assertEqual(by_name(self.report(*paths)["call_sites"], "leaked_bytes"), {"setup": None})

    def test_threads_calls_count_in_the_order_of_time(self):
        events = [call("zeMemAllocDevice", 10 * i, size=100, pptr="0x10", hDevice="0x1") for i in range(3)]
        events += [call("zeMemFree", 10 * i + 5, tid=101, ptr="0x10") for i in range(3)]
        events += [call("zeMemAllocDevice", 1, tid=102, size=7, pptr="0x20", hDevice="0x2")]
        (row,) = self.report(self.write(events))["memory"]
        self.assertEqual((row["peak_bytes"], row["device_peak_bytes"], row["leaked_bytes"]), (107, 100, 7))


class Completeness(AnalysisTest):
    def test_a_crash_shows_where_it_ended_and_claims_no_leak(self):
        report = self.report(self.record(WORKLOADS, "crash", status=-9))
        self.assertFalse(report["complete"])
        self.assertIn("SIGKILL", report["processes"][0]["ending"])
        self.assertEqual([row["name"] for row in report["last_calls"]], ["zeCommandListAppendLaunchKernel"])
        self.assertIsNone(report["memory"][0]["leaked_bytes"])

    def test_two_runs_in_one_folder_are_pointed_out(self):
        for name, rank in ("a", 0), ("b", 1), ("c", 1):
            self.write([], f"job/{name}.json", rank=rank)
        self.assertIn("Rank 1 has several traces", self.report("job")["notes"][0])

    def test_losses_notes_and_the_tracers_cost(self):
        note = metadata("xputrace_note", text="no metrics") | {"ph": "i", "ts": 1}
        events = [
            header(),
            host_slice("overhead", "wait", 0, 25),
            note,
            summary(launched=3, lost={"no_clock": 3}),
        ]
        (self.folder / "t.json").write_text(as_text(events))
        report = self.report("t.json")
        self.assertEqual(
            [report["processes"][0][key] for key in ("lost", "overhead_ns", "complete")], [3, 25000, False]
        )
        self.assertRegex(" ".join(report["notes"]), r"3 device commands were lost \(no_clock\).*no metrics")


class Forms(AnalysisTest):
    def test_text_fits_the_terminal_and_keeps_the_kernels_own_name(self):
        trace = self.write([kernel(LONG_NAME, 0, 5, grid=[64, 1, 1]), kernel("漢字" * 60, 9, 1)])
        for width in 80, 100, 160:
            text = self.output("report", trace, env={"COLUMNS": str(width)})
            self.assertLessEqual(
                max(len(line) + line.count("漢") + line.count("字") for line in text.splitlines()), width
            )
            self.assertIn("vectorized_elementwise_kernel", text)

    def test_shortened_names_show_where_they_differ(self):
        def trace(us):
            names = [LONG_NAME.replace("std::pair<long, long>", f"std::pair<{t}, long>") for t in types]
            return self.write([kernel(name, 0, us) for name in names], f"{us}.json")

        types = "Alpha", "Beta"
        for width in "80", "120":
            for arguments in (
                ["report", "--table=kernels", trace(9)],
                ["diff", trace(9), trace(90), "--fail-above=5"],
            ):
                text = self.xputrace(*arguments, env={"COLUMNS": width}).stdout
                for name in types:
                    self.assertRegex(text, rf"(?m)^vectorized.*{name}")
                    self.assertEqual(
                        "diff" in arguments, bool(re.search(rf"Failed: vectorized.*{name}", text))
                    )
        cells = re.sub(r'title="[^"]*"|<title>.*?</title>', "", self.output("report", "--html", trace(9)))
        self.assertEqual([name in cells for name in types], [True, True])

    def test_names_cannot_steer_the_terminal(self):
        self.assertIn("a?[2J?b?", self.output("report", self.write([kernel("a\x1b[2J\nb\x9b", 0, 1)])))

    def test_csv_holds_no_formula(self):
        names = ["=1+1", "+a", "-a", "@a", " =a", "\ta", 'say "x",\ny', "é"]
        self.output(
            "report",
            self.write([kernel(name, 20 * i, 10 - i) for i, name in enumerate(names)]),
            "--csv",
            "k.csv",
        )
        rows = list(csv.DictReader(io.StringIO((self.folder / "k.csv").read_bytes().decode())))
        self.assertEqual([row["name"] for row in rows], ["'" + name for name in names[:6]] + names[6:])
        self.assertEqual(rows[0]["total_ns"], "10000")

    def test_a_csv_header_has_the_members_of_json_even_without_rows(self):
        (self.folder / "torch.json").write_text(
            json.dumps({"baseTimeNanoseconds": BASE_NS, "traceEvents": [host_slice("cpu_op", "op", 0, 5)]})
        )
        events = [
            header(),
            host_slice("user_annotation", "step", 0, 50),
            call("zeCommandListAppendLaunchKernel", 1, correlation=1, call_site="main"),
            call("zeEventHostSynchronize", 2, call_site="main"),
            call("zeMemAllocDevice", 3, size=64, pptr="0x70", call_site="main"),
            call("zeMemAllocDevice", 3, size=64, pptr="0x10"),
            call("zeMemFree", 5, result="ZE_RESULT_ERROR_INVALID_ARGUMENT"),
            kernel("k", 10, 1, correlation=1, metrics={"m": 1}),
            kernel("c", 20, 1, category="gpu_memcpy", source="main.cpp:1"),
            *(kernel("k", 200 * i, 1) for i in range(1, 6)),
            counter("Sensor", 0, {"power (W)": 1}),
            counter("Group", 0, {"m": 1}),
            host_slice("gpu_stall", "k", 30, 0, offset=0, samples={"SendStall": 1}) | {"ph": "i"},
        ]
        (self.folder / "full.json").write_text(as_text(events))
        full, empty = ["full.json", "torch.json"], [self.write([])]
        report = self.report(*full)
        for table in {key for key, value in report.items() if isinstance(value, list)} - {
            "notes",
            "findings",
            "step_times_ns",
            "mpi",  # These two are in test_ranks.py.
            "communication",
        }:
            for paths in full, empty:
                with self.subTest(table=table, paths=paths):
                    heading = self.output("report", "--csv", f"--table={table}", *paths).splitlines()[0]
                    self.assertEqual(heading.split(","), [*report[table][0], "simulated"])

    def test_every_form_marks_simulated_data(self):
        trace = self.record(DEMO)
        for arguments in ["report"], ["report", "--html"], ["report", "--table=calls"], ["diff", trace]:
            self.assertIn("Simulated data", self.output(*arguments, trace))
        rows = list(csv.DictReader(io.StringIO(self.output("report", "--csv", "--table=devices", trace))))
        self.assertEqual([row["simulated"] for row in rows], ["true"] * 4)
        (self.folder / "headless.json").write_text(json.dumps(json.loads(trace.read_bytes())[1:]))
        self.assertTrue(self.report("headless.json")["simulated"])
        self.assertNotIn("Simulated", self.output("report", self.write([kernel("k", 0, 1)], "real.json")))

    def test_top_limits_the_rows(self):
        trace = self.write([kernel(f"k{i}", 100 * i, i) for i in range(1, 30)])
        text = self.output("report", trace, "--table", "kernels", "--top", "2")
        self.assertEqual(
            [line.split()[0] for line in text.strip().splitlines()], ["Kernels", "Kernel", "k29", "k28"]
        )

    def test_progress_shows_on_a_terminal_and_is_wiped(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        with subprocess.Popen(
            [XPUTRACE, "report", "--json", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=theirs
        ) as process:
            os.close(theirs)
            text = as_text([header(), *[call("zeInit", i) for i in range(9000)], summary()]).encode()
            process.stdin.write(text[:400000])
            time.sleep(0.4)
            self.assertEqual(json.loads(process.communicate(text[400000:])[0])["calls"][0]["count"], 9000)
        shown = b""
        while not shown.endswith(b"\r\x1b[K") and select.select([ours], [], [], 10)[0]:
            shown += os.read(ours, 1000)
        self.assertRegex(shown, rb"Reading.*\r\x1b\[K$")

    def test_usage_errors(self):
        trace = self.write([])
        for arguments, cause in [
            ([], "name a trace"),
            ([trace, "--json", "--csv"], "choose one"),
            ([trace, "--table", "kernel"], "choose from breakdown, steps"),
            ([trace, "--top", "0"], "--top takes"),
            ([trace, "--output", "--json"], "--output needs a value"),
        ]:
            with self.subTest(arguments):
                self.assert_fails(self.xputrace("report", *arguments), 2, cause)


class AtExit(AnalysisTest):
    def run_demo(self, *options, **variables):
        done = self.succeed("run", "--simulate", *options, "--", DEMO, env=TRACING | variables)
        self.assertRegex(done.stdout, r"\Axputrace-demo: ran .*\n\Z")
        return done.stderr

    def test_the_short_report_goes_to_stderr(self):
        self.assertRegex(self.run_demo(), r"(?s)Simulated data.*relax_grid.*Memcpy HtoD.*xputrace report")

    def test_a_rank_prints_one_line(self):
        lines = self.run_demo(PMI_RANK="3", PMI_SIZE="12").splitlines()
        self.assertEqual(len(lines), 2)
        self.assertRegex(lines[1], r"rank 3, .* 32 kernel runs .*\(simulated\)")

    def test_no_report_prints_only_the_counts(self):
        self.assertEqual(len(self.run_demo("--no-report").splitlines()), 1)

    def test_the_native_format_gets_the_report_too(self):
        for option in "--output=t.pftrace", "--format=perfetto":
            self.assertRegex(self.run_demo(option), r"(?s)Simulated data.*relax_grid")


if __name__ == "__main__":
    unittest.main()
