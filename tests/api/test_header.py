"""The installed header, under strict compilers, with and without the tracer."""

import shutil

from api_support import SOURCES, STRICT, ApiTest
from harness import Run, once
from machines import TRACER

C, CXX = ["-Wstrict-prototypes"], ["-xc++", "-Wold-style-cast", "-Wzero-as-null-pointer-constant"]
COMPILERS = [
    ("gcc", "-std=c99", *C),
    ("clang", "-std=c17", *C),
    ("g++", "-std=c++11", *CXX),
    ("clang++", "-std=c++20", *CXX),
]


def function_id(name):
    number = 2166136261
    for byte in name.encode():
        number = (number ^ byte) * 16777619 % 2**32
    return number


class Header(ApiTest):
    @once
    def test_a_program_that_uses_all_of_it(self):
        header = self.install_header()
        for compiler, *options in COMPILERS:
            with self.subTest(compiler):
                if not shutil.which(compiler):
                    self.skipTest(f"needs {compiler}")
                source = SOURCES / "every_function.c"
                program = self.build("program", *options, *STRICT, header, source, compiler=compiler)
                for preload, answers in ([], (0, 0, -1, -1)), ([TRACER], (1, 1, 0, 0)):
                    run = Run(self.machine, self.folder, [program], preload, {})
                    run.check_ending(0)
                    expected = "id {}\ntimestamp {}, clock {}\nconvert {}\nticks -2\nsubscribe {}\n"
                    self.assertEqual(run.stdout.decode(), expected.format(function_id("zeInit"), *answers))
                    self.assertEqual((run.warnings, list(run.folder.iterdir())), ([], []))
