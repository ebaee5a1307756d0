"""Jobs of many ranks, under real launchers where they are installed."""

import json
import shutil
import subprocess
import unittest

from support import TIMEOUT, XPUTRACE, environment, unsanitized
from traces import DEMO, TRACING, WORKLOADS, AnalysisTest

RUN = [XPUTRACE, "run", "--simulate=pvc16", "--output=job/"]
# Binds the rank to a tile of its own, as a site's wrapper script does.
BIND = ["sh", "-c", 'ZE_AFFINITY_MASK=${PMI_RANK:-$OMPI_COMM_WORLD_RANK} exec "$@"', "bind"]
OPEN_MPI = [
    "--oversubscribe",
    "--allow-run-as-root",
    "--bind-to",
    "none",
    "--mca",
    "oob_tcp_if_include",
    "lo",
]


class Launchers(AnalysisTest):
    def launch(self, launcher, *options):
        command = [*launcher, "-n", "12", *BIND, *RUN, *options, "--", DEMO]
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=environment(**TRACING),
            capture_output=True,
            text=True,
            timeout=3 * TIMEOUT,
        )
        self.assertEqual((done.returncode, done.stdout.count("ran 8 kernels")), (0, 12), done.stderr)
        return self.report("job")

    def check(self, *launcher):
        report = self.launch(launcher)
        self.assertEqual([process["rank"] for process in report["processes"]], list(range(12)))
        self.assertEqual({device["index"] for device in report["devices"]}, {0})
        self.assertEqual(len({device["name"] for device in report["devices"]}), 12)
        self.assertEqual(self.merge("job")[0]["args"]["world_size"], 12)
        shutil.rmtree(self.folder / "job")
        report = self.launch(launcher, "--ranks", "0-3,8")
        self.assertEqual(
            ([p["rank"] for p in report["processes"]], report["complete"]), ([0, 1, 2, 3, 8], True)
        )

    @unittest.skipUnless(shutil.which("mpirun.mpich"), "needs Debian's mpich")
    @unsanitized
    def test_mpich(self):
        self.check("mpirun.mpich", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1", "-launcher", "fork")

    @unittest.skipUnless(shutil.which("mpirun.openmpi"), "needs Debian's openmpi-bin")
    @unsanitized
    def test_open_mpi(self):
        self.check("mpirun.openmpi", *OPEN_MPI)

    def test_the_size_comes_from_the_launcher_that_gave_the_rank(self):
        slurm = {"SLURM_PROCID": "1", "SLURM_STEP_NUM_TASKS": "2"}
        for variables, expected in [
            (slurm, (1, 2)),
            (slurm | {"RANK": "5", "WORLD_SIZE": "8"}, (5, 8)),
            (slurm | {"PALS_RANKID": "3"}, (3, None)),
            ({"PMIX_RANK": "4"}, (4, None)),
        ]:
            header = json.loads(self.record(DEMO, name=f"{expected}.json", env=variables).read_bytes())[0][
                "args"
            ]
            self.assertEqual((header["rank"], header.get("world_size")), expected)


class ChosenRanks(AnalysisTest):
    def job(self, ranks, programs):
        """24 ranks at once. Returns their exit statuses."""
        processes = [
            subprocess.Popen(
                [*RUN, "--ranks", ranks, "--", *programs.get(rank, [WORKLOADS, "launches", "5", "10", "5"])],
                cwd=self.folder,
                env=environment(**TRACING, PMI_RANK=str(rank), PMI_SIZE="24", MPI_LOCALRANKID=str(rank % 12)),
                stderr=subprocess.DEVNULL,
            )
            for rank in range(24)
        ]
        return [process.wait(3 * TIMEOUT) for process in processes]

    def test_ranks_that_lead_no_node_are_traced_while_others_idle_or_die(self):
        """https://github.com/argonne-lcf/THAPI/issues/468"""
        statuses = self.job("0,13", {5: ["true"], 12: [WORKLOADS, "crash"]})
        self.assertEqual(statuses, [0] * 12 + [-9] + [0] * 11)
        report = self.report("job")
        self.assertEqual(([p["rank"] for p in report["processes"]], report["complete"]), ([0, 13], True))

    def test_merge_names_the_chosen_ranks_that_left_nothing_or_died(self):
        statuses = self.job("0,5,7,13", {5: ["true"], 7: [WORKLOADS, "crash"]})
        self.assertEqual(statuses, [0] * 7 + [-9] + [0] * 16)
        done = self.succeed("merge", "job", "--output=m.json")
        self.assertRegex(
            done.stderr, r"no trace of rank 5: .*\n.*did not end normally: rank 7\n.* of 3 processes"
        )

    def test_a_bad_list_stops_the_run(self):
        self.assert_fails(self.xputrace("run", "--ranks", "0..3", "--", "true"), 2, '"0..3"', "0-3,8")

    def test_a_list_without_a_launcher_says_why_nothing_is_traced(self):
        done = self.succeed(*RUN[1:], "--ranks=3", "--", DEMO, env=TRACING)
        self.assertIn("no launcher", done.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
