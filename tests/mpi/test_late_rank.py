"""The report on real MPI jobs, in which one rank is late on the host."""

import json
import shutil
import tempfile
import unittest
from pathlib import Path

from mpi_support import LAUNCHERS, RUN, compile_with, is_installed, run
from support import XPUTRACE, unsanitized


class Library:
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="xputrace-test."))
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.program = compile_with(f"mpicc.{cls.library}", "late.c", cls.folder / "late")

    def report(self, pattern, late_rank, *options):
        shutil.rmtree(self.folder / "job", ignore_errors=True)
        launcher = [*LAUNCHERS[self.library], "-n", "3"]
        run([*launcher, *RUN, *options, "--", self.program, pattern, str(late_rank)], self.folder)
        return json.loads(run([XPUTRACE, "report", "--json", "job"], self.folder)[0])

    def test_the_late_rank_is_the_first_finding(self):
        for pattern, rank in ("allreduce", 2), ("halos", 0), ("polls", 1), ("two_polls", 2):
            with self.subTest(pattern):
                report = self.report(pattern, rank)
                finding = report["findings"][0]
                self.assertEqual(
                    (finding["id"], finding["ranks"], finding["range"]), ("communication", [rank], "load")
                )
                self.assertEqual([row["unknown_ns"] for row in report["communication"]], [0, 0, 0])
        merged = json.loads(run([XPUTRACE, "merge", "--json", "job", "--output=m.json"], self.folder)[0])
        self.assertEqual(merged["messages"], 3 * 2 * 4)

    def test_run_ends_with_a_verdict_although_no_device_worked(self):
        launcher = [*LAUNCHERS[self.library], "-n", "3"]
        command = [XPUTRACE, "run", "--output=whole/", "--", *launcher, self.program, "allreduce", "2"]
        self.assertRegex(run(command, self.folder)[1], r"Verdict: (.*\n)+late: \d+ processes over")

    def test_calls_with_many_requests_are_matched(self):
        for kind in "json", "perfetto":
            with self.subTest(kind):
                report = self.report("many", 1, f"--format={kind}")
                self.assertEqual([row["unknown_ns"] for row in report["communication"]], [0, 0, 0])
                late = [(each["ranks"], each["range"]) for each in report["findings"] if "ranks" in each]
                self.assertEqual(late, [([1], "load")])
                merge = [XPUTRACE, "merge", "--json", "job", f"--output={kind}.json"]
                self.assertEqual(json.loads(run(merge, self.folder)[0])["messages"], 3 * 600 * 4)

    def test_summaries_name_it_too(self):
        report = self.report("allreduce", 1, "--format=summary")
        self.assertEqual(report["findings"][0]["ranks"], [1])
        self.assertIn(
            ("MPI_Allreduce", 12, 48), [(row["name"], row["count"], row["bytes"]) for row in report["mpi"]]
        )

    def test_a_balanced_job_has_no_finding(self):
        # A loaded machine can make a rank late, but hardly in every run.
        self.assertIn([], (self.report("allreduce", -1)["findings"] for _ in range(5)))


@unsanitized
@unittest.skipUnless(is_installed("mpich"), "needs Debian's libmpich-dev and gfortran")
class Mpich(Library, unittest.TestCase):
    library = "mpich"


@unsanitized
@unittest.skipUnless(is_installed("openmpi"), "needs Debian's libopenmpi-dev and gfortran")
class OpenMpi(Library, unittest.TestCase):
    library = "openmpi"
