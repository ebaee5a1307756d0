"""The OTF2 export, as OTF2's own printer reads it."""

import re
import shutil
import subprocess
import unittest
from collections import Counter

from jobs import Job, JobTest, halos_in_parts, stepped
from support import BUILD
from traces import DEMO, load, of

HAS_OTF2 = b"OTF2_Archive_Open" in (BUILD / "xputrace").read_bytes()


@unittest.skipIf(HAS_OTF2, "built with libotf2")
class WithoutTheLibrary(JobTest):
    def test_the_command_says_so(self):
        done = self.xputrace("export", "--format=otf2", self.save(Job(2)), "--output=out")
        self.assertEqual(done.returncode, 1)
        self.assertIn("built without libotf2", done.stderr)


@unittest.skipUnless(HAS_OTF2 and shutil.which("otf2-print"), "needs libotf2 and otf2-print")
class Archives(JobTest):
    def export(self, *inputs):
        """Each record's kind and the rest of its line, with single spaces."""
        self.succeed("export", "--format=otf2", *inputs, "--output=out/", "--force")
        command = ["otf2-print", "--warnings-as-errors", "--show-all", self.folder / "out/traces.otf2"]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertNotIn("INVALID", done.stdout)
        return [
            (kind, " ".join(rest.split())) for kind, rest in re.findall(r"^([A-Z_]+) (.*)", done.stdout, re.M)
        ]

    def test_messages_and_collectives_are_records(self):
        job = stepped(3, Job.halo, late=[1], steps=2)
        job.message(2, 0, tag=9, size=4096)
        job.collective("MPI_Bcast", "one_to_all", ranks=[1, 2], number=77, root=1)
        job.collective("MPI_Reduce_scatter_block")
        request = job.start(0, "MPI_Ibarrier", "all_to_all", sequence=1, communicator_size=3)
        job.call(0, "MPI_Wait", completed=[{"request": request}])
        records = self.export(self.save(job))
        counts = Counter(kind for kind, _ in records if "MPI_" in kind or "COLLECTIVE" in kind)
        expected = dict.fromkeys(["MPI_ISEND", "MPI_ISEND_COMPLETE", "MPI_IRECV_REQUEST", "MPI_IRECV"], 12)
        expected |= {"MPI_SEND": 1, "MPI_RECV": 1, "MPI_COLLECTIVE_BEGIN": 5, "MPI_COLLECTIVE_END": 5}
        expected |= {"NON_BLOCKING_COLLECTIVE_REQUEST": 1, "NON_BLOCKING_COLLECTIVE_COMPLETE": 1}
        self.assertEqual(counts, expected)
        self.assertRegex(
            dict(records)["MPI_SEND"],
            r'^2 \d+ Receiver: 0 .*<0>\), Communicator: "MPI_COMM_WORLD".*Tag: 9, Length: 4096',
        )
        ends = [rest for kind, rest in records if kind == "MPI_COLLECTIVE_END"]
        self.assertEqual(
            sum('BCAST, Communicator: "communicator 77" <1>, Root: 1 ' in rest for rest in ends), 2
        )
        self.assertEqual(sum("REDUCE_SCATTER_BLOCK" in rest for rest in ends), 3)

    def test_a_list_in_parts_gives_every_record(self):
        records = self.export(self.save(halos_in_parts()))
        self.assertEqual(sum(record[0] == "MPI_IRECV" for record in records), 2 * 2 * 10)

    def test_a_rank_without_a_trace_keeps_its_place(self):
        records = self.export(self.save(stepped(4, Job.halo), without=[0, 3]))
        self.assertEqual(sum(kind == "LOCATION" and "not traced" in rest for kind, rest in records), 2)
        self.assertTrue(
            any(kind == "MPI_ISEND" and 'Receiver: 3 ("rank 3, not traced"' in rest for kind, rest in records)
        )

    def test_device_work_is_on_locations_of_its_own_and_slices_nest(self):
        trace = self.record(DEMO)
        records, open_regions = self.export(trace), {}
        streams = {
            rest.split()[0] for kind, rest in records if kind == "LOCATION" and "ACCELERATOR_STREAM" in rest
        }
        on_devices = [rest for kind, rest in records if kind == "ENTER" and rest.split()[0] in streams]
        slices = [event for event in load(trace) if event["ph"] == "X"]
        self.assertEqual(
            sum('"saxpy"' in rest for rest in on_devices),
            sum(e["name"] == "saxpy" for e in of(slices, "kernel")),
        )
        self.assertGreater(len(on_devices), 10)
        self.assertEqual(sum(kind == "ENTER" for kind, _ in records), len(slices))
        for kind, rest in records:
            if kind in ("ENTER", "LEAVE"):
                location, _, region = rest.split(" ", 2)
                stack = open_regions.setdefault(location, [])
                stack.append(region) if kind == "ENTER" else self.assertEqual(stack.pop(), region)
        self.assertFalse(any(open_regions.values()))

    def test_only_an_archive_is_replaced_and_only_with_force(self):
        self.export(self.save(Job(2)))
        self.export("job")
        for output, options, message in (
            ("out", [], "--force"),
            ("job", ["--force"], "no OTF2 archive"),
            ("no/x", [], "cannot make"),
        ):
            done = self.xputrace("export", "--format=otf2", "job", "--output", output, *options)
            self.assertEqual(done.returncode, 1)
            self.assertIn(message, done.stderr)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["job", "out"])
        self.assertEqual(len(list((self.folder / "job").iterdir())), 2)


if __name__ == "__main__":
    unittest.main()
