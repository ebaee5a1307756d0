"""`xputrace run` says why there is no trace, and what a trace lacks."""

import os
import shutil
import sys
import unittest

from support import BUILD, XPUTRACE, CommandTest, unsanitized

GUEST, OPENER, PLUGIN = (BUILD / "tests/command" / name for name in ("guest", "opener", "libplugin.so"))
DEMO = BUILD / "xputrace-demo"
EMPTY = "int main(void) { return 0; }"


@unsanitized
class Unseen(CommandTest):
    def check(self, command, *causes, traces=0, options=(), env=None):
        """Beside a line for each trace, there is one for each cause and no other."""
        for path in self.folder.glob("*.json"):
            path.unlink()
        done = self.xputrace("run", "--simulate", "--no-report", *options, "--", *command, env=env)
        lines = [line for line in done.stderr.splitlines() if " launched, " not in line]
        self.assertEqual(
            (len(list(self.folder.glob("*.json"))), len(lines)), (traces, len(causes)), done.stderr
        )
        for line, cause in zip(lines, causes):
            self.assertIn(cause, line)
            self.assertEqual(line.startswith("xputrace: no trace: "), not traces, line)

    def test_a_program_that_uses_no_gpu(self):
        self.check(["true"], "saw no Level Zero, OpenCL or MPI call from true")
        self.check(["sh", "-c", "kill -9 $$"], "before it was killed")
        self.check([OPENER, PLUGIN, "plain"], "opener loaded Level Zero, and either made no call")

    def test_nothing_is_said_of_a_whole_trace(self):
        self.check([OPENER, PLUGIN, "plain", "use", "close"], traces=1)
        self.check([XPUTRACE, "run", "--no-report", GUEST], traces=1)
        self.check([GUEST], options=["--ranks=0"], env={"PMI_RANK": "1"})

    def test_a_caller_that_goes_past_the_tracer(self):
        for way, cause in ("deep", "libplugin.so went past the tracer"), ("apart", "as dlmopen does"):
            for ending in [], ["close"]:
                with self.subTest(way, ending=ending):
                    self.check([OPENER, PLUGIN, way, "use", *ending], cause)
                    self.check([OPENER, PLUGIN, "loader", way, "use", *ending], cause, traces=1)
        self.check([OPENER, PLUGIN, "deep", "use", "_exit"], "RTLD_DEEPBIND")

    def test_a_static_program(self):
        program = self.build("fixed", EMPTY, "-static")
        for command in [program], ["fixed"], ["sh", "-c", "fixed; fixed"], ["env", "fixed"]:
            path = {"PATH": f"{os.environ['PATH']}:{self.folder}"}
            self.check(command, "fixed is linked statically", env=path)
        self.check(["sh", "-c", f"./fixed; {DEMO}"], traces=1)

    @unittest.skipUnless(os.geteuid() == 0, "needs to give a file to another user")
    def test_a_setuid_program(self):
        program = shutil.copy(GUEST, self.folder)
        os.chown(program, 65534, 65534)
        for mode in 0o4755, 0o2755:
            os.chmod(program, mode)
            self.check([program], "guest is setuid")
            self.check(["env", program], "guest is setuid")

    def test_a_cleared_environment(self):
        cause = "started it without the tracer in LD_PRELOAD"
        self.check(["env", "-i", GUEST], f"guest was not traced, because env {cause}")
        self.check(["sh", "-c", f"{GUEST}; LD_PRELOAD=libm.so.6 {GUEST}"], cause, traces=1)
        for start in "subprocess.run([{}], env={{}})", "os.waitpid(os.posix_spawn({}, ['guest'], {{}}), 0)":
            self.check(
                [sys.executable, "-c", "import os, subprocess;" + start.format(repr(str(GUEST)))], cause
            )

    def test_many_such_programs_make_few_lines(self):
        script = "for i in $(seq 30); do ln -s /bin/true p$i; env -i ./p$i; done"
        self.check(["sh", "-c", script], *["was not traced"] * 8, "more such programs")
