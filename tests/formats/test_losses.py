"""What reaches the trace when the file system or the scheduler is against the writer."""

import os
import signal
import unittest
import zlib
from concurrent.futures import ThreadPoolExecutor

import pftrace
from harness import SCENARIOS, Run, ScenarioTest, simulated_once
from machines import BUILD, SANITIZER, TRACER
from tracefile import Trace

PROGRAM = BUILD / "tests/formats/losses"
QUICK = {"XPUTRACE_SIM_NS_PER_GROUP": 10, "XPUTRACE_OUTPUT": "trace.json"}


class LossTest(ScenarioTest):
    def preloaded(self, *arguments, **variables):
        return Run(self.machine, self.folder, [PROGRAM, *arguments], [TRACER], QUICK | variables, False)

    def launched(self, *arguments, **variables):
        command = [BUILD / "xputrace", "run", "--no-report", "--", PROGRAM, *arguments]
        return Run(self.machine, self.folder, command, [], QUICK | variables, False)

    def read(self, run, name="trace.json", cut_off=False):
        path = run.folder / name
        if path.suffix == ".gz":
            member = zlib.decompressobj(wbits=31)
            text, path = member.decompress(path.read_bytes()), path.with_suffix("")
            self.assertEqual((member.eof, member.unused_data), (True, b""), "Perfetto needs one whole member")
            path.write_bytes(text)
        trace = Trace(path, cut_off)
        trace.check()
        return trace


class Window(LossTest):
    @simulated_once
    def test_a_death_while_it_is_written_leaves_each_kernel_once(self):
        for size, delay in (4_000_000, 0), (300_000, 20), (1_000_000, 50), (1_500_000, 100):
            with self.subTest(size):
                trace = self.read(self.launched("killed_in_write", size, delay, XPUTRACE_KEEP="1h"))
                self.assert_has(trace.summary, launched=20000, timed=20000)
                self.assertEqual(len(trace.calls("zeCommandListAppendLaunchKernel")), 20000)
                self.assertIn("was killed", trace.summary["ending"])

    @simulated_once
    def test_a_death_while_a_size_is_written_counts_the_rest(self):
        trace = self.read(self.launched("killed_in_write", 500_000, XPUTRACE_KEEP="2MB"))
        ids = sorted(kernel["args"]["kernel_id"] for kernel in trace.kernels)
        self.assertEqual(ids, list(range(ids[0], 20001)))
        self.assertEqual(trace.lost, {"not_kept": ids[0] - 1})

    @simulated_once
    def test_kernels_are_kept_by_when_they_ran(self):
        trace = self.read(self.preloaded("queued", 5000, XPUTRACE_KEEP="3s"))
        self.assertEqual((len(trace.kernels), trace.lost), (5000, {}))
        self.assertFalse(trace.calls("zeCommandListAppendLaunchKernel"))


class Stalls(LossTest):
    @simulated_once
    def test_a_usual_one_loses_nothing(self):
        run = self.launched("stall", 8)
        trace = self.read(run)
        self.assertEqual((run.status, run.warnings, trace.lost), (0, [], {}))
        self.assert_has(trace.summary, dropped_calls=0, ending=None)
        self.assertGreater(len(trace.kernels), 31010)
        self.assertFalse(trace.of("xputrace_gap"))

    @simulated_once
    def test_a_dead_file_system_lets_the_program_go_on_and_the_loss_is_shown(self):
        with ThreadPoolExecutor() as pool:
            runs = list(pool.map(lambda end: self.launched("stall", 1000, end), ["", "exit"]))
        for run in runs:
            trace = self.read(run)
            self.assertEqual((run.status, list(trace.lost)), (0, ["output_failed"]))
            self.assertNotIn("ending", trace.summary)
            self.assertGreater(trace.summary["dropped_calls"], 0)
            unlinked = [kernel for kernel in trace.kernels if "flow_in" not in kernel]
            self.assertTrue(unlinked)
            self.assertTrue(trace.of("xputrace_gap"))
            self.assertLessEqual(trace.of("xputrace_gap")[0]["start_ns"], unlinked[0]["start_ns"])

    @unittest.skipIf(SANITIZER, "a sanitizer's threads are too large")
    @simulated_once
    def test_threads_beyond_the_limit_have_their_kernels_but_no_arrows(self):
        run = self.preloaded("live_threads", 4200)
        trace = self.read(run)
        run.check_warnings(["threads are alive"])
        self.assertEqual((len(trace.kernels), trace.lost), (4200, {}))
        self.assertGreaterEqual(trace.summary["dropped_calls"], 4200 - len(trace.sources))
        self.assertGreater(len(trace.sources), 4000)
        self.assertTrue(trace.of("xputrace_gap"))


class Kills(LossTest):
    @unittest.skipIf(SANITIZER, "the promise is one of speed")
    @simulated_once
    def test_all_that_finished_250_ms_earlier_is_in_the_file(self):
        for threads, write_ms, spinners in (64, 0, 0), (1, 20, 0), (1, 0, 64):
            with self.subTest(threads=threads, write_ms=write_ms, spinners=spinners):
                # Other processes may keep the tracer's threads from the cores, but hardly every time.
                self.assertTrue(any(self.keeps_promise(threads, write_ms, spinners) for _ in range(4)))

    def keeps_promise(self, threads, write_ms, spinners):
        run = self.preloaded("crowded", threads, write_ms, 1000, spinners)
        self.assertEqual(run.status, -signal.SIGKILL)
        written = (run.folder / "trace.json").read_bytes().count(b'"cat":"kernel"')
        return written >= run.facts_of("promised")[0]["kernels"]


class RemovedFiles(LossTest):
    def disturb(self, command, *more):
        return self.launched("disturb", command, *more, XPUTRACE_OUTPUT="5%%/t.json")

    def check_found(self, run, name, message):
        self.assertEqual(len(self.read(run, name).kernels), 4000)
        run.check_warnings([message])
        self.assertRegex(run.reports[0], f"wrote .*/{name}: 4000 launched, 4000 timed")

    @simulated_once
    def test_a_removed_folder_is_made_again_with_the_whole_trace(self):
        self.check_found(self.disturb("rm -r 5%"), "5%/t.json", "has been written again")

    @simulated_once
    def test_a_file_that_took_its_place_is_left_alone(self):
        run = self.disturb("rm 5%/t.json; echo mine >5%/t.json")
        self.check_found(run, "5%/t.1.json", "has been written again")
        self.assertEqual((run.folder / "5%/t.json").read_text(), "mine\n")

    @simulated_once
    def test_a_moved_file_is_reported_under_its_new_name(self):
        self.check_found(self.disturb("mv 5% moved"), "moved/t.json", "was moved")

    @simulated_once
    def test_all_counts_as_lost_if_it_cannot_be_made_again(self):
        run = self.disturb("rm -r 5%; touch 5%")
        run.check_warnings(["cannot be written again"])
        self.assertRegex(run.reports[0], r"could not finish .* 0 timed, 4000 lost \(4000 output_failed\)")

    @simulated_once
    def test_all_counts_as_lost_if_it_was_emptied(self):
        run = self.disturb("true >5%/t.json")
        run.check_warnings(["was emptied"])
        self.assertRegex(run.reports[0], r"could not finish .* 0 timed, 4000 lost")

    @simulated_once
    def test_after_a_kill_the_removal_is_named(self):
        run = self.disturb("rm -r 5%", "kill")
        self.assertIn("it was removed", run.warnings[-1])
        self.assertFalse(run.reports)


class Compression(LossTest):
    @simulated_once
    def test_a_name_that_ends_in_gz_is_compressed(self):
        run = self.preloaded("disturb", "", XPUTRACE_OUTPUT="t.json.gz")
        trace = self.read(run, "t.json.gz")
        self.assertEqual(len(trace.kernels), 4000)
        self.assertLess(5 * (run.folder / "t.json.gz").stat().st_size, trace.path.stat().st_size)

    @simulated_once
    def test_it_opens_after_a_kill(self):
        run = self.preloaded("killed_in_write", 200_000, XPUTRACE_OUTPUT="t.json.gz")
        self.assertEqual(run.status, -signal.SIGKILL)
        self.assertTrue(self.read(run, "t.json.gz", cut_off=True).slices)

    @simulated_once
    def test_run_finishes_it_after_a_kill(self):
        trace = self.read(self.launched("killed_in_write", 200_000, XPUTRACE_OUTPUT="t.json.gz"), "t.json.gz")
        self.assertEqual(trace.summary["ending"], "was killed by SIGKILL")
        self.assertLessEqual(set(trace.lost), {"unfinished"})

    @simulated_once
    def test_a_pipe_gets_it_too(self):
        os.mkfifo(self.folder / "pipe.gz")
        reading = os.open(self.folder / "pipe.gz", os.O_RDONLY | os.O_NONBLOCK)
        keeps_open = os.open(self.folder / "pipe.gz", os.O_WRONLY)
        os.set_blocking(reading, True)
        with open(reading, "rb") as reader, ThreadPoolExecutor() as pool:
            piped = pool.submit(reader.read)
            try:
                run = self.preloaded("disturb", "", XPUTRACE_OUTPUT=self.folder / "pipe.gz")
            finally:
                os.close(keeps_open)
            (run.folder / "t.json.gz").write_bytes(piped.result())
        self.assertEqual(len(self.read(run, "t.json.gz").kernels), 4000)

    @simulated_once
    def test_a_full_disk_or_a_failed_exec_leaves_it_whole(self):
        for scenario in ["full_disk", 100000], ["exec"]:
            with self.subTest(scenario):
                variables = QUICK | {"XPUTRACE_OUTPUT": "t.json.gz"}
                run = Run(self.machine, self.folder, [SCENARIOS, *scenario], [TRACER], variables, False)
                self.assertTrue(self.read(run, "t.json.gz", cut_off=True).slices)

    @simulated_once
    def test_a_taken_name_keeps_both_suffixes(self):
        (self.folder / "t.json.gz").touch()
        self.preloaded("disturb", "", XPUTRACE_OUTPUT=self.folder / "t.json.gz")
        self.assertTrue((self.folder / "t.1.json.gz").exists())


class FormatSetting(LossTest):
    @simulated_once
    def test_it_names_the_default_file_and_holds_for_recovery(self):
        run = self.launched("disturb", "", "kill", XPUTRACE_OUTPUT="", XPUTRACE_FORMAT=" Perfetto ")
        (path,) = run.folder.glob("xputrace.*.pftrace")
        self.assertIn("SIGKILL", pftrace.read(path)[1]["xputrace_summary"])

    @simulated_once
    def test_it_overrides_the_suffix(self):
        run = self.preloaded("disturb", "", XPUTRACE_OUTPUT="t.pftrace", XPUTRACE_FORMAT="json")
        self.assertEqual(len(self.read(run, "t.pftrace").kernels), 4000)
        run = self.launched("disturb", "", "kill", XPUTRACE_OUTPUT="t.out", XPUTRACE_FORMAT="perfetto")
        self.assertIn("SIGKILL", pftrace.read(run.folder / "t.out")[1]["xputrace_summary"])

    @simulated_once
    def test_run_refuses_an_unknown_one(self):
        run = self.launched("disturb", "", XPUTRACE_FORMAT="xml")
        self.assertEqual(run.status, 2)
        self.assertIn("choose from json, perfetto", run.warnings[0])
