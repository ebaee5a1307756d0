"""An installed tree that has been moved: the command, the header, pkg-config, the man page and completion."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import ENVIRONMENT
from machines import BUILD, SANITIZER
from tracefile import Trace

SUCCEEDS_IF_TRACED = "#include <xputrace.h>\nint main(void) { return !xputrace_timestamp(); }\n"
COMPLETE = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
$(complete -p xputrace | sed 's/.*-F \\([^ ]*\\).*/\\1/') "$1" && printf '%s\\n' "${COMPREPLY[@]}" """


class MovedTree(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="xputrace-install.")).resolve()
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        stage, cls.tree = cls.folder / "stage", cls.folder / "moved"
        subprocess.run(
            ["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", stage], check=True
        )
        (stage / os.environ["XT_PREFIX"].lstrip("/")).rename(cls.tree)
        cls.xputrace = cls.find("xputrace-demo").with_name("xputrace")

    @classmethod
    def find(cls, pattern):
        (path,) = cls.tree.rglob(pattern)
        return path

    def output(self, *command, status=0, **variables):
        done = subprocess.run(
            command,
            env=ENVIRONMENT | {"PATH": f"{self.xputrace.parent}:{os.environ['PATH']}"} | variables,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def help_terms(self, *command):
        terms = re.findall(r"^  ([a-z-]+)", self.output("xputrace", *command, "--help"), re.M)
        self.assertTrue(terms)
        return terms

    def completions(self, *words):
        script = self.find("completions/xputrace")
        return self.output("bash", "-c", COMPLETE, script, "xputrace", *words).split()

    def test_the_command_traces_the_demo(self):
        command = ["xputrace", "run", "--simulate", "--output", "demo.json", "--", "xputrace-demo"]
        self.output(*command, LD_PRELOAD=SANITIZER)
        trace = Trace(self.folder / "demo.json", False)
        trace.check()
        self.assertEqual(trace.summary["timed"], trace.summary["launched"])
        self.assertTrue(trace.kernels)

    def test_the_command_takes_its_libraries_from_the_tree(self):
        variables = "LD_PRELOAD", "ZE_ENABLE_ALT_DRIVERS"
        show = ["xputrace", "run", "--simulate", "--", "printenv", *variables]
        paths = [line.split(":")[-1] for line in self.output(*show, LD_PRELOAD=SANITIZER).splitlines()]
        self.assertEqual(
            [Path(path).resolve() for path in paths],
            [self.find("libxputrace.so"), self.find("libxputrace-sim.so")],
        )

    def test_the_self_test_finds_its_scenarios(self):
        verdict = self.output("xputrace", "doctor", "--self-test", "--simulate=bmg", LD_PRELOAD=SANITIZER)
        self.assertRegex(verdict, r"PASSED \(simulated\): \d+ ok")

    def test_pkg_config_leads_to_the_header_and_the_tracer(self):
        def ask(*options):
            folder = str(self.find("xputrace.pc").parent)
            return shlex.split(self.output("pkg-config", *options, "xputrace", PKG_CONFIG_LIBDIR=folder))

        (include,), (preload,) = ask("--cflags-only-I"), ask("--variable=preload")
        self.assertEqual(Path(include[2:]).resolve(), self.find("xputrace.h").parent)
        self.assertEqual(Path(preload).resolve(), self.find("libxputrace.so"))
        (self.folder / "user.c").write_text(SUCCEEDS_IF_TRACED)
        self.output(*shlex.split(os.environ["CC"]), "user.c", "-o", "user", *ask("--cflags", "--libs"))
        self.output("./user", status=1)
        self.output("./user", LD_PRELOAD=f"{SANITIZER} {preload}")

    def test_the_man_page_has_every_command_and_option(self):
        page = self.find("xputrace.1").read_text().replace("\\-", "-")
        sections = dict(re.findall(r'^\.SH "XPUTRACE (\S+)"\n(.*?)(?=^\.SH|\Z)', page, re.M | re.S))
        commands = [term for term in self.help_terms() if not term.startswith("-")]
        self.assertEqual(list(sections), [command.upper() for command in commands])
        for option in self.help_terms("run"):
            self.assertIn(option, sections["RUN"])

    @unittest.skipUnless(shutil.which("groff"), "needs groff")
    def test_the_man_page_renders_without_a_warning(self):
        self.assertEqual(self.output("sh", "-c", 'groff -man -ww -z "$0" 2>&1', self.find("xputrace.1")), "")

    def test_completion_offers_commands_options_and_programs(self):
        self.assertEqual(self.completions(""), self.help_terms())
        self.assertEqual(self.completions("ru"), ["run"])
        self.assertEqual(self.completions("run", "--"), self.help_terms("run"))
        self.assertEqual(self.completions("run", "--clock", "tai", "--si"), ["--simulate"])
        self.assertIn("xputrace-demo", self.completions("run", "--", "xputrace-d"))

    def test_completion_leaves_values_and_the_programs_words_to_the_shell(self):
        self.assertEqual(self.completions("run", "--output", ""), [])
        self.assertEqual(self.completions("run", "--", "true", "--si"), [])
        self.assertEqual(self.completions("nonsense", "--"), [])
