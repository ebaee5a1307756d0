"""The manual's commands run as they are written, on the simulator, and its links and queries hold."""

import os
import re
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

from support import BUILD, CommandTest, environment, unsanitized

SOURCE = Path(__file__).resolve().parents[2]
PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
# These blocks build, install or benchmark. CI and tests/install cover the first two.
BUILDING = re.compile(r"scripts/|\b(meson|pip)\b")
ENDLESS = re.compile(r"xputrace (view|monitor)\b")
STILL_RUNNING = 124


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


class Pages(CommandTest):
    def shell(self, line):
        variables = environment(
            PATH=f"{BUILD}:{os.environ['PATH']}",
            CPATH=str(SOURCE / "include"),
            ZE_ENABLE_ALT_DRIVERS=str(BUILD / "libxputrace-sim.so"),
            XPUTRACE_SIM="pvc16",
            DISPLAY="",
            WAYLAND_DISPLAY="",
            OMPI_ALLOW_RUN_AS_ROOT="1",
            OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
            OMPI_MCA_rmaps_base_oversubscribe="1",
        )
        return subprocess.run(
            ["bash", "-c", line], env=variables, cwd=self.folder, capture_output=True, text=True, timeout=200
        )

    def provide_what_the_reader_has(self, page):
        for name, target in (
            ("app", BUILD / "xputrace-demo"),
            ("build", BUILD),
            ("examples", SOURCE / "examples"),
        ):
            (self.folder / name).symlink_to(target)
        (self.folder / "train.py").write_text("import subprocess\nsubprocess.run('./app', check=True)\n")
        (self.folder / "banks.json").write_text("".join(blocks(page, "json")))
        self.shell("xputrace run --output base.json -- ./app && cp base.json new.json").check_returncode()

    def check_command(self, line):
        if line.startswith("mpirun") and not shutil.which("mpirun"):
            self.skipTest("no MPI launcher")
        if ENDLESS.match(line):
            # Port 0, since another test or a viewer may have the usual one.
            done = self.shell("timeout 1 " + line.replace(" view ", " view --port 0 "))
            self.assertEqual(done.returncode, STILL_RUNNING, f"{line}\n{done.stderr}")
            return
        done = self.shell(line)
        self.assertEqual(done.returncode, 0, f"{line}\n{done.stdout}\n{done.stderr}")
        if "./app" in line:
            self.assertRegex(done.stderr, r"xputrace: wrote .* 0 lost", line)

    @unsanitized
    def test_commands(self):
        for page in PAGES:
            self.setUp()
            self.provide_what_the_reader_has(page)
            for block in blocks(page, "sh"):
                with self.subTest(page.name, block=block):
                    for line in [] if BUILDING.search(block) else block.splitlines():
                        self.check_command(line)

    @unsanitized
    @unittest.skipUnless(os.environ.get("TRACE_PROCESSOR"), "TRACE_PROCESSOR is not set")
    def test_queries(self):
        self.shell("xputrace run --sample stalls --output trace.json -- xputrace-demo").check_returncode()
        for page in PAGES:
            for query in re.findall(r"^select .*?(?:;|\Z)", "".join(blocks(page, "sql")), re.M | re.S):
                with self.subTest(page.name, query=query):
                    done = self.shell(f'"$TRACE_PROCESSOR" -Q {shlex.quote(query)} trace.json')
                    self.assertEqual(done.returncode, 0, done.stderr)

    def test_links(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
            for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page.name, path=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_the_readme_lists_every_page(self):
        for page in PAGES[1:]:
            self.assertIn(f"(docs/{page.name})", PAGES[0].read_text())
