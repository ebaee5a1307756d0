"""What the tests of the xputrace command share."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["XT_BUILD_DIR"]).resolve()
XPUTRACE = BUILD / "xputrace"
TIMEOUT = 20
NO_GPU = re.compile(r"xputrace: no trace: the tracer saw no Level Zero, OpenCL or MPI call .*\n")
IS_SANITIZED = "-fsanitize" in (BUILD / "compile_commands.json").read_text()
unsanitized = unittest.skipIf(IS_SANITIZED, "a sanitizer would get into programs that are not ours")


def environment(**variables):
    """The caller's environment without what would steer the tracer or the loader."""
    steering = ("XPUTRACE_", "ZE_", "LD_PRELOAD")
    return {name: value for name, value in os.environ.items() if not name.startswith(steering)} | variables


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="xputrace-test."))
        self.addCleanup(shutil.rmtree, self.folder)

    def xputrace(self, *arguments, env=None, executable=XPUTRACE, **options):
        return subprocess.run(
            [executable, *arguments],
            env=environment(**(env or {})),
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            **options,
        )

    def output(self, *arguments, **options):
        """The stdout of a run that must succeed in silence, but for saying that it used no GPU."""
        done = self.xputrace(*arguments, **options)
        self.assertEqual((done.returncode, NO_GPU.sub("", done.stderr)), (0, ""))
        return done.stdout

    def assert_fails(self, done, status, *causes):
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        for cause in causes:
            self.assertIn(cause, done.stderr)

    def build(self, output, source, *options, compiler="cc"):
        """Compiles this text of a C program."""
        path = self.folder / output
        command = [compiler, "-xc", "-", "-xnone", *options, "-o", path]
        done = subprocess.run(command, input=source, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return path

    def loader_from(self, library):
        """The variables that put this file in the loader's place."""
        (self.folder / "libze_loader.so.1").symlink_to(library)
        return {"LD_LIBRARY_PATH": str(self.folder)}
