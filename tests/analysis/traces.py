"""What the tests of the analysis commands share: real traces, and made-up ones whose totals are known."""

import csv
import json
import os
import subprocess
import tempfile
from decimal import Decimal

from machines import SANITIZER
from support import BUILD, CommandTest

DEMO = BUILD / "xputrace-demo"
WORKLOADS = BUILD / "tests/analysis/workloads"
TRACE_PROCESSOR = os.environ.get("TRACE_PROCESSOR")
BASE_NS = 227 * 7889238 * 10**9
HOST_PID, FIRST_DEVICE_PID = 100, 4194305
# The workloads leave their objects to the exit, and a sanitizer's runtime comes after the tracer.
TRACING = (
    {"ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0", "LD_PRELOAD": SANITIZER} if SANITIZER else {}
)


def metadata(event_name, pid=HOST_PID, **args):
    return {"ph": "M", "name": event_name, "pid": pid, "tid": 0, "args": args}


def header(**args):
    usual = {"format": 1, "clock": "realtime", "base_ns": str(BASE_NS), "host": "node", "program": "app"}
    return metadata("xputrace", **usual | {"rank": None, "simulated": False} | args)


def summary(**args):
    return metadata("xputrace_summary", **{"launched": 0, "timed": 0, "lost": {}, "dropped_calls": 0} | args)


def host_slice(category, name, start, duration, tid=HOST_PID, **args):
    """Times are microseconds."""
    fields = {"ph": "X", "cat": category, "name": name, "pid": HOST_PID, "tid": tid}
    return fields | {"ts": start, "dur": duration, "args": args}


def call(name, start, duration=1, **args):
    return host_slice("xpu_driver", name, start, duration, **args)


def kernel(name, start, duration, device=0, category="kernel", **args):
    work = host_slice(category, name, start, duration, tid=FIRST_DEVICE_PID, device=device, **args)
    return work | {"pid": FIRST_DEVICE_PID + device}


def device(index, pci, tile=None):
    return metadata("xputrace_device", FIRST_DEVICE_PID + index, device=index, pci=pci, tile=tile)


def counter(name, at, values, index=0):
    fields = {"ph": "C", "cat": "gpu_counter", "name": name, "pid": FIRST_DEVICE_PID + index, "tid": 0}
    return fields | {"ts": at, "args": values}


def as_text(events):
    """In the tracer's own layout."""
    return "[" + ",\n".join(json.dumps(e, separators=(",", ":"), ensure_ascii=False) for e in events) + "]"


def load(path):
    """The events, with times that keep every nanosecond."""
    trace = json.loads(path.read_bytes(), parse_float=Decimal)
    return trace["traceEvents"] if isinstance(trace, dict) else trace


def of(events, *categories):
    return [event for event in events if event.get("cat") in categories]


def named(events, name):
    return [event for event in events if event["name"] == name]


def by_name(rows, *keys):
    return {row["name"]: row[keys[0]] if len(keys) == 1 else tuple(row[key] for key in keys) for row in rows}


def tables_of(report):
    """Without what depends on the files rather than on the run, or needs the ranks' single calls."""
    tables = {
        key: value
        for key, value in report.items()
        if key not in ("events", "notes", "missing_ranks", "complete", "communication", "traffic")
    }
    return tables | {"processes": [row | {"file": None} for row in report["processes"]]}


def query(path, sql):
    """Rows of text from Perfetto's trace processor."""
    done = subprocess.run([TRACE_PROCESSOR, "-Q", sql, path], capture_output=True, text=True, check=True)
    return [tuple(row) for row in csv.reader(done.stdout.strip().splitlines())][1:]


class AnalysisTest(CommandTest):
    def write(self, events, name="trace.json", **header_args):
        """A whole trace around these events."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(as_text([header(**header_args), *events, summary()]), encoding="utf-8")
        return path

    def record(self, *command, name="trace.json", options=(), env=None, status=0):
        done = self.xputrace(
            "run",
            "--simulate",
            "--no-report",
            f"--output={name}",
            *options,
            "--",
            *command,
            env=TRACING | (env or {}),
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return self.folder / name

    def succeed(self, *arguments, **options):
        done = self.xputrace(*arguments, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def report(self, *paths):
        report = json.loads(self.succeed("report", "--json", *paths).stdout)
        if report["events"] < 20000 and not any(str(path).startswith("-") for path in paths):
            self.assert_summary_gives(report, paths)
        return report

    def assert_summary_gives(self, report, paths):
        """A difference means that a tally has a member that it does not declare: see tally/fields.h."""
        with tempfile.NamedTemporaryFile(suffix=".summary") as file:
            self.succeed("export", *paths, "--force", "--output", file.name)
            again = json.loads(self.succeed("report", "--json", file.name).stdout)
        if not any("To keep a summary small" in note for note in again["notes"]):
            for name, table in tables_of(report).items():
                self.assertEqual(tables_of(again)[name], table, f"{name} differs in a summary")

    def merge(self, *arguments, name="merged.json"):
        self.succeed("merge", *arguments, "--output", name, "--force")
        events = load(self.folder / name)
        self.assert_imports(self.folder / name, sum(event["ph"] in "XiB" for event in events))
        return events

    def assert_imports(self, path, slice_count):
        if TRACE_PROCESSOR:
            faults = "select name from stats where value > 0 and (severity != 'info' or name glob 'flow_*')"
            self.assertEqual(query(path, faults), [])
            self.assertEqual(query(path, "select count(*) from slice"), [(str(slice_count),)])
