"""Programs that are built with a sanitizer."""

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from support import BUILD, CommandTest, unsanitized

SOURCE = Path(__file__).resolve().parents[2]
DEMO = [*(SOURCE / "tools/demo").glob("*.c"), "-lze_loader", "-D_GNU_SOURCE"]
DEMO += [f"-I{SOURCE}", f"-I{BUILD}/xputrace-demo.p", f"-I{os.environ['XT_ZE_INCLUDE_DIR']}"]
OWN_DEFAULTS = 'const char *__asan_default_options(void) { return "exitcode=33"; }'
OVERFLOW = """#include <stdlib.h>
int main(int count, char **words) { volatile char *bytes = malloc(1); return bytes[count]; }"""
TRACER = {"LD_PRELOAD": str(BUILD / "libxputrace.so")}
SIMULATOR = {"ZE_ENABLE_ALT_DRIVERS": str(BUILD / "libxputrace-sim.so")}
PLAIN = {"ASAN_OPTIONS": ""}


def runtimes():
    """Each compiler that is here, with the options for its shared runtime."""
    for compiler, library, options in [
        ("gcc", "libasan.so", []),
        ("clang", "libclang_rt.asan-x86_64.so", ["-shared-libasan"]),
    ]:
        if shutil.which(compiler):
            path = Path(subprocess.check_output([compiler, f"-print-file-name={library}"], text=True).strip())
            if path.is_absolute():
                yield compiler, ["-fsanitize=address", f"-Wl,-rpath,{path.parent}", *options]


@unsanitized
@unittest.skipUnless(list(runtimes()), "needs AddressSanitizer")
class Sanitizers(CommandTest):
    def test_the_program_is_traced_and_the_tracer_shows_no_leak(self):
        for compiler, options in runtimes():
            program = self.build("app", "", *DEMO, *options, compiler=compiler)
            untraced = self.xputrace(executable=program, env=PLAIN | SIMULATOR)
            script = ["sh", "-c", 'ASAN_OPTIONS=detect_leaks=1 "$0"; exit $?', program]
            for arguments, how in [
                (["run", "--simulate", program], {"env": PLAIN}),
                (["run", "--simulate", *script], {"env": PLAIN}),
                ([], {"executable": program, "env": PLAIN | SIMULATOR | TRACER}),
            ]:
                with self.subTest(compiler, arguments=arguments):
                    done = self.xputrace(*arguments, **how)
                    self.assertEqual((untraced.returncode, done.returncode), (0, 0), done.stderr)
                    (trace,) = self.folder.glob("*.json")
                    self.assertIn("kernel", {event.get("cat") for event in json.loads(trace.read_text())})
                    trace.unlink()

    def test_faults_are_still_found_with_the_users_and_the_programs_options(self):
        for compiler, options in runtimes():
            program = self.build("app", OVERFLOW + OWN_DEFAULTS, *options, compiler=compiler)
            for given, status in ("", 33), ("exitcode=34", 34):
                done = self.xputrace("run", "env", program, env={"ASAN_OPTIONS": given})
                self.assert_fails(done, status, "heap-buffer-overflow")

    def test_the_tracers_threads_show_no_race(self):
        program = self.build("app", "", *DEMO, "-fsanitize=thread", compiler="gcc")
        if self.xputrace(executable=program, env=SIMULATOR).returncode:
            self.skipTest("ThreadSanitizer does not work here")
        done = self.xputrace("run", "--simulate", program)
        self.assertEqual(done.returncode, 0, done.stderr)
