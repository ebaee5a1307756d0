"""The .pftrace format, summaries and the window of XPUTRACE_KEEP, against the same program's JSON."""

import json
import os
from collections import Counter

import pftrace
from harness import ScenarioTest, once, simulated_once
from machines import SANITIZER
from tracefile import check_import

PFTRACE = {"XPUTRACE_OUTPUT": "trace.PFTRACE"}


def shape(value):
    """The value without what differs from run to run: addresses and times."""
    if isinstance(value, dict) and value:
        return tuple((key, shape(member)) for key, member in value.items())
    if isinstance(value, list | dict):
        return tuple(map(shape, value))
    if isinstance(value, str):
        return "address" if value.startswith("0x") else value
    return value if isinstance(value, int) else "real"


class Protobuf(ScenarioTest):
    def read(self, run):
        path = run.folder / PFTRACE["XPUTRACE_OUTPUT"]
        slices, metadata = pftrace.read(path)
        sources = {flow: event for event in slices for flow in event["out"]}
        targets = [event for event in slices if event["in"]]
        for event in targets:
            self.assertEqual(sources.pop(event["in"][0])["args"]["correlation"], event["args"]["correlation"])
        check_import(path, len(slices), len(targets))
        return slices, metadata, targets

    @once
    def test_it_has_the_slices_arguments_and_arrows_of_the_json(self):
        for scenario in ["plain"], ["many_replays", "queue_in_order"], ["transfers", "in_order"]:
            with self.subTest(scenario):
                trace = self.verify(*scenario, kernels=0 if "transfers" in scenario else None).trace
                slices, metadata, targets = self.read(self.compare(*scenario, variables=PFTRACE))
                ours, theirs = (
                    Counter((e["cat"], e["name"], shape(e["args"])) for e in events if e["cat"] != "overhead")
                    for events in (slices, trace.slices)
                )
                self.assertEqual(ours, theirs)
                self.assertEqual(len(targets), len(trace.commands))
                self.assertEqual(json.loads(metadata["xputrace_summary"]), trace.summary)

    @once
    def test_kernels_keep_their_durations_and_take_under_60_bytes(self):
        run = self.compare("plain", 5000, variables=PFTRACE)
        kernels = [event for event in self.read(run)[0] if event["cat"] == "kernel"]
        self.assertEqual(len(kernels), 5000)
        truths = {(execution.size, execution.end_ns - execution.start_ns) for execution in run.executions}
        lengths = dict(truths)
        for kernel in kernels:
            self.assertAlmostEqual(kernel["dur"], lengths[kernel["args"]["grid"][0]], delta=300)
        if not SANITIZER:  # a slow run is written in smaller pieces, which compress less
            self.assertLess((run.folder / PFTRACE["XPUTRACE_OUTPUT"]).stat().st_size, 60 * 5000)

    @simulated_once
    def test_the_format_goes_by_the_name_that_the_file_gets(self):
        run = self.compare(
            "plain", variables={"XPUTRACE_OUTPUT": "%q{NAME}", "NAME": PFTRACE["XPUTRACE_OUTPUT"]}
        )
        self.assertTrue(self.read(run)[0])

    @once
    def test_a_file_that_is_cut_anywhere_keeps_its_whole_packets(self):
        run = self.compare("plain", 5000, variables=PFTRACE)
        path = run.folder / PFTRACE["XPUTRACE_OUTPUT"]
        whole = len(self.read(run)[0])
        path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
        self.assertIn(len(self.read(run)[0]), range(1, whole))

    @simulated_once
    def test_without_its_compressor_the_program_runs_and_a_message_says_what_to_install(self):
        (self.folder / "libisal.so.2").touch()
        search = f"{self.folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        variables = PFTRACE | {"LD_LIBRARY_PATH": search}
        self.compare("plain", variables=variables, warnings=["install ISA-L", "runs untraced"])


class Window(ScenarioTest):
    def keep(self, amount, *scenario, **variables):
        run = self.compare(*scenario, variables={"XPUTRACE_KEEP": amount, **variables})
        run.read_traces(1, cut_off=0)
        return run

    @simulated_once
    def test_a_size_keeps_the_last_launches_and_counts_the_rest(self):
        run = self.keep("1 mb", "plain", 20000, XPUTRACE_SIM_NS_PER_GROUP=10)
        ids = sorted(kernel["args"]["kernel_id"] for kernel in run.trace.kernels)
        self.assertEqual(ids, list(range(ids[0], 20001)))
        self.assertEqual(run.trace.lost, {"not_kept": ids[0] - 1})
        self.assertIn(run.trace.path.stat().st_size, range(800_000, 1_000_001))

    @simulated_once
    def test_a_time_leaves_out_what_is_older(self):
        trace = self.keep("300ms", "plain", 30000).trace
        calls = trace.calls()
        self.assertLessEqual(calls[-1]["end_ns"] - calls[0]["end_ns"] if calls else 0, 300_000_000)
        self.assertFalse(trace.calls("zeInit"))
        self.assertEqual(trace.summary["launched"], 30000)

    @simulated_once
    def test_a_run_that_fits_is_whole(self):
        for amount in "1h", "10MiB":
            self.verify("plain", variables={"XPUTRACE_KEEP": amount})

    @simulated_once
    def test_a_number_without_a_unit_is_refused_and_all_is_kept(self):
        self.verify("plain", variables={"XPUTRACE_KEEP": "30"}, warnings=["with its unit"])


class Summary(ScenarioTest):
    @once
    def test_calls_and_launches_that_repeat_are_counted_as_in_the_json(self):
        trace = self.verify("plain", 5000).trace
        run = self.compare("plain", 5000, variables={"XPUTRACE_OUTPUT": "run.summary"})
        report = self.report(run.folder / "run.summary")
        calls = Counter(event["name"] for event in trace.slices if event["name"].startswith("ze"))
        self.assertEqual({row["name"]: row["count"] for row in report["calls"]}, calls)
        self.assertEqual(
            {row["name"]: row["count"] for row in report["kernels"]},
            Counter(kernel["name"] for kernel in trace.kernels),
        )
