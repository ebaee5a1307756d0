"""The wheel, built from a clone and installed elsewhere. XT_WHEEL_PYTHON has pip, meson-python and pandas."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import ENVIRONMENT
from machines import BUILD_FACTS, SANITIZER, SOURCE
from tracefile import Trace

BUILDER = Path(os.environ.get("XT_WHEEL_PYTHON", "/nonexistent"))
PROGRAM = """import ctypes, sys, xputrace
ctypes.CDLL("libze_loader.so.1").zeInit(0)
@xputrace.range("twice")
def twice(number):
    "Its own words."
    return 2 * number
try:
    with xputrace.range('step "1" \\0 é'):
        xputrace.mark("half")
        assert twice(2) == 4 and twice.__doc__ == "Its own words."
        raise KeyError
except KeyError:
    xputrace.pause()
    xputrace.mark("unseen")
    xputrace.resume()
xputrace.mark("after")
xputrace.flush()
try:
    xputrace.range("lazy")(lambda: (yield))
except TypeError as error:
    print(error)
"""
READER = """import json, sys, xputrace
trace = xputrace.load(sys.argv[1])
kernels, runs = trace.tables["kernels"], trace.events["kernels"]
assert not {"strings", "stored_kernels"} & set(trace.events)
rows = kernels.to_dict("records") if hasattr(kernels, "to_dict") else kernels
print(json.dumps([type(runs).__name__, len(runs), sum(row["count"] for row in rows), trace._repr_html_()]))
"""


@unittest.skipUnless(BUILDER.exists() and not SANITIZER, "XT_WHEEL_PYTHON is not set")
class Wheel(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="xputrace-wheel."))
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        headers = Path(BUILD_FACTS["ze_header_dir"]).parent
        options = [
            "--no-build-isolation",
            "--no-index",
            f"-Csetup-args=-Dze_include_dir={headers}",
            "-Csetup-args=-Doptimization=0",
        ]
        path = {"PATH": f"{os.environ['PATH']}:{BUILDER.parent}", "MESON": str(BUILDER.with_name("meson"))}
        cls.output(BUILDER, "-m", "pip", "wheel", *options, f"git+{SOURCE.as_uri()}", **path)
        for name, *choices in ["plain"], ["with-pandas", "--system-site-packages"]:
            cls.output(BUILDER, "-m", "venv", "--without-pip", *choices, name)
            cls.output(
                BUILDER, "-m", "pip", "--python", name, "install", "--no-index", *cls.folder.glob("*.whl")
            )
        cls.python = cls.folder / "plain/bin/python"
        (cls.folder / "program.py").write_text(PROGRAM)

    @classmethod
    def output(cls, *command, status=0, **variables):
        done = subprocess.run(
            command, env=ENVIRONMENT | variables, cwd=cls.folder, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status else done.stdout

    def test_ranges_and_control(self):
        run = [self.python, "-m", "xputrace", "run", "--simulate", "--output", "ranges.json", "--"]
        printed = self.output(*run, self.python, "program.py")
        self.assertIn("would end before its body runs", printed)
        self.assertEqual(self.output(self.python, "program.py"), printed)
        events = [e for e in Trace(self.folder / "ranges.json").events if e.get("cat") == "user_annotation"]
        self.assertEqual(
            [e["name"] for e in sorted(events, key=lambda e: e["ts"])],
            ['step "1" \\0 é', "half", "twice", "after"],
        )

    def test_tables_with_and_without_pandas(self):
        demo = next((self.folder / "plain").rglob("xputrace-demo"))
        self.output(
            self.folder / "plain/bin/xputrace", "run", "--simulate", "--output", "-demo.pftrace", "--", demo
        )
        for environment, kind in ("plain", "list"), ("with-pandas", "DataFrame"):
            *counts, page = json.loads(
                self.output(f"{environment}/bin/python", "-c", READER, "-demo.pftrace")
            )
            self.assertEqual(counts, [kind, 32, 32])
            self.assertRegex(page, r'^<iframe srcdoc="[^"<]*relax_grid[^"<]*" ')

    def test_a_missing_trace_is_named(self):
        self.assertRegex(
            self.output(self.python, "-c", READER, "absent.json", status=1), r"Error: .*absent.json"
        )

    def test_the_program_gets_the_usual_signals(self):
        show = ["grep", "SigIgn", "/proc/self/status"]
        self.assertEqual(self.output(self.python, "-m", "xputrace", "run", "--", *show), self.output(*show))
