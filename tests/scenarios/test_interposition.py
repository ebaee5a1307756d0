"""How calls reach the tracer, and how it lives beside other libraries."""

import re
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import ScenarioTest, everywhere, once
from machines import BUILD, BUILD_FACTS, PROGRAMS, TRACER

WRAPPER = PROGRAMS / "libfree-wrapper.so"


class Routes(ScenarioTest):
    @everywhere
    def test_a_loader_opened_at_run_time(self):
        for route in "symbols", "tables", "global":
            with self.subTest(route):
                trace = self.verify(route, program=PROGRAMS / "unlinked", kernels=10).trace
                self.assertEqual(len(trace.calls("zeCommandListAppendLaunchKernel")), 10)

    @everywhere
    def test_extension_pointers(self):
        trace = self.verify("event_use", "replay", "counter_extension", "in_order", kernels=2).trace
        (created,) = trace.calls("zexCounterBasedEventCreate2")
        self.assertEqual(created["args"]["phEvent"], trace.calls("zeEventDestroy")[-1]["args"]["hEvent"])

    @everywhere
    def test_a_loader_that_wraps_handles(self):
        variables = {"ZE_ENABLE_LOADER_INTERCEPT": 1, "ZE_ENABLE_LOADER_DRIVER_DDI_PATH": 0}
        self.verify("batches", variables=variables)

    @everywhere
    def test_another_library_that_wraps_a_call(self):
        for place in "before", "after":
            for variables in {}, {"FREE_WRAPPER_BY_HANDLE": 1}:
                with self.subTest(place, variables=variables):
                    run = self.verify("frees", variables=variables, **{place: [WRAPPER]})
                    self.assertEqual(run.stdout, b"wrapped: zeMemFree\n")
                    self.assertEqual(len(run.trace.calls("zeMemFree")), 2)

    @once
    def test_the_tracer_inside_itself_records_each_call_once(self):
        copy = shutil.copy(TRACER, self.folder)
        run = [BUILD / "xputrace", "run", "--"]
        for options in (
            {"before": [copy]},
            {"after": [copy]},
            {"launcher": run + run},
            {"launcher": run, "before": [copy]},
        ):
            with self.subTest(options):
                trace = self.verify("plain", 10, kernels=10, alone=True, **options).trace
                self.assertEqual(len(trace.calls("zeCommandListAppendLaunchKernel")), 10)

    @once
    def test_no_thread_descriptor_file_or_message_without_level_zero(self):
        run = self.compare("no_level_zero")
        self.assertIn(b" threads", run.stdout)
        self.assertEqual((list(run.folder.iterdir()), run.reports), ([], []))


class Library(unittest.TestCase):
    def test_exports_every_function_of_the_headers_and_nothing_internal(self):
        declared = set()
        for header in "ze_api.h", "zet_api.h", "zes_api.h":
            text = (Path(BUILD_FACTS["ze_header_dir"]) / header).read_text()
            declared.update(re.findall(r"ZE_APICALL\s+(ze\w+)\(", text))
        listing = subprocess.check_output(["nm", "-D", "--defined-only", "-j", TRACER], text=True)
        exported = set(listing.split())
        self.assertGreater(len(declared), 400)
        self.assertEqual(declared - exported, set())
        ours = r"cl[A-Z]\w+|dlsym|dlclose|getenv|_?[eE]xit|f?exec[lv]\w*|posix_spawnp?|"
        ours += r"__gmon_start__|P?MPI_\w+|"
        ours += r"xptiTrace\w+|xputrace_\w+|__itt_\w+|__[at]san_default_\w+|__odr_asan.*"
        self.assertEqual({name for name in exported - declared if not re.fullmatch(ours, name)}, set())

    def test_needs_only_libc(self):
        needed = re.findall(
            r"NEEDED.*\[(.*)\]", subprocess.check_output(["readelf", "-d", TRACER], text=True)
        )
        self.assertEqual(
            [name for name in needed if not re.match(r"ld-linux|lib(a|t|ub)san", name)], ["libc.so.6"]
        )
