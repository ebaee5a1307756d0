"""What the tests of xputrace.h and its options share, on top of the scenarios' harness."""

import os
import subprocess
from collections import Counter
from pathlib import Path

import truth
from harness import ScenarioTest
from machines import BUILD, BUILD_FACTS, SOURCE
from tracefile import brief, size_of

API = BUILD / "tests/api/api"
XPUTRACE = BUILD / "xputrace"
SOURCES = SOURCE / "tests/api/programs"
COMMAND = {"XT_COMMAND": XPUTRACE}
LAUNCH = "zeCommandListAppendLaunchKernel"
STRICT = [
    "-O2",
    "-Werror",
    "-Wall",
    "-Wextra",
    "-Wpedantic",
    "-Wshadow",
    "-Wconversion",
    "-Wsign-conversion",
    "-Wcast-qual",
    "-Wundef",
]


def holds(outer, inner):
    return (
        outer["tid"] == inner["tid"]
        and outer["start_ns"] <= inner["start_ns"]
        and inner["end_ns"] <= outer["end_ns"]
    )


def names(events):
    return [event["name"] for event in events]


def marks(trace):
    return names(e for e in trace.events if e["ph"] == "i" and e.get("cat") == "user_annotation")


def ranges_by_size(trace):
    return {size_of(kernel): kernel["args"].get("range") for kernel in trace.kernels}


class ApiTest(ScenarioTest):
    def compare(self, *arguments, program=API, **options):
        return super().compare(*arguments, program=program, **options)

    def verify(self, *arguments, program=API, **options):
        return super().verify(*arguments, program=program, **options)

    def verify_part(self, *arguments, sizes=None, **options):
        """For a run of which only the kernels of these sizes are recorded, each with its true times."""
        run = self.compare(*arguments, **options)
        with run.blamed():
            run.read_traces(1, cut_off=0)
            truth.match(run.trace, run.executions, self.machine)
            truth.check_own_timestamps(run.executions, run.facts)
            self.assertEqual(run.trace.lost, {})
            if sizes is not None:
                self.assertEqual(Counter(map(size_of, run.trace.kernels)), Counter(sizes))
        return run

    def check_ranges(self, trace):
        """Works out each command's range and each projection from the slices on the threads."""
        ranges, spans = trace.of("user_annotation"), {}
        for command in trace.commands:
            call, args = trace.sources[command["bind_id"]], command["args"]
            around = [number for number, each in enumerate(ranges) if holds(each, call)]
            self.assertEqual(
                args.get("range"), ranges[around[-1]]["name"] if around else None, brief(command)
            )
            for number in around:
                spans.setdefault((number, args["stream"]), []).extend(
                    [command["start_ns"], command["end_ns"]]
                )
        self.assertEqual(
            Counter(
                (each["name"], each["args"]["stream"], each["start_ns"], each["end_ns"])
                for each in trace.of("gpu_user_annotation")
            ),
            Counter((ranges[n]["name"], stream, min(ns), max(ns)) for (n, stream), ns in spans.items()),
        )

    def build(self, output, *arguments, compiler=None):
        path = self.folder / output
        command = [compiler or os.environ.get("CC", "cc"), *arguments, "-o", path]
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return path

    def build_library(self, output, *arguments):
        headers = Path(BUILD_FACTS["ze_header_dir"]).parent
        return self.build(
            output, "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{SOURCE}", f"-I{headers}", *arguments
        )

    def install_header(self):
        """Returns the option that finds it."""
        install = ["meson", "install", "-C", BUILD, "--no-rebuild", "--tags=devel", "--destdir", self.folder]
        subprocess.run(install, check=True, capture_output=True)
        (header,) = self.folder.rglob("xputrace.h")
        return f"-I{header.parent}"
